package data

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// guard turns the panic of a library on a damaged file into an error.
func guard(call func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the file is damaged: %v", p)
		}
	}()
	return call()
}

func withWorkbook(in *input, use func(*excelize.File) error) error {
	return guard(func() error {
		// checkArchive has bounded the size. Below these limits nothing is unpacked to disk.
		book, err := excelize.OpenReader(io.NewSectionReader(in.whole, 0, in.size), excelize.Options{UnzipSizeLimit: 4 << 30, UnzipXMLSizeLimit: 4 << 30})
		if err != nil {
			return err
		}
		return errors.Join(use(book), book.Close())
	})
}

// sampledRows of a sheet are enough to tell what it holds.
const sampledRows = 200

// sheetRows gives up to limit rows that are not empty, as stored or else as shown.
func sheetRows(book *excelize.File, sheet string, limit int, stored bool) (all []record, err error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	width := 0
	for line := 1; len(all) < limit && rows.Next(); line++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: stored})
		if err != nil {
			return nil, err
		}
		for j, cell := range cells {
			cells[j] = trim(cell)
		}
		if cells = filled(cells); len(cells) > 0 {
			all, width = append(all, record{cells: cells, line: line}), max(width, len(cells))
		}
		if len(all)*width > maxHeldCells {
			return nil, errManyCells
		}
	}
	for i, r := range all {
		all[i].cells = append(r.cells, make([]string, width-len(r.cells))...)
	}
	return all, nil
}

// readSheet gives a sheet's numbers as stored, since the shown ones are rounded. Dates and truth
// values are stored as numbers too, and become text.
func readSheet(book *excelize.File, sheet string) ([]record, error) {
	all, err := sheetRows(book, sheet, excelize.TotalRows, true)
	if err != nil {
		return nil, err
	}
	// Formatting is slow, so the rest is looked at only if the top has such cells.
	for _, limit := range []int{minHead, len(all)} {
		shown, err := sheetRows(book, sheet, limit, false)
		if err != nil || !takeShown(all, shown) {
			return all, err
		}
	}
	return all, nil
}

// takeShown replaces the stored numbers that aren't shown as numbers, and reports whether there were any.
func takeShown(stored, shown []record) (changed bool) {
	for _, r := range shown {
		i, found := slices.BinarySearchFunc(stored, r.line, func(s record, line int) int { return s.line - line })
		for j := 0; found && j < min(len(r.cells), len(stored[i].cells)); j++ {
			if cell := &stored[i].cells[j]; *cell != r.cells[j] && decimal.IsNumber(*cell) && showsNoNumber(r.cells[j]) {
				*cell, changed = r.cells[j], true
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
	// An accountant's format shows 0 as a dash.
	if decimal.IsNumber(shown) || dressedNumber().MatchString(shown) || len(shown) < 4 || !strings.ContainsAny(shown, "0123456789") {
		return false
	}
	return strings.ContainsAny(shown[1:len(shown)-1], "-/:") || isDate(shown) || strings.Count(shown, " ") == 2 && !strings.Contains(shown, "  ")
}

// chooseSheet finds the sheet with the samples, and the others that hold anything.
func chooseSheet(book *excelize.File, o Options) (chosen string, others []string, err error) {
	names := book.GetSheetList()
	if o.Sheet != "" {
		t := &table{across: "sheet"}
		for k, name := range names {
			t.columns = append(t.columns, &column{name: name, number: k + 1})
		}
		c, err := t.finder().one("--sheet", o.Sheet)
		if err != nil {
			return "", nil, err
		}
		return c.name, nil, nil
	}
	if len(names) == 1 {
		return names[0], nil, nil
	}
	numbers, widths, best := make([]int, len(names)), make([]int, len(names)), 0
	for k, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		rows, _ := sheetRows(book, name, sampledRows, true) // a sheet with a chart alone has no rows
		for _, r := range rows {
			numbers[k], widths[k] = numbers[k]+countFunc(r.cells, decimal.IsNumber), len(r.cells)
		}
		if numbers[k] > numbers[best] {
			best = k
		}
	}
	if len(names) == 0 || numbers[best] == 0 {
		return "", nil, errNoNumbers
	}
	var rivals []string
	for k, name := range names {
		if 3*numbers[k] >= numbers[best] || widths[k] == widths[best] && numbers[k] >= widths[k] {
			rivals = append(rivals, phrase.Quote(name))
		} else {
			others = append(others, phrase.Quote(name))
		}
	}
	if len(rivals) > 1 {
		return "", nil, fmt.Errorf("the samples may be in the sheets %s; choose with --sheet", phrase.List(rivals))
	}
	return names[best], others, nil
}

func (r *reading) workbook(in *input) error {
	var all []record
	var format string
	err := withWorkbook(in, func(book *excelize.File) error {
		sheet, others, err := chooseSheet(book, r.o)
		if err != nil {
			return err
		}
		if format = "sheet " + phrase.Quote(sheet); others != nil {
			format += " (not " + phrase.List(others) + ")"
		}
		all, err = readSheet(book, sheet)
		return err
	})
	if err != nil {
		return err
	}
	g, err := newGrid(all[:min(len(all), maxHead)], "row")
	if err != nil {
		return err
	}
	n, err := g.notation(0, r.o)
	if err != nil {
		return err
	}
	return r.grid(g, n, format, recordsOf(all), func(t *table, first record) error {
		rows := t.plan(dialect{notation: n}).newBatch()
		for _, row := range all {
			if row.line >= first.line {
				if err := t.addRecord(rows, row); err != nil {
					return err
				}
			}
		}
		return t.add(rows)
	})
}

// readWorkbookSheet reads labels from the first sheet that names a label, or else the first.
func readWorkbookSheet(in *input, o Options, add func(record) error) error {
	return withWorkbook(in, func(book *excelize.File) error {
		names := book.GetSheetList()
		if len(names) == 0 {
			return errors.New("there is no sheet")
		}
		k := slices.IndexFunc(names, func(name string) bool {
			rows, _ := sheetRows(book, name, 3, true)
			return slices.ContainsFunc(rows, func(r record) bool { return slices.ContainsFunc(r.cells, o.namesLabel) })
		})
		all, err := readSheet(book, names[max(k, 0)])
		if err != nil {
			return err
		}
		return recordsOf(all)(add)
	})
}
