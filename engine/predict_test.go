package engine_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
)

// line has prototypes at 0 (three samples of "a") and at 4 (one of "b", the positive class).
func line(t *testing.T, c engine.Config) *engine.Model {
	c.Preprocess, c.Epochs = "none", engine.Zero
	return must(engine.FitMatrix(t.Context(), mat.NewDense(4, 1, []float64{-1, 0, 1, 4}), []string{"a", "a", "a", "b"}, c, exactly))
}

func TestScoresMarginsBiasAndRejection(t *testing.T) {
	m, d := line(t, engine.Config{Model: "glvq"}), data.FromMatrix(mat.NewDense(2, 1, []float64{1, 2.1}), nil)
	p := must(m.Predict(t.Context(), d, engine.PredictOptions{}))
	if !floats.EqualApprox(p.Scores.Data, []float64{8, -8, -0.8, 0.8}, 1e-12) || !floats.EqualApprox(p.Margins, []float64{0.8, 0.8 / 8.02}, 1e-12) || p.Probabilities.Rows != 0 {
		t.Errorf("%+v", p)
	}
	for _, c := range []struct {
		engine.PredictOptions
		want []int
	}{
		{engine.PredictOptions{}, []int{0, 1}}, {engine.PredictOptions{Bias: 7.9}, []int{0, 1}}, {engine.PredictOptions{Bias: 8.1}, []int{1, 1}},
		{engine.PredictOptions{Bias: -0.9}, []int{0, 0}}, {engine.PredictOptions{Reject: 0.2}, []int{0, engine.Rejected}},
	} {
		if got := must(m.Predict(t.Context(), d, c.PredictOptions)).Classes; !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestPosteriorsFollowBayes(t *testing.T) {
	for priors, odds := range map[string]float64{"classes": 3, "uniform": 1} {
		m := line(t, engine.Config{Model: "rslvq", Sigma2: 2, Priors: priors})
		p := must(m.Predict(t.Context(), data.FromMatrix(mat.NewDense(1, 1, []float64{1}), nil), engine.PredictOptions{}))
		odds *= math.Exp((9 - 1) / (2 * 2.0))
		if !floats.EqualApprox(p.Probabilities.Data, []float64{odds / (1 + odds), 1 / (1 + odds)}, 1e-12) {
			t.Errorf("%s priors: %v", priors, p.Probabilities.Data)
		}
	}
}

func TestEvaluationCountsUnknownClassesAsWrong(t *testing.T) {
	d := data.FromMatrix(mat.NewDense(4, 1, []float64{0, 4, 3, 4}), []string{"a", "b", "a", "c"})
	e := must(line(t, engine.Config{Model: "glvq"}).Evaluate(t.Context(), d, engine.PredictOptions{}))
	if e.Accuracy != 0.5 || e.Unknown["c"] != 1 || e.BalancedAccuracy != 0.75 || e.AUC != 1 {
		t.Errorf("%+v", e)
	}
}

func TestProjectionKeepsTheModelsDistances(t *testing.T) {
	d := shapes["tall"]
	for _, c := range configs("model=glvq,grlvq,gmlvq epochs=3") {
		m := must(engine.Fit(t.Context(), d, c, exactly))
		projection, p := must(m.Project(t.Context(), d, 0)), must(m.Predict(t.Context(), d, engine.PredictOptions{}))
		var distances []float64
		for j := range projection.Prototypes.Rows {
			distances = append(distances, math.Pow(floats.Distance(projection.Samples.Row(0), projection.Prototypes.Row(j), 2), 2))
		}
		if want := slices.Min(distances[1:]) - distances[0]; math.Abs(p.Scores.Row(0)[0]-want) > 1e-9 {
			t.Errorf("%s: the score is %v, and on the axes %v", c.Model, p.Scores.Row(0)[0], want)
		}
	}
}
