// Package explain gives what people read of a model: the weights of its features, and a map of samples.
package explain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/principal"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// spread is a column's standard deviation in the units that the metric acts on.
func spread(m *model.Model, j int) float64 {
	if m.Scaling.Scale != nil {
		return m.Deviations[j] * m.Scaling.Scale[j]
	}
	return m.Deviations[j]
}

// toShares scales values to sum to 1, unless all are 0.
func toShares(values []float64) {
	if sum := floats.Sum(values); sum > 0 {
		floats.Scale(1/sum, values)
	}
}

// StandardOmega gives Ω as it acts on features of deviation 1, scaled so that Λ = ΩᵀΩ has trace 1.
func StandardOmega(m *model.Model) dense.Matrix {
	if !m.HasMatrix() {
		return dense.Matrix{}
	}
	given := m.Omega()
	omega := dense.New(given.Rows, given.Cols)
	for i := range omega.Rows {
		for j, v := range given.Row(i) {
			omega.Row(i)[j] = v * spread(m, j)
		}
	}
	if trace := floats.Dot(omega.Data, omega.Data); trace > 0 {
		floats.Scale(1/math.Sqrt(trace), omega.Data)
	}
	return omega
}

// Relevances gives the diagonal of the trained Λ, or a divergence's weights. It is nil without a metric.
func Relevances(m *model.Model) []float64 {
	if m.Cut != nil {
		return slices.Clone(m.Cut.Relevances)
	}
	if m.HasMatrix() {
		return RelevancesOf(m, dense.ColumnSquares(m.Omega()))
	}
	lambda := slices.Clone(m.Values(graph.Relevances))
	if !m.WeighsFeatures() {
		return lambda
	}
	return RelevancesOf(m, lambda)
}

// RelevancesOf turns the diagonal of a model's Λ into its Relevances, in place.
func RelevancesOf(m *model.Model, diagonal []float64) []float64 {
	for j := range diagonal {
		diagonal[j] *= spread(m, j) * spread(m, j)
	}
	toShares(diagonal)
	return diagonal
}

// Eigenvalues gives those of that Λ, the largest first. It is nil without a matrix.
func Eigenvalues(m *model.Model) []float64 {
	if m.Cut != nil {
		return slices.Clone(m.Cut.Eigenvalues)
	}
	if !m.HasMatrix() {
		return nil
	}
	omega := StandardOmega(m)
	if omega.Rows > omega.Cols {
		omega = dense.Transpose(omega)
	}
	values := principal.Eigenvalues(dense.Gram(0, omega))
	for i, v := range values {
		values[i] = max(v, 0)
	}
	return values
}

// TopFeatures gives the n columns with the most importance, or for a model without it the most relevance.
func TopFeatures(m *model.Model, n int) []int {
	weights := m.Importance
	if weights == nil {
		weights = Relevances(m)
	}
	order := source.Every(len(weights))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return order[:min(max(n, 0), len(order))]
}
