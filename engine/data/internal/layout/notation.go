package layout

import (
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Notation finds how the grid writes numbers. Semicolons between its cells speak for a decimal comma. It takes
// the thousands marks out of the grid, so that they don't hide an axis.
func (g *Grid) Notation(semicolons bool, o option.Options) (lexicon.Notation, error) {
	n, err := g.findNotation(semicolons, o)
	if err != nil {
		return n, err
	}
	for k, r := range g.records[g.start:] {
		for j, cell := range seq.Head(r.Cells, g.width) {
			if !g.numeric[j] || !n.Grouped && !hasSpacingMark(cell) {
				continue
			}
			// The first row may be a header of positions, whose points are decimal ones whatever the rest has.
			if plain, sure := lexicon.Ungroup(cell, n.Mark); sure || n.Grouped && (k > 0 || n.Mark == '.') {
				r.Cells[j] = plain
			}
		}
	}
	return n, nil
}

func (g *Grid) findNotation(semicolons bool, o option.Options) (lexicon.Notation, error) {
	n, err := g.marks(semicolons, o)
	n.Infinities = o.Predicting()
	return n, err
}

func (g *Grid) marks(semicolons bool, o option.Options) (lexicon.Notation, error) {
	switch o.Decimal {
	case "point":
		return lexicon.Notation{Mark: '.', Grouped: true}, nil
	case "comma":
		return lexicon.Notation{Mark: ',', Grouped: true}, nil
	}
	rows := g.records[g.start:]
	if !slices.ContainsFunc(rows, hasComma) {
		return lexicon.Plain, nil
	}
	if len(rows) > 1 && !hasComma(rows[0]) {
		rows = rows[1:] // positions in a header are text to a spreadsheet, and keep their points
	}
	point, comma := ballot{mark: '.', other: ','}, ballot{mark: ',', other: '.'}
	var firstDoubt error
	for _, r := range rows {
		for j, cell := range seq.Head(r.Cells, g.width) {
			if !g.numeric[j] {
				continue
			}
			point.count(cell)
			comma.count(cell)
			if comma.doubtful > 0 && firstDoubt == nil {
				firstDoubt = usage.Errorf("%s %d, column %d: %v", g.unit, r.Line, j+1, lexicon.WhyNotNumber(cell, '.'))
			}
		}
	}
	switch {
	case comma.clear() > point.clear(), point.votes == 0 && comma.votes > 0 && semicolons:
		return comma.notation(), nil
	case point.votes == 0 && firstDoubt != nil:
		return lexicon.Notation{}, firstDoubt
	}
	return point.notation(), nil
}

// hasSpacingMark reports whether a number may have an apostrophe or a fixed space after its first thousands.
func hasSpacingMark(cell string) bool {
	for _, b := range []byte(cell[:min(len(cell), 5)]) {
		if b == '\'' || b >= 0x80 {
			return true
		}
	}
	return false
}

func hasComma(r table.Record) bool {
	return slices.ContainsFunc(r.Cells, func(cell string) bool { return strings.Contains(cell, ",") })
}

// ballot counts the cells that speak for one decimal mark.
type ballot struct {
	mark, other byte
	// votes are the cells that have the mark, and are numbers under it. Of those, the doubtful ones
	// such as 1,234 are numbers under the other mark too.
	votes, doubtful int
	// grouped is set once a vote has the other mark between its thousands.
	grouped bool
}

func (b *ballot) count(cell string) {
	if strings.IndexByte(cell, b.mark) < 0 {
		return
	}
	plain, sure := lexicon.Ungroup(cell, b.mark)
	if _, ok := decimal.Parse(plain, b.mark); !ok {
		return
	}
	b.votes++
	if sure && strings.IndexByte(cell, b.other) >= 0 {
		b.grouped = true
	}
	if underOther, _ := lexicon.Ungroup(cell, b.other); underOther != cell {
		b.doubtful++
	}
}

func (b *ballot) clear() int { return b.votes - b.doubtful }

func (b *ballot) notation() lexicon.Notation {
	return lexicon.Notation{Mark: b.mark, Grouped: b.grouped}
}
