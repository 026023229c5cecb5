package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/docker/go-units"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/results"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func studyCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "study DATA [-o DIR]",
		Short: "Validate a grid of settings over many splits",
		Long: `Validate a grid of settings over many splits.

A comma list in any setting makes a grid. Its headline figure is that of nested selection, since the
best cell of a table is optimistic. Without a flag for the splits, up to 1000 samples get 10 × 10-fold
cross-validation, and more get 5-fold. With -o, the same command resumes a study that was stopped.`,
		Example: `  lvqgpu study example:spectra --splits 100
  lvqgpu study data.csv --baselines -o results
  lvqgpu study data.csv --distance euclidean,cauchy-schwarz --prototypes 1,2 -o grid
  lvqgpu study data.csv --rank 2,8 --permutations 999 -o ranks --shard 1/4`,
		Args: arguments("DATA"),
	}
	specify, compute, reading, asJSON := specFlags(c), computeFlags(c), dataFlags(c), jsonFlag(c)
	memory := c.Flags().String("memory", "",
		"most host memory for runs, as a `size` such as 4G (default: 3/4 of the machine's)")
	positiveFlag(c)
	keepMetricFlag(c)
	forceFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		spec, err := specify()
		if err != nil {
			return err
		}
		options, err := compute()
		if err != nil {
			return err
		}
		if c.Flags().Changed("memory") {
			options.Memory, err = units.RAMInBytes(*memory)
			if err != nil || options.Memory <= 0 {
				return usage.Mistakef("--memory: expected a size such as 500M or 4G, got %q", *memory)
			}
		}
		reading.Float64 = options.Precision == "float64"
		d, err := read(c, args[0], *reading)
		if err != nil {
			return err
		}
		guard := guardOf(c, append([]string{spec.FoldsFrom}, d.Files...)...)
		if err := results.CheckStudyReport(guard, spec.Dir); err != nil {
			return err
		}
		spec.Force = guard.Force
		spec.Command = commandLine(c, args)
		r, err := study.Run(c.Context(), d, spec, options)
		if err != nil {
			return err
		}
		return presentStudy(c, r, d, spec.Dir, *asJSON)
	}
	return c
}

// specFlags adds the flags of a study.Spec. Its result gives that, checked.
func specFlags(c *cobra.Command) func() (study.Spec, error) {
	s, f, grid := study.Spec{}, c.Flags(), settingFlags(c)
	f.StringVarP(&s.Dir, "output", "o", "", "`folder` for the tables, the report, the model and the journal")
	f.IntVar(&s.Splits, "splits", 0,
		fmt.Sprintf("number of stratified random splits (default with --test-fraction: %d)", study.DefaultSplits))
	f.Float64Var(&s.TestFraction, "test-fraction", 0,
		fmt.Sprintf("`share` of the samples that a random split tests (default %g)", study.DefaultTestFraction))
	f.IntVar(&s.Folds, "folds", 0,
		fmt.Sprintf("folds of stratified cross-validation (default with --repeats: %d)", study.DefaultFolds))
	f.IntVar(&s.Repeats, "repeats", 0,
		fmt.Sprintf("repeats of the cross-validation (default with --folds: %d)", study.DefaultRepeats))
	f.BoolVar(&s.LeaveOneOut, "leave-one-out", false, "test each sample, or each group, in turn")
	f.StringVar(&s.FoldsFrom, "folds-from", "", "`file` with a fold number per sample, one a line")
	f.BoolVar(&s.Baselines, "baselines", false, "also test PLS-DA and shrinkage LDA on the same splits")
	f.BoolVar(&s.NoNested, "no-nested", false, "give a grid's table alone, without nested selection")
	f.IntVar(&s.InnerFolds, "inner-folds", 0,
		fmt.Sprintf("folds on which nested selection chooses (default %d)", study.DefaultInnerFolds))
	f.StringVar(&s.SelectBy, "select-by", "", "`figure` that ranks settings: "+defaultFirst(study.Criteria()))
	f.IntVar(&s.Permutations, "permutations", 0, "repeat the study on this many shufflings of the labels, for a p-value")
	shard := f.String("shard", "", "do only part `i/n` of the study, for merge to complete")
	choices(c, "select-by", study.Criteria()...)
	return func() (_ study.Spec, err error) {
		err = refuseZero(c, "output", "splits", "test-fraction", "folds", "repeats", "folds-from", "inner-folds", "select-by")
		if err != nil {
			return s, err
		}
		if f.Changed("shard") {
			if s.Shard, err = study.ParseShard(*shard); err != nil {
				return s, err
			}
		}
		if s.Settings, err = grid().Configs(); err != nil {
			return s, err
		}
		return s, s.Check()
	}
}

// commandLine gives the command that does the whole study, whichever shard this is.
func commandLine(c *cobra.Command, args []string) string {
	words := append(strings.Fields(c.CommandPath()), args...)
	c.Flags().Visit(func(f *pflag.Flag) {
		value := f.Value.String()
		if list, ok := f.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), ",")
		}
		switch {
		case f.Name == "shard" || f.Name == "force":
		case f.NoOptDefVal == "": // it takes a value
			words = append(words, "--"+f.Name, value)
		case value == f.NoOptDefVal: // a switch that is on
			words = append(words, "--"+f.Name)
		}
	})
	return shellescape.QuoteCommand(words)
}

// presentStudy prints a result, and puts its report in the folder, if there is one. A study without
// a single trained run fails the command.
func presentStudy(c *cobra.Command, r *study.Result, d *data.Dataset, dir string, asJSON bool) (err error) {
	if asJSON {
		err = printJSON(c, r.Brief())
	} else {
		printStudy(c, r, dir)
	}
	if err != nil || r.Shard != nil {
		return err
	}
	noticeFailures(c, r)
	if !slices.ContainsFunc(r.Configs, func(cell study.Cell) bool { return cell.Failed < cell.Runs }) {
		return errors.New("every run failed")
	}
	if dir == "" {
		return nil
	}
	return results.WriteStudyReport(c.Context(), guardOf(c), r, d, dir)
}
