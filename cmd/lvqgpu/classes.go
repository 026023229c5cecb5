package main

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// mostCountColumns is the most classes whose confusion fits a terminal.
const mostCountColumns = 12

// classFigures are those of each class against the rest.
type classFigures struct {
	sensitivity, specificity, ppv, npv []metrics.Float
	intervals                          metrics.ClassIntervals
}

func printClassFigures(c *cobra.Command, classes []string, f classFigures) {
	table := [][]string{{"class", "sensitivity %", "specificity %", "PPV %", "NPV %"}}
	for i, class := range classes {
		row, intervals := []string{class}, f.intervals.Of(i)
		for k, figures := range [][]metrics.Float{f.sensitivity, f.specificity, f.ppv, f.npv} {
			row = append(row, withInterval("%.1f", 100, figures[i], intervals[k]))
		}
		table = append(table, row)
	}
	printTable(c, table)
	say(c, "PPV and NPV, the predictive values, hold only where the classes are as common as here")
}

// printConfusion prints nothing if it wouldn't fit. unknownAs, the row of the classes that a model lacks, may be nil.
func printConfusion(c *cobra.Command, classes []string, confusion metrics.Confusion, unknownAs []int) {
	if len(classes) > mostCountColumns {
		return
	}
	table := [][]string{{"class"}}
	add := func(name string, counts iter.Seq2[int, int]) {
		row := []string{name}
		for _, count := range counts {
			row = append(row, strconv.Itoa(count))
		}
		table = append(table, row)
	}
	for i, class := range classes {
		table[0] = append(table[0], "as "+class)
		add(class, confusion.Row(i))
	}
	if unknownAs != nil {
		add("(unknown classes)", slices.All(unknownAs))
	}
	say(c, "")
	printTable(c, table)
}

// besideAccuracy says what an accuracy has to beat.
func besideAccuracy(m metrics.Majority) string {
	if m.MajorityClass == "" {
		return fmt.Sprintf("(a majority class has %s of the samples)", percent(m.MajorityShare))
	}
	return fmt.Sprintf("(the majority class, %s, has %s of the samples)",
		phrase.Printable(m.MajorityClass), percent(m.MajorityShare))
}
