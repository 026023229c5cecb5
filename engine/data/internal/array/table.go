package array

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Table makes a table of a file's matrix, with the vectors that fit it as columns, names and axis.
// sheetRows is the length of the file of labels, or 0 if there is none.
func Table(all []*Array, sheetRows int, o option.Options) (*table.Table, error) {
	x, err := chooseMatrix(all, o.Sheet)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(all, func(a *Array) bool { return a == x })
	t := &table.Table{RowUnit: "row", ColumnUnit: "column"}
	if x.Name != "" {
		t.Note("samples in %s", phrase.Quote(x.Name))
	}
	if samplesInColumns(x, others, sheetRows, o) {
		x.Rows, x.Cols = x.Cols, x.Rows
		x.ByColumns = !x.ByColumns
		t.RowUnit, t.ColumnUnit = t.ColumnUnit, t.RowUnit
		t.Note("samples in columns")
	}
	if x.Cols > limit.Columns {
		return nil, limit.ErrManyColumns
	}
	hasHeader := x.isMatrix() && o.Header == "yes" ||
		o.Header != "no" && x.startsWithAxis(false) && !describesEach(x.Rows, others, sheetRows)
	if !x.isMatrix() {
		x.Values = table.StoreOf(x.Numbers, x.Rows, x.Cols)
	} else if x.ByColumns {
		if err := x.Values.Transpose(); err != nil {
			return nil, err
		}
	}
	t.Values = x.Values
	t.Places = seq.From(1, x.Rows)
	for j := range x.Cols {
		t.Columns = append(t.Columns, &table.Column{Number: j + 1, Slot: j})
	}
	if hasHeader {
		takeHeader(t)
	}
	var unused []string
	for _, v := range others {
		if !describeFeatures(t, v, x.Cols) && !describeSamples(t, v) {
			unused = append(unused, fmt.Sprintf("%s (%s)", phrase.Quote(v.Name), cmp.Or(v.Unread, "doesn't fit the samples")))
		}
	}
	if unused != nil {
		t.Note("left out %s", phrase.List(unused))
	}
	// With labels stored apart, no column of the matrix is one.
	t.LabelApart = len(t.Columns) > x.Cols || slices.ContainsFunc(others, func(a *Array) bool { return a.Unread != "" })
	return t, nil
}

// chooseMatrix finds the array of samples, whose name the user may have given.
func chooseMatrix(all []*Array, given string) (*Array, error) {
	var candidates, usual []*Array
	for _, a := range all {
		if len(all) > 1 && a.Name != given {
			a.decodeOneHot()
		}
		if given != "" && a.Name == given && (a.isMatrix() || a.Numbers != nil) {
			return a, nil
		}
		if a.isMatrix() || len(all) == 1 && a.Numbers != nil {
			candidates = append(candidates, a)
		}
		if a.isMatrix() && lexicon.IsOneOf(a.Name, "x", "data", "spectra", "features", "fea") {
			usual = append(usual, a)
		}
	}
	switch {
	case given != "":
		return nil, usage.Errorf("{sheet} %s: there is no such matrix among %s", phrase.Printable(given), list(all))
	case len(candidates) == 1:
		return candidates[0], nil
	case len(usual) == 1:
		return usual[0], nil
	case candidates == nil:
		return nil, fmt.Errorf("there is no matrix of numbers among %s", cmp.Or(list(all), "its arrays"))
	}
	var shapes []string
	for _, a := range candidates {
		shapes = append(shapes, fmt.Sprintf("%s (%d × %d)", phrase.Quote(a.Name), a.Rows, a.Cols))
	}
	return nil, usage.Errorf("the samples may be in %s; choose with {sheet}", phrase.List(shapes))
}

// list names arrays for a message, and says why any can't be used.
func list(all []*Array) string {
	names := make([]string, len(all))
	for k, a := range all {
		names[k] = phrase.Quote(a.Name)
		if a.Unread != "" {
			names[k] += " (" + a.Unread + ")"
		}
	}
	return phrase.List(names)
}

// samplesInColumns goes by the length of the labels.
func samplesInColumns(x *Array, vectors []*Array, sheetRows int, o option.Options) bool {
	if o.Layout == "rows" || o.Layout == "columns" {
		return o.Layout == "columns"
	}
	if !x.isMatrix() {
		return x.Cols == 1 && sheetRows == 0 // a lone vector is one spectrum
	}
	hasLabelsFor := func(samples int) bool {
		areLabels := func(v *Array) bool {
			return v.Length() == samples && (o.NamesLabel(v.Name) || 2*seq.Distinct(v.Cells()) <= samples)
		}
		return sheetRows == samples || sheetRows == samples+1 || slices.ContainsFunc(vectors, areLabels)
	}
	switch {
	case hasLabelsFor(x.Rows):
		return false
	case hasLabelsFor(x.Cols):
		return true
	}
	return hasLabelsFor(x.Cols-1) && x.startsWithAxis(true) || x.holdsSpectraInColumns()
}

// describesEach reports whether a vector has an entry for each of so many samples, and none stops one short of
// them. A file of labels of that length may have a header itself.
func describesEach(samples int, vectors []*Array, sheetRows int) bool {
	hasLength := func(n int) bool { return slices.ContainsFunc(vectors, func(v *Array) bool { return v.Length() == n }) }
	return hasLength(samples) && !hasLength(samples-1) || sheetRows == samples+1
}

// describeFeatures makes a vector the axis or the names of a table's features, if it can be that.
func describeFeatures(t *table.Table, v *Array, features int) bool {
	if v.Length() != features || features < 3 {
		return false
	}
	if features == t.Rows() && !lexicon.IsAxisName(v.Name) && !lexicon.IsOneOf(v.Name, "axis", "featurenames") {
		return false // beside a square matrix, only the name tells
	}
	switch {
	case t.Axis == nil && v.Numbers != nil && isAxis(v.Numbers):
		t.Axis, t.Units = v.Numbers, dataset.StatedUnits(v.Name, "")
	case !t.Named && seq.Distinct(v.Texts) == features:
		for j, name := range v.Texts {
			t.Columns[j].Name = name
		}
		t.Named = true
	default:
		return false
	}
	return true
}

func isAxis(values []float64) bool {
	return seq.AllFinite(values) && seq.IsOrdered(values) && !seq.IsCounter(values)
}

// describeSamples adds a vector to a table as a column of text, if it has an entry per sample.
func describeSamples(t *table.Table, v *Array) bool {
	if v.Length() != t.Rows() {
		return false
	}
	t.Columns = append(t.Columns, &table.Column{
		Name: v.Name, Number: len(t.Columns) + 1, Slot: table.NoSlot, Texts: v.Cells(), AsText: true, Categorical: true,
	})
	return true
}

// Labels gives the longest vectors of a file as the columns of a sample sheet.
func Labels(all []*Array) ([]table.Record, error) {
	length := 0
	for _, a := range all {
		a.decodeOneHot()
		length = max(length, a.Length())
	}
	if length == 0 {
		for _, a := range all {
			if a.Unread != "" {
				return nil, fmt.Errorf("the array %s can't be read: %s", phrase.Quote(a.Name), a.Unread)
			}
		}
		return nil, errors.New("there is no vector of labels")
	}
	all = slices.DeleteFunc(all, func(a *Array) bool { return a.Length() != length })
	rows := make([]table.Record, 1+length)
	for _, a := range all {
		for i, cell := range append([]string{a.Name}, a.Cells()...) {
			rows[i].Cells = append(rows[i].Cells, cell)
		}
	}
	if len(all) == 1 {
		return rows[1:], nil // a plain list needs no header
	}
	return rows, nil
}
