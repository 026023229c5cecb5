package check_test

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/internal/formula"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

// crooked is a back end whose last gradient has one entry a little wrong.
type crooked struct{ cpu.Backend }

func (c crooked) Run(ctx context.Context, jobs ...*program.Job) error {
	finish := jobs[0].Finish
	jobs[0].Finish = func(run int, r program.Result) error {
		gradient := r.Outputs[len(r.Outputs)-1]
		gradient[0] += 0.01 * max(slices.Max(gradient), -slices.Min(gradient))
		return finish(run, r)
	}
	return c.Backend.Run(ctx, jobs...)
}

func TestAPlantedWrongGradientIsCaughtByEachOracle(t *testing.T) {
	for _, float64s := range []bool{true, false} {
		for _, p := range check.Problems(check.Usual, float64s, 0) {
			v, err := p.Check(t.Context(), crooked{})
			if err != nil || v.OK || min(v.Formula, v.Tape) < 1e-4 || v.Differences < 1e-5 {
				t.Errorf("%+v, %v", v, err)
			}
		}
	}
}

func TestEveryCostAndEveryMetricOfEveryDistanceIsChecked(t *testing.T) {
	problems := check.Problems(check.Usual, true, 0)
	has := func(wanted func(graph.Model) bool) bool {
		return slices.ContainsFunc(problems, func(p check.Problem) bool { return wanted(p.Model) })
	}
	for _, cost := range graph.Costs() {
		if !has(func(m graph.Model) bool { return m.Cost == cost }) {
			t.Errorf("no variant has the cost %v", cost)
		}
	}
	for _, distance := range graph.Distances() {
		for _, metric := range distance.Metrics {
			if !has(func(m graph.Model) bool { return m.Distance == distance && m.Metric == metric }) {
				t.Errorf("no variant has the distance %v with the metric %v", distance, metric)
			}
		}
	}
}

func flatten(v any) (values []float64) {
	if list, ok := v.([]any); ok {
		for _, item := range list {
			values = append(values, flatten(item)...)
		}
	} else if v != nil {
		values = []float64{v.(float64)}
	}
	return values
}

func TestGradientsEqualSklvqs(t *testing.T) {
	var reference struct {
		X, Y  any
		Cases []map[string]any
	}
	contents, err := os.ReadFile(testenv.Shared(t, "reference", "sklvq_values.json"))
	if err != nil || json.Unmarshal(contents, &reference) != nil || len(reference.Cases) == 0 {
		t.Fatal("no reference values: ", err)
	}
	samples, labels := flatten(reference.X), flatten(reference.Y)
	metrics := map[any]graph.Metric{"glvq": graph.Plain, "gmlvq": graph.GlobalMatrix, "lgmlvq": graph.LocalMatrices}
	for _, c := range reference.Cases {
		m := graph.Model{
			Cost: graph.GLVQ, Distance: graph.Euclidean, Activation: graph.Activation(c["activation"].(string)),
			Metric: metrics[c["model"]], Features: len(samples) / len(labels), Float64: true,
		}
		for j, class := range flatten(c["prototype_labels"]) {
			m.Classes = append(m.Classes, int(class))
			m.MatrixOf = append(m.MatrixOf, j)
		}
		m.Rank = len(flatten(c["omega"])) / m.Features / max(m.Matrices(), 1)
		p := check.Problem{Model: m, Inputs: formula.Values{
			graph.Samples:    samples,
			graph.Labels:     labels,
			graph.Weights:    slices.Repeat([]float64{1 / float64(len(labels))}, len(labels)),
			graph.Prototypes: flatten(c["prototypes"]),
			graph.Omega:      flatten(c["omega"]),
			graph.Beta:       append(flatten(c["beta"]), 1)[:1],
		}}
		got, err := p.CostAndGradients(t.Context(), cpu.Backend{})
		if err != nil {
			t.Fatal(err)
		}
		cost, byHand := formula.CostAndGradient(m, p.Inputs)
		off := max(math.Abs(got[0][0]-c["cost"].(float64)), math.Abs(cost-c["cost"].(float64)))
		for i, parameter := range m.Parameters() {
			want := flatten(c["grad_"+parameter.Name])
			off = max(off, check.RelativeError(got[i+1], want), check.RelativeError(byHand[parameter.Name], want))
		}
		if !(off <= 1e-9) {
			t.Errorf("%s %s: off by %g", c["model"], c["activation"], off)
		}
	}
}
