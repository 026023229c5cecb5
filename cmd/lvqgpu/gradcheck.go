package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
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
	c.RunE = func(c *cobra.Command, args []string) error {
		options, err := compute()
		var d *data.Dataset
		if err == nil && len(args) > 0 {
			d, err = read(c, args[0], *reading)
		}
		if err != nil {
			return err
		}
		var verdicts []engine.Verdict
		if err := engine.GradCheck(c.Context(), d, options, func(v engine.Verdict) { verdicts = append(verdicts, v) }); err != nil {
			return err
		}
		return printVerdicts(c, verdicts, *asJSON)
	}
	return c
}

func printVerdicts(c *cobra.Command, verdicts []engine.Verdict, asJSON bool) error {
	table, mismatches := [][]string{{"model", "precision", "formula", "finite differences", "tape machine", ""}}, 0
	var checks []map[string]any
	for _, v := range verdicts {
		outcome := "ok"
		if !v.OK {
			outcome = "MISMATCH"
			mismatches++
		}
		table = append(table, []string{v.Name, v.Precision, fmt.Sprintf("%.1e", v.Formula), fmt.Sprintf("%.1e", v.Differences), fmt.Sprintf("%.1e", v.Tape), outcome})
		checks = append(checks, map[string]any{
			"model": v.Name, "precision": v.Precision, "ok": v.OK, "formula": metrics.Float(v.Formula),
			"finite_differences": metrics.Float(v.Differences), "tape_machine": metrics.Float(v.Tape),
		})
	}
	if !asJSON {
		printTable(c, table)
	} else if err := printJSON(c, map[string]any{"ok": mismatches == 0, "checks": checks}); err != nil {
		return err
	}
	if mismatches > 0 {
		return fmt.Errorf("%d of %d gradients do not match", mismatches, len(verdicts))
	}
	return nil
}
