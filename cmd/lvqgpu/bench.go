package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/bench"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/usage"
	"github.com/lvqgpu/lvqgpu/kernels"
)

func benchCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "bench",
		Short: "Time lvqgpu, beside a compiled rival or the machine's limits",
		Long: `Time five workloads on synthetic spectra. With --rival, the same trainings also run in JAX and in
PyTorch, from the same starts. On a GPU they also run on the CPU, whose costs they must match.

With --kernels, show where a GPU's time goes instead, with the usual kernels and with others. With
--wide, time every model and optimiser on five shapes of data, each beside the least time that its
operations and bytes need on this CPU. With --peers, time the default study of a folder's tables
beside scikit-learn's PLS-DA and SVM.`,
		Example: `  lvqgpu bench --rival python3 --repeats 3
  lvqgpu bench --device cuda --kernels --tuning '{"Stages": 2}'
  lvqgpu bench --wide --only 683x9
  lvqgpu bench --peers data --rival python3`,
		Args: arguments(),
	}
	var contest bench.Contest
	f := c.Flags()
	f.StringVar(&contest.Python, "rival", "", "a `python` that has NumPy, JAX and PyTorch, or for --peers scikit-learn")
	f.StringSliceVar(&contest.Frameworks, "frameworks", nil, "those of the rival to run (default jax,torch)")
	f.IntVar(&contest.Repeats, "repeats", 1, "how often the sides take turns; the best time counts")
	only := f.StringSlice("only", nil, "workloads, or with --wide shapes, to run")
	scale := f.Int("scale", 1, "times the splits, or for one model the samples")
	wide := f.Bool("wide", false, "time everything on five shapes")
	peers := f.String("peers", "", "race on each NAME.csv of this `folder` that has a folds/NAME.txt")
	profile := f.Bool("kernels", false, "time a GPU's kernels")
	tunings := f.StringArray("tuning", nil, "with --kernels, a `JSON` object to try in place of the usual ones")
	compute, asJSON := computeFlags(c), jsonFlag(c)
	c.RunE = func(c *cobra.Command, _ []string) (err error) {
		if contest.Options, err = compute(); err != nil {
			return err
		}
		contest.Progress, contest.Notice = nil, onceEach(contest.Notice)
		if contest.Device == "auto" {
			contest.Device = "cpu"
		}
		racing := slices.ContainsFunc([]string{"rival", "frameworks", "repeats"}, f.Changed)
		switch {
		case *peers != "":
			return benchPeers(c, contest.Python, *peers, *asJSON)
		case *scale < 1 || *scale > 100:
			return usage.Mistakef("{scale}: expected a number from 1 to 100, got %d", *scale)
		case *wide && (racing || f.Changed("scale")):
			return usage.Mistakef("{rival}, {frameworks}, {repeats} and {scale} would have no effect with {wide}")
		case *profile && (racing || *wide || !contest.OnGPU()):
			return usage.Mistakef("{kernels} needs {device} cuda, and takes no {rival}, {frameworks}, {repeats} or {wide}")
		case *tunings != nil && !*profile:
			return usage.Mistakef("{tuning} would have no effect without {kernels}")
		case *wide:
			return benchWide(c, contest.Options, *only, *asJSON)
		}
		for _, name := range contest.Frameworks {
			if err := usage.OneOf("frameworks", name, bench.Frameworks...); err != nil {
				return err
			}
		}
		workloads := bench.Workloads(*scale)
		if *profile {
			workloads = append(workloads, bench.DefaultStudy(*scale))
		}
		if workloads, err = bench.Named(workloads, *only); err != nil {
			return err
		}
		if *profile {
			return benchKernels(c, contest.Options, workloads, *tunings, *asJSON)
		}
		return benchWorkloads(c, contest, workloads, *asJSON)
	}
	return c
}

// onceEach passes on only the first of equal notices.
func onceEach(notice func(string)) func(string) {
	var said sync.Map
	return func(text string) {
		if _, again := said.LoadOrStore(text, true); !again {
			notice(text)
		}
	}
}

// orDash formats a figure, of which 0 stands for none.
func orDash(format string, v float64) string {
	if v == 0 {
		return "-"
	}
	return fmt.Sprintf(format, v)
}

