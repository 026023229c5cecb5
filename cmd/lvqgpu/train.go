package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/results"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func trainCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "train DATA [-o MODEL]",
		Short: "Fit one model",
		Example: `  lvqgpu train example:wbc -o wbc.lvq
  lvqgpu train spectra.csv --distance cauchy-schwarz --prototypes 2 -o model.lvq
  lvqgpu train more.csv --from model.lvq -o better.lvq`,
		Args: arguments("DATA"),
	}
	path := c.Flags().StringP("output", "o", "", "`file` to save the model in")
	grid, compute, reading, asJSON := settingFlags(c), computeFlags(c), dataFlags(c), jsonFlag(c)
	start := startFlags(c)
	positiveFlag(c)
	keepMetricFlag(c)
	forceFlag(c)
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		config, err := oneConfig(grid())
		if err == nil && !start.given() { // a mistake is told before the data is read
			_, err = grid().Configs()
		}
		if err != nil {
			return err
		}
		options, err := compute()
		if err != nil {
			return err
		}
		reading.Float64 = options.Precision == "float64"
		d, from, err := start.readWith(c, args[0], *reading)
		if err != nil {
			return err
		}
		options.Start = from
		guard := guardOf(c, d.Files...)
		if *path != "" {
			if err := guard.Check(*path, results.ModelKind); err != nil {
				return err
			}
		}
		trainer, err := engine.NewTrainerFor(c.Context(), d, []engine.Config{config}, options)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, trainer.Close()) }()
		model, err := trainer.FitAll(c.Context(), config)
		if err != nil {
			return err
		}
		if *path == "" {
			options.Notice("the model is not saved: -o names a file for it")
		} else if err := guard.Write(*path, results.ModelKind, model.Write); err != nil {
			return err
		}
		if *asJSON {
			return printJSON(c, map[string]any{
				"device": trainer.Device(), "train_seconds": trainer.Seconds, "program_seconds": trainer.ProgramSeconds(),
				"cost": metrics.Float(model.Cost), "params": model.Config.Params(),
				"history": results.History(model), "stopped": model.Stopped, "chosen": chosen(model.Choice),
			})
		}
		if model.Choice != nil {
			say(c, "%v", model.Choice)
		}
		say(c, "%s", model.Describe())
		say(c, "cost %s, trained in %.3g s on %s", figure("%.4g", model.Cost), trainer.Seconds, trainer.Device())
		return nil
	}
	return c
}

func chosen(c *engine.Choice) map[string]any {
	if c == nil {
		return nil
	}
	resolved, _ := c.Config.Resolve() // as its training has
	return map[string]any{
		"what": c.What, "why": c.Why, "flags": c.Config.String(), "params": resolved.Params(),
		"candidates": c.Candidates, "held_out_accuracy": metrics.Float(c.Accuracy),
	}
}

// oneConfig refuses a grid of several cells. It leaves the defaults open, since a start may have its own.
func oneConfig(grid engine.Grid) (c engine.Config, err error) {
	for _, s := range engine.Settings() {
		values := grid[s.Name]
		if len(values) > 1 {
			return c, usage.Mistakef("--%s has several values: train fits one model, and study compares several", s.Name)
		}
		if len(values) == 1 {
			err = cmp.Or(err, s.Set(&c, values[0]))
		}
	}
	return c, err
}
