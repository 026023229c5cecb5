package schedule_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

// faint has its classes in its smallest features, which training finds only slowly unless they are scaled.
func faint(seed uint64) *data.Dataset {
	const samples, features, classes = 90, 16, 3
	rng := rand.New(rand.NewPCG(seed, 1))
	x, labels := mat.NewDense(samples, features, nil), make([]string, samples)
	for i := range labels {
		labels[i] = strconv.Itoa(i % classes)
		for j := range features {
			v := rng.NormFloat64()
			if j == features-1-i%classes {
				v += 6
			}
			x.Set(i, j, v*math.Pow(0.7, float64(j)))
		}
	}
	return data.FromMatrix(x, labels)
}

func TestARunGoesOnExactlyWhileItsCostFallsFast(t *testing.T) {
	longer := 0
	for seed := range uint64(3) {
		d := faint(seed)
		for _, c := range Configs("model=gmlvq,grlvq,rslvq preprocess=none,zscore optimizer=lbfgs,waypoint,adam") {
			c.Calibrate = "off" // each inner fold has its own epochs
			usual := map[string]int{"lbfgs": 50, "waypoint": 100, "adam": 200}[c.Optimizer]
			m := Must(engine.Fit(t.Context(), d, c, OnCPU))
			costAfter, last := map[int]float64{}, m.History[len(m.History)-1].Epoch
			for _, p := range m.History {
				costAfter[p.Epoch] = p.Cost
			}
			for review := usual; review < last; review *= 2 {
				if costAfter[review/2]-costAfter[review] < 0.04 || c.Model == "rslvq" && costAfter[review] < 0.2 {
					t.Errorf("%v went on after %d epochs: %v", c, review, m.History)
				}
			}
			if last > usual {
				longer++
			}
			fixed := Must(engine.Fit(t.Context(), d, m.Config, OnCPU))
			if m.Config.Epochs != last || !bytes.Equal(WithoutHistory(m), WithoutHistory(fixed)) {
				t.Errorf("%v: after %d epochs, %v gives another model", c, last, m.Config)
			}
			if !bytes.Equal(WithoutHistory(m), WithoutHistory(FitRuns(t, d, OnCPU, engine.Run{Config: c})[0])) {
				t.Errorf("%v: the curve changed the model", c)
			}
			if fixed.Stopped == engine.Unfinished && m.Stopped != engine.Unfinished {
				t.Errorf("%v stopped while its cost was falling fast: %v", c, m.History)
			}
		}
	}
	if longer < 5 {
		t.Errorf("only %d runs went on past their usual epochs", longer)
	}
}

func TestRunsThatEndWhileFallingFastGetOneNotice(t *testing.T) {
	for grid, want := range map[string]string{
		"preprocess=none epochs=60,auto,0": "in 3 of 9 runs",
		"preprocess=zscore+whiten":         "",
		"optimizer=sgd epochs=4":           "in 3 of 3 runs",
	} {
		var notices []string
		o := OnCPU
		o.Notice = func(text string) {
			if strings.Contains(text, "falling fast") {
				notices = append(notices, text)
			}
		}
		spec := study.Spec{Settings: Configs("model=gmlvq " + grid), Folds: 3, NoNested: true}
		Must(study.Run(t.Context(), faint(1), spec, o))
		if len(notices) > 1 || !strings.Contains(strings.Join(notices, ""), want) || want == "" && notices != nil {
			t.Errorf("%s: got %q, want %q", grid, notices, want)
		}
	}
}

func TestAStudysCurveLastsAsLongAsItsLongestRun(t *testing.T) {
	for seed := range uint64(4) {
		spec := study.Spec{Settings: Configs("model=gmlvq preprocess=none"), Folds: 6, Details: true}
		cell := Must(study.Run(t.Context(), faint(seed), spec, OnCPU)).Configs[0]
		last := cell.Curve[len(cell.Curve)-1]
		if last.Epoch <= 50 || math.Abs(float64(last.Cost.Mean-cell.Cost.Mean)) > 1e-12 {
			t.Errorf("seed %d: the curve ends with %+v, and the runs with a cost of %v", seed, last, cell.Cost)
		}
	}
}

func TestOnAGPUEachRunEndsAtItsOwnReview(t *testing.T) {
	standin.Use(t)
	o, slow := engine.Options{Device: "cuda"}, engine.Config{Model: "gmlvq", Preprocess: "none", Calibrate: "off"}
	easy := make([]int, 90) // by the largest feature
	d := faint(1)
	for i := range easy {
		if MatrixOf(d).At(i, 0) > 0 {
			easy[i] = 1 + i%2
		}
	}
	runs := []engine.Run{{Config: slow}, {Config: slow, ClassOf: easy}}
	models := FitRuns(t, d, o, runs...)
	if a, b := models[0].Config.Epochs, models[1].Config.Epochs; a <= b {
		t.Errorf("the slow run took %d epochs, and the easy one %d", a, b)
	}
	for i, m := range models {
		runs[i].Config = m.Config
		if !bytes.Equal(WithoutHistory(m), WithoutHistory(FitRuns(t, d, o, runs[i])[0])) {
			t.Errorf("%v gives another model", m.Config)
		}
	}
}
