package dense

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// panel is the number of rows that are factored before the rest is brought up to date.
const panel = 96

// Cholesky replaces the upper triangle of a symmetric m by R, where RᵀR = m, and the lower by 0. If m
// is not positive definite, R is not finite. It allocates nothing for up to 96 rows.
func Cholesky(threads parallel.Threads, m Matrix) {
	n := m.Rows
	for top := 0; top < n; top += panel {
		end := min(top+panel, n)
		for i := top; i < end; i++ {
			if i > top {
				simd.Product(m.Block(i, i, 1, n-i), m.Block(top, i, i-top, 1), m.Block(top, i, i-top, n-i), simd.AtB, simd.Minus)
			}
			row := m.Row(i)
			clear(row[:i])
			floats.Scale(1/math.Sqrt(row[i]), row[i:])
		}
		if end == n {
			break
		}
		rest, done := m.Block(end, end, n-end, n-end), m.Block(top, end, panel, n-end)
		if threads == 1 && n <= 8*panel {
			simd.Product(rest, done, done, simd.AtB, simd.Minus)
		} else {
			UpdateUpper(threads, rest, done, done, simd.AtB, simd.Minus)
		}
	}
}

// PivotedCholesky factors a positive semi-definite m, which it overwrites, as FᵀF. F has a row for each
// pivot, and its columns of the pivots make an upper triangle. It stops at limit rows, or where what
// is left of each diagonal entry is below tolerance times that entry: F's rows give the rank.
func PivotedCholesky(threads parallel.Threads, m Matrix, tolerance float64, limit int) (factor Matrix, pivots []int) {
	n := m.Rows
	factor = New(min(n, limit), n)
	left, negligible := make([]float64, n), make([]float64, n)
	for i := range left {
		left[i], negligible[i] = m.Row(i)[i], tolerance*m.Row(i)[i]
	}
	for top, k := 0, 0; k < factor.Rows; k++ {
		for i, v := range left {
			if v <= negligible[i] {
				left[i] = 0
			}
		}
		pivot := floats.MaxIdx(left)
		if !(left[pivot] > 0) {
			break
		}
		if k-top == panel {
			done := factor.Block(top, 0, panel, n)
			Update(threads, m, done, done, simd.AtB, simd.Minus)
			top = k
		}
		row := factor.Row(k)
		copy(row, m.Row(pivot))
		if k > top {
			recent := factor.Block(top, 0, k-top, n) // the rows that have not been taken off m yet
			simd.Product(factor.Block(k, 0, 1, n), recent.Block(0, pivot, k-top, 1), recent, simd.AtB, simd.Minus)
		}
		row[pivot] = left[pivot]
		floats.Scale(1/math.Sqrt(left[pivot]), row)
		for _, earlier := range pivots {
			row[earlier] = 0
		}
		for i, v := range row {
			left[i] -= v * v
		}
		left[pivot] = 0
		pivots = append(pivots, pivot)
	}
	factor.Rows = len(pivots)
	return factor, pivots
}

// InvertSmallUpper replaces an upper triangular u by its inverse, with a row of scratch memory.
func InvertSmallUpper(u, scratch Matrix) {
	n := u.Rows
	for i := n - 1; i >= 0; i-- {
		row, rest := u.Row(i), n-i-1
		row[i] = 1 / row[i]
		if rest > 0 {
			sum := scratch.Block(0, 0, 1, rest)
			simd.Product(sum, u.Block(i, i+1, 1, rest), u.Block(i+1, i+1, rest, rest), simd.AB, simd.Set)
			floats.ScaleTo(row[i+1:], -row[i], sum.Row(0))
		}
	}
}

// InvertUpper replaces an upper triangular u by its inverse.
func InvertUpper(threads parallel.Threads, u Matrix) {
	n := u.Rows
	if n <= panel {
		InvertSmallUpper(u, New(1, n))
		return
	}
	half := n / 2 / 8 * 8
	first, second := u.Block(0, 0, half, half), u.Block(half, half, n-half, n-half)
	corner := u.Block(0, half, half, n-half)
	InvertUpper(threads, first)
	InvertUpper(threads, second)
	Update(threads, corner, first, Product(threads, corner, second, simd.AB), simd.AB, simd.Set)
	for i := range half {
		floats.Scale(-1, corner.Row(i))
	}
}

// Orthonormal gives an orthonormal basis of at most limit rows, from the rows of m in their order.
// It passes over a row that adds nothing to those before it.
func Orthonormal(m Matrix, limit int) Matrix { return OrthonormalBeyond(m, limit, 1e-5) }

// OrthonormalBeyond is Orthonormal, where a row adds nothing unless more than a share of its length is new.
func OrthonormalBeyond(m Matrix, limit int, share float64) Matrix {
	basis := New(min(limit, m.Rows), m.Cols)
	overlaps := New(1, basis.Rows)
	k := 0
	for i := 0; i < m.Rows && k < basis.Rows; i++ {
		row, next := basis.Row(k), basis.Block(k, 0, 1, m.Cols)
		copy(row, m.Row(i))
		// Gram-Schmidt needs its second round to be orthogonal to the last digits.
		for round := 0; round < 2 && k > 0; round++ {
			known, overlap := basis.Block(0, 0, k, m.Cols), overlaps.Block(0, 0, 1, k)
			simd.Product(overlap, next, known, simd.ABt, simd.Set)
			simd.Product(next, overlap, known, simd.AB, simd.Minus)
		}
		if norm := floats.Norm(row, 2); norm > share*floats.Norm(m.Row(i), 2) {
			floats.Scale(1/norm, row)
			k++
		}
	}
	basis.Rows = k
	return basis
}
