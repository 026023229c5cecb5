package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine/export"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func convertCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "convert DATA [-o FILE.csv]",
		Short: "Write the samples as they were read, or after some steps, as one table",
		Long: `Write the samples as they were read, or after some steps, as one table. It has a row for each sample:
the id, the group, the exact values under their positions or names, and the class. Any units stand above the ids.`,
		Example: `  lvqgpu convert spectra -o spectra.csv
  lvqgpu convert spectra.csv --preprocess snv+savgol:11:2 -o smooth.csv`,
		Args: arguments("DATA"),
	}
	path := c.Flags().StringP("output", "o", "", "the CSV `file` to write (default: standard output)")
	steps := c.Flags().String("preprocess", "", "`steps` joined by +, such as snip+tic")
	reading := dataFlags(c)
	forceFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := refuseZero(c, "output", "preprocess"); err != nil {
			return err
		}
		if *path != "" && !strings.EqualFold(filepath.Ext(*path), ".csv") {
			return usage.Mistakef("-o: expected a name that ends in .csv, got %q", *path)
		}
		if _, err := export.RowSteps(*steps); err != nil {
			return err
		}
		reading.Unlabelled, reading.Float64 = true, true
		d, err := read(c, args[0], *reading)
		if err != nil {
			return err
		}
		table, err := export.NewTable(c.Context(), d, *steps)
		if err != nil {
			return err
		}
		var leftOut []error
		write := func(w io.Writer) (err error) {
			leftOut, err = table.Write(c.Context(), w)
			return err
		}
		if *path == "" {
			err = write(c.OutOrStdout())
		} else {
			err = guardOf(c, d.Files...).Write(*path, output.Same("this very table", write), write)
		}
		if err != nil {
			return err
		}
		noticeUnusable(c, leftOut)
		noticeTable(c, table)
		if samples, _ := d.X.Dims(); *path != "" {
			notice(c.ErrOrStderr(), fmt.Sprintf("wrote %s × %s to %s",
				phrase.Count(samples-len(leftOut), "sample"), phrase.Count(table.Features, "feature"), *path))
		}
		return nil
	}
	return c
}

// noticeTable says what a table can't hold.
func noticeTable(c *cobra.Command, table *export.Table) {
	if table.Fitted != nil {
		notice(c.ErrOrStderr(), fmt.Sprintf("all samples went into fitting %s: to validate a model, "+
			"give study the steps and the data as measured", strings.Join(table.Fitted, " and ")))
	}
	var again []string
	for _, flag := range [][2]string{{"group", "none"}, {"label-case", "keep"}} {
		if c.Flags().Lookup(flag[0]).Value.String() == flag[1] {
			again = append(again, asFlag(flag[0])+" "+flag[1])
		}
	}
	if c.Flags().Changed("keep") {
		again = append(again, "--keep")
	}
	if again != nil {
		notice(c.ErrOrStderr(), "to read the table back, give "+strings.Join(again, " and ")+" again")
	}
}
