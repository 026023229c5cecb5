package schedule_test

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

func TestARunInABatchEqualsTheRunAlone(t *testing.T) {
	for name, d := range Shapes {
		var runs []engine.Run
		for _, c := range Varied {
			runs = append(runs, engine.Run{Config: c, Train: Span(0, 30), Seed: 1})
			runs = append(runs, engine.Run{Config: c, Train: Span(5, 36), Seed: 2})
		}
		small := Exactly
		small.Memory = 2 << 20
		together, inBatches := FitRuns(t, d, Exactly, runs...), FitRuns(t, d, small, runs...)
		for i, run := range runs {
			alone := Encoded(FitRuns(t, d, Exactly, run)[0])
			if !bytes.Equal(alone, Encoded(together[i])) || !bytes.Equal(alone, Encoded(inBatches[i])) {
				t.Errorf("%s, %v: the model depends on its batch", name, run.Config)
			}
		}
	}
}

func TestThreadsChangeNoByte(t *testing.T) {
	for _, d := range []*data.Dataset{Blobs(2200, 150, 3, 1), Blobs(130, 1200, 2, 1)} {
		for _, c := range Configs(
			"distance=euclidean,angle epochs=3", "distance=renyi model=grlvq epochs=3", "model=glvq prototypes=2 epochs=3",
		) {
			want := Encoded(Must(engine.Fit(t.Context(), d, c, engine.Options{Threads: 1, Device: "cpu"})))
			got := Encoded(Must(engine.Fit(t.Context(), d, c, engine.Options{Threads: 7, Device: "cpu"})))
			if !bytes.Equal(got, want) {
				t.Errorf("%v: the bytes differ", c)
			}
		}
	}
}

func TestATestRowChangesNoParameter(t *testing.T) {
	for name, d := range Shapes {
		x := MatrixOf(d)
		for j := range x.RawRowView(33) {
			x.RawRowView(33)[j] *= float64(1 + j%5)
		}
		changed := data.FromMatrix(x, d.Labels)
		for _, c := range Varied {
			run := engine.Run{Config: c, Train: Span(0, 30), Test: Span(30, 36), Curve: true}
			off := Difference(t, FitRuns(t, changed, Exactly, run)[0], FitRuns(t, d, Exactly, run)[0], d)
			if !(off <= 1e-6) {
				t.Errorf("%s, %v: off by %g", name, c, off)
			}
		}
	}
}

// The sizes give sets of one chunk, of several, and of several parts, which end anywhere in a vector.
func TestACurveChangesNoBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	few := Configs(
		"distance=euclidean,angle,kl epochs=3", "preprocess=msc epochs=3", "preprocess=zscore reduce=off epochs=3",
	)
	for d, configs := range map[*data.Dataset][]engine.Config{
		Shapes["wide"]: Varied, Shapes["tall"]: Varied, Blobs(260, 300, 2, 3): few[:2], Blobs(1300, 90, 3, 4): few,
	} {
		x := MatrixOf(d)
		samples, _ := x.Dims()
		x.Set(samples-1, 0, 1e36) // a wild test row
		var runs []engine.Run
		for _, c := range configs {
			cut := samples - 1 - rng.IntN(samples/4)
			for _, curve := range []bool{false, true} {
				runs = append(runs, engine.Run{Config: c, Train: Span(0, cut), Test: Span(cut, samples), Curve: curve})
			}
		}
		for _, o := range []engine.Options{OnCPU, Exactly} {
			models := FitRuns(t, data.FromMatrix(x, d.Labels), o, runs...)
			for i := 0; i < len(runs); i += 2 {
				if !bytes.Equal(WithoutHistory(models[i]), WithoutHistory(models[i+1])) {
					t.Errorf("%d of %d samples, %v, %+v: the bytes differ", len(runs[i].Train), samples, runs[i].Config, o)
				}
			}
		}
	}
}

