package layout

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// SamplesInColumns decides whether the samples run down the columns, or else along the rows.
func (g *Grid) SamplesInColumns(o option.Options) (bool, error) {
	if o.Layout == "rows" || o.Layout == "columns" {
		return o.Layout == "columns", nil
	}
	switch {
	case g.given != Curve{noColumn, noColumn}:
		return true, nil
	case g.declared != nil:
		return false, nil
	case g.width == 1:
		return o.ModelWidth() > 1, nil
	case slices.ContainsFunc(g.titles(), lexicon.MarksPeakTable) && !slices.ContainsFunc(g.titles(), o.NamesLabel):
		return !slices.ContainsFunc(o.Features, lexicon.MarksPeakTable), nil
	}
	key := g.keyColumn()
	switch {
	case g.hasLabelColumn(key, o):
		return false, nil
	case g.hasLabelRow(key, o):
		return true, nil
	case g.textual[key]:
		return g.namesFeatures(key, o), nil
	}
	if isAxis, err := g.holdsAxis(key, o); isAxis || err != nil {
		return isAxis, err
	}
	for j := key + 1; j < min(g.width, 20) && len(o.Keep) == 0 && o.Features == nil; j++ {
		if g.isSurelyAxis(j, key) {
			return false, usage.Errorf("column %d seems to be an axis, though it is not the first; "+
				"settle it with {axis-column} %[1]d or {layout} rows", j+1)
		}
	}
	return false, nil
}

// isSurelyAxis reports whether a column has both the name and the spacing of an axis.
func (g *Grid) isSurelyAxis(j, key int) bool {
	if !g.isNamedAxis(j, key) {
		return false
	}
	positions := numbersDown(g.records[g.firstPoint(key):], j)
	return len(positions) >= 20 && seq.IsRegular(positions)
}

// hasRegularPairs reports whether the columns are pairs of an axis and its values, by their spacing too.
func (g *Grid) hasRegularPairs(key int) bool {
	rows := g.records[g.firstPoint(key):]
	return len(rows) >= 20 && g.isPaired(key, rows) && seq.IsRegular(numbersDown(rows, key))
}

// keyColumn is the column that would name the features if samples were in columns: the one that the
// options name, the first that is not empty, or an axis that follows row numbers.
func (g *Grid) keyColumn() int {
	if g.given.axis != noColumn {
		return g.given.axis
	}
	key := 0
	for key < g.width-1 && g.isEmptyColumn(key) {
		key++
	}
	numbersRows := key+2 < g.width && seq.IsCounter(numbersDown(g.records[g.start:], key))
	if numbersRows && slices.ContainsFunc(g.above(key+1, key), lexicon.IsAxisName) {
		return key + 1
	}
	return key
}

// firstPoint is the first row of numbers that has one in the key column too. Rows before it would
// describe the samples.
func (g *Grid) firstPoint(key int) int {
	if !g.numeric[key] {
		return g.start
	}
	for k := g.start; k < min(g.start+table.MinHead, len(g.records)); k++ {
		if cells := g.records[k].Cells; len(cells) >= g.width && decimal.IsNumber(cells[key]) {
			return k
		}
	}
	return g.start
}

// above gives what stands in column j down to the first point.
func (g *Grid) above(j, key int) []string {
	var cells []string
	for k := range g.firstPoint(key) + 1 {
		if names := g.namesIn(k); g.fits(names) {
			cells = append(cells, g.aligned(names)[j])
		}
	}
	return cells
}

// hasLabelColumn looks beyond the key for a column with a label's name, or of words that recur.
func (g *Grid) hasLabelColumn(key int, o option.Options) bool {
	for _, r := range g.records[:g.start+1] {
		// A class that is itself called "target" stands in its row more than once.
		if g.fits(r.Cells) && seq.Count(g.aligned(r.Cells)[key+1:], o.NamesLabel) == 1 {
			return true
		}
	}
	if g.isSurelyAxis(key, key) || g.hasRegularPairs(key) { // words beside its points are remarks
		return false
	}
	for j := key + 1; j < g.width; j++ {
		if !g.textual[j] {
			continue
		}
		if words := g.cellsDown(j); seq.Distinct(words) < len(words) {
			return true
		}
	}
	return false
}

// hasLabelRow looks for a row of classes, where the key column can't be the label.
func (g *Grid) hasLabelRow(key int, o option.Options) bool {
	names := g.cellsDown(key)
	if g.width-key < 4 || 10*seq.Distinct(names) < 9*(len(names)-3) {
		return false
	}
	// Without a label's name, repeated words might be units above a numeric first feature.
	keys := numbersDown(g.records[g.start:], key)
	keyNamesFeatures := g.textual[key] || seq.IsOrdered(keys) && !seq.IsCounter(keys)
	for k, r := range g.records {
		if !g.fits(r.Cells) {
			continue
		}
		cells := g.aligned(r.Cells)
		name, rest := cells[key], table.Filled(cells[key+1:])
		if o.NamesLabel(name) || lexicon.IsGroupName(name) {
			if classes := seq.Distinct(rest); classes > 0 && classes < len(rest) {
				return true
			}
		}
		atTopOrBottom := k < g.start+4 || k == len(g.records)-1
		if keyNamesFeatures && atTopOrBottom && areClassNames(rest) && !g.endsInCodes() {
			return true
		}
	}
	return false
}

