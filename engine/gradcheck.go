package engine

import (
	"context"
	"errors"
	"maps"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/internal/device"
)

// Verdict is one row of GradCheck's table.
type Verdict = check.Verdict

// GradCheck compares a device's gradients, for every model, with the hand-derived formulas, finite
// differences and Gorgonia's tape machine, and tells each verdict as it comes. It takes the precision
// of the options, or else both. Without a dataset it takes random samples.
func GradCheck(ctx context.Context, d *data.Dataset, o Options, each func(Verdict)) (err error) {
	if err := o.Check(); err != nil {
		return err
	}
	backend, err := o.open(ctx, device.Work{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, backend.Close()) }()
	precisions := []string{"float64", "float32"}
	if o.Precision != "" {
		precisions = []string{o.Precision}
	}
	for _, o.Precision = range precisions {
		problems := check.Problems(check.Usual, o.Precision == "float64", o.Seed)
		if d != nil {
			if problems, err = problemsOf(ctx, d, o); err != nil {
				return located(d, err)
			}
		}
		for _, p := range problems {
			verdict, err := p.Check(ctx, backend)
			if err != nil {
				return err
			}
			each(verdict)
		}
	}
	return nil
}

// Agreement is one row of CheckTrainings' table.
type Agreement = check.Agreement

// CheckTrainings compares whole trainings of every model on a device with those on one core of the
// CPU, and checks that they repeat to the bit.
func CheckTrainings(ctx context.Context, o Options, each func(Agreement)) error {
	if err := o.Check(); err != nil {
		return err
	}
	backend, err := o.open(ctx, device.Work{})
	if err != nil {
		return err
	}
	return errors.Join(check.Agreements(ctx, backend, cpu.Backend{Threads: 1}, each), backend.Close())
}

// problemsOf gives each model at its start on some of the dataset's samples, as training would see it.
func problemsOf(ctx context.Context, d *data.Dataset, o Options) (problems []check.Problem, err error) {
	t, err := NewTrainer(d, o)
	if err != nil {
		return nil, err
	}
	const mostSamples = 60 // the formulas are slow
	grids := []Grid{
		{"model": {"glvq", "gmlvq", "lgmlvq", "rslvq", "mrslvq", "lmrslvq", "lvq1"}, "preprocess": {"none", "auto"}, "rank": {"4"}},
		{"model": {"grlvq"}},
		{"model": {"glvq", "grlvq", "rslvq"}, "distance": {"cauchy-schwarz", "renyi", "kl", "gamma"}},
	}
	for _, grid := range grids {
		grid["init"] = []string{"half-mean"}
		configs, err := grid.Configs()
		if err != nil {
			return nil, err
		}
		for _, c := range configs {
			tasks, err := t.plan([]Run{{Config: c, Train: space.Evenly(everyRow(len(t.ClassOf)), mostSamples), Seed: o.Seed}})
			if err == nil {
				err = tasks[0].site.build(ctx, o.threads(), len(t.ClassOf))
			}
			if err != nil && c.divergence() {
				o.notice("divergences are left out: %v", located(d, err))
				break
			} else if err != nil {
				return nil, err
			}
			problems = append(problems, tasks[0].problem(o))
		}
	}
	return problems, nil
}

func (t *task) problem(o Options) check.Problem {
	t.complete()
	table, inputs := t.site.space.Table, t.inputs(o.threads())
	var samples, labels, weights []float64
	for i, position := range t.positions() {
		row := make([]float64, table.Cols)
		table.Row(row, position)
		samples, labels = append(samples, row...), append(labels, float64(t.ClassOf[t.Train[i]]))
		weights = append(weights, inputs[graph.Weights][position])
	}
	// Any σ² will do that is of the size of the distances.
	variance := floats.Dot(samples, samples) / float64(len(labels))
	if t.training.Distance != graph.Euclidean {
		variance = 0.1
	}
	maps.Copy(inputs, map[string][]float64{
		graph.Samples: samples, graph.Labels: labels, graph.Weights: weights,
		graph.Reference: t.site.space.Reference, graph.Variance: {variance},
	})
	return check.Problem{Name: t.Config.Model + " " + t.Config.Distance + ", " + t.Config.Preprocess, Model: t.training.Model, Inputs: inputs}
}
