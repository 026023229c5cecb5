package data

import "github.com/lvqgpu/lvqgpu/internal/simd"

// Rows is a matrix that is read one row at a time, from any number of goroutines.
type Rows interface {
	// Dims gives the number of samples and of features.
	Dims() (rows, cols int)
	// Row copies row i into dst, whose length is the number of features. A missing value is NaN.
	Row(dst []float64, i int)
}

// Matrix holds a row per sample. Rows are separate slices, so that a reader can add to a matrix
// without copying it. The zero value is an empty matrix.
type Matrix[T float32 | float64] [][]T

// Dims implements Rows.
func (m Matrix[T]) Dims() (rows, cols int) {
	if len(m) == 0 {
		return 0, 0
	}
	return len(m), len(m[0])
}

// Row implements Rows.
func (m Matrix[T]) Row(dst []float64, i int) {
	simd.Convert(dst, m[i])
}

// newMatrix gives a matrix of zeros in one allocation.
func newMatrix[T float32 | float64](rows, cols int) Matrix[T] {
	return rowsOf(make([]T, rows*cols), rows, cols)
}

// rowsOf cuts values into rows.
func rowsOf[T float32 | float64](values []T, rows, cols int) Matrix[T] {
	m := make(Matrix[T], rows)
	for i := range m {
		m[i] = values[i*cols : (i+1)*cols : (i+1)*cols]
	}
	return m
}
