package space

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// rankTolerance is the share of a row's or a feature's squared length that must be new to count.
const rankTolerance = 1e-11

// fillFromFeatures makes the table with a coordinate for each feature, never holding more than a few
// samples in float64.
func (s *Space) fillFromFeatures(ctx context.Context, rows []int) error {
	fitted := rows[:s.Fitted]
	c, err := s.measureCloud(fitted)
	if err != nil {
		return err
	}
	if s.Whiten || s.FindSpan {
		spread, err := s.scatter(ctx, fitted, c.centre)
		if err != nil {
			return err
		}
		if s.FindSpan {
			s.findSpan(spread, c.centre)
		}
		if s.Whiten {
			c = spread.fitWhitening(s, c)
		}
		discard(spread.covariance.Data)
	}
	s.Gain = c.gain()
	return s.fillTable(ctx, rows)
}

// measureCloud fits the standardisation: to a few of the rows, if the recipe allows it and those vary.
func (s *Space) measureCloud(fitted []int) (cloud, error) {
	if s.EstimateMoments {
		if c, err := s.fitMoments(source.Evenly(fitted, 256)); err == nil {
			return c, nil
		}
	}
	c, err := s.fitMoments(fitted)
	s.Rank = min(s.Rank, c.mostRank)
	return c, err
}

// findSpan finds the rank of the fitted rows, and rows that span them if that is not full.
func (s *Space) findSpan(of scatter[float64], centre []float64) {
	moments := dense.Clone(of.covariance)
	if of.drifts.Rows > 0 {
		dense.Update(s.threads, moments, of.drifts, of.drifts, simd.AtB, simd.Plus)
	}
	for i, v := range centre {
		floats.AddScaled(moments.Row(i), v, centre)
	}
	factor, _ := dense.PivotedCholesky(s.threads, moments, rankTolerance, s.Rank)
	s.Rank = factor.Rows
	if s.Rank < moments.Rows {
		s.spanning = dense.Clone(factor)
	}
	discard(moments.Data)
}

func (s *Space) fillTable(ctx context.Context, rows []int) error {
	n := s.samples.Features
	s.Table = program.NewTable(len(rows), n, s.Float64)
	height := 1 // a row stays in the cache, but a product needs many
	if s.whiten != nil {
		height = min(rowsAtATime, len(rows))
	}
	buffers := make([]dense.Matrix, s.threads.Count())
	return s.threads.Try((len(rows)+rowsAtATime-1)/rowsAtATime, func(worker, block int) error {
		if buffers[worker].Data == nil {
			buffers[worker] = dense.New(height, n)
		}
		end := min((block+1)*rowsAtATime, len(rows))
		for first := block * rowsAtATime; first < end; first += height {
			z := buffers[worker].Block(0, 0, min(height, end-first), n)
			if err := s.read(z, rows[first:first+z.Rows]); err != nil {
				return err
			}
			if s.whiten != nil {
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

// scatter measures the standardised samples. Their centre is nil if it is 0.
func (s *Space) scatter(ctx context.Context, rows []int, centre []float64) (scatter[float64], error) {
	const height, few = 256, 32
	n, weights := s.samples.Features, s.classWeights(rows)
	sums := scatter[float64]{covariance: dense.New(n, n), between: dense.New(weights.Rows, n)}
	if s.Drifts > 0 {
		sums.drifts = dense.Clone(s.drifts)
	}
	buffer := dense.New(min(height, len(rows)), n)
	readers := s.threads.Among(1 << 16 / (n * height))
	for first := 0; first < len(rows); first += height {
		block := rows[first:min(first+height, len(rows))]
		err := readers.Try((len(block)+few-1)/few, func(_, part int) error {
			return s.read(buffer.Block(part*few, 0, few, n), block[part*few:min((part+1)*few, len(block))])
		})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return sums, err
		}
		z := buffer.Block(0, 0, len(block), n)
		for i := range z.Rows {
			Standardize(z.Row(i), centre, nil)
		}
		dense.UpdateUpper(s.threads, sums.covariance, z, z, simd.AtB, simd.Plus)
		if weights.Rows > 0 {
			dense.Update(s.threads, sums.between, weights.Block(0, first, weights.Rows, z.Rows), z, simd.AB, simd.Plus)
		}
	}
	floats.Scale(1/float64(len(rows)), sums.covariance.Data)
	return sums, nil
}
