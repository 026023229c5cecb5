// Package layout tells how a text or a sheet is laid out, from its first rows: where the table
// starts, whether it has a header, how it writes numbers, and whether the samples are its rows, its
// columns, or one spectrum. Then it reads it in that layout.
package layout

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// Grid is the head of a text or a sheet, from which its layout is judged.
type Grid struct {
	records []table.Record
	// unit is what the file calls a record: "line" or "row".
	unit string
	// width is the usual number of cells of a row of data.
	width int
	// numeric marks the columns that hold more numbers than words, and textual those that don't.
	// An empty column is neither.
	numeric, textual []bool
	// start is the first record that consists mostly of numbers. It may be a header of positions.
	start int
	// given has the columns that the options name, and declared what the file's header says about each, if anything.
	given        Curve
	declared     []declaration
	cachedTitles []string
}

// mostPreamble is the number of rows with a number in them that an instrument may write above its table.
const mostPreamble = 200

// NewGrid finds the table among the first records of a file, which calls them by a unit such as "line".
func NewGrid(records []table.Record, unit string, o option.Options) (*Grid, error) {
	narrowDigits(seq.Head(records, table.MinHead))
	records, declared := takeDeclarations(records)
	g := &Grid{records: records, unit: unit, width: usualWidth(records), declared: declared}
	if g.width == 0 {
		return nil, table.ErrNoNumbers
	}
	// Titles and headers weigh little in the lower half.
	var rows []table.Record
	for _, r := range records {
		if len(r.Cells) == g.width && slices.ContainsFunc(r.Cells, decimal.IsNumber) {
			rows = append(rows, r)
		}
	}
	g.classify(rows[min(len(rows)/2, mostPreamble):])
	for _, enough := range []int{g.numericColumns()/2 + 1, 1} {
		g.start = slices.IndexFunc(records, func(r table.Record) bool {
			numbers, _ := g.tally(r.Cells)
			return g.fits(r.Cells) && numbers >= enough && !g.isComment(r.Cells)
		})
		if g.start >= 0 {
			return g, g.findGiven(o)
		}
	}
	return nil, table.ErrNoNumbers
}

// narrowDigits respells the numbers that were typed in full-width digits, lest a position pass for a title.
func narrowDigits(records []table.Record) {
	for _, r := range records {
		for j, cell := range r.Cells {
			if cell == "" || cell[0] < utf8.RuneSelf {
				continue
			}
			if narrow := width.Narrow.String(cell); decimal.IsNumber(narrow) {
				r.Cells[j] = narrow
			}
		}
	}
}

// usualWidth gives the width of the records that hold most numbers, or 0 if there are none.
func usualWidth(records []table.Record) int {
	numbers, usual := map[int]int{}, 0
	for _, r := range records {
		numbers[len(r.Cells)] += seq.Count(r.Cells, decimal.IsNumber)
		if numbers[len(r.Cells)] > numbers[usual] {
			usual = len(r.Cells)
		}
	}
	return usual
}

// classify finds the kind of each column from some rows of data.
func (g *Grid) classify(rows []table.Record) {
	numbers, words := make([]int, g.width), make([]int, g.width)
	for _, r := range rows {
		for j, cell := range seq.Head(r.Cells, g.width) {
			if lexicon.LooksNumeric(cell) {
				numbers[j]++
			} else if !lexicon.IsMissing(cell) {
				words[j]++
			}
		}
	}
	g.numeric, g.textual = make([]bool, g.width), make([]bool, g.width)
	for j := range g.width {
		g.numeric[j] = numbers[j] > 0 && numbers[j] >= words[j]
		g.textual[j] = words[j] > numbers[j]
	}
}

func (g *Grid) numericColumns() int { return seq.Count(g.numeric, func(is bool) bool { return is }) }

func (g *Grid) hasTextColumn() bool { return slices.Contains(g.textual, true) }

func (g *Grid) isEmptyColumn(j int) bool { return !g.numeric[j] && !g.textual[j] }

func (g *Grid) isComment(cells []string) bool { return table.IsComment(cells, g.width) }

// fits reports whether a row could be the table's, if only as a header without a name for the row names.
func (g *Grid) fits(cells []string) bool {
	return len(cells) >= g.width-1 && len(table.Filled(cells)) <= g.width
}

// aligned gives the cells of a row that fits above their columns. R writes no name above its row names.
func (g *Grid) aligned(cells []string) []string {
	switch last := g.width - 1; {
	case len(cells) != last:
		return cells[:g.width]
	case g.isEmptyColumn(last):
		return append(slices.Clone(cells), "")
	}
	return append([]string{""}, cells...)
}

// namesIn gives the cells of record k without the mark that NumPy puts before a header.
func (g *Grid) namesIn(k int) []string {
	cells := g.records[k].Cells
	if cells[0] == "#" && len(cells) == g.width+1 {
		return cells[1:]
	}
	if name, marked := strings.CutPrefix(cells[0], "#"); marked && name != "" {
		return append([]string{lexicon.Trim(name)}, cells[1:]...)
	}
	return cells
}

// tally counts the numbers and the words of a row that stand in numeric columns.
func (g *Grid) tally(cells []string) (numbers, words int) {
	if g.fits(cells) {
		cells = g.aligned(cells)
	}
	for j, cell := range seq.Head(cells, g.width) {
		switch {
		case !g.numeric[j] || lexicon.IsMissing(cell):
		case lexicon.LooksNumeric(cell):
			numbers++
		default:
			words++
		}
	}
	return numbers, words
}

// numbersAcross gives the numbers of a row that stand in numeric columns, and those columns.
func (g *Grid) numbersAcross(cells []string) (values []float64, columns []int) {
	for j, cell := range seq.Head(cells, g.width) {
		if v, ok := decimal.ParseEither(cell); ok && g.numeric[j] {
			values = append(values, v)
			columns = append(columns, j)
		}
	}
	return values, columns
}

// numbersDown gives the numbers in column j of some rows.
func numbersDown(rows []table.Record, j int) []float64 {
	var values []float64
	for _, r := range rows {
		if j >= len(r.Cells) {
			continue
		}
		if v, ok := decimal.ParseEither(r.Cells[j]); ok {
			values = append(values, v)
		}
	}
	return values
}

// cellsDown gives the cells of column j, from the first row of numbers on.
func (g *Grid) cellsDown(j int) []string {
	var cells []string
	for _, r := range g.records[g.start:] {
		if len(r.Cells) >= g.width {
			cells = append(cells, r.Cells[j])
		}
	}
	return cells
}