func benchWorkloads(c *cobra.Command, contest bench.Contest, workloads []bench.Workload, asJSON bool) error {
	contest.Each = func(workload, side string, t bench.Timing) {
		notice(c.ErrOrStderr(), fmt.Sprintf("%s, %s: %.4f s, steps %s, start-up %s, cost %.5f", workload, side,
			t.Seconds, orDash("%.4f s", t.StepSeconds), orDash("%.2f s", t.StartUpSeconds), t.Cost))
	}
	rows, err := contest.Compare(c.Context(), workloads...)
	switch {
	case asJSON:
		return errors.Join(err, printJSON(c, map[string]any{"device": contest.Device, "workloads": rows}))
	case contest.OnGPU():
		printTable(c, gpuTable(rows))
	default:
		printTable(c, cpuTable(rows))
	}
	return err
}

func cpuTable(rows []*bench.Comparison) [][]string {
	table := [][]string{{"workload", "lvqgpu", "JAX", "PyTorch", "ratio", "our cost", "their cost"}}
	for _, r := range rows {
		jax, torch := r.Rivals["jax"], r.Rivals["torch"]
		table = append(table, []string{
			r.Name(), orDash("%.3f s", r.Ours.Seconds), orDash("%.3f s", jax.Seconds), orDash("%.3f s", torch.Seconds),
			orDash("%.2fx", r.Ratio), orDash("%.5f", r.Ours.Cost), orDash("%.5f", cmp.Or(torch.Cost, jax.Cost)),
		})
	}
	return table
}

// gpuTable has a row for each side, with its times over ours.
func gpuTable(rows []*bench.Comparison) [][]string {
	table := [][]string{{"workload", "side", "steps", "ratio", "whole", "ratio", "start-up", "cost"}}
	for _, r := range rows {
		if r.Failure != "" {
			table = append(table, []string{r.Name(), "FAILED"})
			continue
		}
		if r.CPU == nil { // the contest was interrupted
			continue
		}
		add := func(workload, side string, t bench.Timing) {
			table = append(table, []string{
				workload, side, orDash("%.2f ms", 1e3*t.StepSeconds), orDash("%.2fx", t.StepSeconds/r.Ours.StepSeconds),
				orDash("%.1f ms", 1e3*t.Whole()), orDash("%.2fx", t.Whole()/r.Ours.Whole()),
				orDash("%.2f s", t.StartUpSeconds), fmt.Sprintf("%.5f", t.Cost),
			})
		}
		add(r.Name(), "lvqgpu", r.Ours)
		add("", "lvqgpu on the CPU", *r.CPU)
		for _, side := range slices.Sorted(maps.Keys(r.Rivals)) {
			add("", side, r.Rivals[side])
		}
	}
	return table
}

// benchKernels prints each profile as it comes, and with asJSON as a line of its own.
func benchKernels(c *cobra.Command, o engine.Options, workloads []bench.Workload, given []string, asJSON bool) error {
	tunings := bench.Tunings
	if given != nil {
		tunings = make([]kernels.Tuning, len(given))
	}
	for i, text := range given {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := cmp.Or(decoder.Decode(&tunings[i]), tunings[i].Check()); err != nil {
			return usage.Mistakef("{tuning} %s: %w", text, err)
		}
	}
	return bench.Tune(c.Context(), o, workloads, tunings, func(p bench.Profile) {
		if asJSON {
			_ = printJSON(c, p) // run reports a failed write
			return
		}
		say(c, "%s %v: steps %.2f ms, inputs %.1f, results %.1f, of %.1f; cost %.5f", p.Workload, p.Tuning,
			1e3*p.StepSeconds, 1e3*p.InputSeconds, 1e3*p.ResultSeconds, 1e3*p.Seconds, p.Cost)
		slices.SortStableFunc(p.Kernels, func(a, b kernels.KernelTime) int { return cmp.Compare(b.Seconds, a.Seconds) })
		const heaviest = 4
		for _, k := range p.Kernels[:min(heaviest, len(p.Kernels))] {
			say(c, "  %8.1f µs  %s, in %d blocks of %d", 1e6*k.Seconds, k.What, k.Blocks, k.Threads)
		}
	})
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
		table = append(table, []string{
			r.Shape, r.Task, fmt.Sprintf("%.2f ms", 1e3*r.Seconds), fmt.Sprintf("%.2f ms", 1e3*r.Floor),
			fmt.Sprintf("%.1f", r.Seconds/r.Floor),
		})
	}
	printTable(c, table)
	return nil
}
