package space

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// span is the basis B = inverseᵀ·Z of some rows' span, where Z is the standardised pivot samples. It
// is as large as the data, and there is one for each split, so Z is kept only while it is in use.
type span struct {
	inverse dense.Matrix
	pivots  []int

	mu sync.Mutex
	// rows caches Z, and explicit caches B.
	rows, explicit dense.Matrix
}

// spare holds matrices of a split's size, which would otherwise be allocated and cleared for each.
var spare sync.Pool

func borrow(rows, cols int) dense.Matrix {
	stride := program.Stride(cols, 8)
	if m, ok := spare.Get().(*dense.Matrix); ok && len(m.Data) >= rows*stride {
		return dense.Matrix{Data: m.Data, Rows: rows, Cols: cols, Stride: stride}
	}
	return dense.New(rows+1, cols).Block(0, 0, rows, cols)
}

func (p *span) pivotRows(s *Space) dense.Matrix {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.rows.Data == nil {
		p.rows = borrow(len(p.pivots), s.samples.Features)
		_ = s.read(p.rows, p.pivots) // these samples have been read before
	}
	return p.rows
}

// Release frees what mapping back has cached. Nothing may be using the space meanwhile.
func (s *Space) Release() {
	if s.span != nil && s.span.rows.Data != nil {
		rows := s.span.rows
		spare.Put(&rows)
		s.span.rows, s.span.explicit = dense.Matrix{}, dense.Matrix{}
	}
}

// expand is c·B.
func (p *span) expand(threads parallel.Threads, s *Space, c dense.Matrix) dense.Matrix {
	return dense.Product(threads, dense.Product(threads, c, p.inverse, simd.ABt), p.pivotRows(s), simd.AB)
}

func (p *span) basis(s *Space) dense.Matrix {
	rows := p.pivotRows(s)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.explicit.Data == nil {
		p.explicit = dense.Product(s.threads, p.inverse, rows, simd.AtB)
	}
	return p.explicit
}

// fillFromSpan finds the fitted rows' coordinates in their span, from a pivoted Cholesky factor of
// their Gram matrix.
func (s *Space) fillFromSpan(ctx context.Context, listed, scored []int) error {
	rows := slices.Concat(listed, scored)
	// The drifts stand before the rows, and span with the fitted ones.
	withDrifts := borrow(s.Drifts+len(rows), s.samples.Features)
	defer spare.Put(&withDrifts)
	z := withDrifts.Block(s.Drifts, 0, len(rows), withDrifts.Cols)
	if err := s.read(z, listed); err != nil {
		return err
	}
	for i := len(listed); i < len(rows); i++ {
		if s.samples.Read(z.Row(i), rows[i]) != nil {
			z.Row(i)[0] = math.NaN()
		}
	}
	c, err := s.fitMoments(source.InMemory(z), source.Every(s.Fitted))
	if err != nil {
		return err
	}
	for i := range z.Rows {
		s.standardize(z.Row(i))
	}
	var spanning []int
	for i := range s.Drifts {
		copy(withDrifts.Row(i), s.drifts.Row(i))
		spanning = append(spanning, s.samples.Count+i)
	}
	spanning = append(spanning, rows[:s.Fitted]...)
	gram := dense.Gram(s.threads, withDrifts.Block(0, 0, len(spanning), z.Cols))
	if err := ctx.Err(); err != nil {
		return err
	}
	factor, pivots := dense.PivotedCholesky(s.threads, gram, rankTolerance, min(s.Rank, c.mostRank))
	s.Rank = len(pivots)
	s.span = newSpan(s.threads, factor, pivots, spanning)
	all := s.coordinatesInSpan(withDrifts, factor, pivots)
	coordinates := all.Block(s.Drifts, 0, len(rows), s.Rank)
	if err := ctx.Err(); err != nil {
		return err
	}
	for i := s.Fitted; i < len(rows); i++ {
		beyond := floats.Dot(z.Row(i), z.Row(i)) - floats.Dot(coordinates.Row(i), coordinates.Row(i))
		s.outside = append(s.outside, math.Sqrt(max(beyond, 0)))
	}
	if !s.Whiten {
		s.DriftRows = all.Block(0, 0, s.Drifts, s.Rank)
	} else {
		fitted := dense.Transpose(coordinates.Block(0, 0, s.Fitted, s.Rank))
		if !s.Centred {
			c.centre = centreColumns(fitted)
		}
		spread := scatter{covariance: dense.Gram(s.threads, fitted), drifts: all.Block(0, 0, s.Drifts, s.Rank)}
		floats.Scale(1/float64(s.Fitted), spread.covariance.Data)
		if weights := s.classWeights(); weights.Rows > 0 {
			spread.between = dense.Product(s.threads, weights, fitted, simd.ABt)
		}
		c = s.fitWhitening(spread, c)
		s.whiten.Multiply(s.threads, coordinates)
	}
	s.Gain = c.gain()

	values, width := z, z.Cols
	switch {
	case s.Reduce:
		// Splits differ a little in rank, and padding lets them share a program.
		values, width = coordinates, (s.Rank+7)/8*8
		s.Coordinates = s.Rank
		if others := len(rows) - s.Fitted; others > 0 {
			s.others = dense.Clone(coordinates.Block(s.Fitted, 0, others, s.Rank))
		}
		s.notePlaces(rows)
	case s.Whiten:
		values = s.whitenedFeatures(z, coordinates)
	}
	s.Table = program.NewTable(len(listed), width, s.Float64)
	s.setRows(0, values.Block(0, 0, len(listed), values.Cols))
	s.Release()
	return nil
}

