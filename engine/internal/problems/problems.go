// Package problems poses every model on a user's data, for its gradients to be checked there.
package problems

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

// mostSamples is few, since the formulas are slow.
const mostSamples = 60

// Of gives each model at its start on some of the samples, as training would see it. It leaves out, with
// a notice, the distances that refuse those samples, and silently one that needs more precision.
func Of(
	ctx context.Context, s *schedule.Scheduler, seed uint64, notice func(format string, args ...any),
) (problems []check.Problem, err error) {
	if len(s.Classes) < 2 {
		return nil, errors.New("the data has only one class, and a gradient needs two")
	}
	rows := source.Evenly(source.Every(len(s.ClassOf)), mostSamples)
	for _, group := range groups(s.Classes) {
		group.grid["init"] = []string{settings.HalfMean}
		configs, err := settings.Grid(group.grid)
		if err != nil {
			return nil, err
		}
		for _, c := range configs {
			m, inputs, err := s.AtStart(ctx, schedule.Run{Config: c, Train: rows, Seed: seed})
			if err != nil && group.optional != "" && ctx.Err() == nil {
				notice("%s left out: %v", group.optional, err)
				break
			}
			if err != nil {
				return nil, err
			}
			if m.Float64 || !m.Distance.NeedsFloat64(m.Order) {
				inputs[graph.Variance] = []float64{typicalDistance(m, inputs)}
				name := fmt.Sprintf("%s %s, %s", c.Model, c.Distance, c.Preprocess)
				if m.Costed {
					name += ", cost matrix"
				}
				problems = append(problems, check.Problem{Name: name, Model: m, Inputs: inputs})
			}
		}
	}
	return problems, nil
}

type grid = map[string][]string

// group is settings that all take some data, or all refuse it. If that is no error, optional names them.
type group struct {
	grid     grid
	optional string
}

func groups(classes []string) []group {
	rank := []string{"4"}
	var divergences []string
	var others []group
	for _, d := range graph.Distances()[1:] {
		switch {
		case d.StandsIn:
		case d.Domain != graph.Real:
			divergences = append(divergences, d.Name)
		default:
			models := settings.ModelsFor(d)
			others = append(others, group{grid{"model": models, "distance": {d.Name}}, "the distance " + d.Name + " is"})
			if d.Learns(graph.GlobalMatrix) {
				others[len(others)-1].grid["rank"] = rank
			}
		}
	}
	whitenable := []string{"glvq", "gmlvq", "lgmlvq", "rslvq", "mrslvq", "lmrslvq", "lvq1"}
	return append([]group{
		{grid: grid{"model": whitenable, "preprocess": {"none", settings.Auto}, "rank": rank}},
		{grid: grid{"model": {"grlvq"}}},
		{grid: grid{settings.CostMatrix: {settings.Mistake(classes[0], classes[1], 10)}, "rank": rank}},
		{grid{"model": {"glvq", "grlvq", "rslvq"}, "distance": divergences}, "divergences are"},
	}, others...)
}

// typicalDistance serves as σ², for which any number of the size of the distances will do.
func typicalDistance(m graph.Model, inputs map[string][]float64) float64 {
	if !m.Distance.Quadratic {
		return 0.1
	}
	samples := inputs[graph.Samples]
	return floats.Dot(samples, samples) / float64(len(inputs[graph.Labels]))
}
