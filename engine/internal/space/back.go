package space

import (
	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Whitening gives the space's whitening of standardised features, without its gain.
func (s *Space) Whitening() Whitening {
	w := Whitening{Map: s.whitening().Full(), Rest: s.rest}
	if s.span != nil {
		w.Basis = s.span.basis(s)
	}
	return w
}

// back takes rows from the table's coordinates to standardised features. If the space is whitened, the
// given map undoes that.
func (s *Space) back(threads parallel.Threads, m dense.Matrix, unwhiten splitMap) dense.Matrix {
	m.Cols = s.Coordinates
	switch {
	case s.Reduced() && s.Whiten:
		return s.span.expand(threads, s, unwhiten.inside(m))
	case s.Reduced():
		return s.span.expand(threads, s, m)
	case s.Whiten && s.span != nil:
		return unwhiten.apply(threads, s.span.basis(s), m)
	case s.Whiten:
		return unwhiten.inside(m)
	}
	return m
}

// Points takes points, such as prototypes, from the table's coordinates to the units of the admitted
// samples. It may reuse m.
func (s *Space) Points(threads parallel.Threads, m dense.Matrix) dense.Matrix {
	divide := func(u dense.Matrix) dense.Matrix {
		c := dense.Clone(u)
		s.whitening().Divide(c)
		return c
	}
	m = s.back(threads, m, splitMap{divide, 1 / s.rest})
	for i := range m.Rows {
		s.unstandardize(m.Row(i))
	}
	return m
}

func (s *Space) unstandardize(point []float64) {
	floats.Scale(1/s.Gain, point)
	s.DivideByScale(point)
	if s.Mean != nil {
		floats.Add(point, s.Mean)
	}
	// Training keeps the size of a positive point, but lets any other drift.
	if s.Normalised && !s.Positive {
		if size := s.size(point); size > 0 {
			floats.Scale(1/size, point)
		}
	}
}

// Projection takes a matrix Ω on the table's coordinates to one on standardised features, without
// the gain. It may reuse omega.
func (s *Space) Projection(threads parallel.Threads, omega dense.Matrix) dense.Matrix {
	return s.back(threads, omega, s.throughWhitening(threads))
}

func (s *Space) throughWhitening(threads parallel.Threads) splitMap {
	multiply := func(u dense.Matrix) dense.Matrix { return s.whitening().TimesTransposed(threads, u) }
	return splitMap{multiply, s.rest}
}

// SquaredProjection gives the sum of squares of each column of the Projection. That of a small span never leaves
// the cache. It may reuse omega.
func (s *Space) SquaredProjection(threads parallel.Threads, omega dense.Matrix) []float64 {
	if !s.Reduced() || !s.span.isSmall(s) {
		return dense.ColumnSquares(s.Projection(threads, omega))
	}
	omega.Cols = s.Coordinates
	if s.Whiten {
		omega = s.throughWhitening(threads).inside(omega)
	}
	const width = 192
	combinations, rows := s.span.combinations(threads, omega), s.span.pivotRows(s)
	squares, part := make([]float64, rows.Cols), dense.New(omega.Rows, width)
	for left := 0; left < rows.Cols; left += width {
		part.Cols = min(width, rows.Cols-left)
		simd.Product(part, combinations, rows.Block(0, left, rows.Rows, part.Cols), simd.AB, simd.Set)
		dense.AddColumnSquares(squares[left:][:part.Cols], part)
	}
	return squares
}
