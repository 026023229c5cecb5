// Package array decodes binary numbers, and makes a table of the named matrices and vectors that
// NumPy and MATLAB files hold.
package array

import (
	"fmt"
	"io"
	"slices"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Array is a named matrix or vector.
type Array struct {
	Name string
	// Parent names the structs that hold the array, with a point after each.
	Parent     string
	Rows, Cols int
	// Values holds a matrix, transposed if ByColumns is set. A vector is Numbers or Texts instead.
	Values    table.Store
	ByColumns bool
	Numbers   []float64
	Texts     []string
	// Unread says why the array can't be used.
	Unread string
}

// Empty is the Unread of an array without elements.
const Empty = "empty"

// Length gives that of a vector, and 0 for a matrix.
func (a *Array) Length() int { return max(len(a.Numbers), len(a.Texts)) }

// HasOneDimension reports whether the array has the shape of a vector.
func (a *Array) HasOneDimension() bool { return min(a.Rows, a.Cols) == 1 }

func (a *Array) isMatrix() bool { return !a.Values.IsEmpty() }

// Cells gives a vector as text.
func (a *Array) Cells() []string {
	if a.Texts != nil {
		return a.Texts
	}
	cells := make([]string, len(a.Numbers))
	for i, v := range a.Numbers {
		cells[i] = decimal.Format(v)
	}
	return cells
}

// SetShape sets the rows and columns from dimensions, of which at most two may exceed 1.
func (a *Array) SetShape(dims []int) error {
	count := 1
	for _, n := range dims {
		if n < 0 || n > limit.Values || n > 0 && count > limit.Values/n {
			return fmt.Errorf("%s declares the shape %v: %w", phrase.Quote(a.Name), dims, limit.ErrManyValues)
		}
		count *= n
	}
	dims = slices.Clone(dims)
	if len(dims) > 2 {
		dims = slices.DeleteFunc(dims, func(n int) bool { return n == 1 })
	}
	dims = append(dims, 1, 1)
	a.Rows, a.Cols = dims[0], dims[1]
	switch {
	case count == 0:
		a.Unread = Empty
	case count != a.Rows*a.Cols:
		a.Unread = "more than two dimensions"
	}
	return nil
}

// Reserve takes the memory for the numbers of an array whose shape is set.
func (a *Array) Reserve(budget *limit.Budget) error {
	lines, width := a.Rows, a.Cols*a.Values.ValueBytes()
	switch {
	case a.HasOneDimension():
		return budget.Take(a.Rows*a.Cols, limit.NumberBytes+limit.CellBytes) // it may become text
	case a.ByColumns:
		lines, width = a.Cols, 2*a.Rows*a.Values.ValueBytes() // it is copied to be turned round
	}
	return budget.Take(lines, limit.RowBytes+width)
}

// ReadNumbers reads the values of an array whose shape is set.
func (a *Array) ReadNumbers(r io.Reader, e Element, budget *limit.Budget) (err error) {
	if err := a.Reserve(budget); err != nil {
		return err
	}
	if a.HasOneDimension() {
		a.Numbers, err = e.Read(r, a.Rows*a.Cols, nil)
		return err
	}
	lines, width := a.Rows, a.Cols
	if a.ByColumns {
		lines, width = width, lines
	}
	if e == nativeSingle && lines*width > table.Large {
		return a.readSingles(r, lines, width)
	}
	const valuesAtOnce = 1 << 16
	var values []float64
	for lines > 0 {
		n := min(lines, 1+valuesAtOnce/width)
		values, err = e.Read(r, n*width, values[:0])
		if err != nil {
			return err
		}
		if err := a.Values.Add(values, n, width); err != nil {
			return err
		}
		lines -= n
	}
	return nil
}

// readSingles reads float32 straight into its place. That rounds nothing, so it also serves where float64 is asked for.
func (a *Array) readSingles(r io.Reader, lines, width int) error {
	const valuesAtOnce = 1 << 24 // which are worth huge pages
	for lines > 0 {
		n := min(lines, max(valuesAtOnce/width, 1))
		values := program.Aligned[float32](n * width)
		// Getting the pages takes longer than filling them, and all cores can do that.
		parallel.Threads(0).Blocks(len(values), 1<<19, func(_, from, to int) { clear(values[from:to]) })
		if err := ReadFull(r, unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), 4*len(values))); err != nil {
			return err
		}
		a.Values.KeepSingles(values, n, width)
		lines -= n
	}
	return nil
}

func (a *Array) at(i, j int) float64 {
	if a.ByColumns {
		i, j = j, i
	}
	return a.Values.At(i, j)
}

// decodeOneHot turns a matrix with a single 1 among the zeros of each row into its column numbers.
func (a *Array) decodeOneHot() {
	if !a.isMatrix() || a.Cols > a.Rows {
		return
	}
	var classes []float64
	for i := range a.Rows {
		hot := 0
		for j := range a.Cols {
			if v := a.at(i, j); v == 1 && hot == 0 {
				hot = j + 1
			} else if v != 0 {
				return
			}
		}
		if hot == 0 {
			return
		}
		classes = append(classes, float64(hot))
	}
	a.Numbers, a.Cols = classes, 1
	a.Values = table.Store{}
}
