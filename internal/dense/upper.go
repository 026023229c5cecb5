package dense

import (
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Upper is an upper triangular matrix in half the memory: strips of columns, each down to the diagonal.
type Upper []Matrix

// NewUpper copies an upper triangular m.
func NewUpper[T simd.Float](m simd.Matrix[T]) (u Upper) {
	const width = 192
	for left := 0; left < m.Cols; left += width {
		strip := New(min(left+width, m.Cols), min(width, m.Cols-left))
		for i := range strip.Rows {
			simd.Convert(strip.Row(i), m.Row(i)[left:][:strip.Cols])
		}
		u = append(u, strip)
	}
	return u
}

// columnsOf gives those columns of m that a strip stands for, and those down to its last row.
func columnsOf(m, strip Matrix) (own, reached Matrix) {
	return m.Block(0, strip.Rows-strip.Cols, m.Rows, strip.Cols), m.Block(0, 0, m.Rows, strip.Rows)
}

// Full gives u as a square matrix.
func (u Upper) Full() Matrix {
	m := New(u[len(u)-1].Rows, u[len(u)-1].Rows)
	for _, strip := range u {
		own, _ := columnsOf(m, strip)
		for i := range strip.Rows {
			copy(own.Row(i), strip.Row(i))
		}
	}
	return m
}

// Multiply replaces m by m·u.
func (u Upper) Multiply(threads parallel.Threads, m Matrix) {
	product := New(m.Rows, u[0].Cols)
	for i := len(u) - 1; i >= 0; i-- {
		own, reached := columnsOf(m, u[i])
		product.Cols = own.Cols
		Update(threads, product, reached, u[i], simd.AB, simd.Set)
		for row := range m.Rows {
			copy(own.Row(row), product.Row(row))
		}
	}
}

// TimesTransposed gives m·uᵀ.
func (u Upper) TimesTransposed(threads parallel.Threads, m Matrix) Matrix {
	product := New(m.Rows, m.Cols)
	for _, strip := range u {
		own, _ := columnsOf(m, strip)
		_, reached := columnsOf(product, strip)
		Update(threads, reached, own, strip, simd.ABt, simd.Plus)
	}
	return product
}

// Divide replaces m by m·u⁻¹.
func (u Upper) Divide(m Matrix) {
	for _, strip := range u {
		own, _ := columnsOf(m, strip)
		left := strip.Rows - strip.Cols
		if left > 0 {
			simd.Product(own, m.Block(0, 0, m.Rows, left), strip.Block(0, 0, left, strip.Cols), simd.AB, simd.Minus)
		}
		Divide(1, own, strip.Block(left, 0, strip.Cols, strip.Cols))
	}
}
