package data

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// grid is the head of a text or a sheet, from which its layout is judged.
type grid struct {
	records []record
	unit    string
	// width is the usual number of cells of a row of data.
	width int
	// numeric marks the columns that hold more numbers than words, and textual those that don't.
	// An empty column is neither.
	numeric, textual []bool
	// start is the first record that consists mostly of numbers. It may be a header of positions.
	start int
}

var errNoNumbers = errors.New("there are no rows of numbers")

func newGrid(records []record, unit string) (*grid, error) {
	g := &grid{records: records, unit: unit}
	weights := map[int]int{}
	for _, r := range records {
		weights[len(r.cells)] += countFunc(r.cells, decimal.IsNumber)
		if weights[len(r.cells)] > weights[g.width] {
			g.width = len(r.cells)
		}
	}
	if g.width == 0 {
		return nil, errNoNumbers
	}
	// Titles and headers weigh little in the lower half.
	var rows []record
	for _, r := range records {
		if len(r.cells) == g.width && slices.ContainsFunc(r.cells, decimal.IsNumber) {
			rows = append(rows, r)
		}
	}
	g.classify(rows[min(len(rows)/2, maxPreamble):])
	columns := countFunc(g.numeric, func(is bool) bool { return is })
	for _, enough := range []int{columns/2 + 1, 1} {
		g.start = slices.IndexFunc(records, func(r record) bool {
			numbers, _ := g.tally(r.cells)
			return g.fits(r.cells) && numbers >= enough && !isComment(r.cells, g.width)
		})
		if g.start >= 0 {
			return g, nil
		}
	}
	return nil, errNoNumbers
}

// maxPreamble is the number of rows with a number in them that an instrument may write above its table.
const maxPreamble = 200

// classify finds the kind of each column from some rows of data.
func (g *grid) classify(rows []record) {
	numbers, words := make([]int, g.width), make([]int, g.width)
	for _, r := range rows {
		for j, cell := range r.cells[:min(len(r.cells), g.width)] {
			if looksNumeric(cell) {
				numbers[j]++
			} else if !isMissing(cell) {
				words[j]++
			}
		}
	}
	g.numeric, g.textual = make([]bool, g.width), make([]bool, g.width)
	for j := range g.width {
		g.numeric[j], g.textual[j] = numbers[j] > 0 && numbers[j] >= words[j], words[j] > numbers[j]
	}
}

// fits reports whether a row could be the table's, if only as a header without a name for the row names.
func (g *grid) fits(cells []string) bool {
	return len(cells) >= g.width-1 && len(filled(cells)) <= g.width
}

// aligned gives a header's cells above their columns. R writes no name above its row names.
func (g *grid) aligned(cells []string) []string {
	switch last := g.width - 1; {
	case len(cells) != last:
		return cells[:g.width]
	case g.numeric[last] || g.textual[last]:
		return append([]string{""}, cells...)
	}
	return append(slices.Clone(cells), "")
}

// tally counts the numbers and the words of a row that stand in numeric columns.
func (g *grid) tally(cells []string) (numbers, words int) {
	if g.fits(cells) {
		cells = g.aligned(cells)
	}
	for j, cell := range cells[:min(len(cells), g.width)] {
		switch {
		case !g.numeric[j] || isMissing(cell):
		case looksNumeric(cell):
			numbers++
		default:
			words++
		}
	}
	return numbers, words
}

// numbersOf gives the numbers of a row that stand in numeric columns, and those columns.
func (g *grid) numbersOf(cells []string) (values []float64, columns []int) {
	for j, cell := range cells[:min(len(cells), g.width)] {
		if v, ok := decimal.ParseEither(cell); ok && g.numeric[j] {
			values, columns = append(values, v), append(columns, j)
		}
	}
	return values, columns
}

// down gives the numbers in column j of some rows.
func down(rows []record, j int) []float64 {
	var values []float64
	for _, r := range rows {
		if j < len(r.cells) {
			if v, ok := decimal.ParseEither(r.cells[j]); ok {
				values = append(values, v)
			}
		}
	}
	return values
}

