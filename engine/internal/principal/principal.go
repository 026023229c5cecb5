// Package principal finds the directions along which some points reach farthest.
package principal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Eigenvalues gives those of a symmetric matrix, the largest first.
func Eigenvalues(m dense.Matrix) []float64 {
	values, _ := eigen(m, false)
	return values
}

// eigen gives a symmetric matrix's eigenvalues, the largest first, and if asked its eigenvectors as rows.
func eigen(m dense.Matrix, withVectors bool) (values []float64, vectors dense.Matrix) {
	n := m.Rows
	var decomposition mat.EigenSym
	if !decomposition.Factorize(mat.NewSymDense(n, dense.Flat(m, n, n)), withVectors) {
		return make([]float64, n), dense.Identity(n, n)
	}
	values = decomposition.Values(nil)
	slices.Reverse(values)
	if !withVectors {
		return values, dense.Matrix{}
	}
	var columns mat.Dense
	decomposition.VectorsTo(&columns)
	vectors = dense.New(n, n)
	for i := range n {
		mat.Col(vectors.Row(i), n-1-i, &columns)
	}
	return values, vectors
}

// Axes gives at most n orthonormal directions along which the rows of x reach farthest. It gives at
// least one.
func Axes(x dense.Matrix, n int) (axes dense.Matrix) {
	var variances []float64
	if x.Rows > x.Cols {
		variances, axes = eigen(dense.Gram(0, dense.Transpose(x)), true)
	} else {
		var combinations dense.Matrix
		variances, combinations = eigen(dense.Gram(0, x), true)
		axes = dense.Product(0, combinations.Block(0, 0, min(n, x.Rows), x.Rows), x, simd.AB)
	}
	negligible := 1e-14 * floats.Sum(variances)
	axes.Rows = min(n, axes.Rows)
	for axes.Rows > 1 && !(variances[axes.Rows-1] > negligible) {
		axes.Rows--
	}
	for i := range axes.Rows {
		// An eigenvector's sign is the factorisation's whim.
		row := axes.Row(i)
		if norm := floats.Norm(row, 2); norm > 0 {
			floats.Scale(math.Copysign(1/norm, floats.Max(row)+floats.Min(row)), row)
		}
	}
	return axes
}
