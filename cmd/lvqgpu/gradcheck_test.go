package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/lvqgpu/lvqgpu/engine"
)

func TestAMismatchFailsGradcheck(t *testing.T) {
	var out bytes.Buffer
	c := &cobra.Command{}
	c.SetOut(&out)
	err := printVerdicts(c, []engine.Verdict{{Name: "right", OK: true}, {Name: "wrong", Formula: 0.1}}, false)
	if err == nil || strings.Count(out.String(), "MISMATCH") != 1 {
		t.Errorf("%v:\n%s", err, &out)
	}
}
