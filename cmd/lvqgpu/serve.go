package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/bridge"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "serve-python",
		Short:  "Answer the Python package, on standard input and output",
		Hidden: true,
		Args:   arguments(),
		RunE: func(c *cobra.Command, _ []string) error {
			server := bridge.Server{Summarise: summarise, SummariseTest: summariseTest, Grace: grace}
			return server.Serve(c.Context(), c.InOrStdin(), c.OutOrStdout())
		},
	}
}

// summarise gives what study prints. Without a folder, it names no file.
func summarise(r *study.Result, dir string, tell func(string)) string {
	shown := *r
	if dir == "" {
		shown.Model = nil
	}
	return capture(tell, func(c *cobra.Command) {
		noticeFailures(c, r)
		printStudy(c, &shown, dir)
	})
}

// summariseTest gives what eval prints.
func summariseTest(e *engine.Evaluation, tell func(string)) string {
	return capture(tell, func(c *cobra.Command) {
		noticeUnknownCounts(c, e.Unknown)
		printEvaluation(c, e)
	})
}

// capture gives what a command prints, and tells its notices.
func capture(tell func(string), command func(*cobra.Command)) string {
	var text, notices strings.Builder
	c := &cobra.Command{}
	c.SetOut(&text)
	c.SetErr(&notices)
	command(c)
	for line := range strings.Lines(notices.String()) {
		tell(strings.TrimSpace(strings.TrimPrefix(line, "lvqgpu:")))
	}
	return text.String()
}
