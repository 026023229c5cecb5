package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/frugal"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/memory"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// dataFlags adds the flags that say how to read a file.
func dataFlags(c *cobra.Command) *data.Options {
	o, f := &data.Options{}, c.Flags()
	f.StringVar(&o.Label, "label", "", "`column` of the classes, by name or 1-based number")
	f.StringVar(&o.Group, "group", "", "`column` that ties replicates together, or none for independent rows")
	f.StringVar(&o.ID, "id", "", "`column` that names the samples")
	f.StringSliceVar(&o.Ignore, "ignore", nil, "`columns` to leave out, such as age,3-5")
	f.StringSliceVar(&o.Keep, "keep", nil, "`columns` that are features although they look like an id or metadata")
	f.StringVar(&o.LabelsFile, "labels", "", "`file` of the labels, where they stand apart")
	f.StringVar(&o.Sheet, "sheet", "", "`name` of a workbook's sheet, the array of samples, a polarity or an OPUS block")
	f.StringVar(&o.AxisColumn, "axis-column", "", "`column` of the positions, in an instrument's text with several")
	f.StringVar(&o.ValueColumn, "value-column", "", "`column` of the spectrum, in an instrument's text with several")
	f.StringVar(&o.AxisTitle, "axis-title", "", "`title` of the spectral axis, such as m/z, where the file has none")
	f.StringVar(&o.Quantity, "quantity", "", "`name` of what was measured, such as absorbance, where the file has none")
	f.StringVar(&o.Encoding, "encoding", "", "`name` of the text's encoding, where it is not UTF-8 or marked")
	for _, layout := range layoutFlags(o) {
		f.StringVar(layout.field, layout.name, "", layout.help+": "+strings.Join(layout.values, " or "))
		choices(c, layout.name, layout.values...)
	}
	return o
}

// layoutFlag is a flag of dataFlags that has a fixed list of values.
type layoutFlag struct {
	field      *string
	name, help string
	values     []string
}

func layoutFlags(o *data.Options) []layoutFlag {
	return []layoutFlag{
		{&o.Layout, "layout", "where the samples are, if that is not clear", []string{"rows", "columns"}},
		{&o.Header, "header", "whether the columns have names, if that is not clear", []string{"yes", "no"}},
		{&o.Decimal, "decimal", "the decimal mark, if that is not clear", []string{"point", "comma"}},
		{&o.LabelCase, "label-case", "what to do with labels that differ only by case", []string{"merge", "keep"}},
	}
}

// readOptions completes and checks the flags of dataFlags.
func readOptions(c *cobra.Command, o data.Options) (data.Options, error) {
	o.Stdin = c.InOrStdin()
	o.Spell = asFlag
	for _, layout := range layoutFlags(&o) {
		if *layout.field == "" {
			continue
		}
		if err := usage.OneOf(layout.name, *layout.field, layout.values...); err != nil {
			return o, err
		}
	}
	return o, nil
}

// readQuietly reads a dataset, and leaves it to the caller to say how.
func readQuietly(c *cobra.Command, source string, o data.Options) (*data.Dataset, error) {
	o, err := readOptions(c, o)
	if err != nil {
		return nil, err
	}
	d, err := frugal.Read(source, o)
	// The signal may have cut standard input short.
	if err := cmp.Or(c.Context().Err(), err); err != nil {
		return nil, err
	}
	if stdin, isFile := o.Stdin.(*os.File); isFile && source == "-" {
		d.Files = append(d.Files, stdin.Name())
	}
	return d, nil
}

// read reads a dataset, and says how.
func read(c *cobra.Command, source string, o data.Options) (*data.Dataset, error) {
	d, err := readQuietly(c, source, o)
	if err != nil {
		return nil, err
	}
	notice(c.ErrOrStderr(), d.Summary)
	samples, features := d.X.Dims()
	memory.HoldTable(samples * features)
	return d, nil
}

// noticeAlignment says how the file was read, and how its columns were matched to the model's.
func noticeAlignment(c *cobra.Command, m *engine.Model, d *data.Dataset) {
	if aligned, err := m.Align(d); err == nil {
		d = aligned
	}
	notice(c.ErrOrStderr(), d.Summary)
}
