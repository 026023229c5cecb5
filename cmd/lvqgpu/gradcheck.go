package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func gradcheckCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "gradcheck [DATA]",
		Short: "Check a device's gradients against three oracles",
		Long: `Check a device's gradients, for every model, against the hand-derived formulas, finite differences
and Gorgonia's tape machine. The figures are errors relative to the gradient's norm. They must be at
most 1e-9 in float64 (1e-5 for finite differences), and 1e-4 in float32. Without DATA the samples
are random.`,
		Example: `  lvqgpu gradcheck
  lvqgpu gradcheck spectra.csv --device cuda --precision float32`,
		Args: arguments("[DATA]"),
	}
	compute, reading, asJSON := computeFlags(c), dataFlags(c), jsonFlag(c)
	trainings := c.Flags().Bool("trainings", false, "compare whole trainings with the CPU's instead, and repeat them")
	c.RunE = func(c *cobra.Command, args []string) error {
		options, err := compute()
		if err == nil && *trainings {
			if len(args) > 0 || options.Precision != "" {
				return usage.Mistakef("{trainings} takes neither DATA nor {precision}")
			}
			return checkTrainings(c, options, *asJSON)
		}
		var d *data.Dataset
		if err == nil && len(args) > 0 {
			d, err = read(c, args[0], *reading)
		}
		if err != nil {
			return err
		}
		var verdicts []engine.Verdict
		collect := func(v engine.Verdict) { verdicts = append(verdicts, v) }
		if err := engine.GradCheck(c.Context(), d, options, collect); err != nil {
			return err
		}
		return printVerdicts(c, verdicts, *asJSON)
	}
	return c
}

// checklist is a table of checks, and the same for JSON.
type checklist struct {
	table      [][]string
	Checks     []map[string]any `json:"checks"`
	Mismatches int              `json:"mismatches"`
	OK         bool             `json:"ok"`
}

func (l *checklist) add(ok bool, fields map[string]any, cells ...string) {
	outcome := "ok"
	fields["ok"] = ok
	if !ok {
		outcome = "MISMATCH"
		l.Mismatches++
	}
	l.table, l.Checks = append(l.table, append(cells, outcome)), append(l.Checks, fields)
}

func (l *checklist) print(c *cobra.Command, asJSON bool) error {
	l.OK = l.Mismatches == 0
	if !asJSON {
		printTable(c, l.table)
	} else if err := printJSON(c, l); err != nil {
		return err
	}
	if !l.OK {
		return fmt.Errorf("%d of %d checks do not match", l.Mismatches, len(l.Checks))
	}
	return nil
}

func printVerdicts(c *cobra.Command, verdicts []engine.Verdict, asJSON bool) error {
	header := []string{"model", "precision", "formula", "finite differences", "tape machine", "verdict"}
	list := checklist{table: [][]string{header}}
	for _, v := range verdicts {
		list.add(v.OK, map[string]any{
			"model": v.Name, "precision": v.Precision, "formula": metrics.Float(v.Formula),
			"finite_differences": metrics.Float(v.Differences), "tape_machine": metrics.Float(v.Tape),
		}, v.Name, v.Precision,
			fmt.Sprintf("%.1e", v.Formula), fmt.Sprintf("%.1e", v.Differences), fmt.Sprintf("%.1e", v.Tape))
	}
	return list.print(c, asJSON)
}

func checkTrainings(c *cobra.Command, o engine.Options, asJSON bool) error {
	list := checklist{table: [][]string{{"training", "off the CPU's by", "repeats", "verdict"}}}
	err := engine.CheckTrainings(c.Context(), o, func(a engine.Agreement) {
		list.add(a.OK, map[string]any{"training": a.Name, "difference": metrics.Float(a.Difference), "repeats": a.Repeats},
			a.Name, fmt.Sprintf("%.1e", a.Difference), strconv.FormatBool(a.Repeats))
	})
	if err != nil {
		return err
	}
	return list.print(c, asJSON)
}
