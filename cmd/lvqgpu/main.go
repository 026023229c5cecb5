// Command lvqgpu trains, validates and applies Learning Vector Quantization classifiers.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After one signal has asked for a clean stop, the next ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// The exit statuses.
const (
	done = iota
	failed
	wrongUsage
)

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "lvqgpu",
		Short: "Learning Vector Quantization for spectra and histograms, a whole study at a time",
		Example: `  lvqgpu study example:spectra --splits 100
  lvqgpu train data.csv -o model.lvq
  lvqgpu predict model.lvq new.csv`,
		SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(
		trainCommand(),
		predictCommand(),
		evalCommand(),
		studyCommand(),
		mergeCommand(),
		reproduceCommand(),
		inspectCommand(),
		reportCommand(),
		exportCommand(),
		gradcheckCommand(),
		benchCommand(),
		devicesCommand(),
		versionCommand(),
	)
	// Whatever cobra refuses before a command starts is wrong usage.
	started := false
	for _, c := range root.Commands() {
		work := c.RunE
		c.RunE = func(c *cobra.Command, args []string) error {
			started = true
			return work(c, args)
		}
	}
	out := &checkedWriter{Writer: stdout}
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(out)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		err = out.err
	}
	_, misused := errors.AsType[engine.UsageError](err)
	switch {
	case err == nil:
		return done
	case ctx.Err() != nil:
		notice(stderr, "interrupted")
	case misused || !started:
		notice(stderr, usage.Sprintf(asFlag, "%v\nSee '%s --help'.", err, command.CommandPath()))
		return wrongUsage
	default:
		notice(stderr, usage.Spell(asFlag, err))
	}
	return failed
}

// checkedWriter keeps the first error, so that a result lost to a full disk fails the command.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if w.err == nil {
		w.err = err
	}
	return n, err
}
