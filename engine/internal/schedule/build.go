package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/drift"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// build fits the remaining steps and the space of each workspace, unless an earlier batch has. Until the device
// is chosen, the CPU runs the programs for that.
func (s *Scheduler) build(ctx context.Context, workspaces []*workspace) error {
	workspaces = slices.DeleteFunc(slices.Clone(workspaces), func(w *workspace) bool { return w.space != nil })
	requests := make([]space.Request, len(workspaces))
	err := s.options.Threads.Try(len(workspaces), func(_, i int) (err error) {
		requests[i], err = workspaces[i].fitSteps()
		return cmp.Or(err, ctx.Err())
	})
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

// fitSteps sets the samples, and says what space to make of them.
func (w *workspace) fitSteps() (_ space.Request, err error) {
	p, fitted := w.preparation, w.rows[:w.fitted]
	toFit := p.stepsFor(fitted)
	if w.samples, err = p.samples.Fit(toFit, fitted); err != nil {
		return space.Request{}, err
	}
	rows := space.Rows{
		Samples: w.samples.Samples, Source: "steps " + prep.Plan{Steps: p.plan.Steps}.String(),
		List: w.rows, Fitted: w.fitted, Scored: w.scored, ClassOf: w.classOf,
	}
	if len(toFit) > 0 {
		rows.Source += fmt.Sprint(" fitted to ", fitted)
	}
	if p.plan.Blind {
		rows.Drifts, err = drift.Of(p.raw, w.samples.Steps, w.recipe.Geometry, fitted)
	}
	return space.Request{Rows: rows, Recipe: w.recipe}, err
}
