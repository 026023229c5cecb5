package cpu

import (
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// view is a buffer's memory. Entry (i, j) of run t is data[i·row + t·run + j].
//
// The run axis lies between rows and columns. So the rows of all runs make one matrix, for a product
// with shared samples; and in a buffer of one column, the vector lanes go over the runs.
type view[T simd.Float] struct {
	data     []T
	row, run int
	// flipped, if set, is the transpose, whose rows are flippedRow apart.
	flipped    []T
	flippedRow int
}

// newView allocates a buffer for some runs, with room for that many samples.
func newView[T simd.Float](shape op.Shape, runs, samples int) view[T] {
	lanes, size := simd.Lanes[T](), shape.With(samples)
	v := view[T]{row: program.Stride(runs, lanes), run: 1}
	if shape.Cols != 1 {
		v.run = program.Stride(size.Cols, lanes)
		v.row = runs * v.run
	}
	v.data = program.Aligned[T](size.Rows * v.row)
	return v
}

func viewOfTable[T simd.Float](t *program.Table) view[T] {
	data, single := any(t.F32).([]T)
	if !single {
		data = any(t.F64).([]T)
	}
	return view[T]{data: data, row: t.Stride}
}

func newTable[T simd.Float](shape op.Shape) *program.Table {
	_, double := any(T(0)).(float64)
	return program.NewTable(shape.Rows, shape.Cols, double)
}

// from gives the view of a sampled buffer that starts at the given sample.
func (v view[T]) from(shape op.Shape, sample int) view[T] {
	if shape.Rows == op.Samples {
		v.data = v.data[sample*v.row:]
	} else {
		v.data = v.data[sample:]
	}
	if v.flipped != nil {
		v.flipped = v.flipped[sample:]
	}
	return v
}

func (v *view[T]) matrix(size op.Shape, run int) simd.Matrix[T] {
	return simd.Matrix[T]{Data: v.data[run*v.run:], Rows: size.Rows, Cols: size.Cols, Stride: v.row}
}

// stacked gives the rows of all runs as one matrix.
func (v *view[T]) stacked(size op.Shape, runs int) simd.Matrix[T] {
	return simd.Matrix[T]{Data: v.data, Rows: size.Rows * runs, Cols: size.Cols, Stride: v.run}
}

// write sets one run's matrix to the values, or to 0 if there are none, and its padding to 0.
func (v *view[T]) write(size op.Shape, run int, values []float64) {
	m := v.matrix(size, run)
	for i := range m.Rows {
		clear(m.Data[i*m.Stride:][:max(m.Cols, v.run)])
		if values != nil {
			simd.Convert(m.Row(i), values[i*m.Cols:(i+1)*m.Cols])
		}
	}
}

func (v *view[T]) read(size op.Shape, run int) []float64 {
	values, m := make([]float64, size.Size()), v.matrix(size, run)
	for i := range m.Rows {
		simd.Convert(values[i*m.Cols:], m.Row(i))
	}
	return values
}
