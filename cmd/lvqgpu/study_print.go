package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

func printStudy(c *cobra.Command, r *study.Result, dir string) {
	if r.Shard != nil {
		say(c, "shard %v is done: %s\nonce all shards are, lvqgpu merge gives the results", r.Shard, effort(r))
		return
	}
	positive := "none; --positive names one"
	if r.Data.Positive != study.NoClass {
		positive = r.Data.PositiveName()
	}
	say(c, "%s: %d samples, %d features, %d classes (positive: %s)",
		r.Data.Source, r.Data.Samples, r.Data.Features, len(r.Data.Classes), positive)
	say(c, "%s, seed %d; %s\n", r.Splits.Description, r.Seed, effort(r))
	printCells(c, r)
	if len(r.Configs) > 1 {
		printDifferences(c, r)
	}
	printClasses(c, r)
	say(c, "")
	printChoices(c, r.Headline())
	printVerdictCounts(c, r.Headline().Verdicts)
	printHeadline(c, r)
	if r.Permutation != nil {
		printPermutations(c, r)
	}
	if dir != "" {
		say(c, "the tables and %s are in %s", study.ReportFile, dir)
	}
	if r.Model != nil && r.Model.File != "" {
		say(c, "the model, refitted on all samples, is %s", filepath.Join(dir, r.Model.File))
	}
}

// effort says how many runs were trained, and how long that took.
func effort(r *study.Result) string {
	if r.ResumedRuns == 0 {
		return fmt.Sprintf("%d runs trained in %.3g s on %s", r.TrainedRuns, r.TrainSeconds, r.Device)
	}
	return fmt.Sprintf("%d runs found done, and %d trained now", r.ResumedRuns, r.TrainedRuns)
}

func percentSpread(s metrics.Spread) string { return withSD("%.1f", 100, s) }
func aucSpread(s metrics.Spread) string     { return withSD("%.3f", 1, s) }

// spreadOf formats the figure that a value of --select-by names.
func spreadOf(criterion string, s metrics.Spread) string {
	if criterion == "auc" {
		return aucSpread(s)
	}
	return percentSpread(s) + "%"
}

// reported gives the test figures that mean something: the pooled ones where splits test one class.
func reported(r *study.Result, o *study.Outcome) study.Figures[metrics.Spread] {
	f := o.Figures
	if r.Splits.Pool {
		alone := func(v metrics.Float) metrics.Spread { return metrics.Spread{Mean: float64(v), SD: math.NaN()} }
		f.TestAccuracy = alone(o.Pooled.Accuracy)
		f.BalancedAccuracy = alone(o.Pooled.BalancedAccuracy)
		f.TestAUC = alone(o.Pooled.AUC)
		f.Sensitivity = alone(o.Pooled.Sensitivity)
		f.Specificity = alone(o.Pooled.Specificity)
	}
	return f
}

func printCells(c *cobra.Command, r *study.Result) {
	positive := phrase.Printable(r.Data.PositiveName())
	// ofPositive leaves out the columns that are of one class, where there is no such class.
	ofPositive := func(sensitivity, specificity string) []string {
		if r.Data.Positive == study.NoClass {
			return nil
		}
		return []string{sensitivity, specificity}
	}
	table := [][]string{slices.Concat(
		[]string{"setting", "train acc. %", "test acc. %", "balanced %"},
		ofPositive("sensitivity % ("+positive+")", "specificity % ("+positive+")"),
		[]string{"test AUC", "failed"},
	)}
	add := func(name string, o *study.Outcome) {
		f := reported(r, o)
		table = append(table, slices.Concat(
			[]string{name, percentSpread(f.TrainAccuracy), percentSpread(f.TestAccuracy), percentSpread(f.BalancedAccuracy)},
			ofPositive(percentSpread(f.Sensitivity), percentSpread(f.Specificity)),
			[]string{aucSpread(f.TestAUC), strconv.Itoa(o.Failed)},
		))
	}
	for i, cell := range r.Configs {
		if len(r.Configs) > 1 && i == r.Best {
			cell.Name += " (best)"
		}
		add(cell.Name, &cell.Outcome)
	}
	if r.Nested != nil {
		add("nested selection", &r.Nested.Outcome)
	}
	printTable(c, table)
	if r.Splits.Pool {
		say(c, "test figures are of all splits' predictions together, since most splits test a single class")
	} else if r.Splits.Count > 1 {
		say(c, "mean ± standard deviation over the splits")
	}
}

