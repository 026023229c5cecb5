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
			server := bridge.Server{
				ModelKind: modelKind, PageKind: pageKind, Summarise: summarise, SummariseTest: summariseTest, Grace: grace,
			}
			return server.Serve(c.Context(), c.InOrStdin(), c.OutOrStdout())
		},
	}
}

func summariseTest(e *engine.Evaluation) string {
	var text strings.Builder
	c := &cobra.Command{}
	c.SetOut(&text)
	printEvaluation(c, e)
	return text.String()
}

// summarise gives what study prints. Without a folder, it names no file.
func summarise(r *study.Result, dir string, tell func(string)) string {
	var text, notices strings.Builder
	c := &cobra.Command{}
	c.SetOut(&text)
	c.SetErr(&notices)
	noticeFailures(c, r)
	for line := range strings.Lines(notices.String()) {
		tell(strings.TrimSpace(strings.TrimPrefix(line, "lvqgpu:")))
	}
	shown := *r
	if dir == "" {
		shown.Model = nil
	}
	printStudy(c, &shown, dir)
	return text.String()
}
