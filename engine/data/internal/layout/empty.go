package layout

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// includeEmptySamples moves the start of the data up, over the samples without values that passed for units or titles.
func (g *Grid) includeEmptySamples(body int) int {
	for body > 0 && g.isEmptySample(g.records[body-1].Cells) {
		body--
	}
	return body
}

// isEmptySample reports whether a row has no value, and at most an id or a label.
func (g *Grid) isEmptySample(cells []string) bool {
	describesColumn := func(cell string) bool {
		return !lexicon.IsMissing(cell) && (lexicon.IsUnit(cell) || lexicon.IsOneOf(cell, "meta", "class", "id"))
	}
	numbers, words := g.tally(cells)
	return len(cells) == g.width && numbers+words == 0 && !g.isComment(cells) &&
		!slices.ContainsFunc(cells, describesColumn)
}

// isDoubleSpaced reports whether an empty row follows each of several records.
func (g *Grid) isDoubleSpaced() bool {
	for k := 1; k < len(g.records); k++ {
		if g.records[k].Line == g.records[k-1].Line+1 {
			return false
		}
	}
	return len(g.records) > 2
}

// isEmptySampleColumn reports whether column j, which is empty, stands for a sample: it has a name, or lies among
// the samples, and is not the space before another axis.
func (g *Grid) isEmptySampleColumn(j, key int) bool {
	if len(table.Filled(g.above(j, key))) > 0 {
		return true
	}
	next := j + 1 + slices.Index(g.numeric[j+1:], true)
	rows := g.records[g.firstPoint(key):]
	return next > j && !slices.Equal(numbersDown(rows, next), numbersDown(rows, key))
}
