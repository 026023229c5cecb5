package engine_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

// varied covers each way of making a space, and each optimiser.
var varied = configs(
	everyModel+" epochs=8",
	"model=glvq,gmlvq,rslvq,lvq1 preprocess=none,tic,zscore,msc+whiten lr=1e-7 batch-size=0,4 epochs=3 init=half-mean",
	"rank=3 omega-init=random preprocess=tic lr=1e-6 epochs=5",
	"model=gmlvq,lgmlvq rank=2 logdet=0.01 prototypes=2 matrices=class optimizer=lbfgs,waypoint,adam,sgd epochs=6",
	"model=rslvq,mrslvq variances=learnt priors=uniform class-weights=balanced epochs=6",
	"distance=kl preprocess=none epochs=6",
)

var shapes = map[string]*data.Dataset{"wide": blobs(36, 50, 3, 1), "tall": blobs(60, 7, 4, 2)}

func TestARunInABatchEqualsTheRunAlone(t *testing.T) {
	for name, d := range shapes {
		var runs []engine.Run
		for _, c := range varied {
			runs = append(runs, engine.Run{Config: c, Train: span(0, 30), Seed: 1}, engine.Run{Config: c, Train: span(5, 36), Seed: 2})
		}
		small := exactly
		small.Memory = 2 << 20
		together, inBatches := fitRuns(t, d, exactly, runs...), fitRuns(t, d, small, runs...)
		for i, run := range runs {
			alone := encoded(fitRuns(t, d, exactly, run)[0])
			if !bytes.Equal(alone, encoded(together[i])) || !bytes.Equal(alone, encoded(inBatches[i])) {
				t.Errorf("%s, %v: the model depends on its batch", name, run.Config)
			}
		}
	}
}

func TestThreadsChangeNoByte(t *testing.T) {
	for _, d := range []*data.Dataset{blobs(2200, 150, 3, 1), blobs(130, 1200, 2, 1)} {
		for _, c := range configs("epochs=3", "distance=renyi model=grlvq epochs=3", "model=glvq prototypes=2 epochs=3") {
			want := encoded(must(engine.Fit(t.Context(), d, c, engine.Options{Threads: 1, Device: "cpu"})))
			if got := encoded(must(engine.Fit(t.Context(), d, c, engine.Options{Threads: 7, Device: "cpu"}))); !bytes.Equal(got, want) {
				t.Errorf("%v: the bytes differ", c)
			}
		}
	}
}

func TestATestRowChangesNoParameter(t *testing.T) {
	for name, d := range shapes {
		x := matrixOf(d)
		for j := range x.RawRowView(33) {
			x.RawRowView(33)[j] *= float64(1 + j%5)
		}
		changed := data.FromMatrix(x, d.Labels)
		for _, c := range varied {
			run := engine.Run{Config: c, Train: span(0, 30), Test: span(30, 36), Curve: true}
			if off := difference(t, fitRuns(t, changed, exactly, run)[0], fitRuns(t, d, exactly, run)[0], d); !(off <= 1e-6) {
				t.Errorf("%s, %v: off by %g", name, c, off)
			}
		}
	}
}

func TestReductionChangesNothing(t *testing.T) {
	d, unseen := data.Spectra(40, 300, 3, 1), data.Spectra(50, 300, 3, 2)
	for _, c := range configs(
		"model=glvq,gmlvq,lgmlvq,rslvq,mrslvq,lvq1 preprocess=auto,zscore,tic",
		"rank=1,4 omega-init=auto,random optimizer=lbfgs,waypoint,sgd prototypes=2 epochs=10",
		"model=glvq,gmlvq lr=1e-3 preprocess=none batch-size=0,1 init=half-mean epochs=10",
		"logdet=0.01 rank=5", "model=rslvq variances=learnt epochs=20",
	) {
		reduced := must(engine.Fit(t.Context(), d, c, exactly))
		c.Reduce = "off"
		if off := difference(t, reduced, must(engine.Fit(t.Context(), d, c, exactly)), unseen); !(off <= 1e-6) {
			t.Errorf("%v: off by %g", c, off)
		}
	}
}

