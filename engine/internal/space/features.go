package space

import (
	"cmp"
	"context"
	"math"
	"runtime/debug"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// rankTolerance is the share of a row's or a feature's squared length that must be new to count.
const rankTolerance = 1e-11

// fillFromFeatures makes the table with a coordinate for each feature, never holding more than a few
// samples in float64.
func (s *Space) fillFromFeatures(ctx context.Context, samples []int, fitted int) error {
	variance, err := 0.0, errNoVariation
	if s.Rough {
		rank := s.Rank
		variance, err = s.fitMoments(s.source, Evenly(samples[:fitted], 256))
		s.Rank = rank
	}
	if err != nil {
		if variance, err = s.fitMoments(s.source, samples[:fitted]); err != nil {
			return err
		}
	}
	n := s.source.Features
	if s.Whiten || s.FindSpan {
		covariance, err := s.covariance(ctx, samples[:fitted])
		if err != nil {
			return err
		}
		if s.FindSpan {
			dense.Mirror(covariance)
			factor, _ := dense.PivotedCholesky(s.threads, dense.Clone(covariance), rankTolerance, s.Rank)
			if s.Rank = factor.Rows; s.Rank < n {
				s.spanning = factor
			}
		}
		if s.Whiten {
			variance = s.fitWhitening(covariance, variance)
		}
	}
	s.Gain = 1 / math.Sqrt(variance)
	if s.Whiten && n > 2000 {
		debug.FreeOSMemory() // the covariance, which would otherwise add to the table at the peak
	}

	s.Table = program.NewTable(len(samples), n, s.Float64)
	height := 1
	if s.Whiten {
		height = min(rowsAtATime, len(samples))
	}
	buffers := make([]dense.Matrix, s.threads.Count())
	return s.threads.Try((len(samples)+rowsAtATime-1)/rowsAtATime, func(worker, block int) error {
		if buffers[worker].Data == nil {
			buffers[worker] = dense.New(height, n)
		}
		for first, end := block*rowsAtATime, min((block+1)*rowsAtATime, len(samples)); first < end; first += height {
			count := min(height, end-first)
			z := buffers[worker].Block(0, 0, count, n)
			if err := s.read(z, samples[first:first+count]); err != nil {
				return err
			}
			if s.Whiten {
				s.whiten.Multiply(1, z)
			}
			s.setRows(first, z)
		}
		return ctx.Err()
	})
}

// setRows scales rows by the gain, and puts them in the table.
func (s *Space) setRows(first int, rows dense.Matrix) {
	for i := range rows.Rows {
		floats.Scale(s.Gain, rows.Row(i))
		s.Table.SetRow(first+i, rows.Row(i))
	}
}

// covariance gives the upper triangle of the standardised samples' covariance.
func (s *Space) covariance(ctx context.Context, samples []int) (dense.Matrix, error) {
	const height = 256
	n := s.source.Features
	sum, z := dense.New(n, n), dense.New(min(height, len(samples)), n)
	for block := range slices.Chunk(samples, height) {
		const few = 32
		err := s.threads.Among(1<<16/(n*height)).Try((len(block)+few-1)/few, func(_, part int) error {
			return s.read(z.Block(part*few, 0, few, n), block[part*few:min((part+1)*few, len(block))])
		})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return sum, err
		}
		rows := z.Block(0, 0, len(block), n)
		dense.UpdateUpper(s.threads, sum, rows, rows, simd.AtB, simd.Plus)
	}
	floats.Scale(1/float64(len(samples)), sum.Data)
	return sum, nil
}

// fitWhitening turns the covariance, whose trace is variance, into A. That divides each principal
// direction by √(s² + 0.3·mean s²), up to a rotation. It gives the whitened variance.
func (s *Space) fitWhitening(covariance dense.Matrix, variance float64) float64 {
	ridge := 0.3 * variance / float64(s.Rank)
	for i := range covariance.Rows {
		covariance.Row(i)[i] += ridge
	}
	dense.Cholesky(s.threads, covariance)
	dense.InvertUpper(s.threads, covariance)
	s.whiten, s.rest = dense.NewUpper(covariance), 1/math.Sqrt(ridge)
	whitened := float64(covariance.Rows)
	for i := range covariance.Rows {
		whitened -= ridge * floats.Dot(covariance.Row(i), covariance.Row(i))
	}
	return whitened
}
