package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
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
		noticeBias(c, model, decision.Bias)
		e, err := model.Evaluate(c.Context(), d, *decision)
		if err != nil {
			return err
		}
		noticeUnusable(c, e.Reasons)
		noticeUnknownCounts(c, e.Unknown)
		if *asJSON {
			return printJSON(c, e)
		}
		printEvaluation(c, e)
		return nil
	}
	return c
}

// noticeBias names the class that a bias favours.
func noticeBias(c *cobra.Command, m *engine.Model, bias float64) {
	if bias != 0 {
		notice(c.ErrOrStderr(), fmt.Sprintf("--bias is taken off the distance of the class %s; train --positive chooses it",
			phrase.Quote(m.Classes[m.Positive])))
	}
}

// noticeUnknownCounts names the first few classes that the model lacks.
func noticeUnknownCounts(c *cobra.Command, unknown map[string]int) {
	var classes []string
	for _, class := range slices.Sorted(maps.Keys(unknown)) {
		classes = append(classes, fmt.Sprintf("%s (%s)", phrase.Quote(class), phrase.Count(unknown[class], "sample")))
	}
	if classes != nil {
		notice(c.ErrOrStderr(), "the model doesn't know the class "+phrase.List(classes)+
			": such samples count as wrong, and as false positives")
	}
}

func printVerdictCounts(c *cobra.Command, counts *engine.VerdictCounts) {
	if counts != nil {
		say(c, "verdicts: %v; each is scored by its likeliest class", counts)
	}
}

func printEvaluation(c *cobra.Command, e *engine.Evaluation) {
	summary := [][]string{
		{"samples", strconv.Itoa(e.Samples)}, {"accuracy", percent(e.Accuracy) + " " + besideAccuracy(e.Majority)},
		{"balanced accuracy", percent(e.BalancedAccuracy)}, {"AUC", figure("%.3f", e.AUC)},
	}
	if e.Rejected > 0 {
		summary = slices.Insert(summary, 1, []string{"rejected", strconv.Itoa(e.Rejected)})
	}
	if e.Unusable > 0 {
		summary = slices.Insert(summary, 1, []string{"unusable", strconv.Itoa(e.Unusable)})
	}
	printTable(c, summary)
	printVerdictCounts(c, e.Verdicts)
	say(c, "")
	table := classTable(e.Classes, e.Sensitivity, e.Specificity, e.Confusion)
	if e.UnknownAs != nil {
		row := []string{"(unknown classes)", percent(0.0), "-"}
		table = append(table, append(row, countCells(slices.All(e.UnknownAs), len(e.Classes))...))
	}
	printTable(c, table)
}
