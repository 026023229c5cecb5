package schedule_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

// offItsSavedModel gives the most by which a run's scores and margins differ, on any part of the rows.
func offItsSavedModel(t *testing.T, d *data.Dataset, o engine.Options, run engine.Run, parts ...[]int) (off float64) {
	t.Helper()
	Must(0, Must(engine.NewTrainer(d, o)).Fit(t.Context(), []engine.Run{run}, func(_ int, f *engine.Fitted) error {
		var got []*engine.Predictions
		for _, rows := range parts {
			got = append(got, Must(f.Predict(t.Context(), rows)))
		}
		want := Predictions(t, Must(engine.Decode(Encoded(Must(f.Model())))), d)
		for i, rows := range parts {
			first, end, classes := rows[0], rows[len(rows)-1]+1, want.Scores.Cols
			off = max(off, check.RelativeError(got[i].Scores.Data, want.Scores.Data[first*classes:end*classes]),
				check.RelativeError(got[i].Margins, want.Margins[first:end]))
		}
		return nil
	}))
	return off
}

func TestRowsAreScoredInTheSpanAsOnTheFeatures(t *testing.T) {
	d := Blobs(40, 70, 3, 5)
	for _, c := range Configs(
		"model=glvq,gmlvq,lgmlvq,rslvq preprocess=none,zscore,asinh+zscore+whiten,snv+zscore+blind+within:0.01 epochs=3",
		"model=glvq,gmlvq distance=angle preprocess=none,zscore+whiten epochs=3",
		"model=rslvq variances=learnt epochs=3",
	) {
		for _, o := range []engine.Options{Exactly, Whole} {
			run := engine.Run{Config: c, Train: Span(0, 27), Test: Span(27, 36)}
			if off := offItsSavedModel(t, d, o, run, run.Train, run.Test, Span(30, 40)); !(off <= 1e-9) {
				t.Errorf("%v, whole metric %v: off by %g", c, o.KeepMetric, off)
			}
		}
	}
}

func TestARunsRelevancesAreThoseOfItsModel(t *testing.T) {
	trainer := Must(engine.NewTrainer(data.Spectra(30, 450, 3, 1), engine.Options{Device: "cpu"}))
	var runs []engine.Run
	for _, c := range Configs("model=gmlvq,lgmlvq,grlvq preprocess=zscore,none calibrate=off", "model=gmlvq") {
		runs = append(runs, engine.Run{Config: c})
	}
	err := trainer.Fit(t.Context(), runs, func(run int, f *engine.Fitted) error {
		if got, want := Must(f.Relevances()), Must(f.Model()).Relevances(); !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("%v: the relevances differ", runs[run].Config)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhiteningInEachStepTrainsTheSameModel(t *testing.T) {
	d := Blobs(3100, 300, 3, 6)
	for _, c := range Configs("model=gmlvq,lgmlvq rank=4 prototypes=2 init=kmeans epochs=5") {
		run := engine.Run{Config: c, Train: Span(0, 3000), Test: Span(3000, 3100), Curve: true}
		if off := Difference(t, FitRuns(t, d, OnCPU, run)[0], FitRuns(t, d, Exactly, run)[0], d); !(off <= 1e-3) {
			t.Errorf("%v: off by %g", c, off)
		}
	}
}

func TestAGPUPreparesWideDataAsTheCPUDoes(t *testing.T) {
	standin.Use(t)
	d, onGPU := Shapes["wide"], Exactly
	onGPU.Device = "cuda"
	config := Configs("model=glvq preprocess=zscore+blind+within:0.01 optimizer=sgd epochs=2")[0]
	plain := engine.Run{Config: config, Train: Span(0, 25)}
	tested := plain
	tested.Test = Span(25, 36)
	models := FitRuns(t, d, onGPU, plain, tested)
	if !slices.Equal(Encoded(models[0]), Encoded(models[1])) {
		t.Error("the test rows change the bytes")
	}
	if off := Difference(t, models[0], FitRuns(t, d, Exactly, plain)[0], d); !(off <= 1e-9) {
		t.Errorf("off by %g", off)
	}
}