// areClassNames reports whether cells are a few words that recur, and no units.
func areClassNames(cells []string) bool {
	if slices.ContainsFunc(cells, decimal.IsNumber) || slices.Contains(cells, "") {
		return false
	}
	classes := seq.Distinct(cells)
	return classes > 1 && 2*classes <= len(cells) && !slices.ContainsFunc(cells, lexicon.IsUnit)
}

// endsInCodes reports whether the last column has a few whole numbers, where its neighbour hasn't.
func (g *Grid) endsInCodes() bool {
	holdsCodes := func(j int) bool {
		values := numbersDown(g.records[g.start+1:], j)
		return len(values) >= 4 && seq.AllWhole(values) && seq.Distinct(g.cellsDown(j)) <= min(len(values)/3+1, 20)
	}
	return g.width > 1 && holdsCodes(g.width-1) && (g.width == 2 || !holdsCodes(g.width-2))
}

// namesFeatures reports whether a column of words holds the model's features.
func (g *Grid) namesFeatures(key int, o option.Options) bool {
	if o.Features == nil {
		return false
	}
	index, names := dataset.NewNameIndex(o.Features), g.cellsDown(key)
	known := seq.Count(names, func(name string) bool { return index.Find(name) != nil })
	return 2*known > min(len(names), len(o.Features))
}

// holdsAxis tells an axis in the first column from ids, and from a feature that the rows are sorted by.
func (g *Grid) holdsAxis(key int, o option.Options) (bool, error) {
	rows, names := g.records[g.firstPoint(key):], g.above(key, key)
	values := numbersDown(rows, key)
	if len(values) < 3 || key == g.width-1 {
		return false, nil
	}
	columns := g.numericColumns()
	if points, restarts := g.firstRun(key); restarts && points >= 20 && columns == 2 && !g.hasTextColumn() {
		values = values[:min(points, len(values))] // several spectra, one below the other
	}
	// A few repeated positions come from rounding.
	if steps := slices.Compact(slices.Clone(values)); !seq.IsOrdered(steps) || 10*len(steps) < 9*len(values) {
		return false, nil
	}
	if slices.ContainsFunc(names, lexicon.IsAxisName) || g.hasTextColumn() && g.hasRegularPairs(key) {
		return true, nil
	}
	names = names[max(len(names)-2, 0):] // an instrument's preamble may name the sample
	if g.isMeasurement(names, o) {
		return true, nil
	}
	namedAsID := slices.ContainsFunc(names, lexicon.IsIDName) || slices.ContainsFunc(names, lexicon.IsRowName)
	if g.headerIsAxis(o) || len(values) < 8 || namedAsID || g.endsInCodes() || g.hasTextColumn() {
		return false, nil
	}
	if columns == 2 && o.ModelWidth() != 2 {
		return !seq.IsCounter(values) || o.ModelWidth() > 2 || o.ModelWidth() == 0 && o.LabelsFile == "", nil
	}
	smooth := 0
	for j := key + 1; j < min(g.width, key+10); j++ {
		if seq.IsSmooth(numbersDown(rows, j)) {
			smooth++
		}
	}
	mostlySmooth := 2*smooth > min(columns-1, 9)
	regular, rowsFitModel := seq.IsRegular(values), columns == o.ModelWidth()
	likeIDs := seq.AllWhole(values) && (!regular || values[1]-values[0] == 1)
	switch {
	case seq.IsCounter(values):
		return mostlySmooth && slices.ContainsFunc(names, lexicon.CountsPoints) && columns-1 != o.ModelWidth(), nil
	case mostlySmooth && len(values) >= 20 && (regular || !rowsFitModel):
		return true, nil
	case likeIDs || rowsFitModel:
		return false, nil
	case regular && len(values) >= 20:
		return true, nil
	}
	return false, usage.Errorf("column %d is in order, so it may be an axis with a sample in each further column; "+
		"settle it with {layout} columns or {layout} rows", key+1)
}

// isMeasurement reports whether the columns beside ordered keys are those of one spectrum: by their names, or
// since they are one column for a model of spectra.
func (g *Grid) isMeasurement(keyNames []string, o option.Options) bool {
	if g.hasTextColumn() || slices.ContainsFunc(keyNames, lexicon.IsIDName) || o.LabelsFile != "" {
		return false
	}
	if len(o.Axis) > 2 && g.numericColumns() == 2 {
		return true
	}
	_, values := g.axesAndValues()
	return (o.Features == nil || o.Axis != nil) && g.namesChannels(values)
}

// headerIsAxis reports whether the first row of numbers is a header of positions, not of sample numbers.
func (g *Grid) headerIsAxis(o option.Options) bool {
	isHeader, _ := g.startsWithHeader(g.wordyHeader() >= 0, o)
	first, _ := g.numbersAcross(g.records[g.start].Cells)
	return isHeader && len(first) > 2 && seq.IsOrdered(first) && !seq.IsCounter(first) && !seq.IsCounter(first[1:])
}
