package space

import (
	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Whitening is the linear map that acts as Map on the coordinates of Basis, and as the factor Rest on
// what lies outside its span. If Basis has no rows, it is Map.
type Whitening struct {
	Basis, Map dense.Matrix
	Rest       float64
}

// Whitening gives the space's whitening of standardised features, without its gain.
func (s *Space) Whitening() Whitening {
	w := Whitening{Map: s.whiten.Full(), Rest: s.rest}
	if s.span != nil {
		w.Basis = s.span.basis(s)
	}
	return w
}

// Apply maps each row of z.
func (w Whitening) Apply(threads parallel.Threads, z dense.Matrix) dense.Matrix {
	return w.within(threads, z, w.Rest, func(c dense.Matrix) dense.Matrix { return dense.Product(threads, c, w.Map, simd.AB) })
}

// within applies inside to the coordinates in the span, and the factor outside to the rest.
func (w Whitening) within(threads parallel.Threads, z dense.Matrix, outside float64, inside func(dense.Matrix) dense.Matrix) dense.Matrix {
	if w.Basis.Rows == 0 {
		return inside(z)
	}
	c := dense.Product(threads, z, w.Basis, simd.ABt)
	mapped := inside(c)
	for i := range c.Rows {
		floats.AddScaled(mapped.Row(i), -outside, c.Row(i))
	}
	out := dense.Product(threads, mapped, w.Basis, simd.AB)
	for i := range z.Rows {
		floats.AddScaled(out.Row(i), outside, z.Row(i))
	}
	return out
}

// back takes rows from the table's coordinates to standardised features, undoing the whitening by
// the given function and its factor outside the span.
func (s *Space) back(threads parallel.Threads, m dense.Matrix, outside float64, inside func(dense.Matrix) dense.Matrix) dense.Matrix {
	m.Cols = s.Coordinates
	switch {
	case s.Reduced() && s.Whiten:
		return s.span.expand(threads, s, inside(m))
	case s.Reduced():
		return s.span.expand(threads, s, m)
	case s.Whiten && s.span != nil:
		return Whitening{Basis: s.span.basis(s)}.within(threads, m, outside, inside)
	case s.Whiten:
		return inside(m)
	}
	return m
}

// Points takes points, such as prototypes, from the table's coordinates to the features' own units.
// It may reuse m.
func (s *Space) Points(threads parallel.Threads, m dense.Matrix) dense.Matrix {
	m = s.back(threads, m, 1/s.rest, func(u dense.Matrix) dense.Matrix {
		c := dense.Clone(u)
		s.whiten.Divide(c)
		return c
	})
	for i := range m.Rows {
		row := m.Row(i)
		floats.Scale(1/s.Gain, row)
		for j, scale := range s.Scale {
			if row[j] /= scale; scale == 0 {
				row[j] = 0
			}
		}
		if s.Mean != nil {
			floats.Add(row, s.Mean)
		}
	}
	return m
}

// Projection takes a matrix Ω on the table's coordinates to one on standardised features, without
// the gain. It may reuse omega.
func (s *Space) Projection(threads parallel.Threads, omega dense.Matrix) dense.Matrix {
	return s.back(threads, omega, s.rest, func(u dense.Matrix) dense.Matrix { return s.whiten.TimesTransposed(threads, u) })
}
