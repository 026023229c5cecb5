package engine

import (
	"context"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/problems"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/internal/device"
)

// Verdict is one row of GradCheck's table.
type Verdict = check.Verdict

// GradCheck compares a device's gradients, for every model, with the hand-derived formulas, finite
// differences and Gorgonia's tape machine, and tells each verdict as it comes. It takes the precision
// of the options, or else both. Without a dataset it takes random samples.
func GradCheck(ctx context.Context, d *data.Dataset, o Options, each func(Verdict)) error {
	if err := o.Check(); err != nil {
		return err
	}
	backend, err := o.open(ctx, device.Work{})
	if err != nil {
		return err
	}
	precisions := []string{settings.Float64, settings.Float32}
	if o.Precision != "" {
		precisions = []string{o.Precision}
	}
	for _, precision := range precisions {
		o.Precision = precision
		list, err := gradientProblems(ctx, d, o)
		if err != nil {
			return err
		}
		if err := check.Gradients(ctx, backend, list, each); err != nil {
			return err
		}
	}
	return nil
}

func gradientProblems(ctx context.Context, d *data.Dataset, o Options) ([]check.Problem, error) {
	if d == nil {
		return check.Problems(check.Usual, o.Precision == settings.Float64, o.Seed), nil
	}
	t, err := NewTrainer(d, o)
	if err != nil {
		return nil, err
	}
	return problems.Of(ctx, t.learner.Scheduler, o.Seed, o.notice)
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
	return check.Agreements(ctx, backend, cpu.Backend{Threads: 1}, each)
}