func printDifferences(c *cobra.Command, r *study.Result) {
	const most = 8
	format, factor, unit := "%+.1f", metrics.Float(100), " in points"
	if r.SelectBy == "auc" {
		format, factor, unit = "%+.3f", 1, ""
	}
	table := [][]string{{"the best less", r.SelectBy + unit, "95% interval", "p", "wins/ties/losses"}}
	for _, p := range r.Pairs {
		if p.First == r.Best && p.Pairs > 0 && len(table) <= most {
			table = append(table, []string{
				r.Configs[p.Second].Name, figure(format, factor*p.Mean),
				figure(format, factor*p.Low) + " to " + figure(format, factor*p.High),
				figure("%.2g", p.P), fmt.Sprintf("%d/%d/%d", p.Wins, p.Ties, p.Losses),
			})
		}
	}
	if len(table) > 1 {
		say(c, "")
		printTable(c, table)
	}
}

func printClasses(c *cobra.Command, r *study.Result) {
	const mostClasses = 24
	o := r.Headline()
	if len(r.Data.Classes) > mostClasses || o.Failed == o.Runs {
		return
	}
	say(c, "\nthe test rows of all splits together:")
	printTable(c, classTable(r.Data.Classes, o.Sensitivities, o.Specificities, o.Confusion))
}

func printChoices(c *cobra.Command, o *study.Outcome) {
	const most = 3
	if o.Commonest == nil {
		return
	}
	say(c, "the commonest choices of the model auto:")
	for _, choice := range o.Commonest[:min(most, len(o.Commonest))] {
		say(c, "  %d of %s: %s", choice.Splits, phrase.Count(o.Runs, "split"), choice.Settings)
	}
}

func printHeadline(c *cobra.Command, r *study.Result) {
	o := r.Headline()
	text := "test accuracy " + spreadOf("accuracy", reported(r, o).TestAccuracy) + " " + besideAccuracy(r.Majority)
	if o.Failed == o.Runs {
		text = "no test accuracy"
	} else if o.Failed > 0 {
		text += fmt.Sprintf(" without the %d failed runs; with them as 0, %s is %.3f", o.Failed, r.SelectBy, o.Score)
	}
	switch n := r.Nested; {
	case n != nil:
		agreeing := 0
		for _, cell := range n.Choices {
			if cell == n.Chosen {
				agreeing++
			}
		}
		say(c, "nested selection on %d inner folds: %s", r.InnerFolds, text)
		say(c, "on all samples it chooses %s, as did %d of %d splits", r.Configs[n.Chosen].Name, agreeing, len(n.Choices))
		if n.InnerFailed > 0 {
			say(c, "%d of %d inner runs failed, and counted against their settings", n.InnerFailed, n.InnerRuns)
		}
	case len(r.Configs) > 1:
		say(c, "best cell, %s: %s; optimistic, since it was chosen on these test rows", r.Configs[r.Best].Name, text)
	default:
		say(c, "%s", text)
	}
}

func printPermutations(c *cobra.Command, r *study.Result) {
	null := make([]float64, len(r.Permutation.Null))
	for i, score := range r.Permutation.Null {
		null[i] = float64(score)
	}
	say(c, "p = %.3g by %d permutations of the labels, whose %s is %s",
		r.Permutation.P, len(null), r.SelectBy, spreadOf(r.SelectBy, metrics.SpreadOf(null)))
}

// noticeFailures names the cells that had failed runs, and a refit that failed.
func noticeFailures(c *cobra.Command, r *study.Result) {
	for _, cell := range r.Configs {
		if cell.Failed > 0 {
			notice(c.ErrOrStderr(),
				fmt.Sprintf("%s: %d of %d runs failed; the first: %s", cell.Name, cell.Failed, cell.Runs, cell.Failure))
		}
	}
	if r.Model != nil && r.Model.Failure != "" {
		notice(c.ErrOrStderr(), "no model is saved: on all samples, "+r.Model.Failure)
	}
}
