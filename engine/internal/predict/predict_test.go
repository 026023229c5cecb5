package predict_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
)

// line has prototypes at 0 (three samples of "a") and at 4 (one of "b", the positive class).
func line(t *testing.T, c engine.Config) *engine.Model {
	c.Preprocess, c.Epochs, c.Calibrate = "none", engine.Zero, "off"
	x := mat.NewDense(4, 1, []float64{-1, 0, 1, 4})
	return Must(engine.FitMatrix(t.Context(), x, []string{"a", "a", "a", "b"}, c, Exactly))
}

func TestScoresMarginsBiasAndRejection(t *testing.T) {
	m, d := line(t, engine.Config{Model: "glvq"}), data.FromMatrix(mat.NewDense(2, 1, []float64{1, 2.1}), nil)
	p := Predictions(t, m, d)
	if !floats.EqualApprox(p.Scores.Data, []float64{8, -8, -0.8, 0.8}, 1e-12) ||
		!floats.EqualApprox(p.Margins, []float64{0.8, 0.8 / 8.02}, 1e-12) || p.Probabilities.Rows != 0 {
		t.Errorf("%+v", p)
	}
	for _, c := range []struct {
		engine.PredictOptions
		want []int
	}{
		{engine.PredictOptions{}, []int{0, 1}},
		{engine.PredictOptions{Bias: 7.9}, []int{0, 1}},
		{engine.PredictOptions{Bias: 8.1}, []int{1, 1}},
		{engine.PredictOptions{Bias: -0.9}, []int{0, 0}},
		{engine.PredictOptions{Reject: 0.2}, []int{0, engine.Rejected}},
	} {
		if got := Must(m.Predict(t.Context(), d, c.PredictOptions)).Classes; !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestPosteriorsFollowBayes(t *testing.T) {
	for priors, odds := range map[string]float64{"classes": 3, "uniform": 1} {
		m := line(t, engine.Config{Model: "rslvq", Sigma2: 2, Priors: priors})
		p := Predictions(t, m, data.FromMatrix(mat.NewDense(1, 1, []float64{1}), nil))
		odds *= math.Exp((9 - 1) / (2 * 2.0))
		if !floats.EqualApprox(p.Probabilities.Data, []float64{odds / (1 + odds), 1 / (1 + odds)}, 1e-12) {
			t.Errorf("%s priors: %v", priors, p.Probabilities.Data)
		}
	}
}

func TestEvaluationCountsUnknownClassesAsWrong(t *testing.T) {
	d := data.FromMatrix(mat.NewDense(4, 1, []float64{0, 4, 3, 4}), []string{"a", "b", "a", "c"})
	e := Must(line(t, engine.Config{Model: "glvq"}).Evaluate(t.Context(), d, engine.PredictOptions{}))
	if e.Accuracy != 0.5 || e.Unknown["c"] != 1 || e.BalancedAccuracy != 0.5 || math.Abs(float64(e.AUC)-11.0/12) > 1e-12 {
		t.Errorf("%+v", e)
	}
}

// byHand gives a plain model's distance from a sample to each class. For a mixture with uniform priors
// that is -2σ² ln Σ exp(-d/2σ²).
func byHand(m *engine.Model, x []float64) []float64 {
	distances := make([]float64, len(m.Classes))
	for class := range distances {
		var own []float64
		for j, c := range m.PrototypeClasses {
			if c == class {
				own = append(own, math.Pow(floats.Distance(x, m.Prototypes.Row(j), 2), 2))
			}
		}
		switch {
		case own == nil:
			distances[class] = math.Inf(1)
		case m.Variance > 0:
			floats.Scale(-1/(2*m.Variance), own)
			distances[class] = -2 * m.Variance * floats.LogSumExp(own)
		default:
			distances[class] = slices.Min(own)
		}
	}
	return distances
}

func TestTheDecisionIsAsDefined(t *testing.T) {
	const bias = 0.7
	d := Shapes["tall"]
	x := MatrixOf(d)
	for _, c := range Configs("model=glvq,rslvq priors=uniform prototypes=1,2,5 preprocess=none epochs=2") {
		withoutClass1 := slices.DeleteFunc(Span(0, 60), func(row int) bool { return row%4 == 1 })
		m := FitRuns(t, d, Exactly, engine.Run{Config: c, Train: withoutClass1})[0]
		p, decidedByBias := Must(m.Predict(t.Context(), d, engine.PredictOptions{Bias: bias})), 0
		for i, class := range p.Classes {
			distances := byHand(m, x.RawRowView(i))
			rival := func(k int) float64 { return slices.Min(slices.Delete(slices.Clone(distances), k, k+1)) }
			var scores []float64
			for k, own := range distances {
				scores = append(scores, rival(k)-own)
			}
			margin := scores[class] / (rival(class) + distances[class])
			if m.Variance > 0 {
				ours, theirs := p.Probabilities.At(i, class), math.Exp(-scores[class]/(2*m.Variance))*p.Probabilities.At(i, class)
				margin = (ours - theirs) / (ours + theirs)
				if sum := floats.Sum(p.Probabilities.Row(i)); math.Abs(sum-1) > 1e-12 || p.Probabilities.At(i, 1) != 0 {
					t.Errorf("%v, row %d: probabilities %v", c, i, p.Probabilities.Row(i))
				}
			}
			if margin < 0 {
				decidedByBias++
			}
			distances[m.Positive] -= bias
			if class != floats.MinIdx(distances) || !floats.EqualApprox(p.Scores.Row(i), scores, 1e-10) ||
				!(math.Abs(p.Margins[i]-margin) <= 1e-10) {
				t.Errorf("%v, row %d: class %d, %v, %v; want %v, %v", c, i, class, p.Scores.Row(i), p.Margins[i], scores, margin)
			}
		}
		if decidedByBias == 0 {
			t.Errorf("%v: the bias decided nothing", c)
		}
	}
}

func TestTheAngleIsAsDefined(t *testing.T) {
	x := mat.NewDense(2, 2, []float64{3, 0, 0, 5})
	c := engine.Config{Model: "glvq", Distance: "angle", Preprocess: "none", Epochs: engine.Zero}
	m := Must(engine.FitMatrix(t.Context(), x, []string{"east", "north"}, c, OnCPU))
	g := func(cosine float64) float64 { return (math.Exp(1-cosine) - 1) / (math.Exp(2) - 1) }
	got := Predictions(t, m, data.FromMatrix(mat.NewDense(1, 2, []float64{-3, 4}), nil)).Scores.Data
	if want := g(-0.6) - g(0.8); !floats.EqualApprox(got, []float64{-want, want}, 1e-14) {
		t.Errorf("got %v, want ±%v", got, want)
	}
}

func TestValuesThatOverflowGetNoClass(t *testing.T) {
	d := Shapes["tall"]
	for _, c := range Configs("model=glvq,gmlvq,rslvq distance=euclidean,angle preprocess=zscore epochs=1") {
		x := MatrixOf(d)
		x.Set(50, 1, 1e200)
		_, err := Must(engine.Fit(t.Context(), d, c, OnCPU)).Classify(t.Context(), x)
		WantError(t, err, "row 51", "too large")
	}
}

func TestAModelPredictsConcurrently(t *testing.T) {
	d := Blobs(200, 14, 3, 1)
	m := Must(engine.Load("../../../testdata/models/v1/lmrslvq.lvq"))
	results := make([]*engine.Predictions, 8)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = Must(m.Predict(t.Context(), d, engine.PredictOptions{})) })
	}
	group.Wait()
	for _, p := range results {
		if fmt.Sprint(p) != fmt.Sprint(results[0]) {
			t.Error("predictions differ")
		}
	}
}

// The runs of a batch take over each other's compiled predictors.
func TestEachRunPredictsAsItsOwnModel(t *testing.T) {
	d, rows := data.Spectra(30, 50, 3, 1), make([]int, 30)
	for i := range rows {
		rows[i] = i
	}
	var runs []engine.Run
	for _, model := range []string{"gmlvq", "lmrslvq", "grlvq"} {
		for first := range 4 {
			runs = append(runs, engine.Run{Config: engine.Config{Model: model, Epochs: 2}, Train: rows[first : first+24]})
		}
	}
	var last *engine.Fitted
	trainer := Must(engine.NewTrainer(d, engine.Options{Threads: 1}))
	err := trainer.Fit(t.Context(), runs, func(i int, f *engine.Fitted) error {
		if got := Must(f.Predict(t.Context(), rows)); !reflect.DeepEqual(got, Predictions(t, Must(f.Model()), d)) {
			t.Errorf("run %d predicts otherwise than its model", i)
		}
		last = f
		return nil
	})
	if _, late := last.Predict(t.Context(), rows); err != nil || late == nil {
		t.Errorf("the batch gave %v, and a prediction after it %v", err, late)
	}
}
