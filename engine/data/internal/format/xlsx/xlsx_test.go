package xlsx_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

type sheet struct {
	name string
	rows [][]any
}

func workbookOf(sheets ...sheet) string { return Must(bookOf(sheets...).WriteToBuffer()).String() }

func bookOf(sheets ...sheet) *excelize.File {
	book := excelize.NewFile()
	Must(0, book.SetSheetName("Sheet1", sheets[0].name))
	rounded := Must(book.NewStyle(&excelize.Style{NumFmt: 1}))
	for _, s := range sheets {
		Must(book.NewSheet(s.name))
		for i, row := range s.rows {
			for j, value := range row {
				cell := Must(excelize.CoordinatesToCellName(j+1, i+1))
				Must(0, book.SetCellValue(s.name, cell, value))
				if _, isFloat := value.(float64); isFloat {
					Must(0, book.SetCellStyle(s.name, cell, cell, rounded))
				}
			}
		}
	}
	return book
}

func TestWorkbook(t *testing.T) {
	table := sheet{"Data", [][]any{{"Study"}, {}, {nil, "id", "measured", "a", "b", "ill"}}}
	for i := range 40 {
		day := time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC)
		table.rows = append(table.rows, []any{nil, i + 500, day, Noise(i, 0), Noise(i, 1), i%2 == 0})
	}
	table.rows[5][4] = nil
	notes := sheet{"Notes", [][]any{{"version", 2}}}
	d := Must(ReadText(workbookOf(notes, table), data.Options{}))
	Same(t, d.Summary, []any{Shape(d), d.Labels[39], ValuesOf(d)[2], d.Place(2)},
		[]any{"40x2 label=TRUE id=500", "FALSE", fmt.Sprint("[", Noise(2, 0), " NaN]"), "standard input, row 6 (id 502)"})
	two := WriteFile(t, workbookOf(table, sheet{"Test", table.rows[:8]}))
	Expect(t, two, data.Options{}, `!"Data", "Test"|--sheet`)
	Expect(t, two, data.Options{Sheet: "test"}, "5x2 label=TRUE id=500")
	sideways := sheet{"S", [][]any{{"nm", "a", "a", "b", "b"}, {400, 1, 2, 3, 4}, {402, 2, 3, 4, 5}, {404, 1, 1, 2, 2}}}
	Expect(t, WriteFile(t, workbookOf(sideways)), data.Options{}, "4x3 axis=400 label=a")
}

func merged(rows [][]any, areas ...string) string {
	book := bookOf(sheet{"Notes", [][]any{{"by us"}}}, sheet{"S", rows})
	for corners := range slices.Chunk(areas, 2) {
		Must(0, book.MergeCell("S", corners[0], corners[1]))
	}
	return Must(book.WriteToBuffer()).String()
}

var mergedRows = [][]any{{"Study"}, {"class", "a", "b"}, {"x", 1.5, 2}, {nil, 2, 3.5}, {"y", 3, 1}, {nil, 4, 2}}

func TestMergedCells(t *testing.T) {
	d := Must(ReadText(merged(mergedRows, "A1", "C1", "A3", "A4", "A5", "A6"), data.Options{}))
	Same(t, d.Summary, []any{d.Labels, d.Features}, "[[x x y y] [a b]]")
	sideways := [][]any{{"nm", "x", nil, "y"}, {400, 1, 2, 3, 4}, {402, 2, 3, 4, 5}, {404, 1, 1, 2, 2}}
	d = Must(ReadText(merged(sideways, "B1", "C1", "D1", "E1"), data.Options{}))
	Same(t, d.Summary, d.Labels, "[x x y y]")
}

func FuzzWorkbook(f *testing.F) {
	Fuzz(f, "none", workbookOf(sheet{"S", [][]any{{"a", "b", "class"}, {1.5, 2, "x"}, {3, 4.5, "y"}}}),
		merged(mergedRows, "A3", "A4"))
}