// newSpan takes the factor of some rows' Gram matrix, and the pivots' places among those rows.
func newSpan(threads parallel.Threads, factor dense.Matrix, pivots, rows []int) *span {
	p := &span{inverse: dense.New(len(pivots), len(pivots))}
	for j, pivot := range pivots {
		p.pivots = append(p.pivots, rows[pivot])
		for i := range j + 1 {
			p.inverse.Row(i)[j] = factor.Row(i)[pivot]
		}
	}
	dense.InvertUpper(threads, p.inverse)
	return p
}

// coordinatesInSpan is z·Bᵀ. Those of the first rows, which span, are the factor's columns.
func (s *Space) coordinatesInSpan(z, factor dense.Matrix, pivots []int) dense.Matrix {
	coordinates, spanning := dense.New(z.Rows, s.Rank), factor.Cols
	simd.Transpose(coordinates.Block(0, 0, spanning, s.Rank), factor)
	others := z.Rows - spanning
	if others == 0 {
		return coordinates
	}
	withFitted := dense.Product(s.threads, z.Block(spanning, 0, others, z.Cols), z.Block(0, 0, spanning, z.Cols), simd.ABt)
	withPivots := dense.New(others, s.Rank)
	for i := range others {
		for j, pivot := range pivots {
			withPivots.Row(i)[j] = withFitted.Row(i)[pivot]
		}
	}
	dense.Update(s.threads, coordinates.Block(spanning, 0, others, s.Rank), withPivots, s.span.inverse, simd.AB, simd.Set)
	return coordinates
}

// centreColumns takes the mean column off each column of m, and gives it.
func centreColumns(m dense.Matrix) []float64 {
	mean := make([]float64, m.Rows)
	for i := range mean {
		mean[i] = floats.Sum(m.Row(i)) / float64(m.Cols)
		floats.AddConst(-mean[i], m.Row(i))
	}
	return mean
}

// whitenedFeatures gives the rows of z whitened, from their whitened coordinates in the span.
func (s *Space) whitenedFeatures(z, coordinates dense.Matrix) dense.Matrix {
	whitened := s.span.expand(s.threads, s, coordinates)
	if others := z.Rows - s.Fitted; others > 0 { // these reach outside the span
		outside := s.Whitening().Apply(s.threads, z.Block(s.Fitted, 0, others, z.Cols))
		for i := range others {
			copy(whitened.Row(s.Fitted+i), outside.Row(i))
		}
	}
	return whitened
}
