package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/report"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/output"
)

var (
	modelKind = output.Kind{Name: "a model", Is: engine.IsModel}
	pageKind  = output.Kind{Name: "a report of lvqgpu's", Is: report.IsPage}
)

// forceFlag adds the flag that guardOf reads. Every command that writes a file has it.
func forceFlag(c *cobra.Command) {
	c.Flags().Bool("force", false, "let an output replace a file of another kind, though never an input")
}

// guardOf says what a command's outputs may replace.
func guardOf(c *cobra.Command, inputs ...string) output.Guard {
	force, _ := c.Flags().GetBool("force")
	return output.Guard{Inputs: inputs, Force: force}
}

// checkStudyReport refuses a study's folder, if it is there, in which the report would replace a user's file.
func checkStudyReport(guard output.Guard, dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil
	}
	return guard.Check(filepath.Join(dir, study.ReportFile), pageKind)
}