func TestOnAGPUACurveChangesNoBit(t *testing.T) {
	standin.Use(t)
	o, d := engine.Options{Device: "cuda"}, Shapes["tall"]
	plain := engine.Run{Config: engine.Config{Model: "glvq", Optimizer: "sgd", Epochs: 2}, Train: Span(0, 41)}
	curved := plain
	curved.Test, curved.Curve = Span(41, 60), true
	if models := FitRuns(t, d, o, plain, curved); !bytes.Equal(WithoutHistory(models[0]), WithoutHistory(models[1])) {
		t.Error("the bytes differ")
	}
	testError := func(o engine.Options) (last float64) {
		Must(0, Must(engine.NewTrainer(d, o)).Fit(t.Context(), []engine.Run{curved}, func(_ int, f *engine.Fitted) error {
			last = f.Curve[len(f.Curve)-1].TestError
			return nil
		}))
		return last
	}
	if got, want := testError(o), testError(OnCPU); want == 0 || math.Abs(got-want) > 1e-6 {
		t.Errorf("the curve ends at %v, and on the CPU at %v", got, want)
	}
}

func TestARunThatWouldNotFitIsRefusedBeforeItIsAllocated(t *testing.T) {
	o, d := OnCPU, Blobs(1000, 8, 200, 1)
	o.Memory = 1 << 30
	for _, c := range Configs(
		"prototypes=10000", "model=glvq prototypes=500", "model=lgmlvq prototypes=100 rank=8 batch-size=999",
	) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := engine.Fit(t.Context(), d, c, o)
		runtime.ReadMemStats(&after)
		WantError(t, err, "needs about", "Prototypes")
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 200<<20 {
			t.Errorf("%v: %d bytes were allocated first", c, allocated)
		}
	}
}

func TestReductionChangesNothing(t *testing.T) {
	d, unseen := data.Spectra(40, 300, 3, 1), data.Spectra(50, 300, 3, 2)
	for _, c := range Configs(
		"model=glvq,gmlvq,lgmlvq,rslvq,mrslvq,lvq1 preprocess=auto,zscore,tic",
		"rank=1,4 omega-init=auto,random optimizer=lbfgs,waypoint,sgd prototypes=2 epochs=10",
		"model=glvq,gmlvq lr=1e-3 preprocess=none batch-size=0,1 init=half-mean epochs=10",
		"logdet=0.01 rank=5", "model=rslvq variances=learnt epochs=20",
		"distance=angle model=glvq,gmlvq,lgmlvq,rslvq preprocess=auto,none,zscore epochs=10",
		"distance=angle rank=2,5 omega-init=auto,random prototypes=2 epochs=10",
	) {
		reduced := Must(engine.Fit(t.Context(), d, c, Exactly))
		c.Reduce = "off"
		if off := Difference(t, reduced, Must(engine.Fit(t.Context(), d, c, Exactly)), unseen); !(off <= 1e-6) {
			t.Errorf("%v: off by %g", c, off)
		}
	}
}

