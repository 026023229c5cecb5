package testenv

import (
	"runtime"
	"sync"
	"testing"
)

// witness records how a test was ended.
type witness struct {
	testing.TB
	end string
}

func (w *witness) Fatal(...any) { w.stop("failed") }
func (w *witness) Skip(...any)  { w.stop("skipped") }

func (w *witness) stop(end string) {
	w.end = end
	runtime.Goexit()
}

func TestWhatIsMissingFailsOnlyInCI(t *testing.T) {
	for _, variable := range []string{"LVQGPU_SHARED", "LVQGPU_PYTHON", "LVQGPU_CUDA_HOME"} {
		t.Setenv(variable, "")
	}
	needs := map[string]func(testing.TB) string{
		"data":    func(t testing.TB) string { return Shared(t, "data") },
		"Python":  Python,
		"CUDA":    CUDAHome,
		"program": func(t testing.TB) string { return Program(t, "no-such-program") },
	}
	for ci, want := range map[string]string{"": "skipped", "true": "failed"} {
		t.Setenv("CI", ci)
		for name, need := range needs {
			w := &witness{TB: t}
			var test sync.WaitGroup
			test.Go(func() { need(w) })
			test.Wait()
			if w.end != want {
				t.Errorf("CI=%q without %s: the test %q, want %q", ci, name, w.end, want)
			}
		}
	}
}
