package bench

import (
	"context"
	"errors"
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/kernels"
)

// Tunings are the usual kernels, and then departures from them that another card might prefer.
var Tunings = []kernels.Tuning{
	{},
	{Schedule: kernels.Wide}, {Schedule: kernels.Resident},
	{PlainProducts: true}, {PlainProducts: true, WarpRows: 32, WarpCols: 64},
	{TileRows: 64}, {TileRows: 64, TileCols: 64, WarpCols: 32}, {Stages: 2}, {Stages: 4},
	{ProductBlocks: 256}, {StripSamples: 64},
	{Threads: 128}, {Threads: 512}, {Registers: 64}, {Registers: 128},
	{Serial: true}, {Unfused: true},
}

// Profile is where a workload's time on a GPU goes, under one tuning.
type Profile struct {
	Workload string         `json:"workload"`
	Tuning   kernels.Tuning `json:"tuning"`
	Cost     float64        `json:"cost_after"`
	// Of the whole time, inputs are the way to the GPU, and results the way back. The rest is the host's.
	Seconds       float64 `json:"train_seconds"`
	InputSeconds  float64 `json:"input_seconds"`
	StepSeconds   float64 `json:"step_seconds"`
	ResultSeconds float64 `json:"result_seconds"`
	// Kernels are those of a wide step.
	Kernels []kernels.KernelTime `json:"kernels,omitempty"`
}

// Tune profiles the workloads on a GPU under each tuning, and tells each profile as it comes. If one
// fails the others go on.
func Tune(
	ctx context.Context, o engine.Options, workloads []Workload, tunings []kernels.Tuning, each func(Profile),
) (failures error) {
	for _, row := range rowsOf(workloads) {
		suitable := row.workload.suitable(tunings)
		// A first pass compiles the kernels of all tunings side by side. The second tells what fails.
		brief := row.workload
		brief.Config.Epochs = 1
		const atATime = 4
		_ = parallel.Threads(atATime).Try(len(suitable), func(_, i int) error {
			_, _ = brief.measure(ctx, row.data, o, &kernels.Measurement{Tuning: suitable[i]})
			return ctx.Err()
		})
		for _, tuning := range suitable {
			m := &kernels.Measurement{Tuning: tuning, Profile: true}
			t, err := row.workload.measure(ctx, row.data, o, m)
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s, %v: %w", row.Name(), tuning, err))
				continue
			}
			each(Profile{
				Workload: row.Name(), Tuning: tuning, Cost: t.Cost, Seconds: t.Seconds, Kernels: m.Kernels,
				InputSeconds: m.Inputs.Seconds(), StepSeconds: t.StepSeconds, ResultSeconds: m.Results.Seconds(),
			})
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return failures
}

// suitable leaves out what would take minutes: a single large run on one block, and single samples on many.
func (w Workload) suitable(tunings []kernels.Tuning) (kept []kernels.Tuning) {
	for _, t := range tunings {
		oneBlock := t.Schedule == kernels.Resident && w.Splits == 1
		if singleSamples := t.Schedule == kernels.Wide && w.Config.BatchSize > 0; !oneBlock && !singleSamples {
			kept = append(kept, t)
		}
	}
	return kept
}
