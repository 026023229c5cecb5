// Package dense is the float64 linear algebra that surrounds training, on package simd's products.
// gonum's is an order of magnitude slower. No result depends on the number of threads.
package dense

import (
	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Matrix is a view of float64 memory.
type Matrix = simd.Matrix[float64]

// New gives a matrix of zeros, laid out for fast products.
func New(rows, cols int) Matrix { return Zeros[float64](rows, cols) }

// Zeros is New in either precision.
func Zeros[T simd.Float](rows, cols int) simd.Matrix[T] {
	stride := program.Stride(cols, 64/simd.SizeOf[T]())
	return simd.Matrix[T]{Data: program.Aligned[T](rows * stride), Rows: rows, Cols: cols, Stride: stride}
}

// Converted copies m in a given precision.
func Converted[To, From simd.Float](m simd.Matrix[From]) simd.Matrix[To] {
	converted := Zeros[To](m.Rows, m.Cols)
	Copy(converted, m)
	return converted
}

// Copy sets dst to src, in any precisions.
func Copy[To, From simd.Float](dst simd.Matrix[To], src simd.Matrix[From]) {
	for i := range src.Rows {
		simd.Convert(dst.Row(i), src.Row(i))
	}
}

// Scale multiplies the values by a factor.
func Scale[T simd.Float](factor T, values []T) {
	if doubles, ok := any(&values).(*[]float64); ok {
		floats.Scale(float64(factor), *doubles)
		return
	}
	for i := range values {
		values[i] *= factor
	}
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

// Gram gives m·mᵀ.
func Gram(threads parallel.Threads, m Matrix) Matrix {
	gram := New(m.Rows, m.Rows)
	UpdateUpper(threads, gram, m, m, simd.ABt, simd.Set)
	Mirror(gram)
	return gram
}

// ColumnSquares gives the sum of squares of each column.
func ColumnSquares(m Matrix) []float64 {
	sums := make([]float64, m.Cols)
	AddColumnSquares(sums, m)
	return sums
}

// AddColumnSquares adds the ColumnSquares to some sums.
func AddColumnSquares(sums []float64, m Matrix) {
	i := 0
	for ; i+4 <= m.Rows; i += 4 {
		a, b, c, d := m.Row(i)[:len(sums)], m.Row(i + 1)[:len(sums)], m.Row(i + 2)[:len(sums)], m.Row(i + 3)[:len(sums)]
		for j := range sums {
			sums[j] += a[j]*a[j] + b[j]*b[j] + c[j]*c[j] + d[j]*d[j]
		}
	}
	for ; i < m.Rows; i++ {
		for j, v := range m.Row(i) {
			sums[j] += v * v
		}
	}
}

// Mirror copies the upper triangle to the lower.
func Mirror(m Matrix) {
	for i := range m.Rows {
		for j := range i {
			m.Row(i)[j] = m.Row(j)[i]
		}
	}
}
