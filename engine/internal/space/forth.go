package space

import (
	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// PlacePoints is the inverse of Points, in a space that is neither reduced nor deferred. It may reuse m.
func (s *Space) PlacePoints(threads parallel.Threads, m dense.Matrix) dense.Matrix {
	for i := range m.Rows {
		Standardize(m.Row(i), s.Mean, s.Scale)
		floats.Scale(s.Gain, m.Row(i))
	}
	if !s.Whiten {
		return m
	}
	return s.Whitening().Apply(threads, m)
}

// PlaceProjection takes a matrix Ω on the units of the admitted samples to one on the coordinates of such a space,
// without the gain. It may reuse omega.
func (s *Space) PlaceProjection(threads parallel.Threads, omega dense.Matrix) dense.Matrix {
	for i := range omega.Rows {
		s.DivideByScale(omega.Row(i))
	}
	if !s.Whiten {
		return omega
	}
	divide := func(c dense.Matrix) dense.Matrix {
		u := dense.Clone(c)
		dense.DivideTransposed(threads, u, s.whitening().Full())
		return u
	}
	return s.back(threads, omega, splitMap{divide, 1 / s.rest})
}

// DivideByScale divides a value of each feature by any Scale. That of a constant feature becomes 0.
func (s *Space) DivideByScale(values []float64) {
	for j, scale := range s.Scale {
		if scale == 0 {
			values[j] = 0
		} else {
			values[j] /= scale
		}
	}
}
