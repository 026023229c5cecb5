package table

import "slices"

// EmptyRow is a row without a single filled cell. It is no part of a table, so that it can't sway the columns'
// roles. But predictions must line up with the rows of their file, so its place is kept for those.
type EmptyRow struct {
	Place int
	// Blank is set if it lacks even the separators, as the space around a table does.
	Blank bool
}

// mostEmpty is twice the rows of a sheet, all of which a spreadsheet may save.
const mostEmpty = 2 << 20

// AsEmptyRow gives the place of a record that has no filled cell.
func (r Record) AsEmptyRow() EmptyRow { return EmptyRow{r.Line, len(r.Cells) <= 1} }

// NoteBlanks adds the blank rows between two places, if the table keeps empty rows.
func (t *Table) NoteBlanks(after, before int) {
	for place := after + 1; place < before && t.KeepsEmpty; place++ {
		t.Empty = append(t.Empty, EmptyRow{place, true})
	}
}

// EmptySamples gives the places of the empty rows that stand for samples: all but the blank ones below the last
// sample, or in a file that has one after each row.
func (t *Table) EmptySamples() (places []int) {
	rowsFollow := t.Partial
	for _, row := range slices.Backward(t.Empty) {
		rowsFollow = rowsFollow || !row.Blank || row.Place < t.Places[t.Rows()-1]
		if !row.Blank || rowsFollow && !t.DoubleSpaced {
			places = append(places, row.Place)
		}
	}
	slices.Reverse(places)
	return places
}