// The curve comes from the training coordinates, and the prediction from the saved model.
func TestAFittedRunPredictsAsItsSavedModel(t *testing.T) {
	for name, d := range shapes {
		for _, c := range varied {
			run := engine.Run{Config: c, Train: span(0, 24), Test: span(24, 36), Curve: true}
			trainer := must(engine.NewTrainer(d, exactly))
			must(0, trainer.Fit(t.Context(), []engine.Run{run}, func(_ int, f *engine.Fitted) error {
				got := must(f.Predict(t.Context(), run.Test))
				want := must(must(engine.Decode(encoded(must(f.Model())))).Predict(t.Context(), d, engine.PredictOptions{}))
				if off := check.RelativeError(got.Scores.Data, want.Scores.Data[24*want.Scores.Cols:36*want.Scores.Cols]); !(off <= 1e-9) {
					t.Errorf("%s, %v: the scores are off by %g", name, c, off)
				}
				wrong := 0.0
				for i, row := range run.Test {
					if got.Classes[i] != trainer.ClassOf[row] {
						wrong += 1.0 / 12
					}
				}
				// Learnt variances also weigh the part of a sample outside the span, which a curve lacks.
				if last := f.Curve[len(f.Curve)-1]; math.Abs(last.TestError-wrong) > 1e-9 && c.Variances != "learnt" {
					t.Errorf("%s, %v: the curve ends at %v, the prediction at %v", name, c, last.TestError, wrong)
				}
				return nil
			}))
		}
	}
}

func TestExplicitRatesAreInTheDataUnits(t *testing.T) {
	// dJ = 1 and dK = 9 for both samples that are off their class's mean, by hand.
	x := mat.NewDense(4, 1, []float64{-1, 1, 4, 4})
	m := must(engine.FitMatrix(t.Context(), x, []string{"a", "a", "b", "b"},
		engine.Config{Model: "glvq", Preprocess: "none", Activation: "identity", LR: 0.5, Epochs: 1}, exactly))
	wantA := -0.5 / 4 * (2*25.0/(26*26)*2 + 2*9.0/(10*10)*-2)
	wantB := 4 - 0.5/4*(-2*1.0/(26*26)*10+-2*1.0/(10*10)*6)
	if got := flat(m.Prototypes); check.RelativeError(got, []float64{wantA, wantB}) > 1e-12 {
		t.Errorf("got %v, want %v and %v", got, wantA, wantB)
	}
}

func TestWhiteningIsAsDefined(t *testing.T) {
	for name, d := range shapes {
		m := must(engine.Fit(t.Context(), d, engine.Config{Model: "glvq", Epochs: engine.Zero}, exactly))
		z := matrixOf(d)
		rows, cols := z.Dims()
		z.Apply(func(_, j int, v float64) float64 { return (v - m.Mean[j]) * m.Scale[j] }, z)
		var covariance, metric mat.Dense
		covariance.Mul(z.T(), z)
		covariance.Scale(1/float64(rows), &covariance)
		ridge := 0.3 * mat.Trace(&covariance) / float64(min(rows-1, cols))
		for j := range cols {
			covariance.Set(j, j, covariance.At(j, j)+ridge)
		}
		must(0, metric.Inverse(&covariance))
		unseen := blobs(5, cols, 2, 9)
		var distances []float64
		for j := range m.Prototypes.Rows {
			delta := mat.NewVecDense(cols, nil)
			for k, v := range matrixOf(unseen).RawRowView(0) {
				delta.SetVec(k, (v-m.Prototypes.Row(j)[k])*m.Scale[k])
			}
			distances = append(distances, mat.Inner(delta, &metric, delta))
		}
		slices.Sort(distances)
		want := (distances[1] - distances[0]) / (distances[1] + distances[0])
		if got := must(m.Predict(t.Context(), unseen, engine.PredictOptions{})).Margins[0]; math.Abs(got-want) > 1e-9 {
			t.Errorf("%s: the margin is %v, want %v", name, got, want)
		}
	}
}

func TestBadDataNamesTheCauseAndTheRow(t *testing.T) {
	with := func(change func(x *mat.Dense)) *data.Dataset {
		x := matrixOf(shapes["tall"])
		change(x)
		return data.FromMatrix(x, shapes["tall"].Labels)
	}
	fit := func(d *data.Dataset, flags string) error {
		_, err := engine.Fit(t.Context(), d, configs(flags)[0], onCPU)
		return err
	}
	negative, zero := with(func(x *mat.Dense) { x.Set(4, 2, -0.1) }), with(func(x *mat.Dense) { clear(x.RawRowView(6)) })
	wantError(t, fit(negative, "distance=renyi"), "row 5", "feature 3 is negative")
	wantError(t, fit(zero, "distance=cauchy-schwarz"), "row 7", "zero")
	wantError(t, fit(zero, "distance=kl preprocess=none"), "row 7", "all zero")
	wantError(t, fit(with(func(x *mat.Dense) { x.Set(8, 0, math.Inf(1)) }), ""), "row 9", "infinite")
	wantError(t, fit(with(func(x *mat.Dense) { x.Zero() }), ""), "no feature varies")
	wantError(t, fit(with(func(x *mat.Dense) { x.Scale(1e200, x) }), ""), "too large")
	wantError(t, fit(data.FromMatrix(matrixOf(zero), slices.Repeat([]string{"ill"}, 60)), ""), `"ill"`, "two classes")
	wantError(t, fit(zero, "class-weights=x:2"), `no class "x"`)
	_, err := must(engine.Fit(t.Context(), shapes["tall"], engine.Config{Distance: "kl"}, onCPU)).Predict(t.Context(), negative, engine.PredictOptions{})
	wantError(t, err, "row 5", "negative")
	_, err = engine.Fit(t.Context(), zero, engine.Config{}, engine.Options{Memory: 1000})
	wantError(t, err, "needs about", "MB")
}

