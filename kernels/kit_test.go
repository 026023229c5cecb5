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
