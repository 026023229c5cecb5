package dense

import (
	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Solve replaces each row b of rows by b·m⁻¹. It needs the upper triangle of a positive definite m, and overwrites it.
func Solve(threads parallel.Threads, m, rows Matrix) {
	Cholesky(threads, m)
	const block = 16
	n := m.Rows
	for top := 0; top < n; top += block {
		end := min(top+block, n)
		for k := range rows.Rows {
			b := rows.Row(k)
			for i := top; i < end; i++ {
				b[i] /= m.Row(i)[i]
				floats.AddScaled(b[i+1:end], -b[i], m.Row(i)[i+1:end])
			}
		}
		if end < n {
			solved := rows.Block(0, top, rows.Rows, block)
			simd.Product(rows.Block(0, end, rows.Rows, n-end), solved, m.Block(top, end, block, n-end), simd.AB, simd.Minus)
		}
	}
	for top := (n - 1) / block * block; top >= 0; top -= block {
		end := min(top+block, n)
		if end < n {
			solved := rows.Block(0, end, rows.Rows, n-end)
			simd.Product(rows.Block(0, top, rows.Rows, block), solved, m.Block(top, end, block, n-end), simd.ABt, simd.Minus)
		}
		for k := range rows.Rows {
			b := rows.Row(k)
			for i := end - 1; i >= top; i-- {
				b[i] = (b[i] - floats.Dot(b[i+1:end], m.Row(i)[i+1:end])) / m.Row(i)[i]
			}
		}
	}
}
