package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/results"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/report"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func evalCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "eval MODEL DATA [-o FILE.html]",
		Short: "Score a model on labelled data",
		Example: `  lvqgpu eval model.lvq test.csv
  lvqgpu eval model.lvq test.csv --per-group -o test.html`,
		Args: arguments("MODEL", "DATA"),
	}
	decision, reading, asJSON := decisionFlags(c), dataFlags(c), jsonFlag(c)
	perGroupFlag(c, decision)
	page := c.Flags().StringP("output", "o", "", "HTML `file` for a report of the test")
	figures := c.Flags().String("figures", "", "`folder` to write that report's figures to, as SVG and PDF")
	forceFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := refuseZero(c, "output", "figures"); err != nil {
			return err
		}
		model, err := engine.Load(args[0])
		if err != nil {
			return err
		}
		d, err := readQuietly(c, args[1], model.ReadOptions(*reading))
		if err != nil {
			return err
		}
		guard := guardOf(c, append([]string{args[0]}, d.Files...)...)
		if *page != "" {
			if err := guard.Check(*page, results.PageKind); err != nil {
				return err
			}
		}
		noticeAlignment(c, model, d)
		noticeBias(c, model, decision.Bias)
		e, err := model.Evaluate(c.Context(), d, *decision)
		if err != nil {
			return err
		}
		noticeUnusable(c, e.Reasons)
		noticeUnknownCounts(c, e.Unknown)
		if e.GroupsInDoubt != nil {
			notice(c.ErrOrStderr(), usage.Sprintf(asFlag, "the intervals may be too narrow: %v", e.GroupsInDoubt))
		}
		if warning := e.Overlap(); warning != "" {
			notice(c.ErrOrStderr(), warning+"; test on new samples, or use lvqgpu study")
		}
		if *page+*figures != "" { // first, since a closed pipe would end the command
			r, err := report.OfEvaluation(model, e, d.Source, *decision)
			if err != nil {
				return err
			}
			r.Sections = append(r.Sections, report.Section{Title: "To repeat the test", Command: commandLine(c, args)})
			if err := writeReport(c, r, guard, *page, *figures); err != nil {
				return err
			}
		}
		if *asJSON {
			return printJSON(c, e)
		}
		printEvaluation(c, e)
		return nil
	}
	return c
}

// writeReport writes a page, figures, or both. Either name may be empty.
func writeReport(c *cobra.Command, r *report.Report, guard output.Guard, page, figures string) error {
	if figures != "" {
		r.Force = guard.Force
		if err := r.SaveFigures(figures, guard.Inputs...); err != nil {
			return err
		}
		notice(c.ErrOrStderr(), fmt.Sprintf("wrote %d figures to %s, as SVG and PDF", len(r.Figures()), figures))
	}
	if page != "" {
		if err := guard.Write(page, results.PageKind, r.WriteHTML); err != nil {
			return err
		}
		notice(c.ErrOrStderr(), "wrote "+page)
	}
	return nil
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

func printAcceptance(c *cobra.Command, e *engine.Evaluation) {
	table := [][]string{{"label", "samples", "accepted", "% (95% interval)"}}
	if e.PerGroup {
		table[0][1] = "specimens"
	}
	for _, a := range e.Acceptance {
		table = append(table, []string{
			a.Label, strconv.Itoa(a.Samples), strconv.Itoa(a.Accepted), withInterval("%.1f", 100, a.Share, a.Interval),
		})
	}
	printTable(c, table)
	say(c, "the model has the one class %s, and accepts what gets the verdict ok", phrase.Quote(e.Classes[0]))
}

func printEvaluation(c *cobra.Command, e *engine.Evaluation) {
	if e.Acceptance != nil {
		printAcceptance(c, e)
		return
	}
	samples := []string{"samples", strconv.Itoa(e.Samples)}
	if e.PerGroup {
		samples[0] = "specimens"
	} else if e.Groups < e.Samples {
		samples[1] += " in " + phrase.Count(e.Groups, "group")
	}
	in, share := e.Intervals, percent[float64]
	auc := func(v float64) string { return figure("%.3f", v) }
	summary := [][]string{
		samples,
		{"accuracy", percent(e.Accuracy) + intervalWords(share, in.Accuracy) + " " + besideAccuracy(e.Majority)},
		{"balanced accuracy", percent(e.BalancedAccuracy) + intervalWords(share, in.BalancedAccuracy)},
		{"AUC", auc(float64(e.AUC)) + intervalWords(auc, in.AUC)},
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
	printClassFigures(c, e.Classes, classFigures{e.Sensitivity, e.Specificity, e.PPV, e.NPV, in.ClassIntervals})
	printConfusion(c, e.Classes, e.Confusion, e.UnknownAs)
}
