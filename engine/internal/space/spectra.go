package space

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// fillWithSpectra makes the table of positive samples, whose sums are 1 each or on average.
func (s *Space) fillWithSpectra(ctx context.Context, rows []int) error {
	fitted, n := rows[:s.Fitted], s.samples.Features
	if !s.Normalised {
		mean, _, err := Moments(s.threads, s.samples, fitted)
		if err != nil {
			return err
		}
		s.Gain = 1 / floats.Sum(mean)
	}
	s.Table = program.NewTable(len(rows), n, s.Float64)
	err := s.threads.Try((len(rows)+rowsAtATime-1)/rowsAtATime, func(_, block int) error {
		values := make([]float64, n)
		for i := block * rowsAtATime; i < min((block+1)*rowsAtATime, len(rows)); i++ {
			if err := s.samples.Read(values, rows[i]); err != nil {
				return err
			}
			floats.Scale(s.Gain, values)
			s.Table.SetRow(i, values)
		}
		return ctx.Err()
	})
	if err != nil || s.Float64 || !s.Normalised {
		return err
	}
	s.Reference, err = referenceOf(s.samples, source.Evenly(fitted, 32))
	return err
}

// referenceOf gives the rows' mean, if their typical divergence from it is too small for float32 to
// resolve well.
func referenceOf(samples source.Samples, rows []int) ([]float64, error) {
	const resolvable = 0.01
	mean, _, err := Moments(1, samples, rows)
	if err != nil {
		return nil, err
	}
	x, divergences := make([]float64, len(mean)), make([]float64, len(rows))
	for i, row := range rows {
		if err := samples.Read(x, row); err != nil {
			return nil, err
		}
		divergences[i] = math.Log(floats.Dot(x, x)*floats.Dot(mean, mean))/2 - math.Log(floats.Dot(x, mean))
	}
	slices.Sort(divergences)
	// Beside an entry near 0, a departure is no longer small.
	if divergences[len(rows)/2] > resolvable || floats.Min(mean) < 100*graph.Floor(len(mean)) {
		return nil, nil
	}
	return mean, nil
}
