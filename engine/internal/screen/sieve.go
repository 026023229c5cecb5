package screen

import (
	"context"
	"errors"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Sieve finds the rows that can't be processed.
type Sieve struct {
	// Kept lists the rows that have passed so far, and Refusals has a *prep.RowError for each of the others.
	Kept     []int
	Refusals []error
	threads  parallel.Threads
}

// NewSieve starts with all rows.
func NewSieve(rows int, threads parallel.Threads) *Sieve {
	return &Sieve{Kept: source.Every(rows), threads: threads}
}

// Read refuses the rows that can't be read.
func (s *Sieve) Read(ctx context.Context, samples source.Samples) error {
	refusals, buffers := make([]error, len(s.Kept)), make([][]float64, s.threads.Count())
	err := s.threads.Try(len(s.Kept), func(worker, k int) error {
		if buffers[worker] == nil {
			buffers[worker] = make([]float64, samples.Features)
		}
		refusals[k] = samples.Read(buffers[worker], s.Kept[k])
		return ctx.Err()
	})
	var kept []int
	for k, refusal := range refusals {
		if refusal == nil {
			kept = append(kept, s.Kept[k])
		} else {
			s.Refusals = append(s.Refusals, refusal)
		}
	}
	s.Kept = kept
	slices.SortStableFunc(s.Refusals, func(a, b error) int { return rowOf(a) - rowOf(b) })
	return err
}

func rowOf(refusal error) int {
	if about, ok := errors.AsType[*prep.RowError](refusal); ok {
		return about.Row
	}
	return -1
}

// Process refuses the rows that some steps, or then the distance, can't take. A step that needs fitting is
// fitted to the rows that have come so far.
func (s *Sieve) Process(ctx context.Context, samples source.Prepared, steps []prep.Step, g space.Geometry) error {
	for len(s.Kept) > 0 {
		var later []prep.Step
		if len(steps) > 0 {
			_, later = prep.Cut(steps[1:])
		}
		next, err := samples.Fit(steps[:len(steps)-len(later)], s.Kept)
		if err != nil {
			return err
		}
		if later == nil {
			return s.Read(ctx, g.Admit(next.Samples))
		}
		if err := s.Read(ctx, next.Samples); err != nil {
			return err
		}
		samples, steps = next, later
	}
	return nil
}
