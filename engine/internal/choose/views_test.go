package choose_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

// changed gives a copy of a dataset with some rows changed.
func changed(d *data.Dataset, rows []int, change func(row []float64)) *data.Dataset {
	x := MatrixOf(d)
	for _, row := range rows {
		change(x.RawRowView(row))
	}
	other := *d
	other.X = data.FromMatrix(x, nil).X
	return &other
}

func stretched(d *data.Dataset, ppm float64) *data.Dataset {
	return changed(d, Span(0, len(d.Labels)), func(row []float64) {
		var curve interp.PiecewiseLinear
		Must(0, curve.Fit(d.Axis, row))
		for j, at := range d.Axis {
			row[j] = curve.Predict(at / (1 + ppm/1e6))
		}
	})
}

func TestRealSpectraMayBeStretched(t *testing.T) {
	whole := Must(data.Read(testenv.Shared(t, "data", "isolates_maldi.csv"), data.Options{}))
	groups := slices.Compact(slices.Sorted(slices.Values(whole.Groups)))
	var train, test []int
	for row, group := range whole.Groups {
		if slices.Index(groups, group)%4 == 0 {
			test = append(test, row)
		} else {
			train = append(train, row)
		}
	}
	accuracy := func(m *engine.Model, ppm float64) float64 {
		unseen := stretched(dataset.Subset(whole, test), ppm)
		return float64(Must(m.Evaluate(t.Context(), unseen, engine.PredictOptions{})).Accuracy)
	}
	fit := func(c engine.Config) *engine.Model {
		return Must(engine.Fit(t.Context(), dataset.Subset(whole, train), c, OnCPU))
	}
	unaligned := fit(engine.Config{Preprocess: "zscore+whiten", Calibrate: "off"})
	usual := accuracy(unaligned, 0)
	if got := accuracy(unaligned, 2000); got > usual-0.05 {
		t.Errorf("without align, a stretch takes the accuracy only from %v to %v", usual, got)
	}
	for _, c := range []engine.Config{{Preprocess: "align+zscore+whiten", Calibrate: "off"}, {}} {
		m := fit(c)
		for _, ppm := range []float64{0, 2000, -2000} {
			if got := accuracy(m, ppm); got < usual-0.03 {
				t.Errorf("%v at %v ppm: an accuracy of %v, against %v", c, ppm, got, usual)
			}
		}
	}
}

func TestTheDefaultTakesTheBaselineOffMassSpectra(t *testing.T) {
	d := data.Spectra(30, 4000, 2, 1)
	d = changed(d, []int{7}, func(row []float64) { floats.Span(row, 0, -1) }) // which the steps refuse
	m := Must(engine.Fit(t.Context(), d, engine.Config{}, OnCPU))
	if !strings.HasPrefix(m.Config.Preprocess, "bin+clip+sqrt+savgol:5+snip:20+align+tic+") || m.Counts[1] != 14 {
		t.Errorf("got %v, of %v samples", m.Config, m.Counts)
	}
}

func TestClassesThatDifferOnlyInWhatTheUsualStepsRemoveAreLearnt(t *testing.T) {
	d := data.Spectra(60, 1500, 1, 1)
	var odd []int
	for row := 1; row < 60; row += 2 {
		odd, d.Labels[row] = append(odd, row), "strong"
	}
	d = changed(d, odd, func(row []float64) { floats.Scale(4, row) })
	m := Must(engine.Fit(t.Context(), d, engine.Config{}, OnCPU))
	if !strings.HasPrefix(m.Config.Preprocess, "zscore+blind") || m.Choice.Accuracy < 0.95 {
		t.Errorf("got %+v", m.Choice)
	}
}

func TestAnAlignedModelDependsOnItsTrainingRowsAlone(t *testing.T) {
	d := data.Spectra(36, 1000, 2, 1)
	other := changed(d, Span(30, 36), slices.Reverse)
	for _, c := range []engine.Config{{}, {Preprocess: "align+peaks+asinh+zscore", Epochs: 3}} {
		run, neighbour := engine.Run{Config: c, Train: Span(0, 30), Test: Span(30, 36)}, engine.Run{Config: c}
		together := FitRuns(t, d, OnCPU, neighbour, run)[1]
		if !bytes.Equal(Encoded(together), Encoded(FitRuns(t, other, OnCPU, run)[0])) {
			t.Errorf("%v: the bytes differ", c)
		}
	}
}

func TestTheReferenceOfAlignGivesNoRowAway(t *testing.T) {
	d := data.Spectra(30, 1000, 2, 1)
	hidden := func(steps string) float64 {
		m := Must(engine.Fit(t.Context(), d, engine.Config{Preprocess: steps, Epochs: 3}, OnCPU))
		return LeastResidual(d, ArraysIn(Encoded(m))...)
	}
	if with, without := hidden("align+zscore+whiten"), hidden("zscore+whiten"); with < 0.8*without {
		t.Errorf("%v of a row is hidden, against %v without align", with, without)
	}
}

func TestAStudyAveragesRelevancesOverSplitsWithOtherColumns(t *testing.T) {
	d := data.Spectra(24, 4000, 2, 1)
	for steps, want := range map[string]int{"auto": 4000, "bin:1000+snip+peaks+zscore": 1000} {
		spec := study.Spec{Folds: 2, Details: true, Settings: []engine.Config{{Model: "auto", Preprocess: steps}}}
		r := Must(study.Run(t.Context(), d, spec, OnCPU))
		if got := r.Configs[0].Relevances.Mean; len(got) != want || math.Abs(floats.Sum(got)-1) > 1e-4 {
			t.Errorf("%s: %d relevances, which sum to %v", steps, len(got), floats.Sum(got))
		}
	}
}
