package layout

import (
	"cmp"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// StartRows gives the empty table of a grid with samples in rows, and its first record of data.
// The grid lets go of its records, and can't be used again.
func (g *Grid) StartRows(o option.Options) (*table.Table, table.Record, error) {
	names, body, err := g.header(o)
	if err != nil {
		return nil, table.Record{}, err
	}
	t := &table.Table{RowUnit: g.unit, ColumnUnit: "column", Named: names != nil, Values: table.Store{Float64: o.Float64}}
	if o.Predicting() {
		body = g.includeEmptySamples(body)
		t.KeepsEmpty, t.DoubleSpaced = true, g.isDoubleSpaced()
	}
	rows := slices.DeleteFunc(slices.Clone(g.records[body:]), func(r table.Record) bool { return g.isComment(r.Cells) })
	g.classify(rows)
	for j := range g.filledWidth(names, rows) {
		c := &table.Column{Number: j + 1}
		if names != nil {
			c.Name = names[j]
		}
		if g.textual[j] {
			c.Slot = table.NoSlot
		}
		t.Columns = append(t.Columns, c)
	}
	// Whole numbers in the first column may be ids, which keep their leading zeros and all their digits.
	t.Columns[0].AsText = seq.Count(numbersDown(rows, 0), decimal.IsWhole) > len(rows)/2
	g.followDeclarations(t, o)
	t.KeepMetadataAsText(o)
	skipped := body - 1
	if names == nil {
		t.Note("no header")
		skipped = body
	}
	if skipped > 0 {
		t.Note("skipped %s above the data", phrase.Count(skipped, g.unit))
	}
	first := g.records[body]
	g.records = nil
	return t, first, nil
}

// filledWidth is the width without the empty columns that trailing separators make.
func (g *Grid) filledWidth(names []string, rows []table.Record) int {
	width := len(table.Filled(names))
	for _, r := range rows {
		if len(r.Cells) >= g.width {
			width = max(width, len(table.Filled(r.Cells[:g.width])))
		}
	}
	return cmp.Or(width, g.width)
}
