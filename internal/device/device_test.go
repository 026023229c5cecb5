package device

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

// host gives a stand-in with an empty cache, on which a trial is small.
func host(t *testing.T) (s *standin.StandIn, cache string) {
	s, cache = standin.Use(t), t.TempDir()
	t.Setenv("LVQGPU_KERNEL_CACHE", cache)
	broad, serial, runs := broadSize, serialSize, broadRuns
	t.Cleanup(func() { broadSize, serialSize, broadRuns = broad, serial, runs })
	broadSize, serialSize, broadRuns = check.Usual, check.Usual, 1
	return s, cache
}

func choose(t *testing.T, version string, w Work) (name, notices string) {
	t.Helper()
	d, err := Open(t.Context(), Request{Version: version, Notice: func(format string, args ...any) {
		notices += fmt.Sprintf(format+"\n", args...)
	}}, w)
	if err != nil {
		t.Fatal(err)
	}
	return d.Name(), notices
}

var huge = Work{Operations: 1e14, Programs: 1}

func TestSmallWorkDoesNotWakeTheDriver(t *testing.T) {
	s, _ := host(t)
	before := s.Calls("cuInit")
	if name, _ := choose(t, "1", Work{Operations: 1e9, Programs: 1}); name != "cpu" || s.Calls("cuInit") != before {
		t.Errorf("chose %s, and started the driver %d times", name, s.Calls("cuInit")-before)
	}
}

func TestAWrongGPUIsNotUsedAndIsTriedOnce(t *testing.T) {
	host(t)
	t.Setenv("STANDIN_FAULT", "zeros")
	for i, version := range []string{"1", "1", "2"} {
		name, notices := choose(t, version, huge)
		if name != "cpu" || !strings.Contains(notices, "failed its check") || strings.Contains(notices, "once") != (i != 1) {
			t.Errorf("use %d chose %s:\n%s", i, name, notices)
		}
	}
}

func TestAFailingDriverMeansTheCPUAndANewTrial(t *testing.T) {
	s, _ := host(t)
	s.Fail("cuLaunchKernel", 1, 719)
	if name, notices := choose(t, "1", huge); name != "cpu" || !strings.Contains(notices, "a kernel failed") {
		t.Errorf("chose %s:\n%s", name, notices)
	}
	if _, notices := choose(t, "1", huge); !strings.Contains(notices, "once") || strings.Contains(notices, "failed") {
		t.Errorf("afterwards:\n%s", notices)
	}
}

func TestTheChoiceFollowsTheMeasuredTimes(t *testing.T) {
	_, cache := host(t)
	choose(t, "1", huge)
	paths, _ := filepath.Glob(filepath.Join(cache, "speeds-*"))
	entry, err := os.ReadFile(paths[0])
	var measured speeds
	if err != nil || json.Unmarshal(entry, &measured) != nil || measured.Failure != "" ||
		min(measured.Compile, measured.Step, measured.GPU, measured.CPU) <= 0 {
		t.Fatalf("measured %s, %v", entry, err)
	}
	// Each of these takes this CPU 10 s, and this GPU 1.1 s besides its programs and steps.
	entry, _ = json.Marshal(speeds{Open: 1, Compile: 2, Step: 1e-5, GPU: 1e-15, CPU: 1e-13})
	if err := os.WriteFile(paths[0], entry, 0o600); err != nil {
		t.Fatal(err)
	}
	for w, want := range map[Work]string{
		{Operations: 1e14, Programs: 4}:             "cuda",
		{Operations: 1e14, Programs: 5}:             "cpu",
		{Operations: 1e14, Programs: 1, Steps: 6e5}: "cuda",
		{Operations: 1e14, Programs: 1, Steps: 8e5}: "cpu",
	} {
		if name, notices := choose(t, "1", w); name != want {
			t.Errorf("%+v: expected %s:\n%s", w, want, notices)
		}
	}
}
