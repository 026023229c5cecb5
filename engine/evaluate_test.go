package engine_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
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

func TestAnEvaluationKnowsTheTrainingRows(t *testing.T) {
	all := Blobs(200, 12, 2, 1)
	model := Must(engine.Fit(t.Context(), dataset.Subset(all, Span(0, 100)), engine.Config{Model: "glvq"}, OnCPU))
	for _, c := range []struct {
		from, to, least, most int
		says                  string
	}{{0, 100, 100, 100, "these samples are"}, {70, 170, 20, 40, "about"}, {100, 200, 0, 0, ""}} {
		e := Must(model.Evaluate(t.Context(), dataset.Subset(all, Span(c.from, c.to)), engine.PredictOptions{}))
		if e.TrainingRows < c.least || e.TrainingRows > c.most || !strings.HasPrefix(e.Overlap(), c.says) {
			t.Errorf("rows %d to %d: got %d, %q", c.from, c.to, e.TrainingRows, e.Overlap())
		}
	}
}

func TestSpecimensAreScoredOnceEach(t *testing.T) {
	line := func(labels []string, values ...float64) *data.Dataset {
		return data.FromMatrix(mat.NewDense(len(values), 1, values), labels)
	}
	config := engine.Config{Model: "glvq", Epochs: -1}
	model := Must(engine.Fit(t.Context(), line([]string{"a", "a", "b", "b"}, -1, 1, 9, 11), config, OnCPU))
	test := line([]string{"a", "a", "a", "b", "b", "b"}, 0, 6, 2, 3, 4, 10)
	test.Groups = []string{"p", "p", "p", "q", "q", "r"}
	for perGroup, want := range map[bool]string{
		false: "6 3 0.500 [0.500 0.500] [{row 2 a b} {row 4 b a} {row 5 b a}]", true: "3 3 0.667 [0.500 1.000] [{q b a}]",
	} {
		e := Must(model.Evaluate(t.Context(), test, engine.PredictOptions{PerGroup: perGroup}))
		if got := fmt.Sprintf("%d %d %.3f %.3f %v", e.Samples, e.Groups, e.Accuracy, e.PPV, e.Mistakes); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	test.Labels[4] = "a"
	_, err := model.Evaluate(t.Context(), test, engine.PredictOptions{PerGroup: true})
	if err == nil || !strings.Contains(err.Error(), `row 5: the specimen "q" has the labels "b" and "a"`) {
		t.Errorf("got %v", err)
	}
}

func TestAModelOfOneClassIsScoredByWhatItAccepts(t *testing.T) {
	d := Blobs(400, 12, 2, 1)
	own := slices.DeleteFunc(Span(0, 200), func(row int) bool { return d.Labels[row] != d.Labels[0] })
	model := Must(engine.Fit(t.Context(), dataset.Subset(d, own), engine.Config{}, OnCPU))
	test := dataset.Subset(d, Span(200, 400))
	accepted := map[string]int{}
	for i, verdict := range Must(model.Predict(t.Context(), test, engine.PredictOptions{})).Verdicts {
		if verdict == engine.OK {
			accepted[test.Labels[i]]++
		}
	}
	e := Must(model.Evaluate(t.Context(), test, engine.PredictOptions{}))
	if len(e.Acceptance) != 2 || !math.IsNaN(float64(e.Accuracy)) {
		t.Fatalf("got %+v", e)
	}
	for _, a := range e.Acceptance {
		if a.Samples != 100 || a.Accepted != accepted[a.Label] || a.Interval.Low > a.Share || a.Interval.High < a.Share {
			t.Errorf("got %+v, want %d accepted", a, accepted[a.Label])
		}
	}
}
