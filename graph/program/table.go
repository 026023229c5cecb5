package program

import (
	"unsafe"

	"github.com/lvqgpu/lvqgpu/internal/precision"
)

// Table is a matrix in a job's precision, laid out so that a back end can use it without a copy:
// each row starts on a cache line, and is padded with zeros to Stride.
type Table struct {
	Rows, Cols, Stride int
	// One of the two holds the values.
	F32 []float32
	F64 []float64
}

// NewTable gives a table of zeros.
func NewTable(rows, cols int, float64s bool) *Table {
	t := &Table{Rows: rows, Cols: cols, Stride: Stride(cols, 16)}
	if float64s {
		t.F64 = Aligned[float64](rows * t.Stride)
	} else {
		t.F32 = Aligned[float32](rows * t.Stride)
	}
	return t
}

// TableOf gives a table of the values, which are given row by row.
func TableOf(values []float64, cols int, float64s bool) *Table {
	t := NewTable(len(values)/cols, cols, float64s)
	for i := range t.Rows {
		t.SetRow(i, values[i*cols:(i+1)*cols])
	}
	return t
}

// Stride pads a row to a multiple of lanes, but not to one of 256, whose rows would compete for the
// same few cache sets.
func Stride(cols, lanes int) int {
	stride := (cols + lanes - 1) / lanes * lanes
	if stride%256 == 0 {
		stride += 16
	}
	return stride
}

// Aligned gives n zeros that start on a cache line, and if they fill many, on a huge page.
func Aligned[T float32 | float64](n int) []T {
	const line = 64
	size := int(unsafe.Sizeof(T(0)))
	if n*size >= 8*hugePage {
		return unsafe.Slice((*T)(hugeZeros(n*size)), n)
	}
	values := make([]T, ((n*size+line-1)/line*line+line)/size)
	skip := int(-uintptr(unsafe.Pointer(&values[0]))%line) / size
	return values[skip : skip+n : skip+n]
}

const hugePage = 2 << 20

// hugePagesOf gives the whole huge pages for so many bytes, in memory that allocate gives.
func hugePagesOf(bytes int, allocate func(bytes int) []byte) []byte {
	bytes = (bytes + hugePage - 1) / hugePage * hugePage
	memory := allocate(bytes + hugePage)
	return memory[-uintptr(unsafe.Pointer(&memory[0]))%hugePage:][:bytes]
}

// Top gives the first rows, in the table's own memory. All of them are the table itself.
func (t *Table) Top(rows int) *Table {
	if rows == t.Rows {
		return t
	}
	size := rows * t.Stride
	return &Table{rows, t.Cols, t.Stride, t.F32[:min(size, len(t.F32))], t.F64[:min(size, len(t.F64))]}
}

// Dims gives the numbers of rows and columns.
func (t *Table) Dims() (rows, cols int) { return t.Rows, t.Cols }

// SetRow sets the first len(values) entries of row i.
func (t *Table) SetRow(i int, values []float64) {
	if t.F64 != nil {
		copy(t.F64[i*t.Stride:], values)
		return
	}
	precision.Convert(t.F32[i*t.Stride:], values)
}

// Row copies the first len(dst) entries of row i.
func (t *Table) Row(dst []float64, i int) {
	if t.F64 != nil {
		copy(dst, t.F64[i*t.Stride:])
		return
	}
	precision.Convert(dst, t.F32[i*t.Stride:][:len(dst)])
}
