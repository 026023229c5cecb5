package layout

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// header finds the names of the columns, or nil, and the record at which the data starts.
func (g *Grid) header(o option.Options) (names []string, body int, err error) {
	at := -1
	if g.declared != nil && g.fits(g.records[0].Cells) {
		at = 0
	} else if o.Header != "no" {
		at = g.wordyHeader()
		numeric, err := g.startsWithHeader(at >= 0, o)
		if err != nil {
			return nil, 0, err
		}
		if numeric {
			at = g.start
		}
	}
	if at < 0 {
		body, err = g.belowTitles()
		return nil, body, err
	}
	if short := g.namesIn(at); len(short) == g.width-1 && !g.isEmptyColumn(g.width-1) &&
		table.NamesRowNames(short[0], g.records[at+1:]) {
		return nil, 0, fmt.Errorf("%s %d has %d names, but the rows below have %d cells; give each column a name",
			g.unit, g.records[at].Line, len(short), g.width)
	}
	names = g.columnNames(at)
	for body = at + 1; body < len(g.records) && body <= at+3; body++ {
		if g.holdsSecondAxis(body, names) {
			g.preferPositions(names, body)
		} else if !g.holdsUnits(body) {
			break
		}
	}
	if body == len(g.records) {
		return nil, 0, errors.New("there is a header, but no row of data")
	}
	return names, body, nil
}

// namesAxis reports whether record k has positions in order, and the name of an axis where others have their ids.
func (g *Grid) namesAxis(k int) bool {
	cells := g.records[k].Cells
	values, columns := g.numbersAcross(cells)
	if len(cells) < g.width || len(values) < 3 || !seq.IsOrdered(values) {
		return false
	}
	return slices.ContainsFunc(cells[:columns[0]], func(cell string) bool {
		return lexicon.NamesUnits(cell) && !g.recurs(cell, k)
	})
}

// holdsSecondAxis reports whether record k has positions or their widths: by its name, or since they are the
// reciprocals of those in the header, as wavenumbers are of wavelengths.
func (g *Grid) holdsSecondAxis(k int, names []string) bool {
	first, _ := g.numbersAcross(names)
	second, _ := g.numbersAcross(g.records[k].Cells)
	areReciprocal := len(first) == len(second) && len(first) >= 10 && seq.IsOrdered(second)
	for j := 1; j < len(first) && areReciprocal; j++ {
		areReciprocal = math.Abs(first[j]*second[j]/(first[0]*second[0])-1) < 1e-3
	}
	name := g.records[k].Cells[0]
	describesAxis := len(first) >= 3 && lexicon.DescribesAxis(name) && !g.recurs(name, k)
	return areReciprocal || describesAxis || g.namesAxis(k)
}

// preferPositions names the columns by the positions in record k, if their names only count them.
func (g *Grid) preferPositions(names []string, k int) {
	numbers, _ := g.numbersAcross(names)
	if g.namesAxis(k) && (seq.IsCounter(numbers) || len(numbers) == 0) {
		_, columns := g.numbersAcross(g.records[k].Cells)
		for _, j := range columns {
			names[j] = g.records[k].Cells[j]
		}
	}
}

// columnNames gives the names of the header in record at. In a header of two rows, a name may stand in either.
func (g *Grid) columnNames(at int) []string {
	names := slices.Clone(g.aligned(g.namesIn(at)))
	if at == 0 || !g.fits(g.records[at-1].Cells) {
		return names
	}
	for j, name := range g.aligned(g.records[at-1].Cells) {
		if names[j] == "" && (lexicon.IsLabelName(name) || lexicon.IsIDName(name) || lexicon.IsGroupName(name)) {
			names[j] = name
		}
	}
	return names
}

// holdsUnits reports whether record k has no number and no label, as a row of units or types hasn't.
func (g *Grid) holdsUnits(k int) bool {
	cells := g.records[k].Cells
	numbers, _ := g.tally(cells)
	isLabel := func(cell string) bool { return g.recurs(cell, k) && !lexicon.IsUnit(cell) }
	return numbers == 0 && g.fits(cells) && !slices.ContainsFunc(cells, isLabel)
}

// recurs reports whether a word of record k stands in a later one too, as a label would.
func (g *Grid) recurs(word string, k int) bool {
	has := func(r table.Record) bool { return slices.Contains(r.Cells, word) }
	return !lexicon.IsMissing(word) && slices.ContainsFunc(g.records[k+1:], has)
}

