package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
)

func evalCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "eval MODEL DATA",
		Short:   "Score a model on labelled data",
		Example: "  lvqgpu eval model.lvq test.csv",
		Args:    arguments("MODEL", "DATA"),
	}
	decision, reading, asJSON := decisionFlags(c), dataFlags(c), jsonFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		model, err := engine.Load(args[0])
		if err != nil {
			return err
		}
		d, err := readQuietly(c, args[1], model.ReadOptions(*reading))
		if err != nil {
			return err
		}
		noticeAlignment(c, model, d)
		e, err := model.Evaluate(c.Context(), d, *decision)
		if err != nil {
			return err
		}
		for _, class := range slices.Sorted(maps.Keys(e.Unknown)) {
			notice(c.ErrOrStderr(), fmt.Sprintf("the model doesn't know the class %q: its %d samples count as wrong",
				class, e.Unknown[class]))
		}
		if *asJSON {
			return printJSON(c, e)
		}
		printEvaluation(c, e)
		return nil
	}
	return c
}

func printEvaluation(c *cobra.Command, e *engine.Evaluation) {
	const mostColumns = 12
	summary := [][]string{
		{"samples", strconv.Itoa(e.Samples)}, {"accuracy", percent(e.Accuracy)},
		{"balanced accuracy", percent(e.BalancedAccuracy)}, {"AUC", figure("%.3f", e.AUC)},
	}
	if e.Rejected > 0 {
		summary = slices.Insert(summary, 1, []string{"rejected", strconv.Itoa(e.Rejected)})
	}
	printTable(c, summary)
	say(c, "")
	table := [][]string{{"class", "sensitivity", "specificity"}}
	for i, class := range e.Classes {
		row := []string{class, percent(e.Sensitivity[i]), percent(e.Specificity[i])}
		if len(e.Classes) <= mostColumns {
			table[0] = append(table[0], "as "+class)
			for _, count := range e.Confusion[i] {
				row = append(row, strconv.Itoa(count))
			}
		}
		table = append(table, row)
	}
	printTable(c, table)
}
