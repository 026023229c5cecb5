package table

import (
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// A file is judged by its head: its first block, or else MinHead records, and at most MaxHead.
const MinHead, MaxHead = 32, 2000

// Record is a row of trimmed cells, as it stands in a text or a sheet.
type Record struct {
	Cells []string
	// Line is the record's line or row number, and Offset its first byte in a text.
	Line, Offset int
}

// Records calls visit with each record of a text or a sheet, until that fails.
type Records func(visit func(Record) error) error

// RecordsOf visits records that are in memory.
func RecordsOf(all []Record) Records {
	return func(visit func(Record) error) error {
		for _, r := range all {
			if err := visit(r); err != nil {
				return err
			}
		}
		return nil
	}
}

// Filled gives the cells up to the last that is not empty.
func Filled(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// IsComment reports whether a row starts with a comment's mark and is no row of a table that wide.
// An id such as "#12" starts a row of data.
func IsComment(cells []string, width int) bool {
	first := cells[0]
	if first == "" && len(cells) > 1 && len(cells) != width { // a ";" comment, in a file with semicolons
		return seq.Count(cells, decimal.IsNumber) == 0 && len(Filled(cells)) < width-1
	}
	if !startsComment(first) {
		return false
	}
	numbers := seq.Count(cells, decimal.IsNumber)
	loneMark := first == "#" || strings.HasPrefix(first, "# ")
	return numbers == 0 || len(cells) != width && (2*numbers <= len(cells) || loneMark)
}

func startsComment(cell string) bool {
	return cell != "" && strings.IndexByte("#;%!", cell[0]) >= 0 ||
		strings.HasPrefix(cell, "//") || strings.HasPrefix(cell, "```")
}

// NamesRowNames reports whether the first name of a header that is one short belongs above the first cells of
// the rows, so that it is the last column which lacks a name: it is a name for ids, and only they are unique.
func NamesRowNames(name string, rows []Record) bool {
	if !lexicon.IsOneOf(name, "id", "sampleid", "code", "file", "filename") {
		return false
	}
	var first, second []string
	for _, r := range rows {
		if len(r.Cells) > 1 {
			first, second = append(first, r.Cells[0]), append(second, r.Cells[1])
		}
	}
	countsRows := len(first) > 0 && decimal.IsNumber(first[0])
	return !countsRows && 2*seq.Distinct(second) <= seq.Distinct(first)
}
