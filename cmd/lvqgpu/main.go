// Command lvqgpu trains, validates and applies Learning Vector Quantization classifiers.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/memory"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After one signal has asked for a clean stop, the next ends the process at once.
	context.AfterFunc(ctx, stop)
	// By default the collector lets the heap double, whatever room there is for that.
	if room := memory.Headroom(); room < memory.Unlimited {
		debug.SetMemoryLimit(min(room/8*7, debug.SetMemoryLimit(-1)))
	}
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	output.Abandon()
	os.Exit(status)
}

// The exit statuses.
const (
	done = iota
	failed
	wrongUsage
)

// grace is how long a command may take to stop by itself, and to save what it has done.
const grace = 400 * time.Millisecond

// run gives a command's exit status. Once the context is done it waits only for the grace: a command may
// be blocked on a pipe or a lock, which no context can end. Every file is written whole or not at all, so
// nothing is lost by leaving it.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ended := make(chan int, 1)
	go func() { ended <- execute(ctx, args, stdin, stdout, stderr) }()
	select {
	case status := <-ended:
		return status
	case <-ctx.Done():
	}
	select {
	case status := <-ended:
		return status
	case <-time.After(grace):
	}
	told := make(chan struct{})
	go func() { // standard error may be the pipe that is blocked
		notice(stderr, interrupted)
		close(told)
	}()
	select {
	case <-told:
	case <-time.After(grace / 5):
	}
	return failed
}

const interrupted = "interrupted"

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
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
		convertCommand(),
		reportCommand(),
		exportCommand(),
		gradcheckCommand(),
		benchCommand(),
		devicesCommand(),
		versionCommand(),
		serveCommand(),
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
		notice(stderr, interrupted)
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
