// Package xlsx reads Excel workbooks.
package xlsx

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/layout"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Format is a zip file with a workbook in it.
var Format = format.Format{
	Matches: func(f *format.File) bool { return f.HasMember("workbook.xml") },
	Read:    read,
	Labels:  readLabels,
}

// workbook is an open file of a size.
type workbook struct {
	*excelize.File
	size int64
}

// reserve takes the memory in which excelize holds the unpacked parts. It parses all but the sheets whole.
func reserve(f *format.File) error {
	for _, part := range f.Archive.File {
		growth := 2
		if !strings.Contains(part.Name, "worksheets/") && strings.HasSuffix(part.Name, ".xml") {
			growth = 16
		}
		if err := f.Budget.Take(int(part.UncompressedSize64), growth); err != nil {
			return err
		}
	}
	return nil
}

func withWorkbook(f *format.File, use func(workbook) error) error {
	if err := reserve(f); err != nil {
		return err
	}
	// Up to this size, excelize unpacks nothing to disk. Beyond it, it refuses.
	const mostBytes = 4 << 30
	return limit.Guard(func() error {
		limits := excelize.Options{UnzipSizeLimit: mostBytes, UnzipXMLSizeLimit: mostBytes}
		book, err := excelize.OpenReader(io.NewSectionReader(f.Whole, 0, f.Size), limits)
		if err != nil {
			return err
		}
		return errors.Join(use(workbook{book, f.Size}), book.Close())
	})
}

func read(f *format.File, r format.Request) error {
	var all []table.Record
	var cells format.Cells
	err := withWorkbook(f, func(book workbook) error {
		sheet, others, err := chooseSheet(book, r.Sheet)
		if err != nil {
			return err
		}
		cells.Format = "sheet " + phrase.Quote(sheet)
		if others != nil {
			cells.Format += " (not " + phrase.List(others) + ")"
		}
		all, err = readSheet(book, sheet)
		return err
	})
	if err != nil {
		return err
	}
	cells.Grid, err = layout.NewGrid(seq.Head(all, table.MaxHead), "row", r.Options)
	if err != nil {
		return err
	}
	cells.Notation, err = cells.Grid.Notation(false, r.Options)
	if err != nil {
		return err
	}
	cells.Records = table.RecordsOf(all)
	cells.Fill = func(t *table.Table, first table.Record) error {
		batch := t.Plan(cells.Notation).NewBatch()
		start, _ := findRow(all, first.Line)
		for k, row := range all[start:] {
			if k > 0 || t.Named && start > 0 {
				t.NoteBlanks(all[start+k-1].Line, row.Line)
			}
			if err := t.AddRecord(batch, row); err != nil {
				return err
			}
		}
		return t.Add(batch)
	}
	return cells.Read(f, r)
}

// readLabels reads the first sheet that names a label, or else the first.
func readLabels(f *format.File, o option.Options) (rows []table.Record, err error) {
	namesLabel := func(r table.Record) bool { return slices.ContainsFunc(r.Cells, o.NamesLabel) }
	err = withWorkbook(f, func(book workbook) error {
		names := book.GetSheetList()
		if len(names) == 0 {
			return errors.New("there is no sheet")
		}
		k := slices.IndexFunc(names, func(name string) bool {
			top, _ := readRows(book, name, 3, asStored)
			return slices.ContainsFunc(top, namesLabel)
		})
		all, err := readSheet(book, names[max(k, 0)])
		if err != nil {
			return err
		}
		rows, err = format.LabelRows(table.RecordsOf(all))
		return err
	})
	return rows, err
}

// chooseSheet finds the sheet with the samples, unless the user has given it, and quotes those passed over.
func chooseSheet(book workbook, given string) (chosen string, others []string, err error) {
	names := book.GetSheetList()
	if given != "" {
		chosen, err = findSheet(names, given)
		return chosen, nil, err
	}
	if len(names) == 1 {
		return names[0], nil, nil
	}
	numbers, widths, best := make([]int, len(names)), make([]int, len(names)), 0
	for k, name := range names {
		numbers[k], widths[k] = survey(book, name)
		if numbers[k] > numbers[best] {
			best = k
		}
	}
	if len(names) == 0 || numbers[best] == 0 {
		return "", nil, table.ErrNoNumbers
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
		return "", nil, usage.Errorf("the samples may be in the sheets %s; choose with {sheet}", phrase.List(rivals))
	}
	return names[best], others, nil
}

// findSheet finds a sheet by name or number, as a column is found.
func findSheet(names []string, given string) (string, error) {
	sheets := &table.Table{ColumnUnit: "sheet"}
	for k, name := range names {
		sheets.Columns = append(sheets.Columns, &table.Column{Name: name, Number: k + 1})
	}
	found, err := sheets.Finder().One("sheet", given)
	if err != nil {
		return "", err
	}
	return found.Name, nil
}

// survey counts the numbers and the columns at the top of a sheet. A hidden sheet has none.
func survey(book workbook, sheet string) (numbers, width int) {
	const enoughRows = 200
	if visible, _ := book.GetSheetVisible(sheet); !visible {
		return 0, 0
	}
	rows, _ := readRows(book, sheet, enoughRows, asStored) // a sheet with a chart alone has no rows
	for _, r := range rows {
		numbers += seq.Count(r.Cells, decimal.IsNumber)
		width = len(r.Cells)
	}
	return numbers, width
}
