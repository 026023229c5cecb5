package dense

import (
	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Solve replaces each row b of rows by b·m⁻¹. It needs the upper triangle of a positive definite m, and overwrites it.
func Solve(threads parallel.Threads, m, rows Matrix) {
	Cholesky(threads, m)
	Divide(threads, rows, m)
	DivideTransposed(threads, rows, m)
}

// band is the columns that a division works out one by one, before a product takes them off the rest.
const band = 32

// Divide replaces m by m·u⁻¹, for an upper triangular u.
func Divide(threads parallel.Threads, m, u Matrix) {
	for left := 0; left < u.Cols; left += band {
		right := min(left+band, u.Cols)
		for i := range m.Rows {
			row := m.Row(i)
			for j := left; j < right; j++ {
				row[j] /= u.Row(j)[j]
				floats.AddScaled(row[j+1:right], -row[j], u.Row(j)[j+1:right])
			}
		}
		if rest := u.Cols - right; rest > 0 {
			solved := m.Block(0, left, m.Rows, band)
			Update(threads, m.Block(0, right, m.Rows, rest), solved, u.Block(left, right, band, rest), simd.AB, simd.Minus)
		}
	}
}

// DivideTransposed replaces m by m·u⁻ᵀ, for an upper triangular u.
func DivideTransposed(threads parallel.Threads, m, u Matrix) {
	for left := (u.Cols - 1) / band * band; left >= 0; left -= band {
		right := min(left+band, u.Cols)
		if rest := u.Cols - right; rest > 0 {
			solved := m.Block(0, right, m.Rows, rest)
			Update(threads, m.Block(0, left, m.Rows, band), solved, u.Block(left, right, band, rest), simd.ABt, simd.Minus)
		}
		for i := range m.Rows {
			row := m.Row(i)
			for j := right - 1; j >= left; j-- {
				row[j] = (row[j] - floats.Dot(row[j+1:right], u.Row(j)[j+1:right])) / u.Row(j)[j]
			}
		}
	}
}
