package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// readArraySheet gives the longest vectors of a file as the columns of a sample sheet.
func readArraySheet(in *input) ([][]string, error) {
	all, _, err := readArrays(in, true)
	if err != nil {
		return nil, err
	}
	length := 0
	for _, a := range all {
		a.decodeOneHot()
		length = max(length, a.length())
	}
	if length == 0 {
		for _, a := range all {
			if a.unread != "" {
				return nil, fmt.Errorf("the array %s can't be read: %s", phrase.Quote(a.name), a.unread)
			}
		}
		return nil, errors.New("there is no vector of labels")
	}
	all = slices.DeleteFunc(all, func(a *array) bool { return a.length() != length })
	rows := make([][]string, 1+length)
	for _, a := range all {
		for i, cell := range append([]string{a.name}, a.cells()...) {
			rows[i] = append(rows[i], cell)
		}
	}
	if len(all) == 1 {
		rows = rows[1:]
	}
	return rows, nil
}

// chooseMatrix finds the array of samples.
func chooseMatrix(all []*array, o Options) (*array, error) {
	var candidates, usual []*array
	var names []string
	for _, a := range all {
		if names = append(names, phrase.Quote(a.name)); a.unread != "" {
			names[len(names)-1] += " (" + a.unread + ")"
		}
		if len(all) > 1 && a.name != o.Sheet {
			a.decodeOneHot()
		}
		switch {
		case a.name == o.Sheet && o.Sheet != "" && (a.isMatrix() || a.numbers != nil):
			return a, nil
		case a.isMatrix() && among(" x data spectra features fea ", a.name):
			usual = append(usual, a)
			fallthrough
		case a.isMatrix() || len(all) == 1 && a.numbers != nil:
			candidates = append(candidates, a)
		}
	}
	switch {
	case o.Sheet != "":
		return nil, fmt.Errorf("--sheet %s: there is no such matrix among %s", phrase.Printable(o.Sheet), phrase.List(names))
	case len(candidates) == 1:
		return candidates[0], nil
	case len(usual) == 1:
		return usual[0], nil
	case candidates == nil:
		return nil, fmt.Errorf("there is no matrix of numbers among %s", cmp.Or(phrase.List(names), "its arrays"))
	}
	names = nil
	for _, a := range candidates {
		names = append(names, fmt.Sprintf("%s (%d × %d)", phrase.Quote(a.name), a.rows, a.cols))
	}
	return nil, fmt.Errorf("the samples may be in %s; choose with --sheet", phrase.List(names))
}

// samplesInColumns goes by the length of the labels.
func (r *reading) samplesInColumns(x *array, vectors []*array) bool {
	if r.o.Layout == "rows" || r.o.Layout == "columns" {
		return r.o.Layout == "columns"
	}
	if !x.isMatrix() {
		return x.cols == 1 && r.sheet == nil // a lone vector is one spectrum
	}
	labelled := func(n int) bool {
		return r.sheet != nil && (len(r.sheet.rows) == n || len(r.sheet.rows) == n+1) || slices.ContainsFunc(vectors, func(v *array) bool {
			return v.length() == n && (r.o.namesLabel(v.name) || 2*distinct(v.cells()) <= n)
		})
	}
	return !labelled(x.rows) && labelled(x.cols)
}

// arrays makes a table of a file's matrix, with the vectors that fit it as columns, names and axis.
func (r *reading) arrays(in *input) (*table, error) {
	all, format, err := readArrays(in, r.o.Float64)
	if err != nil {
		return nil, err
	}
	x, err := chooseMatrix(all, r.o)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(a *array) bool { return a == x })
	t := &table{unit: "row", across: "column", format: format}
	if x.name != "" {
		t.note("samples in %s", phrase.Quote(x.name))
	}
	if r.samplesInColumns(x, all) {
		x.rows, x.cols, x.flipped = x.cols, x.rows, !x.flipped
		t.unit, t.across = t.across, t.unit
		t.note("samples in columns")
	}
	if x.cols > maxColumns {
		return nil, errManyColumns
	}
	if !x.isMatrix() {
		x.values.wide = dataset.CutRows(x.numbers, x.rows, x.cols)
	} else if x.flipped {
		x.values.transpose()
	}
	t.values, t.places = x.values, countFrom(1, x.rows)
	for j := range x.cols {
		t.columns = append(t.columns, &column{number: j + 1, slot: j})
	}
	var unused []string
	for _, v := range all {
		if !t.attach(v, x.cols) {
			unused = append(unused, fmt.Sprintf("%s (%s)", phrase.Quote(v.name), cmp.Or(v.unread, "doesn't fit the samples")))
		}
	}
	if unused != nil {
		t.note("left out %s", phrase.List(unused))
	}
	// With labels stored apart, no column of the matrix is one.
	t.labelApart = len(t.columns) > x.cols || slices.ContainsFunc(all, func(a *array) bool { return a.unread != "" })
	return t, nil
}

// attach gives a vector its place beside a matrix of that many columns, if it has one.
func (t *table) attach(v *array, cols int) bool {
	perSample := v.length() == len(t.places)
	switch {
	case v.length() != cols || cols < 3 || perSample && !isAxisName(v.name) && !among(" axis featurenames ", v.name):
	case t.axis == nil && v.numbers != nil && isAxis(v.numbers):
		t.axis = v.numbers
		return true
	case !t.named && distinct(v.texts) == cols:
		for j, name := range v.texts {
			t.columns[j].name = name
		}
		t.named = true
		return true
	}
	if perSample {
		t.columns = append(t.columns, &column{name: v.name, number: len(t.columns) + 1, slot: -1, asText: true, categorical: true, texts: v.cells()})
	}
	return perSample
}

func isAxis(values []float64) bool {
	finite := !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	return finite && turns(values) == 0 && !isCounter(values)
}
