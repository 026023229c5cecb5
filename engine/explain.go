package engine

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

func (m *Model) weighsFeatures() bool { return m.Mean != nil && (m.Omega.Rows > 0 || m.Lambda != nil) }

func (m *Model) measureDeviations(threads parallel.Threads, source space.Source, train []int) (err error) {
	switch {
	case m.Deviations != nil || !m.weighsFeatures():
	case m.Scale != nil:
		m.Deviations = make([]float64, len(m.Scale))
		for j, scale := range m.Scale {
			if scale > 0 {
				m.Deviations[j] = 1 / scale
			}
		}
	default:
		// The origin may have been rough, or that of all samples. It has no effect on a distance.
		m.Mean, m.Deviations, err = space.Moments(threads, source, train)
	}
	return err
}

// spread is a column's standard deviation in the units that Ω and Lambda act on.
func (m *Model) spread(j int) float64 {
	if m.Scale != nil {
		return m.Deviations[j] * m.Scale[j]
	}
	return m.Deviations[j]
}

func normalised(values []float64) []float64 {
	if sum := floats.Sum(values); sum > 0 {
		floats.Scale(1/sum, values)
	}
	return values
}

// StandardOmega gives Ω as it acts on features of deviation 1, scaled so that Λ = ΩᵀΩ has trace 1.
// Local matrices are stacked, which makes Λ their mean. It has no rows if the model has no matrix.
func (m *Model) StandardOmega() Matrix {
	omega := dense.New(m.Omega.Rows, m.Omega.Cols)
	for i := range omega.Rows {
		for j, v := range m.Omega.Row(i) {
			omega.Row(i)[j] = v * m.spread(j)
		}
	}
	if trace := floats.Dot(omega.Data, omega.Data); trace > 0 {
		floats.Scale(1/math.Sqrt(trace), omega.Data)
	}
	return omega
}

// Relevances gives the diagonal of Λ per standardised feature, summing to 1; inside a divergence,
// its weights λ. It is nil for a model that learns no metric.
func (m *Model) Relevances() []float64 {
	if !m.weighsFeatures() {
		return slices.Clone(m.Lambda)
	}
	relevances := make([]float64, m.Columns.Count)
	copy(relevances, m.Lambda)
	for i := range m.Omega.Rows {
		for j, v := range m.Omega.Row(i) {
			relevances[j] += v * v
		}
	}
	for j := range relevances {
		relevances[j] *= m.spread(j) * m.spread(j)
	}
	return normalised(relevances)
}

// Eigenvalues gives those of the Λ of Relevances, the largest first, as many as Ω has rank. It is nil
// for a model without a matrix.
func (m *Model) Eigenvalues() []float64 {
	if m.Omega.Rows == 0 {
		return nil
	}
	omega := m.StandardOmega()
	if omega.Rows > omega.Cols {
		omega = dense.Transpose(omega)
	}
	values, _ := eigen(dense.Gram(0, omega), false)
	for i, v := range values {
		values[i] = max(v, 0)
	}
	return values
}

// TopFeatures gives the n columns with the most Importance, or for a model without it the most
// relevance, the first first.
func (m *Model) TopFeatures(n int) []int {
	weights := m.Importance
	if weights == nil {
		weights = m.Relevances()
	}
	order := everyRow(len(weights))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return order[:min(n, len(order))]
}

func (m *Model) measureImportance(threads parallel.Threads, source space.Source, train []int) error {
	if err := m.measureDeviations(threads, source, train); err != nil || !m.weighsFeatures() {
		return err
	}
	n, height := m.Columns.Count, 256
	if m.Lambda != nil {
		// Here Ω is features × features. Its product with the covariance goes by way of a Gram matrix,
		// of few enough rows to stay cheap.
		if height = 1000; n > height {
			train = space.Evenly(train, height)
		}
	}
	byGram := m.Lambda != nil && len(train) <= height
	var covariance Matrix // of Ωz with z, up to a factor
	block := dense.New(min(height, len(train)), n)
	for rows := range slices.Chunk(train, height) {
		z := block.Block(0, 0, len(rows), n)
		err := threads.Try(len(rows), func(_, i int) error {
			err := source.Row(z.Row(i), rows[i])
			space.Standardize(z.Row(i), m.Mean, m.Scale)
			return err
		})
		if err != nil {
			return err
		}
		projected := m.project(threads, z)
		if byGram {
			factor, _ := dense.PivotedCholesky(threads, dense.Gram(threads, projected), 1e-12, z.Rows)
			projected = dense.Transpose(factor)
		}
		if covariance.Data == nil {
			covariance = dense.New(projected.Cols, n)
		}
		if projected.Cols > 0 {
			dense.Update(threads, covariance, projected, z, simd.AtB, simd.Plus)
		}
	}
	m.Importance = make([]float64, n)
	for i := range covariance.Rows {
		for j, v := range covariance.Row(i) {
			if spread := m.spread(j); spread > 0 {
				m.Importance[j] += (v / spread) * (v / spread)
			}
		}
	}
	normalised(m.Importance)
	return nil
}

// project gives Ωz for each row of z.
func (m *Model) project(threads parallel.Threads, z Matrix) Matrix {
	if m.Lambda == nil {
		return dense.Product(threads, z, m.Omega, simd.ABt)
	}
	projected := dense.New(z.Rows, z.Cols)
	for i := range z.Rows {
		for j, lambda := range m.Lambda {
			projected.Row(i)[j] = z.Row(i)[j] * math.Sqrt(lambda)
		}
	}
	return projected
}
