package engine

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// Matrix is Rows × Cols values, row by row and without gaps. It is a gonum mat.Matrix.
type Matrix struct {
	Rows, Cols int
	Data       []float64
}

// plain shares m's memory if that has no gaps.
func plain(m dense.Matrix) Matrix { return Matrix{m.Rows, m.Cols, dense.Values(m)} }

// Row gives row i, as a part of Data.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols] }

// Dims gives Rows and Cols.
func (m Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// At gives entry j of row i.
func (m Matrix) At(i, j int) float64 { return m.Row(i)[j] }

// T gives the transpose, without a copy.
func (m Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Dense copies a Matrix into a gonum matrix, which is empty if the Matrix is.
func Dense(m Matrix) *mat.Dense {
	if len(m.Data) == 0 {
		return &mat.Dense{}
	}
	return mat.NewDense(m.Rows, m.Cols, slices.Clone(m.Data))
}
