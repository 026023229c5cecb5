package model

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Subspace gives the rows A, acting on z, for which Az are orthonormal coordinates, under the model's metric,
// in the space that the prototypes span. There is one row at least, and none for local matrices, a divergence or
// one class.
//
// A quadratic distance is ‖A(z - w)‖² plus a remainder that is the same for all prototypes w, and A has at
// most M - 1 rows. The angle depends on the origin, and gets M rows: all of a sample's cosines then grow
// by one factor.
func (m *Model) Subspace() dense.Matrix {
	basis := m.ScaledSubspace()
	if basis.Rows > 0 && m.Omega().Rows == 0 && m.Scaling.Whitens() {
		return dense.Clone(m.Scaling.Whitening.ApplyTransposed(1, basis))
	}
	return basis
}

// ScaledSubspace is the Subspace as it acts on samples that have been through all of the Scaling.
func (m *Model) ScaledSubspace() dense.Matrix {
	if m.MatrixOf != nil || m.Distance.Domain != graph.Real || len(m.Classes) == 1 {
		return dense.Matrix{}
	}
	spanning := m.UnderMetric(1, m.Scaling.ForPrototypes().Apply(dense.Clone(m.Prototypes())))
	if m.Distance.Invariant.Has(graph.Shift) {
		spanning.Rows--
		last := spanning.Data[spanning.Rows*spanning.Stride:][:spanning.Cols]
		for i := range spanning.Rows {
			floats.Sub(spanning.Row(i), last)
		}
	}
	const roundoff = 1e-13
	basis := dense.OrthonormalBeyond(spanning, min(spanning.Rows, spanning.Cols), roundoff)
	if basis.Rows == 0 { // the prototypes coincide
		return dense.Of(make([]float64, m.Prototypes().Cols), m.Prototypes().Cols)
	}
	if m.Omega().Rows > 0 {
		return dense.Clone(dense.Product(1, basis, m.Omega(), simd.AB))
	}
	return dense.Clone(m.UnderMetric(1, basis))
}

// UnderMetric gives Ωz for each row of z, which has been through the Scaling. Relevances stand for
// Ω = diag(√λ). Without either it gives z itself.
func (m *Model) UnderMetric(threads parallel.Threads, z dense.Matrix) dense.Matrix {
	if omega := m.Omega(); omega.Rows > 0 {
		return dense.Product(threads, z, omega, simd.ABt)
	}
	relevances := m.Values(graph.Relevances)
	if len(relevances) == 0 {
		return z
	}
	mapped := dense.New(z.Rows, z.Cols)
	for i := range z.Rows {
		for j, lambda := range relevances {
			mapped.Row(i)[j] = z.Row(i)[j] * math.Sqrt(lambda)
		}
	}
	return mapped
}
