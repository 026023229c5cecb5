package engine_test

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
)

func TestSamplesOfUnknownClassesAreFalsePositives(t *testing.T) {
	line := func(labels []string, values ...float64) *data.Dataset {
		return data.FromMatrix(mat.NewDense(len(values), 1, values), labels)
	}
	config := engine.Config{Model: "glvq", Epochs: -1}
	model := Must(engine.Fit(t.Context(), line([]string{"a", "a", "b", "b"}, -1, 1, 9, 11), config, OnCPU))
	// One x is taken for a. The other two and the y are taken for b, and outscore it.
	test := line([]string{"a", "a", "b", "b", "x", "x", "x", "y"}, 0, 1, 9, 10, 2, 12, 13, 14)
	e := Must(model.Evaluate(t.Context(), test, engine.PredictOptions{}))
	got := fmt.Sprintf("%v %v %.4f %v %.4f %v %v %v %q", e.Accuracy, e.BalancedAccuracy, e.Specificity, e.Sensitivity,
		e.AUC, e.Majority, e.Unknown, e.UnknownAs, e.Positive)
	if want := `0.5 0.5 [0.8333 0.5000] [1 1] 0.7500 {0.375 x} map[x:3 y:1] [1 3] ""`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
