package engine_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

// bestPeer is the best test accuracy of sklvq, prosemble, logistic regression and ridge on each set's folds.
var bestPeer = map[string]float64{
	"arcene": 87.5, "isolates_maldi": 93.2, "mayonnaise_nir": 99.4, "coffee_ftir": 100,
	"strawberry_ftir": 97.6, "leaf_margin_hist": 81.4, "pima": 77.7,
}

func realSet(t *testing.T, name string) *data.Dataset {
	return Must(data.Read(testenv.Shared(t, "data/"+name+".csv"), data.Options{}))
}

func TestDefaultsOnRealData(t *testing.T) {
	var mean float64
	for name, peer := range bestPeer {
		d := realSet(t, name)
		trainer := Must(engine.NewTrainer(d, OnCPU))
		file := Must(os.ReadFile(testenv.Shared(t, "data/folds/"+name+".txt")))
		folds := Must(Must(split.New(trainer.ClassOf, d.Groups)).Given(bytes.NewReader(file)))
		runs, accuracies := make([]engine.Run, len(folds)), make([]float64, len(folds))
		for i, fold := range folds {
			runs[i] = engine.Run{Train: fold.Train, OnlyClasses: true}
		}
		Must(0, trainer.Fit(t.Context(), runs, func(i int, f *engine.Fitted) error {
			for k, class := range Must(f.Predict(t.Context(), folds[i].Test)).Classes {
				if class == trainer.ClassOf[folds[i].Test[k]] {
					accuracies[i] += 100 / float64(len(folds[i].Test))
				}
			}
			return nil
		}))
		accuracy := stat.Mean(accuracies, nil)
		mean += accuracy / float64(len(bestPeer))
		if accuracy < peer-3 {
			t.Errorf("%s: %.1f%%, against the best peer's %.1f%%", name, accuracy, peer)
		}
	}
	if mean < 90 {
		t.Errorf("the mean accuracy is %.2f%%", mean)
	}
}

// withoutZeros leaves out the rows that are all zero, which only the Euclidean distance takes.
func withoutZeros(d *data.Dataset) *data.Dataset {
	x, kept := MatrixOf(d), &data.Dataset{}
	var rows data.Matrix[float64]
	for i, label := range d.Labels {
		if floats.Norm(x.RawRowView(i), 1) > 0 {
			rows = append(rows, x.RawRowView(i))
			kept.Labels = append(kept.Labels, label)
		}
	}
	kept.X = rows
	return kept
}

func TestEveryDefaultLearnsAtAnyScale(t *testing.T) {
	for name := range bestPeer {
		whole := realSet(t, name)
		usable := withoutZeros(whole)
		hasNegatives := mat.Min(MatrixOf(whole)) < 0
		for _, c := range Configs(EveryModel) {
			d, distance := usable, graph.DistanceNamed(c.Distance)
			if distance == graph.Euclidean {
				d = whole
			}
			if hasNegatives && distance.Domain != graph.Real {
				_, err := engine.Fit(t.Context(), d, c, OnCPU)
				WantError(t, err, "is negative, which a divergence can't take")
				continue
			}
			var errorRates []float64
			for _, scale := range []float64{1, 1e-6, 1e6} {
				x := MatrixOf(d)
				x.Scale(scale, x)
				first, last := ends(t, data.FromMatrix(x, d.Labels), c)
				if last.Cost >= first.Cost || last.TrainError > first.TrainError+0.01 {
					t.Errorf("%s, %s %s: from %+v to %+v", name, c.Model, c.Distance, first, last)
				}
				errorRates = append(errorRates, last.TrainError)
			}
			if slices.Max(errorRates)-slices.Min(errorRates) > 1e-6 {
				t.Errorf("%s, %s %s: errors of %v at three scales", name, c.Model, c.Distance, errorRates)
			}
		}
	}
}

// ends gives both ends of a training's curve. Any error fails the test.
func ends(t *testing.T, d *data.Dataset, c engine.Config) (first, last engine.CurvePoint) {
	runs := []engine.Run{{Config: c}}
	runs[0].Config.Calibrate = "off"
	err := Must(engine.NewTrainer(d, OnCPU)).Fit(t.Context(), runs, func(_ int, f *engine.Fitted) error {
		first, last = f.Curve[0], f.Curve[1]
		return f.Failure
	})
	if err != nil {
		t.Errorf("%v: %v", c, err)
	}
	return first, last
}

func TestGradientsOnNearlyParallelSpectra(t *testing.T) {
	var names []string
	Must(0, engine.GradCheck(t.Context(), realSet(t, "mayonnaise_nir"), OnCPU, func(v engine.Verdict) {
		names = append(names, v.Name)
		if !v.OK {
			t.Errorf("%+v", v)
		}
	}))
	if len(names) < 61 {
		t.Errorf("%d verdicts", len(names))
	}
	for _, distance := range GridOf(EveryModel)["distance"] {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, " "+distance+",") }) {
			t.Errorf("no verdict on %s", distance)
		}
	}
}
