package space

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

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

	mu             sync.Mutex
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
		p.rows = borrow(len(p.pivots), s.source.Features)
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
func (s *Space) fillFromSpan(samples []int, fitted int) error {
	n := s.source.Features
	z := borrow(len(samples), n)
	defer spare.Put(&z)
	if err := s.read(z, samples); err != nil {
		return err
	}
	order := make([]int, fitted)
	for i := range order {
		order[i] = i
	}
	inMemory := Source{n, func(dst []float64, i int) error {
		copy(dst, z.Row(i))
		return nil
	}}
	variance, err := s.fitMoments(inMemory, order)
	if err != nil {
		return err
	}
	for i := range z.Rows {
		s.standardize(z.Row(i))
	}
	train := z.Block(0, 0, fitted, n)
	factor, pivots := dense.PivotedCholesky(s.threads, dense.Gram(s.threads, train), rankTolerance, s.Rank)
	k := len(pivots)
	s.Rank, s.span = k, &span{inverse: dense.New(k, k)}
	for j, pivot := range pivots {
		s.span.pivots = append(s.span.pivots, samples[pivot])
		for i := range j + 1 {
			s.span.inverse.Row(i)[j] = factor.Row(i)[pivot]
		}
	}
	dense.InvertUpper(s.threads, s.span.inverse)

	c := dense.New(len(samples), k)
	simd.Transpose(c.Block(0, 0, fitted, k), factor)
	if others := len(samples) - fitted; others > 0 {
		all := dense.Product(s.threads, z.Block(fitted, 0, others, n), train, simd.ABt)
		overlaps := dense.New(others, k)
		for i := range others {
			for j, pivot := range pivots {
				overlaps.Row(i)[j] = all.Row(i)[pivot]
			}
		}
		dense.Update(s.threads, c.Block(fitted, 0, others, k), overlaps, s.span.inverse, simd.AB, simd.Set)
	}
	if s.Whiten {
		covariance := dense.Gram(s.threads, factor)
		floats.Scale(1/float64(fitted), covariance.Data)
		variance = s.fitWhitening(covariance, variance)
		s.whiten.Multiply(s.threads, c)
	}
	s.Gain = 1 / math.Sqrt(variance)

	width := n
	switch {
	case s.Reduce:
		// Splits differ a little in rank, and padding lets them share a program.
		s.Coordinates, width = k, (k+7)/8*8
	case s.Whiten:
		c = s.span.expand(s.threads, s, c)
		if others := len(samples) - fitted; others > 0 { // these reach outside the span
			whitened := s.Whitening().Apply(s.threads, z.Block(fitted, 0, others, n))
			for i := range others {
				copy(c.Row(fitted+i), whitened.Row(i))
			}
		}
	default:
		c = z
	}
	s.Table = program.NewTable(len(samples), width, s.Float64)
	s.setRows(0, c)
	s.Release()
	return nil
}
