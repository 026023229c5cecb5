package main

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/reproduce"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func reproduceCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "reproduce NAME [DATA [TEST]]",
		Short: "Repeat a published experiment, published and measured figures side by side",
		Long: `Repeat a published experiment, published and measured figures side by side.

  wbc           Euclidean, Cauchy-Schwarz and Renyi GLVQ on the Wisconsin breast cancer data
  segmentation  GLVQ and three kinds of GMLVQ on Image Segmentation; DATA and TEST name the original split
  pima          the ln det penalty on the Pima diabetes data
  spectra       the lung cancer protocol, on DATA or on synthetic spectra: the paper's are not public`,
		Example: `  lvqgpu reproduce wbc
  lvqgpu reproduce segmentation segmentation.data segmentation.test
  lvqgpu reproduce spectra arcene.csv --splits 10`,
		Args: arguments("NAME", "[DATA]", "[TEST]"), ValidArgs: reproduce.Names(),
	}
	splits := c.Flags().Int("splits", 0, fmt.Sprintf("number of random splits (default %d; for segmentation %d)",
		reproduce.DefaultSplits, reproduce.DefaultSegmentationSplits))
	compute, reading, asJSON := computeFlags(c), dataFlags(c), jsonFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		spec, files := reproduce.Spec{Name: args[0], Splits: *splits}, args[1:]
		options, err := compute()
		if err := cmp.Or(err, refuseZero(c, "splits"), spec.Check(len(files))); err != nil {
			return err
		}
		if len(files) == 0 && !reflect.DeepEqual(*reading, data.Options{}) {
			return usage.Mistakef("flags that say how to read a file would have no effect: no file is named")
		}
		reading.Float64 = options.Precision == "float64"
		for _, file := range files {
			d, err := read(c, file, *reading)
			if err != nil {
				return err
			}
			spec.Data = append(spec.Data, d)
		}
		comparison, err := reproduce.Run(c.Context(), spec, options)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(c, comparison)
		}
		printComparison(c, comparison)
		return nil
	}
	return c
}

func printComparison(c *cobra.Command, comparison *reproduce.Comparison) {
	say(c, "%s\ndata: %s\nprotocol: %s\n", comparison.Paper, comparison.Data, comparison.Protocol)
	table, notes := [][]string{{"model", "figure", "published", "measured"}}, comparison.Notes
	for _, row := range comparison.Rows {
		model := row.Name
		for _, f := range row.Figures {
			table = append(table, append([]string{model}, comparedFigure(f)...))
			model = ""
		}
		if row.Failed > 0 {
			notes = append(notes, fmt.Sprintf("%s: %d of %d runs failed, and are left out.", row.Name, row.Failed, row.Runs))
		}
	}
	printTable(c, table)
	say(c, "%s", besideAccuracy(comparison.Majority))
	say(c, "\n%s", strings.Join(notes, "\n"))
}

// comparedFigure formats a figure's name, and its published and measured values.
func comparedFigure(f reproduce.Figure) []string {
	name := strings.ReplaceAll(f.Name, "_", " ")
	format, factor := "%.2f", 100.0
	switch {
	case strings.HasSuffix(name, "auc"):
		format, factor = "%.3f", 1
	case strings.HasSuffix(name, "eigenvalue"):
		format, factor = "%.3g", 1
	default:
		name += " %"
	}
	return []string{name, figure(format, metrics.Float(factor)*f.Published), withSD(format, factor, f.Measured)}
}
