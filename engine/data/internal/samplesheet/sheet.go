// Package samplesheet gives samples the labels that stand in a file of their own: a plain list, or a
// table that may have a header, ids and groups.
package samplesheet

import (
	"errors"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// Sheet is a file of labels. It has at least one row, and all its rows have one width.
type Sheet struct{ rows [][]string }

// New takes over the rows of a file. It drops titles, and stands a single row upright.
func New(rows [][]string) (*Sheet, error) {
	if len(rows) == 1 {
		rows = slices.Collect(slices.Chunk(table.Filled(rows[0]), 1))
	}
	width := 0
	for _, row := range rows {
		width = max(width, len(table.Filled(row)))
	}
	if width == 0 {
		return nil, errors.New("the file is empty")
	}
	if width*len(rows) > limit.HeldCells {
		return nil, limit.ErrManyCells
	}
	for startsWithTitle(rows, width) {
		rows = rows[1:]
	}
	if len(rows[0]) == width-1 { // R's header above its row names
		rows[0] = slices.Insert(rows[0], 0, "")
	}
	for i, row := range rows {
		padding := make([]string, max(width-len(row), 0))
		rows[i] = append(row, padding...)[:width]
	}
	return &Sheet{rows}, nil
}

func startsWithTitle(rows [][]string, width int) bool {
	if len(rows) <= 2 || len(table.Filled(rows[0])) != 1 {
		return false
	}
	return width > 2 || width == 2 && slices.ContainsFunc(rows[1], lexicon.IsLabelName)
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
