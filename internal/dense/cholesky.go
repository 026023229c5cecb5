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
func Cholesky[T simd.Float](threads parallel.Threads, m simd.Matrix[T]) {
	n := m.Rows
	for top := 0; top < n; top += panel {
		end := min(top+panel, n)
		for i := top; i < end; i++ {
			if i > top {
				simd.Product(m.Block(i, i, 1, n-i), m.Block(top, i, i-top, 1), m.Block(top, i, i-top, n-i), simd.AtB, simd.Minus)
			}
			row := m.Row(i)
			clear(row[:i])
			Scale(T(1/math.Sqrt(float64(row[i]))), row[i:])
		}
		if end == n {
			break
		}
		rest, done := m.Block(end, end, n-end, n-end), m.Block(top, end, panel, n-end)
		UpdateUpper(threads, rest, done, done, simd.AtB, simd.Minus)
	}
}

// InvertSmallUpper replaces an upper triangular u by its inverse, with a row of scratch memory.
func InvertSmallUpper[T simd.Float](u, scratch simd.Matrix[T]) {
	n := u.Rows
	for i := n - 1; i >= 0; i-- {
		row, rest := u.Row(i), n-i-1
		row[i] = 1 / row[i]
		if rest > 0 {
			sum := scratch.Block(0, 0, 1, rest)
			simd.Product(sum, u.Block(i, i+1, 1, rest), u.Block(i+1, i+1, rest, rest), simd.AB, simd.Set)
			copy(row[i+1:], sum.Row(0))
			Scale(-row[i], row[i+1:])
		}
	}
}

// InvertUpper replaces an upper triangular u by its inverse, a strip of columns at a time.
func InvertUpper[T simd.Float](threads parallel.Threads, u simd.Matrix[T]) {
	width := 192
	if u.Rows <= 2*width {
		width = 32
	}
	scratch := Zeros[T](u.Rows, width)
	for left := 0; left < u.Cols; left += width {
		cols := min(width, u.Cols-left)
		diagonal := u.Block(left, left, cols, cols)
		InvertSmallUpper(diagonal, scratch)
		if left == 0 {
			continue
		}
		above, product := u.Block(0, left, left, cols), scratch.Block(0, 0, left, cols)
		Update(threads, product, above, diagonal, simd.AB, simd.Set)
		for i := range left {
			clear(above.Row(i))
		}
		UpdateSparse(threads, above, u.Block(0, 0, left, left), product, simd.AB, simd.Minus)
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
