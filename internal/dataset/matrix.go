package dataset

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/internal/simd"
)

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

// firstRagged finds a row that is not as wide as the first, or -1.
func (m Matrix[T]) firstRagged() (row, width int) {
	for i, values := range m {
		if len(values) != len(m[0]) {
			return i, len(values)
		}
	}
	return -1, 0
}

// NewMatrix gives a matrix of zeros in one allocation.
func NewMatrix[T float32 | float64](rows, cols int) Matrix[T] {
	return CutRows(make([]T, rows*cols), rows, cols)
}

// CutRows cuts values into rows, without copying them.
func CutRows[T float32 | float64](values []T, rows, cols int) Matrix[T] {
	m := make(Matrix[T], rows)
	for i := range m {
		m[i] = values[i*cols : (i+1)*cols : (i+1)*cols]
	}
	return m
}

// FromMatrix makes a dataset of the rows of x, without copying them. The labels may be nil. A nil
// matrix gives a dataset without samples, which Check refuses.
func FromMatrix(x mat.Matrix, labels []string) *Dataset {
	rows, cols := dimsOrZero(x)
	d := &Dataset{X: gonumRows{x}, Labels: labels, Summary: fmt.Sprintf("%d × %d matrix", rows, cols)}
	if rows == 0 {
		d.X = Matrix[float64]{}
	}
	return d
}

type gonumRows struct{ mat.Matrix }

func (g gonumRows) Row(dst []float64, i int) {
	_, cols := g.Dims()
	mat.Row(dst[:cols], i, g.Matrix)
}