// The curve comes from the training coordinates, and the prediction from the saved model.
func TestAFittedRunPredictsAsItsSavedModel(t *testing.T) {
	for name, d := range Shapes {
		for _, c := range Varied {
			run := engine.Run{Config: c, Train: Span(0, 24), Test: Span(24, 36), Curve: true}
			trainer := Must(engine.NewTrainer(d, Exactly))
			Must(0, trainer.Fit(t.Context(), []engine.Run{run}, func(_ int, f *engine.Fitted) error {
				got := Must(f.Predict(t.Context(), run.Test))
				want := Predictions(t, Must(engine.Decode(Encoded(Must(f.Model())))), d).Scores
				if off := check.RelativeError(got.Scores.Data, want.Data[24*want.Cols:36*want.Cols]); !(off <= 1e-9) {
					t.Errorf("%s, %v: the scores are off by %g", name, c, off)
				}
				wrong := 0.0
				for i, row := range run.Test {
					if got.Likeliest[i] != trainer.ClassOf[row] {
						wrong += 1.0 / 12
					}
				}
				// Learnt variances also weigh the part of a sample outside the span, and a curve lacks that and any
				// probabilities that costs could decide by.
				alike := c.Variances != "learnt" && c.CostMatrix == ""
				if last := f.Curve[len(f.Curve)-1]; alike && math.Abs(last.TestError-wrong) > 1e-9 {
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
	m := Must(engine.FitMatrix(t.Context(), x, []string{"a", "a", "b", "b"},
		engine.Config{Model: "glvq", Preprocess: "none", Activation: "identity", LR: 0.5, Epochs: 1}, Exactly))
	wantA := -0.5 / 4 * (2*25.0/(26*26)*2 + 2*9.0/(10*10)*-2)
	wantB := 4 - 0.5/4*(-2*1.0/(26*26)*10+-2*1.0/(10*10)*6)
	if got := m.Prototypes.Data; check.RelativeError(got, []float64{wantA, wantB}) > 1e-12 {
		t.Errorf("got %v, want %v and %v", got, wantA, wantB)
	}
}

func TestWhiteningIsAsDefined(t *testing.T) {
	for name, d := range Shapes {
		m := Must(engine.Fit(t.Context(), d, engine.Config{Model: "glvq", Epochs: engine.Zero}, Whole))
		z := MatrixOf(d)
		rows, cols := z.Dims()
		z.Apply(func(_, j int, v float64) float64 { return (v - m.Mean[j]) * m.Scale[j] }, z)
		var covariance, metric mat.Dense
		covariance.Mul(z.T(), z)
		covariance.Scale(1/float64(rows), &covariance)
		ridge := 0.3 * mat.Trace(&covariance) / float64(min(rows-1, cols))
		for j := range cols {
			covariance.Set(j, j, covariance.At(j, j)+ridge)
		}
		Must(0, metric.Inverse(&covariance))
		// This lies outside the rows' span, but within each feature's range.
		sample := make([]float64, cols)
		for k := range sample {
			sample[k] = m.Mean[k] + math.Sin(float64(k*k))/m.Scale[k]
		}
		unseen := data.FromMatrix(mat.NewDense(1, cols, sample), nil)
		var distances []float64
		for j := range m.Prototypes.Rows {
			delta := mat.NewVecDense(cols, nil)
			for k, v := range sample {
				delta.SetVec(k, (v-m.Prototypes.Row(j)[k])*m.Scale[k])
			}
			distances = append(distances, mat.Inner(delta, &metric, delta))
		}
		slices.Sort(distances)
		want := (distances[1] - distances[0]) / (distances[1] + distances[0])
		if got := Predictions(t, m, unseen).Margins[0]; math.Abs(got-want) > 1e-9 {
			t.Errorf("%s: the margin is %v, want %v", name, got, want)
		}
	}
}

func TestBadDataNamesTheCauseAndTheRow(t *testing.T) {
	with := func(change func(x *mat.Dense)) *data.Dataset {
		x := MatrixOf(Shapes["tall"])
		change(x)
		return data.FromMatrix(x, Shapes["tall"].Labels)
	}
	fit := func(d *data.Dataset, flags string) error {
		trainer, err := engine.NewTrainer(d, OnCPU) // unlike Fit, it leaves no row out
		if err != nil {
			return err
		}
		_, err = trainer.FitAll(t.Context(), Configs(flags)[0])
		return cmp.Or(err, trainer.Close())
	}
	negative, zero := with(func(x *mat.Dense) { x.Set(4, 2, -0.1) }), with(func(x *mat.Dense) { clear(x.RawRowView(6)) })
	WantError(t, fit(negative, "distance=renyi"), "row 5", "feature 3 is negative")
	WantError(t, fit(zero, "distance=cauchy-schwarz"), "row 7", "zero")
	WantError(t, fit(zero, "distance=kl preprocess=none"), "row 7", "all zero")
	WantError(t, fit(with(func(x *mat.Dense) { x.Set(8, 0, math.Inf(1)) }), ""), "row 9", "infinite")
	WantError(t, fit(with(func(x *mat.Dense) { x.Zero() }), ""), "no feature varies")
	WantError(t, fit(with(func(x *mat.Dense) { x.Scale(1e200, x) }), ""), "too large")
	twoOfAKind := data.FromMatrix(MatrixOf(zero).Slice(0, 2, 0, 7), []string{"ill", "ill"})
	WantError(t, fit(twoOfAKind, ""), `"ill"`, "two classes")
	WantError(t, fit(zero, "class-weights=x:2"), `no class "x"`)
	WantError(t, fit(zero, "distance=angle"), "row 7", "all zero")
	m := Must(engine.Fit(t.Context(), Shapes["tall"], engine.Config{Distance: "kl"}, OnCPU))
	_, err := m.Classify(t.Context(), MatrixOf(negative))
	WantError(t, err, "row 5", "negative")
	_, err = engine.Fit(t.Context(), zero, engine.Config{}, engine.Options{Memory: 1000})
	WantError(t, err, "needs about", "MB")
}

func TestASampleOnTwoPrototypesDoesNoHarm(t *testing.T) {
	// Both class means are (2, 3, 4), and so is a sample of each.
	x := mat.NewDense(8, 3, []float64{2, 3, 4, 1, 4, 4, 3, 2, 4, 2, 3, 4, 2, 2, 5, 2, 4, 3, 7, 1, 1, 6, 2, 1})
	d := data.FromMatrix(x, []string{"a", "a", "a", "b", "b", "b", "c", "c"})
	for _, c := range Configs(
		EveryModel+" preprocess=none optimizer=lbfgs,sgd",
		"model=glvq,gmlvq distance=euclidean,cauchy-schwarz preprocess=none lr=1e-4 batch-size=0,1",
	) {
		m, err := engine.Fit(t.Context(), d, c, OnCPU)
		if err != nil {
			t.Fatal(c, err)
		}
		classes := Must(m.Classify(t.Context(), x))
		if classes[6] != "c" || classes[7] != "c" || slices.Contains(classes[:6], "c") {
			t.Errorf("%v: %v", c, classes)
		}
	}
}

func TestTooHighARateFailsAndSparesItsNeighbours(t *testing.T) {
	d := Must(data.Read("example:spectra", data.Options{}))
	var runs []engine.Run
	for _, c := range Configs("distance=cauchy-schwarz activation=identity lr=1e-8,1,1.25e-3,1e38") {
		runs = append(runs, engine.Run{Config: c})
	}
	Must(0, Must(engine.NewTrainer(d, OnCPU)).Fit(t.Context(), runs, func(i int, f *engine.Fitted) error {
		if errors.Is(f.Failure, engine.ErrFailedRun) != (i > 0) {
			t.Errorf("%v: %v, %v", runs[i].Config, f.Curve, f.Failure)
		}
		return nil
	}))
	_, err := engine.Fit(t.Context(), d, runs[1].Config, OnCPU)
	WantError(t, err, "the cost rose", "lower rate")
}

func TestMissingValuesAreFilledFromTheTrainingRows(t *testing.T) {
	d := Shapes["tall"]
	lacking, filled := MatrixOf(d), MatrixOf(d)
	lacking.Set(3, 1, math.NaN())
	filled.Set(3, 1, (mat.Sum(filled.Slice(0, 40, 1, 2))-filled.At(3, 1))/39)
	run := engine.Run{Train: Span(0, 40)}
	a := FitRuns(t, data.FromMatrix(lacking, d.Labels), Exactly, run)[0]
	b := FitRuns(t, data.FromMatrix(filled, d.Labels), Exactly, run)[0]
	if off := Difference(t, a, b, data.FromMatrix(lacking, nil)); !(off <= 1e-6) {
		t.Errorf("off by %g", off)
	}
}

func TestAClassMayBeAbsentFromTheTrainingRows(t *testing.T) {
	d := Shapes["tall"]
	train := slices.DeleteFunc(Span(0, 60), func(row int) bool { return row%4 == 1 })
	for _, c := range Varied {
		m := FitRuns(t, d, OnCPU, engine.Run{Config: c, Train: train, Test: []int{1, 5}, Curve: true})[0]
		if p := Predictions(t, m, d); slices.Contains(p.Classes, 1) || !math.IsInf(p.Scores.Row(0)[1], -1) {
			t.Errorf("%v: %v", c, p.Scores.Row(0))
		}
	}
}

func TestClassWeightsFavourTheirClass(t *testing.T) {
	d := Must(data.Read("example:pima", data.Options{}))
	sensitivity := func(weights string) float64 {
		m := Must(engine.Fit(t.Context(), d, engine.Config{ClassWeights: weights}, OnCPU))
		return float64(Must(m.Evaluate(t.Context(), d, engine.PredictOptions{})).Sensitivity[m.Positive])
	}
	names, _ := d.Classes()
	none, balanced, heavy := sensitivity("none"), sensitivity("balanced"), sensitivity(names[1]+":8")
	if !(none+0.05 < balanced && balanced+0.05 < heavy) {
		t.Errorf("sensitivities %v, %v and %v should rise", none, balanced, heavy)
	}
}
