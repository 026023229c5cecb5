// Package dense is the float64 linear algebra that surrounds training, on package simd's products.
// gonum's is an order of magnitude slower. No result depends on the number of threads.
package dense

import (
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Matrix is a view of float64 memory.
type Matrix = simd.Matrix[float64]

// New gives a matrix of zeros, laid out for fast products.
func New(rows, cols int) Matrix {
	stride := program.Stride(cols, 8)
	return Matrix{Data: program.Aligned[float64](rows * stride), Rows: rows, Cols: cols, Stride: stride}
}

// Of views values, which are given row by row, as a matrix.
func Of(values []float64, cols int) Matrix {
	return Matrix{Data: values, Rows: len(values) / cols, Cols: cols, Stride: cols}
}

// Identity gives the first rows of the identity matrix.
func Identity(rows, cols int) Matrix {
	m := New(rows, cols)
	for i := range min(rows, cols) {
		m.Row(i)[i] = 1
	}
	return m
}

// Flat copies m, row by row, into a matrix of the given size that is otherwise 0.
func Flat(m Matrix, rows, cols int) []float64 {
	values := make([]float64, rows*cols)
	for i := range min(m.Rows, rows) {
		copy(values[i*cols:(i+1)*cols], m.Row(i))
	}
	return values
}

// Values gives m row by row. They are m's own memory if it has no gaps.
func Values(m Matrix) []float64 {
	if m.Stride == m.Cols {
		return m.Data[:m.Rows*m.Cols]
	}
	return Flat(m, m.Rows, m.Cols)
}

// Clone copies m.
func Clone(m Matrix) Matrix { return Of(Flat(m, m.Rows, m.Cols), m.Cols) }

// Transpose gives mᵀ.
func Transpose(m Matrix) Matrix {
	t := New(m.Cols, m.Rows)
	simd.Transpose(t, m)
	return t
}

// Product gives the product of a and b.
func Product(threads parallel.Threads, a, b Matrix, form simd.Form) Matrix {
	rows, cols := a.Rows, b.Cols
	switch form {
	case simd.AtB:
		rows = a.Cols
	case simd.ABt:
		cols = b.Rows
	}
	c := New(rows, cols)
	Update(threads, c, a, b, form, simd.Set)
	return c
}

// The blocks of a result that threads take in turn.
const blockRows, blockCols = 96, 960

// Update is simd.Product on several threads.
func Update[T simd.Float](threads parallel.Threads, c, a, b simd.Matrix[T], form simd.Form, mode simd.Mode) {
	update(threads, c, a, b, form, mode, func(int) int { return 0 })
}

// UpdateUpper is Update for a symmetric result. It may leave out anything below the diagonal.
func UpdateUpper(threads parallel.Threads, c, a, b Matrix, form simd.Form, mode simd.Mode) {
	update(threads, c, a, b, form, mode, func(top int) int { return top })
}

// update works block by block. It leaves out the columns before firstCol of a block's top row.
func update[T simd.Float](
	threads parallel.Threads, c, a, b simd.Matrix[T], form simd.Form, mode simd.Mode, firstCol func(top int) int,
) {
	across := (c.Cols + blockCols - 1) / blockCols
	if c.Rows*a.Rows*a.Cols < 1<<16 && across == 1 {
		threads = 1
	}
	threads.Blocks((c.Rows+blockRows-1)/blockRows*across, 1, func(_, block, _ int) {
		top, left := block/across*blockRows, block%across*blockCols
		rows, right := min(blockRows, c.Rows-top), min(left+blockCols, c.Cols)
		left = max(left, firstCol(top))
		if left >= right {
			return
		}
		partOfA, partOfB := a.Block(top, 0, rows, a.Cols), b.Block(0, left, b.Rows, right-left)
		switch form {
		case simd.AtB:
			partOfA = a.Block(0, top, a.Rows, rows)
		case simd.ABt:
			partOfB = b.Block(left, 0, right-left, b.Cols)
		}
		simd.Product(c.Block(top, left, rows, right-left), partOfA, partOfB, form, mode)
	})
}

// Gram gives m·mᵀ.
func Gram(threads parallel.Threads, m Matrix) Matrix {
	gram := New(m.Rows, m.Rows)
	UpdateUpper(threads, gram, m, m, simd.ABt, simd.Set)
	Mirror(gram)
	return gram
}

// Mirror copies the upper triangle to the lower.
func Mirror(m Matrix) {
	for i := range m.Rows {
		for j := range i {
			m.Row(i)[j] = m.Row(j)[i]
		}
	}
}
