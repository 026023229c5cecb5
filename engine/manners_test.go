package engine_test

import (
	"io"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
)

func errorOf[T any](_ T, err error) error { return err }

func TestNilEmptyAndRaggedDataAreErrors(t *testing.T) {
	ctx, labels := t.Context(), []string{"a", "b"}
	m := Must(engine.FitMatrix(ctx, mat.NewDense(2, 2, []float64{1, 2, 3, 5}), labels, engine.Config{}, OnCPU))
	for want, d := range map[string]*data.Dataset{
		"is nil":           nil,
		"no samples":       {},
		"no features":      {X: data.Matrix[float64]{{}, {}}, Labels: labels},
		"but 1 in row 2":   {X: data.Matrix[float64]{{1, 2}, {3}}, Labels: labels},
		"but 3 in row 2":   {X: data.Matrix[float32]{{1, 2}, {3, 4, 5}}, Labels: labels},
		"but 1 label":      {X: data.Matrix[float64]{{1, 2}, {3, 4}}, Labels: labels[:1]},
		"but 1 axis point": {X: data.Matrix[float64]{{1, 2}, {3, 4}}, Labels: labels, Axis: []float64{1}},
	} {
		WantError(t, errorOf(engine.Fit(ctx, d, engine.Config{}, OnCPU)), want)
		WantError(t, errorOf(engine.NewTrainer(d, OnCPU)), want)
		WantError(t, errorOf(m.Predict(ctx, d, engine.PredictOptions{})), want)
		WantError(t, errorOf(m.Evaluate(ctx, d, engine.PredictOptions{})), want)
		WantError(t, errorOf(m.Project(ctx, d, 2)), want)
		WantError(t, errorOf(engine.Suspects(ctx, d)), want)
	}
	for _, x := range []mat.Matrix{nil, (*mat.Dense)(nil), &mat.Dense{}, engine.Matrix{}} {
		WantError(t, errorOf(engine.FitMatrix(ctx, x, nil, engine.Config{}, OnCPU)), "no samples")
		WantError(t, errorOf(m.Classify(ctx, x)), "no samples")
	}
	unlabelled := data.FromMatrix(m.Prototypes, nil)
	WantError(t, errorOf(engine.Fit(ctx, unlabelled, engine.Config{}, OnCPU)), "no label")
	WantError(t, errorOf(m.Evaluate(ctx, unlabelled, engine.PredictOptions{})), "lacks labels")
	WantError(t, errorOf(m.Classify(ctx, mat.NewDense(1, 3, nil))), "3 features", "has 2")
	WantError(t, errorOf(engine.Decode(nil)), "not an lvqgpu model")
	WantError(t, m.Write(nil), "writer is nil")
}

func TestANilOrEmptyModelIsAnError(t *testing.T) {
	ctx, d := t.Context(), Shapes["tall"]
	for _, m := range []*engine.Model{nil, {}} {
		for _, err := range []error{
			errorOf(m.Predict(ctx, d, engine.PredictOptions{})),
			errorOf(m.Evaluate(ctx, d, engine.PredictOptions{})),
			errorOf(m.Classify(ctx, MatrixOf(d))),
			errorOf(m.Project(ctx, d, 2)),
			m.Prepare(),
			m.Write(io.Discard),
			m.Save(filepath.Join(t.TempDir(), "m.lvq")),
		} {
			WantError(t, err, "model is nil or empty")
		}
	}
}

func TestATrainerRefusesRowsThatItLacks(t *testing.T) {
	ctx, trainer := t.Context(), Must(engine.NewTrainer(Shapes["tall"], OnCPU))
	predictRow60 := func(_ int, f *engine.Fitted) error { return errorOf(f.Predict(ctx, []int{60})) }
	for want, run := range map[string]engine.Run{
		"run 1: expected rows": {Train: []int{0, -1}},
		"two classes":          {Train: []int{}},
		"each of 60 samples":   {ClassOf: []int{0, 1}},
		"rows from 0 to 59":    {},
	} {
		WantError(t, trainer.Fit(ctx, []engine.Run{run}, predictRow60), want)
	}
	WantError(t, trainer.Fit(ctx, []engine.Run{{}}, nil), "is nil")
}

func TestMatricesHaveNoGaps(t *testing.T) {
	d := Shapes["wide"]
	m := Must(engine.Fit(t.Context(), d, engine.Config{Model: "mrslvq", Rank: 3}, OnCPU))
	p, mapped := Predictions(t, m, d), Must(m.Project(t.Context(), d, 2))
	for i, x := range []engine.Matrix{
		m.Prototypes, m.Omega, m.StandardOmega(), p.Scores, p.Probabilities, mapped.Samples, mapped.Prototypes,
	} {
		if x.Rows < 2 || len(x.Data) != x.Rows*x.Cols || !mat.Equal(x, engine.Dense(x)) {
			t.Errorf("matrix %d has %d values for %d × %d", i, len(x.Data), x.Rows, x.Cols)
		}
	}
}
