package main

import (
	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/internal/output"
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
