package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/results"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func mergeCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "merge DIR... [-o DIR]",
		Short: "Complete a study from its shards, or name those that are missing",
		Example: `  lvqgpu merge results
  lvqgpu merge part1 part2 part3 -o results`,
		Args: cobra.MinimumNArgs(1),
	}
	dir := c.Flags().StringP("output", "o", "", "`folder` for the results (default: the shards' own, if they share one)")
	asJSON := jsonFlag(c)
	forceFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		if *dir == "" && len(args) > 1 {
			return usage.Mistakef("shards in several folders need -o, a folder for the results")
		}
		target := cmp.Or(*dir, args[0])
		guard := guardOf(c)
		if err := results.CheckStudyReport(guard, target); err != nil {
			return err
		}
		merge := study.Merge
		if guard.Force {
			merge = study.ForceMerge
		}
		r, err := merge(c.Context(), target, args...)
		if err != nil {
			return err
		}
		return presentStudy(c, r, nil, target, *asJSON)
	}
	return c
}