// header finds the names of the columns, or nil, and the record at which the data starts.
func (g *grid) header(o Options) (names []string, body int, err error) {
	at := -1
	if o.Header != "no" {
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
	names = slices.Clone(g.aligned(g.namesIn(at)))
	// In a header of two rows, a name may stand in either.
	if at > 0 && g.fits(g.records[at-1].cells) {
		for j, name := range g.aligned(g.records[at-1].cells) {
			if names[j] == "" && (isLabelName(name) || isIDName(name) || isGroupName(name)) {
				names[j] = name
			}
		}
	}
	// Rows without a number below the names hold units or types.
	for body = at + 1; body < len(g.records) && body <= at+3; body++ {
		cells := g.records[body].cells
		numbers, _ := g.tally(cells)
		if numbers > 0 || !g.fits(cells) || slices.ContainsFunc(cells, func(cell string) bool { return g.recurs(cell, body) && !areUnits([]string{cell}) }) {
			break
		}
	}
	if body == len(g.records) {
		return nil, 0, errors.New("there is a header, but no row of data")
	}
	return names, body, nil
}

// recurs reports whether a word stands in a later row too, as a label would.
func (g *grid) recurs(word string, row int) bool {
	return !isMissing(word) && slices.ContainsFunc(g.records[row+1:], func(r record) bool { return slices.Contains(r.cells, word) })
}

// namesIn gives a record's cells without the mark that NumPy puts before a header.
func (g *grid) namesIn(k int) []string {
	cells := g.records[k].cells
	if cells[0] == "#" && len(cells) == g.width+1 {
		return cells[1:]
	}
	if name, marked := strings.CutPrefix(cells[0], "#"); marked && name != "" {
		return append([]string{trim(name)}, cells[1:]...)
	}
	return cells
}

// wordyHeader finds the record above the numbers that has the most distinct names, or -1.
func (g *grid) wordyHeader() int {
	best, most := -1, 0
	columns := countFunc(g.numeric, func(is bool) bool { return is })
	for k := range g.start {
		cells := g.namesIn(k)
		comment := isComment(g.records[k].cells, g.width)
		if !g.fits(cells) || comment && (k != g.start-1 || best >= 0 || len(cells) < g.width) || len(filled(cells)) == 1 && g.width > 2 {
			continue
		}
		numbers, words := g.tally(cells)
		// A row that is a name short may be a title, so it must do better than a full one.
		score := 2*distinct(cells) + min(len(cells)-g.width, 0)
		if cells[0] == "" {
			score += 2 // pandas and R leave the row names without a name
		}
		// A row of data with words such as <LOD in it must not displace the header above it.
		values, _ := g.numbersOf(cells)
		faulty := best >= 0 && numbers > 0 && (numbers < 3 || turns(values) > 0)
		setOff := k > 0 && g.records[k-1].line+1 < g.records[k].line
		if 2*(numbers+words) > columns && words > 0 && !faulty && (score > most || score == most && setOff) {
			best, most = k, score
		}
	}
	return best
}

// startsWithHeader decides whether the first row of numbers holds positions or numbers of columns.
func (g *grid) startsWithHeader(belowNames bool, o Options) (bool, error) {
	first := g.records[g.start]
	cells, below := g.aligned(g.namesIn(g.start)), g.records[g.start+1:]
	values, columns := g.numbersOf(cells)
	if g.holdsPositions(values, columns, below, o) {
		return !belowNames || len(values) >= 10, nil
	}
	if belowNames {
		return false, nil
	}
	for j, cell := range cells {
		known := o.namesLabel(cell) || isIDName(cell) || isGroupName(cell)
		if known && !g.recurs(cell, g.start) && (len(below) > 0 || !g.numeric[j]) {
			return true, nil
		}
	}
	_, words := g.tally(cells)
	short := len(first.cells) < g.width
	cornered := words > 0 || short || cells[0] == "" && g.textual[0]
	switch {
	case o.Header == "yes" || cornered && len(values) >= 3 && turns(values) == 0:
		return true, nil
	case words > 0 || short && (g.numeric[g.width-1] || g.textual[g.width-1]):
		return false, fmt.Errorf("%s %d may be a header or a faulty row of data; settle it with --header yes or --header no", g.unit, first.line)
	}
	return false, nil
}

// holdsPositions reports whether the numbers of a row are ordered or spaced as those below are not.
func (g *grid) holdsPositions(values []float64, columns []int, below []record, o Options) bool {
	if len(values) < 3 {
		return false
	}
	if slices.Equal(slices.Sorted(slices.Values(values)), o.Axis) {
		return true
	}
	if len(below) == 0 {
		return false
	}
	below = below[:min(len(below), 50)]
	next, _ := g.numbersOf(below[0].cells)
	if isRegular(values) && !isRegular(next) && (len(values) >= 10 || turns(values) == 0) {
		return true
	}
	if isCounter(values) && values[0] == 0 && countFunc(next, decimal.IsWhole) < len(next) {
		return true // the names that pandas gives
	}
	if turns(values) > 0 {
		return false
	}
	if len(values) >= 12 && 5*turns(next) > len(next) {
		return true
	}
	apart := 0
	for k, j := range columns {
		if rest := down(below, j); rest != nil {
			low, high := slices.Min(rest), slices.Max(rest)
			if margin := 2 * max(high-low, high, -low); values[k] > high+margin || values[k] < low-margin {
				apart++
			}
		}
	}
	if values[0] == 0 && apart >= 3 {
		apart++ // a 0 may fill the corner above the labels
	}
	return 10*apart >= 9*len(values) && (len(below) >= 3 || len(values) >= 10)
}

// belowTitles finds the start of a table without a header. Nothing above may be a broken part of it.
func (g *grid) belowTitles() (int, error) {
	for k, r := range g.records[:g.start] {
		used, numbers := len(filled(r.cells)), countFunc(r.cells, decimal.IsNumber)
		_, words := g.tally(r.cells)
		switch {
		case isComment(r.cells, g.width):
		case g.fits(r.cells) && numbers > 0 && words == 0:
			return k, nil // a row with many missing values
		case 2*numbers > used && used > 1, k == g.start-1 && !g.fits(r.cells) && used > 2 && 2*used > g.width && used < 2*g.width:
			return 0, fmt.Errorf("%s %d has %s, but the rows below have %d", g.unit, r.line, phrase.Count(used, "cell"), g.width)
		}
	}
	return g.start, nil
}

// table prepares the table of a grid with samples in rows, and gives its first record of data.
func (g *grid) table(o Options) (*table, record, error) {
	names, body, err := g.header(o)
	if err != nil {
		return nil, record{}, err
	}
	t := &table{unit: g.unit, across: "column", named: names != nil, values: store{exact: o.Float64}}
	rows := slices.DeleteFunc(slices.Clone(g.records[body:]), func(r record) bool { return isComment(r.cells, g.width) })
	g.classify(rows)
	width := len(filled(names))
	for _, r := range rows {
		if len(r.cells) >= g.width {
			width = max(width, len(filled(r.cells[:g.width])))
		}
	}
	for j := range cmp.Or(width, g.width) {
		c := &column{number: j + 1}
		if names != nil {
			c.name = names[j]
		}
		if g.textual[j] {
			c.slot = -1
		}
		t.columns = append(t.columns, c)
	}
	if len(rows) > 0 {
		t.columns[0].asText = countFunc(down(rows, 0), decimal.IsWhole) > len(rows)/2
	}
	t.watch(o)
	skipped := body - 1
	if names == nil {
		t.note("no header")
		skipped = body
	}
	if skipped > 0 {
		t.note("skipped %s above the data", phrase.Count(skipped, g.unit))
	}
	return t, g.records[body], nil
}

// distinct counts the different cells that are not empty.
func distinct(cells []string) int {
	seen := map[string]bool{"": true}
	for _, cell := range cells {
		seen[cell] = true
	}
	return len(seen) - 1
}
