package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/device"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// asFlag spells a setting's name as the command line has it.
func asFlag(setting string) string {
	switch setting {
	case "output":
		return "-o"
	case "name": // reproduce takes it as an argument
		return "NAME"
	}
	return "--" + setting
}

// refuseZero refuses a value that the engine would take for "not given", such as a shell's unset variable.
func refuseZero(c *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := c.Flags().Lookup(name); flag.Changed && flag.Value.String() == flag.DefValue {
			return usage.Mistakef("--%s can't be %q", name, flag.DefValue)
		}
	}
	return nil
}

// arguments expects the named arguments, of which those in brackets are optional.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		optional := strings.Count(strings.Join(names, ""), "[")
		if len(args) < len(names)-optional || len(args) > len(names) {
			return fmt.Errorf("expected the arguments [%s], got %q", strings.Join(names, " "), args)
		}
		return nil
	}
}

// choices offers a flag's values to the shell's completion.
func choices(c *cobra.Command, flag string, values ...string) {
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// defaultFirst lists a flag's values, of which the first is the default.
func defaultFirst(values []string) string {
	return values[0] + " (default), " + strings.Join(values[1:], ", ")
}

func jsonFlag(c *cobra.Command) *bool { return c.Flags().Bool("json", false, "print one JSON object") }

// settingFlags adds a flag for each field of engine.Config. Its result gives those that were set.
func settingFlags(c *cobra.Command) func() engine.Grid {
	for _, s := range engine.Settings() {
		help := s.Help
		if s.Values != nil {
			help += ": " + defaultFirst(s.Values)
		}
		if s.Name == "cost-matrix" {
			c.Flags().Var(&costList{}, s.Name, "CSV `file` with a row for each true class, or "+help)
		} else {
			c.Flags().Var(&valueList{}, s.Name, help)
		}
		if s.Values != nil {
			choices(c, s.Name, s.Values...)
		}
	}
	return func() engine.Grid {
		grid := engine.Grid{}
		for _, s := range engine.Settings() {
			if flag := c.Flags().Lookup(s.Name); flag.Changed {
				grid[s.Name] = flag.Value.(interface{ values() []string }).values()
			}
		}
		return grid
	}
}

// valueList is a flag whose values are parted by commas.
type valueList []string

func (v *valueList) String() string   { return strings.Join(*v, ",") }
func (*valueList) Type() string       { return "value" }
func (v *valueList) values() []string { return *v }

func (v *valueList) Set(text string) error {
	*v = append(*v, strings.Split(text, ",")...)
	return nil
}

// costList is a valueList of cost matrices. It holds a file's costs as text, so that no model or study needs the file.
type costList struct{ valueList }

func (l *costList) Set(text string) (err error) {
	for value := range strings.SplitSeq(text, ",") {
		if _, absent := os.Stat(value); absent == nil || !strings.Contains(value, "-as-") {
			if value, err = engine.ReadCostMatrix(value); err != nil {
				return err
			}
		}
		l.valueList = append(l.valueList, value)
	}
	return nil
}

// computeFlags adds the flags that say where and how to compute. Its result gives them, checked.
func computeFlags(c *cobra.Command) func() (engine.Options, error) {
	o, f := engine.Options{}, c.Flags()
	f.StringVar(&o.Device, "device", device.Names[0], "auto, cpu, cuda (all GPUs) or cuda:N")
	f.StringVar(&o.Precision, "precision", "", "float32 or float64 (default: the least that the distance allows)")
	f.Uint64Var(&o.Seed, "seed", 0, "decides everything that is random")
	f.IntVar(&o.Threads, "threads", 0, "cores to use; results don't depend on it (default: all)")
	choices(c, "device", device.Names...)
	choices(c, "precision", "float32", "float64")
	return func() (engine.Options, error) {
		o.Notice = func(text string) { notice(c.ErrOrStderr(), text) }
		o.Spell = asFlag
		o.Progress = progressBar(c.ErrOrStderr())
		o.Positive, _ = f.GetString("positive")
		o.KeepMetric, _ = f.GetBool("keep-metric")
		return o, o.Check()
	}
}

// positiveFlag adds the flag for the positive class, which computeFlags reads.
func positiveFlag(c *cobra.Command) {
	c.Flags().String("positive", "", "the positive `class` (default: the rarer of two, else none)")
}

// keepMetricFlag adds the flag that computeFlags reads for Options.KeepMetric.
func keepMetricFlag(c *cobra.Command) *bool {
	return c.Flags().Bool("keep-metric", false, "save all of Ω or the whitening, which can hold the training rows")
}

// decisionFlags adds the flags that say how scores become classes.
func decisionFlags(c *cobra.Command) *engine.PredictOptions {
	o, f := &engine.PredictOptions{}, c.Flags()
	f.Float64Var(&o.Bias, "bias", 0, "θ, taken off the distance of the positive class, or else of the rarest")
	f.Float64Var(&o.Reject, "reject", 0, "give no class to a sample whose `margin` (0 to 1) is below this")
	f.IntVar(&o.Threads, "threads", 0, "cores to use (default: all)")
	return o
}

// perGroupFlag adds the flag for PredictOptions.PerGroup.
func perGroupFlag(c *cobra.Command, o *engine.PredictOptions) {
	c.Flags().BoolVar(&o.PerGroup, "per-group", false, "one result for each specimen, from its replicates")
}