// wordyHeader finds the record above the numbers that has the most distinct names, or -1.
func (g *Grid) wordyHeader() int {
	best, bestScore := -1, 0
	columns := g.numericColumns()
	for k := range g.start {
		cells := g.namesIn(k)
		lastResort := k == g.start-1 && best < 0 && len(cells) >= g.width
		isTitle := len(table.Filled(cells)) == 1 && g.width > 2
		if !g.fits(cells) || isTitle || g.isComment(g.records[k].Cells) && !lastResort {
			continue
		}
		numbers, words := g.tally(cells)
		if words == 0 || 2*(numbers+words) <= columns {
			continue
		}
		// A row of data with words such as <LOD in it must not displace the header above it.
		values, _ := g.numbersAcross(cells)
		if best >= 0 && numbers > 0 && (numbers < 3 || !seq.IsOrdered(values)) {
			continue
		}
		// A row that is a name short may be a title, so it must do better than a full one.
		score := 2*seq.Distinct(cells) + min(len(cells)-g.width, 0)
		if cells[0] == "" {
			score += 2 // pandas and R leave the row names without a name
		}
		afterEmptyRow := k > 0 && g.records[k-1].Line+1 < g.records[k].Line
		if score > bestScore || score == bestScore && afterEmptyRow {
			best, bestScore = k, score
		}
	}
	return best
}

// startsWithHeader decides whether the first row of numbers holds positions or numbers of columns.
func (g *Grid) startsWithHeader(belowNames bool, o option.Options) (bool, error) {
	first := g.records[g.start]
	cells, below := g.aligned(g.namesIn(g.start)), g.records[g.start+1:]
	values, columns := g.numbersAcross(cells)
	if g.holdsPositions(values, columns, below, o) {
		return !belowNames || len(values) >= 10, nil
	}
	if belowNames {
		return false, nil
	}
	if g.namesAxis(g.start) || len(below) > 0 && seq.IsOrdered(values) && g.holdsSecondAxis(g.start+1, cells) {
		return true, nil
	}
	for j, cell := range cells {
		known := o.NamesLabel(cell) || lexicon.IsIDName(cell) || lexicon.IsGroupName(cell)
		if known && !g.recurs(cell, g.start) && (len(below) > 0 || !g.numeric[j]) {
			return true, nil
		}
	}
	_, words := g.tally(cells)
	short := len(first.Cells) < g.width
	// A header of positions has something else in the corner above the labels or ids.
	hasCorner := words > 0 || short || cells[0] == "" && g.textual[0]
	switch {
	case o.Header == "yes" || hasCorner && len(values) >= 3 && seq.IsOrdered(values):
		return true, nil
	case words > 0 || short && !g.isEmptyColumn(g.width-1):
		return false, usage.Errorf("%s %d may be a header or a faulty row of data; "+
			"settle it with {header} yes or {header} no", g.unit, first.Line)
	}
	return false, nil
}

// holdsPositions reports whether the numbers of a row are ordered or spaced as those below are not.
func (g *Grid) holdsPositions(values []float64, columns []int, below []table.Record, o option.Options) bool {
	if len(values) < 3 {
		return false
	}
	if slices.Equal(slices.Sorted(slices.Values(values)), o.Axis) {
		return true
	}
	if len(below) == 0 {
		return false
	}
	below = seq.Head(below, 50)
	next, _ := g.numbersAcross(below[0].Cells)
	ordered := seq.IsOrdered(values)
	switch {
	case seq.IsRegular(values) && !seq.IsRegular(next) && (len(values) >= 10 || ordered):
		return true
	case seq.IsCounter(values) && values[0] == 0 && !seq.AllWhole(next):
		return true // the names that pandas gives
	case !ordered:
		return false
	case len(values) >= 12 && 5*seq.Turns(next) > len(next):
		return true
	}
	return 10*countOutliers(values, columns, below) >= 9*len(values) && (len(below) >= 3 || len(values) >= 10)
}

// countOutliers counts the values of a row that lie far from all those below them in their columns.
func countOutliers(values []float64, columns []int, below []table.Record) int {
	outliers := 0
	for k, j := range columns {
		rest := numbersDown(below, j)
		if rest == nil {
			continue
		}
		low, high := slices.Min(rest), slices.Max(rest)
		if margin := 2 * max(high-low, high, -low); values[k] > high+margin || values[k] < low-margin {
			outliers++
		}
	}
	if values[0] == 0 && outliers >= 3 {
		outliers++ // a 0 may fill the corner above the labels
	}
	return outliers
}

// belowTitles finds the start of a table without a header. Nothing above may be a broken part of it.
func (g *Grid) belowTitles() (int, error) {
	for k, r := range g.records[:g.start] {
		used, numbers := len(table.Filled(r.Cells)), seq.Count(r.Cells, decimal.IsNumber)
		_, words := g.tally(r.Cells)
		brokenRow := 2*numbers > used && used > 1
		brokenHeader := k == g.start-1 && !g.fits(r.Cells) && used > 2 && 2*used > g.width && used < 2*g.width
		switch {
		case g.isComment(r.Cells):
		case g.fits(r.Cells) && numbers > 0 && words == 0:
			return k, nil // a row with many missing values
		case brokenRow || brokenHeader:
			return 0, fmt.Errorf("%s %d has %s, but the rows below have %d",
				g.unit, r.Line, phrase.Count(used, "cell"), g.width)
		}
	}
	return g.start, nil
}
