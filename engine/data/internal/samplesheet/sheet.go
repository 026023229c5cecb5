// Package samplesheet gives samples the labels that stand in a file of their own: a plain list, or a
// table that may have a header, ids and groups.
package samplesheet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// Sheet is a file of labels. It has at least one row, and all its rows have one width.
type Sheet struct{ rows [][]string }

// New takes over the records of a file. It drops titles, and stands a single row upright.
func New(records []table.Record) (*Sheet, error) {
	if len(records) == 1 {
		cells := table.Filled(records[0].Cells)
		records = nil
		for cell := range slices.Chunk(cells, 1) {
			records = append(records, table.Record{Cells: cell})
		}
	}
	records = belowTitles(records)
	width := widthOf(records)
	if width == 0 {
		return nil, errors.New("the file is empty")
	}
	if width*len(records) > limit.HeldCells {
		return nil, limit.ErrManyCells
	}
	if err := limit.Afford(width*len(records), limit.CellBytes); err != nil {
		return nil, err
	}
	if len(records[0].Cells) < width {
		if err := checkRowNames(records, width); err != nil {
			return nil, err
		}
		records[0].Cells = slices.Insert(records[0].Cells, 0, "")
	}
	rows := make([][]string, len(records))
	for i, r := range records {
		padding := make([]string, max(width-len(r.Cells), 0))
		rows[i] = append(r.Cells, padding...)[:width]
	}
	return &Sheet{rows}, nil
}

func widthOf(records []table.Record) int {
	width := 0
	for _, r := range records {
		width = max(width, len(table.Filled(r.Cells)))
	}
	return width
}

// checkRowNames makes sure that a header which is short of the width is R's, above row names that have no
// name. Otherwise its names would come to stand above the wrong columns.
func checkRowNames(records []table.Record, width int) error {
	header, body := records[0], records[1:]
	runsOn := func(r table.Record) bool { return len(table.Filled(r.Cells)) > len(header.Cells) }
	allAreLonger := !slices.ContainsFunc(body, func(r table.Record) bool { return len(r.Cells) < width })
	if len(header.Cells) == width-1 && allAreLonger && 2*seq.Count(body, runsOn) > len(body) &&
		!table.NamesRowNames(header.Cells[0], body) {
		return nil
	}
	long := body[slices.IndexFunc(body, runsOn)]
	return fmt.Errorf("line %d has %d cells, but line %d has %d; give each column a name, and quote a cell "+
		"that has the separator in it", long.Line, len(table.Filled(long.Cells)), header.Line, len(header.Cells))
}

// belowTitles drops what stands above the header: lone cells, or short rows above one that names the label.
func belowTitles(records []table.Record) []table.Record {
	width, widest := widthOf(records), 0
	for k, r := range seq.Head(records, table.MinHead) {
		used := len(table.Filled(r.Cells))
		if slices.ContainsFunc(r.Cells, lexicon.IsLabelName) {
			isLabel := func(below table.Record) bool { return slices.ContainsFunc(below.Cells, lexicon.IsLabelName) }
			if used > widest && k+1 < len(records) && !slices.ContainsFunc(records[k+1:], isLabel) {
				return records[k:]
			}
			break
		}
		widest = max(widest, used)
	}
	isLone := func(r table.Record) bool { return len(table.Filled(r.Cells)) == 1 }
	isList := 2*seq.Count(records, isLone) > len(records)
	for width > 2 && !isList && len(records) > 2 && isLone(records[0]) {
		records = records[1:]
	}
	return records
}

// Rows gives the number of rows, a header included.
func (s *Sheet) Rows() int { return len(s.rows) }

func (s *Sheet) width() int { return len(s.rows[0]) }

func (s *Sheet) column(j int) []string {
	cells := make([]string, len(s.rows))
	for k, row := range s.rows {
		cells[k] = row[j]
	}
	return cells
}
