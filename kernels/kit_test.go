package kernels

import (
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

func TestTheLargeTrainingsCatchSilentFaults(t *testing.T) {
	standin.Use(t)
	large := check.Large()
	training := large[slices.IndexFunc(large, func(c check.Training) bool {
		return strings.HasPrefix(c.Name, "glvq by sgd") && !c.Float64
	})]
	for _, fault := range []string{"", "zeros", "graphs", "tiles"} {
		t.Setenv("STANDIN_FAULT", fault)
		a, err := training.Agree(t.Context(), open(t, Wide), cpu.Backend{})
		if err != nil || a.OK != (fault == "") {
			t.Errorf("with the fault %q: %+v, %v", fault, a, err)
		}
	}
}

func TestPreparationsAgreeWithTheCPU(t *testing.T) {
	standin.Use(t)
	for _, p := range check.Preparations() {
		if a, err := p.Agree(t.Context(), open(t, 0), cpu.Backend{}); err != nil || !a.OK {
			t.Errorf("%+v, %v", a, err)
		}
	}
	training := check.Whitening("gmlvq", check.Size{Samples: 40, Features: 21, Classes: 2, PerClass: 1, Rank: 3})
	if a, err := training.Agree(t.Context(), open(t, Wide), cpu.Backend{}); err != nil || !a.OK {
		t.Errorf("%+v, %v", a, err)
	}
}
