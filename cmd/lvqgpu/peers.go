package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lvqgpu/lvqgpu/bench"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func benchPeers(c *cobra.Command, python, folder string, asJSON bool) (err error) {
	c.Flags().Visit(func(f *pflag.Flag) {
		if f.Name != "peers" && f.Name != "rival" && f.Name != "json" {
			err = usage.Mistakef("%s would have no effect with {peers}", usage.Name(f.Name))
		}
	})
	if err != nil {
		return err
	}
	var races []bench.Race
	err = bench.RacePeers(c.Context(), python, folder, func(r bench.Race) {
		notice(c.ErrOrStderr(), fmt.Sprintf("%s: %.2f s", r.Name, r.Ours.Seconds))
		races = append(races, r)
	})
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(c, map[string]any{"races": races})
	}
	var all [3]bench.Finish
	table := [][]string{{"data", "lvqgpu", "", "PLS-DA", "", "SVM", ""}}
	add := func(name string, sides [3]bench.Finish) {
		row := []string{name}
		for _, side := range sides {
			row = append(row, orDash("%.1f%%", 100*side.Accuracy), orDash("%.2f s", side.Seconds))
		}
		table = append(table, row)
	}
	for _, r := range races {
		sides := [3]bench.Finish{r.Ours, r.PLSDA, r.SVM}
		add(r.Name, sides)
		for i, side := range sides {
			all[i].Accuracy += side.Accuracy / float64(len(races))
			all[i].Seconds += side.Seconds
		}
	}
	add("all", all)
	printTable(c, table)
	return nil
}
