package xlsx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// A cell can be read as it is stored, or as its number format shows it.
var asStored, asShown = excelize.Options{RawCellValue: true}, excelize.Options{}

// readRows gives the first few rows that are not empty, all of one width.
func readRows(book workbook, sheet string, most int, as excelize.Options) (all []table.Record, err error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	var budget limit.Budget
	width := 0
	for line := 1; len(all) < most && rows.Next(); line++ {
		cells, err := rows.Columns(as)
		if err != nil {
			return nil, err
		}
		if len(cells) > limit.Columns {
			return nil, limit.ErrManyColumns
		}
		for j, cell := range cells {
			cells[j] = lexicon.Trim(cell)
		}
		cells = table.Filled(cells)
		if len(cells) == 0 {
			continue
		}
		before := len(all) * width
		all = append(all, table.Record{Cells: cells, Line: line})
		width = max(width, len(cells))
		if err := book.checkCells(len(all)*width, before, &budget); err != nil {
			return nil, fmt.Errorf("%d rows of %d columns: %w", len(all), width, err)
		}
	}
	for i, r := range all {
		all[i].Cells = append(r.Cells, make([]string, width-len(r.Cells))...)
	}
	return all, nil
}

// checkCells refuses a sheet that has grown too far. One cell far to the right widens every row.
func (book workbook) checkCells(cells, before int, budget *limit.Budget) error {
	const emptyCellBytes = 16
	switch {
	case cells > limit.HeldCells:
		return limit.ErrManyCells
	case limit.UnpacksTooFar(uint64(book.size), uint64(cells*emptyCellBytes)):
		return limit.ErrUnpacked
	}
	return budget.Take(cells-before, limit.CellBytes/2)
}

// readSheet gives a sheet's numbers as stored, since the shown ones are rounded. Dates and truth
// values are stored as numbers too, and become text.
func readSheet(book workbook, sheet string) ([]table.Record, error) {
	all, err := readRows(book, sheet, excelize.TotalRows, asStored)
	if err != nil {
		return nil, err
	}
	// Formatting is slow, so the rest is looked at only if the top has such cells.
	for _, most := range []int{table.MinHead, len(all)} {
		shown, err := readRows(book, sheet, most, asShown)
		if err != nil {
			return nil, err
		}
		if !takeShown(all, shown) {
			break
		}
	}
	return all, fillMerged(all, mergedAreas(sheetXML(book.File, sheet)))
}

func findRow(rows []table.Record, line int) (i int, found bool) {
	return slices.BinarySearchFunc(rows, line, func(r table.Record, line int) int { return r.Line - line })
}

// takeShown replaces the stored numbers that aren't shown as numbers, and reports whether there were any.
func takeShown(stored, shown []table.Record) (changed bool) {
	for _, r := range shown {
		i, found := findRow(stored, r.Line)
		if !found {
			continue
		}
		cells := stored[i].Cells
		for j, text := range seq.Head(r.Cells, len(cells)) {
			if cells[j] != text && decimal.IsNumber(cells[j]) && showsNoNumber(text) {
				cells[j] = text
				changed = true
			}
		}
	}
	return changed
}

// showsNoNumber tells dates, times and truth values from numbers with a unit or thousands marks.
func showsNoNumber(shown string) bool {
	if shown == "TRUE" || shown == "FALSE" {
		return true
	}
	if decimal.IsNumber(shown) || lexicon.IsDressedNumber(shown) {
		return false
	}
	if len(shown) < 4 || !strings.ContainsAny(shown, "0123456789") { // an accountant's format shows 0 as a dash
		return false
	}
	threeWords := strings.Count(shown, " ") == 2 && !strings.Contains(shown, "  ") // as in 1 May 2024
	return strings.ContainsAny(shown[1:len(shown)-1], "-/:") || lexicon.IsDate(shown) || threeWords
}
