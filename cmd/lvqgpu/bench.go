package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/bench"
	"github.com/lvqgpu/lvqgpu/engine"
)

func benchCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "bench",
		Short: "Time lvqgpu, beside a compiled rival or the machine's limits",
		Long: `Time five workloads on synthetic spectra. With --rival, the same trainings also run in JAX and in
PyTorch, from the same starts. With --wide, time every model and optimiser on five shapes of data
instead, each beside the least time that its operations and bytes need on this CPU.`,
		Example: `  lvqgpu bench --rival python3 --repeats 3
  lvqgpu bench --wide --only 683x9`,
		Args: arguments(),
	}
	var contest bench.Contest
	f := c.Flags()
	f.StringVar(&contest.Python, "rival", "", "a `python` that has NumPy, JAX and PyTorch")
	f.StringSliceVar(&contest.Frameworks, "frameworks", nil, "those of the rival to run (default jax,torch)")
	f.IntVar(&contest.Repeats, "repeats", 1, "how often the sides take turns; the best time counts")
	only := f.StringSlice("only", nil, "workloads, or with --wide shapes, to run")
	scale := f.Int("scale", 1, "times the splits, or for one model the samples")
	wide := f.Bool("wide", false, "time everything on five shapes")
	compute, asJSON := computeFlags(c), jsonFlag(c)
	c.RunE = func(c *cobra.Command, _ []string) (err error) {
		if contest.Options, err = compute(); err != nil {
			return err
		}
		said, say := map[string]bool{}, contest.Notice
		contest.Progress, contest.Notice = nil, func(text string) {
			if !said[text] {
				said[text] = true
				say(text)
			}
		}
		if contest.Device == "auto" {
			contest.Device = "cpu"
		}
		switch {
		case *scale < 1 || *scale > 100:
			return engine.Usagef("--scale: expected a number from 1 to 100, got %d", *scale)
		case *wide && slices.ContainsFunc([]string{"rival", "frameworks", "repeats", "scale"}, f.Changed):
			return engine.Usagef("--rival, --frameworks, --repeats and --scale would have no effect with --wide")
		case *wide:
			return benchWide(c, contest.Options, *only, *asJSON)
		}
		for _, name := range contest.Frameworks {
			if err := engine.OneOf("frameworks", name, bench.Frameworks...); err != nil {
				return err
			}
		}
		workloads, err := bench.Named(bench.Workloads(*scale), *only)
		if err != nil {
			return err
		}
		return benchWorkloads(c, contest, workloads, *asJSON)
	}
	return c
}

func benchWorkloads(c *cobra.Command, contest bench.Contest, workloads []bench.Workload, asJSON bool) error {
	var all []bench.Comparison
	for _, w := range workloads {
		contest.Notice("timing " + w.Name)
		rows, err := contest.Compare(c.Context(), w)
		if err != nil {
			return err
		}
		all = append(all, rows...)
	}
	if asJSON {
		return printJSON(c, map[string]any{"device": contest.Device, "workloads": all})
	}
	table := [][]string{{"workload", "lvqgpu", "JAX", "PyTorch", "ratio", "our cost", "their cost"}}
	for _, r := range all {
		row := []string{r.Workload, fmt.Sprintf("%.3f s", r.Ours.Seconds), "-", "-", "-", fmt.Sprintf("%.5f", r.Ours.Cost), "-"}
		if r.Reduce != "" {
			row[0] += " --reduce " + r.Reduce
		}
		for i, framework := range bench.Frameworks {
			if theirs, ran := r.Rivals[framework]; ran {
				row[2+i], row[4], row[6] = fmt.Sprintf("%.3f s", theirs.Seconds), fmt.Sprintf("%.2fx", r.Ratio), fmt.Sprintf("%.5f", theirs.Cost)
			}
		}
		table = append(table, row)
	}
	printTable(c, table)
	return nil
}

func benchWide(c *cobra.Command, o engine.Options, only []string, asJSON bool) error {
	shapes, err := bench.Named(bench.Shapes, only)
	if err != nil {
		return err
	}
	limits := bench.MeasureLimits(o.Threads)
	var rows []bench.Row
	for _, shape := range shapes {
		o.Notice("timing " + shape.String())
		if err := shape.Wide(c.Context(), o, limits, func(r bench.Row) { rows = append(rows, r) }); err != nil {
			return err
		}
	}
	if asJSON {
		return printJSON(c, map[string]any{"limits": limits, "rows": rows})
	}
	say(c, "limits: %.0f GFLOP/s in float32, %.1f GB/s", limits.Flops/1e9, limits.Bytes/1e9)
	table := [][]string{{"shape", "task", "time", "floor", "ratio"}}
	for _, r := range rows {
		table = append(table, []string{r.Shape, r.Task, fmt.Sprintf("%.2f ms", 1e3*r.Seconds), fmt.Sprintf("%.2f ms", 1e3*r.Floor), fmt.Sprintf("%.1f", r.Seconds/r.Floor)})
	}
	printTable(c, table)
	return nil
}
