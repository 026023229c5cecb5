package main

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// asFlag spells a setting's name as the command line has it.
func asFlag(setting string) string {
	if setting == "output" {
		return "-o"
	}
	return "--" + setting
}

// arguments expects the named arguments, of which those in brackets are optional.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		least := len(names) - strings.Count(strings.Join(names, ""), "[")
		if len(args) < least || len(args) > len(names) {
			return fmt.Errorf("expected the arguments [%s], got %q", strings.Join(names, " "), args)
		}
		return nil
	}
}

// choices offers a flag's values to the shell's completion.
func choices(c *cobra.Command, flag string, values ...string) {
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

func jsonFlag(c *cobra.Command) *bool { return c.Flags().Bool("json", false, "print one JSON object") }

// dataFlags adds the flags that say how to read a file.
func dataFlags(c *cobra.Command) *data.Options {
	o, f := &data.Options{}, c.Flags()
	f.StringVar(&o.Label, "label", "", "`column` of the classes, by name or 1-based number")
	f.StringVar(&o.Group, "group", "", "`column` that ties replicates together")
	f.StringVar(&o.ID, "id", "", "`column` that names the samples")
	f.StringSliceVar(&o.Ignore, "ignore", nil, "`columns` to leave out, such as age,3-5")
	f.StringSliceVar(&o.Keep, "keep", nil, "`columns` that are features although they look like an id or metadata")
	f.StringVar(&o.LabelsFile, "labels", "", "`file` of the labels, where they stand apart")
	f.StringVar(&o.Sheet, "sheet", "", "`name` of a workbook's sheet, or of the array of samples")
	f.StringVar(&o.Encoding, "encoding", "", "`name` of the text's encoding, where it is not UTF-8 or marked")
	for _, layout := range layoutFlags(o) {
		f.StringVar(layout.field, layout.name, "", layout.help+": "+strings.Join(layout.values, " or "))
		choices(c, layout.name, layout.values...)
	}
	return o
}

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
		if *layout.field != "" {
			if err := usage.OneOf(layout.name, *layout.field, layout.values...); err != nil {
				return o, err
			}
		}
	}
	return o, nil
}

// read reads a dataset, and says how.
func read(c *cobra.Command, source string, o data.Options) (*data.Dataset, error) {
	o, err := readOptions(c, o)
	if err != nil {
		return nil, err
	}
	d, err := data.Read(source, o)
	if err != nil {
		return nil, err
	}
	notice(c.ErrOrStderr(), d.Summary)
	// Large tables cost the collector nothing to keep, and its habit of letting the heap double would
	// let as much garbage pile up beside them.
	if samples, features := d.X.Dims(); samples*features > 4<<20 {
		debug.SetGCPercent(max(64<<20/(samples*features), 1))
	}
	return d, nil
}

// settingFlags adds a flag for each field of engine.Config. Its result gives those that were set.
func settingFlags(c *cobra.Command) func() engine.Grid {
	for _, s := range engine.Settings() {
		help := s.Help
		if s.Values != nil {
			help += fmt.Sprintf(": %s (default), %s", s.Values[0], strings.Join(s.Values[1:], ", "))
		}
		c.Flags().Var(&valueList{}, s.Name, help)
		if s.Values != nil {
			choices(c, s.Name, s.Values...)
		}
	}
	return func() engine.Grid {
		grid := engine.Grid{}
		for _, s := range engine.Settings() {
			if flag := c.Flags().Lookup(s.Name); flag.Changed {
				grid[s.Name] = *flag.Value.(*valueList)
			}
		}
		return grid
	}
}

// valueList is a flag whose values are parted by commas.
type valueList []string

func (v *valueList) String() string { return strings.Join(*v, ",") }
func (*valueList) Type() string     { return "value" }

func (v *valueList) Set(text string) error {
	*v = append(*v, strings.Split(text, ",")...)
	return nil
}

// computeFlags adds the flags that say where and how to compute. Its result gives them, checked.
func computeFlags(c *cobra.Command) func() (engine.Options, error) {
	o, f := engine.Options{}, c.Flags()
	f.StringVar(&o.Device, "device", "auto", "auto, cpu, cuda (all GPUs) or cuda:N")
	f.StringVar(&o.Precision, "precision", "", "float32 (default) or float64")
	f.Uint64Var(&o.Seed, "seed", 0, "decides everything that is random")
	f.IntVar(&o.Threads, "threads", 0, "cores to use; results don't depend on it (default: all)")
	choices(c, "device", "auto", "cpu", "cuda")
	choices(c, "precision", "float32", "float64")
	return func() (engine.Options, error) {
		o.Notice = func(text string) { notice(c.ErrOrStderr(), text) }
		o.Spell = asFlag
		o.Progress = progressBar(c.ErrOrStderr())
		o.Positive, _ = f.GetString("positive")
		return o, o.Check()
	}
}

// positiveFlag adds a flag that computeFlags reads.
func positiveFlag(c *cobra.Command) {
	c.Flags().String("positive", "", "the positive `class` (default: the rarest)")
}

func decisionFlags(c *cobra.Command) *engine.PredictOptions {
	o := &engine.PredictOptions{}
	c.Flags().Float64Var(&o.Bias, "bias", 0, "θ, taken off the positive class's distance")
	c.Flags().Float64Var(&o.Reject, "reject", 0, "give no class to a sample whose `margin` (0 to 1) is below this")
	c.Flags().IntVar(&o.Threads, "threads", 0, "cores to use (default: all)")
	return o
}
