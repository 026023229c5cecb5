package main

import (
	"fmt"
	"iter"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// mostCountColumns is the most classes whose confusion fits a terminal.
const mostCountColumns = 12

// classTable gives a header, and a row for each class.
func classTable(classes []string, sensitivity, specificity []metrics.Float, confusion metrics.Confusion) [][]string {
	table := [][]string{{"class", "sensitivity", "specificity"}}
	for i, class := range classes {
		if len(classes) <= mostCountColumns {
			table[0] = append(table[0], "as "+class)
		}
		row := []string{class, percent(sensitivity[i]), percent(specificity[i])}
		table = append(table, append(row, countCells(confusion.Row(i), len(classes))...))
	}
	return table
}

// countCells formats a row of the confusion, if it fits.
func countCells(counts iter.Seq2[int, int], classes int) (cells []string) {
	if classes > mostCountColumns {
		return nil
	}
	for _, count := range counts {
		cells = append(cells, strconv.Itoa(count))
	}
	return cells
}

// besideAccuracy says what an accuracy has to beat.
func besideAccuracy(m metrics.Majority) string {
	if m.MajorityClass == "" {
		return fmt.Sprintf("(a majority class has %s of the samples)", percent(m.MajorityShare))
	}
	return fmt.Sprintf("(the majority class, %s, has %s of the samples)",
		phrase.Printable(m.MajorityClass), percent(m.MajorityShare))
}
