package main

import (
	"fmt"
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
	printDifferences(c, r)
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

// spreadOf formats the figure that a value of --select-by names.
func spreadOf(criterion string, s metrics.Spread) string {
	if criterion == "auc" {
		return withSD("%.3f", 1, s)
	}
	return withSD("%.1f", 100, s) + "%"
}

func percentCell(s metrics.Spread) string { return withInterval("%.1f", 100, s.Mean, s.Interval) }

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
		f := r.Quoted(o)
		table = append(table, slices.Concat(
			[]string{name, figure("%.1f", 100*f.TrainAccuracy.Mean)},
			[]string{percentCell(f.TestAccuracy), percentCell(f.BalancedAccuracy)},
			ofPositive(percentCell(f.Sensitivity), percentCell(f.Specificity)),
			[]string{withInterval("%.3f", 1, f.TestAUC.Mean, f.TestAUC.Interval), strconv.Itoa(o.Failed)},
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
	for _, b := range r.Baselines {
		add(b.Title()+" (baseline)", &b.Outcome)
	}
	printTable(c, table)
	note := "means over the splits"
	if r.Splits.Pool {
		note = "test figures are of all splits' predictions together, since most splits test a single class"
	}
	if r.Headline().TestAccuracy.Interval.Defined() {
		note += "; 95% intervals in brackets"
	}
	say(c, "%s", note)
}

// differences is a table of paired differences.
type differences struct {
	criterion string
	rows      [][]string
}

func (t *differences) add(name string, d metrics.Difference) {
	format, factor := "%+.1f", metrics.Float(100)
	if t.criterion == "auc" {
		format, factor = "%+.3f", 1
	}
	interval := "needs two splits"
	if d.Pairs > 1 {
		interval = figure(format, factor*d.Low) + " to " + figure(format, factor*d.High)
	}
	if d.Pairs > 0 {
		t.rows = append(t.rows, []string{
			name, figure(format, factor*d.Mean), interval,
			figure("%.2g", d.P), fmt.Sprintf("%d/%d/%d", d.Wins, d.Ties, d.Losses),
		})
	}
}

func (t *differences) print(c *cobra.Command, first string) {
	figure := t.criterion
	if figure != "auc" {
		figure += " in points"
	}
	if t.rows != nil {
		say(c, "")
		printTable(c, append([][]string{{first + " less", figure, "95% interval", "p", "wins/ties/losses"}}, t.rows...))
	}
}

func printDifferences(c *cobra.Command, r *study.Result) {
	const most = 8
	cells, baselines := differences{criterion: r.SelectBy}, differences{criterion: r.SelectBy}
	for _, p := range r.Pairs {
		if p.First == r.Best && len(cells.rows) < most {
			cells.add(r.Configs[p.Second].Name, p.Difference)
		}
	}
	cells.print(c, "the best")
	for _, b := range r.Baselines {
		baselines.add(b.Title(), b.Difference)
	}
	if r.Nested != nil {
		baselines.print(c, "nested selection")
	} else {
		baselines.print(c, r.Configs[r.Best].Name)
	}
}

func printClasses(c *cobra.Command, r *study.Result) {
	const mostClasses = 24
	o := r.Headline()
	if len(r.Data.Classes) > mostClasses || o.Failed == o.Runs {
		return
	}
	say(c, "\nthe test rows of all splits together:")
	printClassFigures(c, r.Data.Classes, classFigures{o.Sensitivities, o.Specificities, o.PPVs, o.NPVs, o.ClassIntervals})
	printConfusion(c, r.Data.Classes, o.Confusion, nil)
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
	accuracy := r.Quoted(o).TestAccuracy
	text := "test accuracy " + percent(accuracy.Mean) + intervalWords(percent, accuracy.Interval) + " " +
		besideAccuracy(r.Majority)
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
