package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/export"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func exportCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "export MODEL",
		Short: "Write a model's numbers as CSV or .npz, or the whole classifier as ONNX",
		Long: `Write a model for other software, in the format of the output's extension. A .csv file, or standard
output, holds one part, by default the prototypes. An .npz file holds all parts for NumPy. An .onnx
file holds the classifier with its preprocessing.`,
		Example: `  lvqgpu export model.lvq --what relevances > relevances.csv
  lvqgpu export model.lvq --data samples.csv -o map.csv
  lvqgpu export model.lvq -o model.npz
  lvqgpu export model.lvq -o model.onnx`,
		Args: arguments("MODEL"),
	}
	o, f := export.Options{}, c.Flags()
	path := f.StringP("output", "o", "", "`file` to write: .csv, .npz or .onnx (default: CSV on standard output)")
	f.StringSliceVar(&o.What, "what", nil, "`parts` to write: "+strings.Join(export.Parts(), ", "))
	source := f.String("data", "", "`file` of samples to project")
	f.IntVar(&o.Dims, "dims", export.DefaultDims, "the most axes of the projection")
	choices(c, "what", export.Parts()...)
	reading, keepMetric := dataFlags(c), keepMetricFlag(c)
	forceFlag(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		format, err := exportFormat(f, *path, *source)
		if err != nil {
			return err
		}
		if o.Dims < 1 {
			return usage.Mistakef("--dims: expected 1 or more, got %d", o.Dims)
		}
		model, err := engine.Load(args[0])
		if err != nil {
			return err
		}
		if *keepMetric {
			if model.Cut {
				return usage.Mistakef("--keep-metric: %s was saved without its whole metric; give the flag to train", args[0])
			}
			model = model.KeepingMetric()
		}
		inputs := []string{args[0]}
		if *source != "" {
			reading.Unlabelled = true
			if o.Data, err = read(c, *source, model.ReadOptions(*reading)); err != nil {
				return err
			}
			inputs = append(inputs, o.Data.Files...)
		}
		write := func(w io.Writer) error {
			switch format {
			case ".onnx":
				return export.ONNX(w, model)
			case ".npz":
				return export.NPZ(c.Context(), w, model, o)
			}
			return export.CSV(c.Context(), w, model, o)
		}
		if *path == "" {
			return write(c.OutOrStdout())
		}
		if err := guardOf(c, inputs...).Write(*path, exportKind(format, model), write); err != nil {
			return err
		}
		if format == ".onnx" {
			notice(c.ErrOrStderr(), inputOrder(model))
		}
		return nil
	}
	return c
}

func exportKind(format string, m *engine.Model) output.Kind {
	switch format {
	case ".onnx":
		return output.Kind{Name: "an exported model", Is: export.IsONNX}
	case ".npz":
		return output.Kind{Name: "an exported model", Is: export.IsNPZ}
	}
	isTable := func(path string) bool { return export.IsCSV(path, m) }
	return output.Kind{Name: "a table that this model's export could have written", Is: isTable}
}

// exportFormat gives the output's extension, and refuses a flag that would have no effect.
func exportFormat(f *pflag.FlagSet, path, source string) (format string, err error) {
	format = strings.ToLower(filepath.Ext(path))
	if path != "" && format != ".csv" && format != ".npz" && format != ".onnx" {
		return "", usage.Mistakef("-o: expected a name that ends in .csv, .npz or .onnx, got %q", path)
	}
	f.Visit(func(flag *pflag.Flag) {
		switch {
		case flag.Name == "output" || flag.Name == "force" || flag.Name == "keep-metric":
		case format == ".onnx":
			err = usage.Mistakef("--%s has no effect on an ONNX file, which holds the whole classifier", flag.Name)
		case flag.Name != "what" && source == "":
			err = usage.Mistakef("--%s needs samples to project: name a file with --data", flag.Name)
		}
	})
	return format, err
}

// inputOrder describes an ONNX file's input, which has no names to match columns by.
func inputOrder(m *engine.Model) string {
	in := m.Input
	text := fmt.Sprintf("the input \"features\" takes rows of %d float64 values", in.Count)
	switch {
	case in.Axis != nil:
		return text + fmt.Sprintf(", along the rising axis from %g to %g", in.Axis[0], in.Axis[in.Count-1])
	case in.Names != nil:
		return text + fmt.Sprintf(", from %q to %q", in.Names[0], in.Names[in.Count-1])
	}
	return text
}
