package schedule

import (
	"cmp"
	"context"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/drift"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// build fits the remaining steps and the space of each workspace, unless an earlier batch has. Until the device
// is chosen, the CPU runs the programs for that.
func (s *Scheduler) build(ctx context.Context, workspaces []*workspace) error {
	workspaces = slices.DeleteFunc(slices.Clone(workspaces), func(w *workspace) bool { return w.space != nil })
	requests, err := s.requests(ctx, workspaces)
	if err != nil {
		return err
	}
	builder := space.Builder{Device: cmp.Or(s.device, s.host), Threads: s.options.Threads, PoolBytes: s.enough() / 4}
	spaces, err := builder.Build(ctx, requests...)
	if err != nil {
		return err
	}
	for i, w := range workspaces {
		w.space = spaces[i]
	}
	return nil
}

// fitting is what some steps and their drifts are fitted to. Workspaces that differ in their whitening have the same.
type fitting struct {
	steps, rows string
	geometry    space.Geometry
	blind       bool
}

// requests sets the workspaces' samples, and says what spaces to make of them.
func (s *Scheduler) requests(ctx context.Context, workspaces []*workspace) ([]space.Request, error) {
	var different [][]int
	numbers := map[fitting]int{}
	for i, w := range workspaces {
		plan := w.preparation.plan
		rows := keyOf([]int{w.fitted}, w.rows[:w.fitted], w.outer)
		key := fitting{prep.Plan{Steps: plan.Steps}.String(), rows, w.recipe.Geometry, plan.Blind}
		if _, known := numbers[key]; !known {
			numbers[key], different = len(different), append(different, nil)
		}
		different[numbers[key]] = append(different[numbers[key]], i)
	}
	requests := make([]space.Request, len(workspaces))
	return requests, s.options.Threads.Try(len(different), func(_, number int) error {
		samples, rows, err := s.fitSteps(workspaces[different[number][0]])
		for _, i := range different[number] {
			w := workspaces[i]
			w.samples = samples
			rows.List, rows.Fitted, rows.Scored, rows.ClassOf = w.rows, w.fitted, w.scored, w.classOf
			requests[i] = space.Request{Rows: rows, Recipe: w.recipe}
		}
		return cmp.Or(err, ctx.Err())
	})
}

// fitSteps gives the samples after all steps, and Rows that have those, their Source and their Drifts.
func (s *Scheduler) fitSteps(w *workspace) (samples source.Prepared, rows space.Rows, err error) {
	p, fitted, outer := w.preparation, w.rows[:w.fitted], w.outer
	if outer == nil {
		outer = fitted
	}
	samples, rows.Source = p.samples, "steps "+prep.Plan{Steps: p.plan.Steps}.String()
	toFit := p.stepsFor(outer)
	if shared, rest := source.UpToAlignment(toFit); shared != nil && w.start == nil {
		toFit = rest
		rows.Source += " aligned to " + keyOf([]int{len(outer)}, outer)
		if samples, err = s.Alignments.Fit(rows.Source, samples, shared, outer, s.memory()/8); err != nil {
			return samples, rows, err
		}
	}
	if samples, err = w.start.FitSteps(samples, toFit, fitted); err != nil {
		return samples, rows, err
	}
	rows.Samples = samples.Samples
	if len(toFit) > 0 {
		rows.Source += " fitted to " + keyOf(fitted)
	}
	if p.plan.Blind {
		rows.Drifts, err = drift.Of(p.raw, samples.Steps, w.recipe.Geometry, fitted)
	}
	return samples, rows, err
}
