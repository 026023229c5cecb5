package array

import (
	"math"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// People store a spectrum's axis as the first row of its matrix, or as the first column.

// line gives row i of a matrix, or column i.
func (a *Array) line(i int, isColumn bool) []float64 {
	var values []float64
	if isColumn {
		for k := range a.Rows {
			values = append(values, a.at(k, i))
		}
		return values
	}
	for k := range a.Cols {
		values = append(values, a.at(i, k))
	}
	return values
}

// startsWithAxis reports whether the first row or column is spaced like an axis, and the next and the last are not.
// Its ends don't count, since they may stand above labels.
func (a *Array) startsWithAxis(isColumn bool) bool {
	lines, length := a.Rows, a.Cols
	if isColumn {
		lines, length = length, lines
	}
	if !a.isMatrix() || length < 12 {
		return false
	}
	isAxis := func(i int) bool {
		values := a.line(i, isColumn)[1 : length-1]
		return seq.AllFinite(values) && seq.IsOrdered(values) && seq.IsRegular(values)
	}
	return isAxis(0) && !isAxis(1) && !isAxis(lines-1)
}

// holdsSpectraInColumns reports whether an axis in the first column has smooth values beside it. A first column
// that only counts the rows has not.
func (a *Array) holdsSpectraInColumns() bool {
	return a.startsWithAxis(true) && !a.startsWithAxis(false) && !seq.IsCounter(a.line(0, true)) &&
		seq.IsSmooth(a.line(1, true)) && seq.IsSmooth(a.line(a.Cols-1, true))
}

// takeHeader makes the first row of a table the names of its columns.
func takeHeader(t *table.Table) {
	for _, c := range t.Columns {
		if v := t.Values.At(0, c.Slot); !math.IsNaN(v) {
			c.Name = decimal.Format(v)
		}
	}
	t.Named = true
	t.Note("the axis in the first %s", t.RowUnit)
	t.Values.KeepRows(seq.From(1, t.Rows()-1))
	t.Places = t.Places[1:]
}