func TestASampleOnTwoPrototypesDoesNoHarm(t *testing.T) {
	// Both class means are (2, 3, 4), and so is a sample of each.
	x := mat.NewDense(8, 3, []float64{2, 3, 4, 1, 4, 4, 3, 2, 4, 2, 3, 4, 2, 2, 5, 2, 4, 3, 7, 1, 1, 6, 2, 1})
	d := data.FromMatrix(x, []string{"a", "a", "a", "b", "b", "b", "c", "c"})
	for _, c := range configs(everyModel+" preprocess=none optimizer=lbfgs,sgd", "model=glvq,gmlvq distance=euclidean,cauchy-schwarz preprocess=none lr=1e-4 batch-size=0,1") {
		m, err := engine.Fit(t.Context(), d, c, onCPU)
		if err != nil {
			t.Fatal(c, err)
		}
		if classes := must(m.Classify(t.Context(), x)); classes[6] != "c" || classes[7] != "c" || slices.Contains(classes[:6], "c") {
			t.Errorf("%v: %v", c, classes)
		}
	}
}

func TestTooHighARateFailsAndSparesItsNeighbours(t *testing.T) {
	d := must(data.Read("example:spectra", data.Options{}))
	var runs []engine.Run
	for _, c := range configs("distance=cauchy-schwarz activation=identity lr=1e-8,1,1.25e-3,1e38") {
		runs = append(runs, engine.Run{Config: c})
	}
	must(0, must(engine.NewTrainer(d, onCPU)).Fit(t.Context(), runs, func(i int, f *engine.Fitted) error {
		if errors.Is(f.Failure, engine.ErrFailedRun) != (i > 0) {
			t.Errorf("%v: %v, %v", runs[i].Config, f.Curve, f.Failure)
		}
		return nil
	}))
	_, err := engine.Fit(t.Context(), d, runs[1].Config, onCPU)
	wantError(t, err, "the cost rose", "lower rate")
}

func TestMissingValuesAreFilledFromTheTrainingRows(t *testing.T) {
	d := shapes["tall"]
	lacking, filled := matrixOf(d), matrixOf(d)
	lacking.Set(3, 1, math.NaN())
	filled.Set(3, 1, (mat.Sum(filled.Slice(0, 40, 1, 2))-filled.At(3, 1))/39)
	run := engine.Run{Train: span(0, 40)}
	a, b := fitRuns(t, data.FromMatrix(lacking, d.Labels), exactly, run)[0], fitRuns(t, data.FromMatrix(filled, d.Labels), exactly, run)[0]
	if off := difference(t, a, b, data.FromMatrix(lacking, nil)); !(off <= 1e-6) {
		t.Errorf("off by %g", off)
	}
}

func TestAClassMayBeAbsentFromTheTrainingRows(t *testing.T) {
	d := shapes["tall"]
	train := slices.DeleteFunc(span(0, 60), func(row int) bool { return row%4 == 1 })
	for _, c := range varied {
		m := fitRuns(t, d, onCPU, engine.Run{Config: c, Train: train, Test: []int{1, 5}, Curve: true})[0]
		if p := must(m.Predict(t.Context(), d, engine.PredictOptions{})); slices.Contains(p.Classes, 1) || !math.IsInf(p.Scores.Row(0)[1], -1) {
			t.Errorf("%v: %v", c, p.Scores.Row(0))
		}
	}
}

func TestClassWeightsFavourTheirClass(t *testing.T) {
	d := must(data.Read("example:pima", data.Options{}))
	sensitivity := func(weights string) float64 {
		m := must(engine.Fit(t.Context(), d, engine.Config{ClassWeights: weights}, onCPU))
		return float64(must(m.Evaluate(t.Context(), d, engine.PredictOptions{})).Sensitivity[m.Positive])
	}
	names, _ := d.Classes()
	if none, balanced, heavy := sensitivity("none"), sensitivity("balanced"), sensitivity(names[1]+":8"); !(none+0.05 < balanced && balanced+0.05 < heavy) {
		t.Errorf("sensitivities %v, %v and %v should rise", none, balanced, heavy)
	}
}
