package data

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// keyColumn is the column that would name the features if samples were in columns: the first that
// is not empty, or an axis that follows row numbers.
func (g *grid) keyColumn() int {
	key := 0
	for key < g.width-1 && !g.numeric[key] && !g.textual[key] {
		key++
	}
	if key+2 < g.width && isCounter(down(g.records[g.start:], key)) && slices.ContainsFunc(g.above(key+1, key), isAxisName) {
		return key + 1
	}
	return key
}

// firstPoint is the first row of numbers that has one in the key column too. Rows before it would
// describe the samples.
func (g *grid) firstPoint(key int) int {
	for k := g.start; g.numeric[key] && k < min(g.start+minHead, len(g.records)); k++ {
		if cells := g.records[k].cells; len(cells) >= g.width && decimal.IsNumber(cells[key]) {
			return k
		}
	}
	return g.start
}

// above gives what stands in column j down to the first point.
func (g *grid) above(j, key int) []string {
	var cells []string
	for k := range g.firstPoint(key) + 1 {
		if names := g.namesIn(k); g.fits(names) {
			cells = append(cells, g.aligned(names)[j])
		}
	}
	return cells
}

// samplesInColumns decides the layout.
func (g *grid) samplesInColumns(o Options) (bool, error) {
	if o.Layout == "rows" || o.Layout == "columns" {
		return o.Layout == "columns", nil
	}
	if g.width == 1 {
		return o.modelWidth() > 1, nil
	}
	key := g.keyColumn()
	if g.hasLabelColumn(key, o) {
		return false, nil
	}
	if g.hasLabelRow(key, o) {
		return true, nil
	}
	if g.textual[key] {
		return g.namesFeatures(key, o), nil
	}
	return g.holdsAxis(key, o)
}

func (o Options) namesLabel(name string) bool {
	return isLabelName(name) || name != "" && (name == o.Label || name == o.LabelName) && !decimal.IsNumber(name)
}

// hasLabelColumn looks beyond the key for a column with a label's name, or of words that recur.
func (g *grid) hasLabelColumn(key int, o Options) bool {
	for _, r := range g.records[:g.start+1] {
		// A class that is itself called "target" stands in its row more than once.
		if g.fits(r.cells) && countFunc(g.aligned(r.cells)[key+1:], o.namesLabel) == 1 {
			return true
		}
	}
	for j := key + 1; j < g.width; j++ {
		if g.textual[j] && distinct(g.cellsDown(j)) < len(g.cellsDown(j)) {
			return true
		}
	}
	return false
}

func (g *grid) cellsDown(j int) []string {
	var cells []string
	for _, r := range g.records[g.start:] {
		if len(r.cells) >= g.width {
			cells = append(cells, r.cells[j])
		}
	}
	return cells
}

// hasLabelRow looks for a row of classes, where the key column can't be the label.
func (g *grid) hasLabelRow(key int, o Options) bool {
	names := g.cellsDown(key)
	if g.width-key < 4 || 10*distinct(names) < 9*(len(names)-3) {
		return false
	}
	for k, r := range g.records {
		if !g.fits(r.cells) {
			continue
		}
		cells := g.aligned(r.cells)
		name, rest := cells[key], filled(cells[key+1:])
		named := o.namesLabel(name) || isGroupName(name)
		// Without such a name, repeated words might be units above a numeric first feature.
		wordy := (k < g.start+4 || k == len(g.records)-1) && !slices.ContainsFunc(rest, decimal.IsNumber) && !slices.Contains(rest, "") &&
			(g.textual[key] || turns(down(g.records[g.start:], key)) == 0 && !isCounter(down(g.records[g.start:], key)))
		if !named && !wordy {
			continue
		}
		if n := distinct(rest); named && n > 0 && n < len(rest) || wordy && n > 1 && 2*n <= len(rest) && !g.endsInCodes() && !areUnits(rest) {
			return true
		}
	}
	return false
}

func areUnits(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		return cell == "-" || cell == "%" || cell[0] == '(' || cell[0] == '[' ||
			among(" mg kg g/l mg/l mg/dl mmol/l ml mm cm ppm ppb au years continuous discrete numeric ", cell)
	})
}

// endsInCodes reports whether the last column has a few whole numbers, where its neighbour hasn't.
func (g *grid) endsInCodes() bool {
	codes := func(j int) bool {
		values := down(g.records[g.start+1:], j)
		return len(values) >= 4 && countFunc(values, decimal.IsWhole) == len(values) && distinct(g.cellsDown(j)) <= min(len(values)/3+1, 20)
	}
	return g.width > 1 && codes(g.width-1) && (g.width == 2 || !codes(g.width-2))
}

// namesFeatures reports whether a column of words holds the model's features.
func (g *grid) namesFeatures(key int, o Options) bool {
	if o.Features == nil {
		return false
	}
	index, names := dataset.NewNameIndex(o.Features), g.cellsDown(key)
	return 2*countFunc(names, func(name string) bool { return index.Find(name) != nil }) > min(len(names), len(o.Features))
}

// holdsAxis tells an axis in the first column from ids, and from a feature that the rows are sorted by.
func (g *grid) holdsAxis(key int, o Options) (bool, error) {
	rows, names := g.records[g.firstPoint(key):], g.above(key, key)
	values := down(rows, key)
	if len(values) < 3 || key == g.width-1 {
		return false, nil
	}
	// A few repeated positions come from rounding.
	if steps := slices.Compact(slices.Clone(values)); turns(steps) > 0 || 10*len(steps) < 9*len(values) {
		return false, nil
	}
	if slices.ContainsFunc(names, isAxisName) {
		return true, nil
	}
	names = names[max(len(names)-2, 0):] // an instrument's preamble may name the sample
	headed, _ := g.startsWithHeader(g.wordyHeader() >= 0, o)
	if first, _ := g.numbersOf(g.records[g.start].cells); headed && len(first) > 2 && turns(first) == 0 && !isCounter(first) && !isCounter(first[1:]) {
		return false, nil // the header is the axis
	}
	whole := countFunc(values, decimal.IsWhole) == len(values)
	if len(values) < 8 || slices.ContainsFunc(names, func(name string) bool { return isIDName(name) || isRowName(name) }) || g.endsInCodes() {
		return false, nil
	}
	used := countFunc(g.numeric, func(is bool) bool { return is })
	if used == 2 && !slices.Contains(g.textual, true) && o.modelWidth() != 2 {
		return !isCounter(values) || o.modelWidth() > 2, nil
	}
	smooth := 0
	for j := key + 1; j < min(g.width, key+10); j++ {
		if isSmooth(down(rows, j)) {
			smooth++
		}
	}
	switch {
	case isCounter(values) || slices.Contains(g.textual, true):
		return false, nil
	case 2*smooth > min(used-1, 9) && len(values) >= 20 && (isRegular(values) || used != o.modelWidth()):
		return true, nil
	case whole && !isRegular(values) || whole && values[1]-values[0] == 1 || used == o.modelWidth():
		return false, nil
	case isRegular(values) && len(values) >= 20:
		return true, nil
	}
	return false, fmt.Errorf("column %d is in order, so it may be an axis with a sample in each further column; settle it with --layout columns or --layout rows", key+1)
}

// sampleColumns gives the columns that are samples, in a grid whose rows are features.
func (g *grid) sampleColumns(key int, t *table) ([]int, error) {
	var samples []int
	rows := g.records[g.firstPoint(key):]
	axis := down(rows, key)
	for j := key + 1; j < g.width; j++ {
		switch {
		case g.textual[j]:
			t.note("left out column %d (text)", j+1)
		case !g.numeric[j] || axis != nil && slices.Equal(down(rows, j), axis):
		case slices.ContainsFunc(g.above(j, key), isAxisName) && axis != nil:
			return nil, fmt.Errorf("column %d is a second axis that differs from the first; save each spectrum as a file, and give the folder", j+1)
		default:
			samples = append(samples, j)
		}
	}
	if samples == nil {
		return nil, errors.New("there is no column of values beside the first")
	}
	return samples, nil
}

// sideways reads a grid whose samples are columns: each record becomes a column of the table.
func (g *grid) sideways(each records, n notation, o Options) (*table, error) {
	t := &table{unit: "column", across: g.unit, named: true, values: store{exact: o.Float64}}
	t.note("samples in columns")
	key := g.keyColumn()
	samples, err := g.sampleColumns(key, t)
	if err != nil {
		return nil, err
	}
	for _, j := range samples {
		t.places = append(t.places, j+1)
	}
	values, slots, firstLine := make([]float64, len(samples)), 0, g.records[g.firstPoint(key)].line
	flagged := dataset.NewNameIndex([]string{o.Label, o.Group, o.ID, o.LabelName})
	err = each(func(r record) error {
		cells := r.cells
		top := r.line <= firstLine
		if top && g.fits(cells) {
			cells = g.aligned(cells)
		}
		// Instruments write their settings below the last point.
		setting := g.numeric[key] && len(cells) < g.width && len(filled(cells)) <= key+2 && !slices.ContainsFunc(cells[:min(key+1, len(cells))], decimal.IsNumber) && !isMetadataName(cells[0])
		switch {
		case setting && !top, r.line < firstLine && (!g.fits(cells) || len(filled(cells)) <= key+1), isComment(cells, g.width) && (!top || !g.fits(cells)):
			t.comments++
			return nil
		case len(cells) < g.width || len(filled(cells)) > g.width:
			return fmt.Errorf("%s %d ends in column %d, but the table has %d", g.unit, r.line, len(filled(cells)), g.width)
		case len(t.columns) == maxColumns:
			return errManyColumns
		}
		c := &column{name: strings.Clone(cells[key]), number: r.line, slot: -1}
		t.columns = append(t.columns, c)
		cells = pick(cells, samples)
		words := 0
		for i, cell := range cells {
			var ok bool
			if values[i], ok = n.value(cell); !ok {
				if words++; words == 1 {
					c.fault = &fault{t.places[i], whyNotNumber(cell, n.point)}
				}
			}
		}
		if 2*words <= len(cells) || decimal.IsNumber(c.name) && !top {
			c.slot = slots
			slots++
		}
		if c.asText = !c.numeric() || top || isMetadataName(c.name) || flagged.Find(c.name) != nil; c.asText {
			for _, cell := range cells {
				c.texts = append(c.texts, strings.Clone(cell))
			}
		}
		if !top && g.numeric[key] && !decimal.IsNumber(c.name) && c.numeric() && !isMetadataName(c.name) && !isTotalName(c.name) {
			return fmt.Errorf("%s %d, column %d: the position %s", g.unit, r.line, key+1, whyNotNumber(c.name, n.point))
		}
		if !c.numeric() {
			return nil
		}
		return t.values.add(values, 1, len(values))
	})
	if err == nil && slots == 0 {
		err = errNoNumbers
	}
	t.values.transpose()
	return t, err
}
