package learn_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

// drawn gives rows of standard normal noise. shape may change each, and gives its class.
func drawn(rows, features int, seed uint64, shape func(row int, x []float64) int) *data.Dataset {
	rng, x, labels := rand.New(rand.NewPCG(seed, 5)), mat.NewDense(rows, features, nil), make([]string, rows)
	for i := range rows {
		for j := range features {
			x.Set(i, j, rng.NormFloat64())
		}
		labels[i] = strconv.Itoa(shape(i, x.RawRowView(i)))
	}
	return data.FromMatrix(x, labels)
}

// apart gives two classes whose means are so many deviations apart, with one row in so many in the second.
func apart(deviations float64, oneIn int) func(int, []float64) int {
	return func(row int, x []float64) int {
		if row%oneIn != 0 {
			return 0
		}
		floats.AddConst(deviations/math.Sqrt(float64(len(x))), x)
		return 1
	}
}

func evaluate(t *testing.T, c engine.Config, train, test *data.Dataset) *engine.Evaluation {
	return Must(Must(engine.Fit(t.Context(), train, c, OnCPU)).Evaluate(t.Context(), test, engine.PredictOptions{}))
}

func TestARareClassIsFound(t *testing.T) {
	for _, features := range []int{2, 20} {
		train, test := drawn(5050, features, 1, apart(4, 101)), drawn(50500, features, 2, apart(4, 101))
		for _, c := range []engine.Config{{}, {Model: "gmlvq"}} {
			if e := evaluate(t, c, train, test); e.Sensitivity[1] < 0.75 || e.Specificity[1] < 0.997 {
				t.Errorf("%d features, %v: sensitivity %v, specificity %v", features, c, e.Sensitivity[1], e.Specificity[1])
			}
		}
	}
}

func TestClassesThatMeansCannotPartAreLearnt(t *testing.T) {
	for name, shape := range map[string]func(int, []float64) int{
		"xor": func(row int, x []float64) int {
			x[0] += float64(6 * (row % 2))
			x[1] += float64(6 * (row / 2 % 2))
			return (row + row/2) % 2
		},
		"ring": func(row int, x []float64) int {
			if row%2 == 1 {
				floats.Scale(1+4/math.Hypot(x[0], x[1]), x[:2])
			}
			return row % 2
		},
	} {
		if e := evaluate(t, engine.Config{}, drawn(400, 5, 1, shape), drawn(2000, 5, 2, shape)); e.Accuracy < 0.95 {
			t.Errorf("%s: the accuracy is %v", name, e.Accuracy)
		}
	}
}

func TestIndependentFeaturesDoAsWellAsPlainMeans(t *testing.T) {
	const seeds = 4
	means, behind := engine.Config{Model: "glvq", Preprocess: "none", Epochs: engine.Zero}, 0.0
	for seed := range uint64(seeds) {
		train, test := drawn(220, 200, seed, apart(3, 2)), drawn(2000, 200, 99, apart(3, 2))
		behind += float64(evaluate(t, means, train, test).Accuracy-evaluate(t, engine.Config{}, train, test).Accuracy) / seeds
	}
	if behind > 0.02 {
		t.Errorf("the default is %.1f points behind", 100*behind)
	}
}

func TestNoiseScoresAtChance(t *testing.T) {
	const seeds = 6
	for _, spec := range []study.Spec{{Folds: 4}, {LeaveOneOut: true}} {
		mean := 0.0
		for seed := range uint64(seeds) {
			r := Must(study.Run(t.Context(), drawn(30, 40, seed, apart(0, 2)), spec, OnCPU))
			mean += r.Headline().TestAccuracy.Mean / seeds
		}
		if math.Abs(mean-0.5) > 0.12 {
			t.Errorf("%+v: the accuracy is %v", spec, mean)
		}
	}
}

func TestProbabilitiesAreRightOnAverageAndAgreeWithTheClasses(t *testing.T) {
	train, test := drawn(600, 30, 1, apart(2.5, 4)), drawn(4000, 30, 2, apart(2.5, 4))
	for _, c := range Configs("", "model=gmlvq,glvq,lgmlvq,rslvq,lvq1") {
		m := Must(engine.Fit(t.Context(), train, c, OnCPU))
		p, classOf := Predictions(t, m, test), m.ClassOf(test.Labels)
		var excess, sure, surelyWrong float64
		for i, class := range classOf {
			row := p.Probabilities.Row(i)
			best := floats.MaxIdx(row)
			agrees := p.Classes[i] == engine.Rejected || p.Classes[i] == best
			if !agrees || floats.MaxIdx(p.Scores.Row(i)) != best || math.Abs(floats.Sum(row)-1) > 1e-12 {
				t.Fatalf("%v: class %d, scores %v, probabilities %v", c, p.Classes[i], p.Scores.Row(i), row)
			}
			excess += row[best]
			if best == class {
				excess--
			}
			if row[best] > 0.99 {
				sure++
				surelyWrong += math.Abs(float64(best - class))
			}
		}
		if excess /= float64(len(classOf)); math.Abs(excess) > 0.04 || surelyWrong > 0.02*sure {
			t.Errorf("%v: %.1f points too sure, and %v of %v above 0.99 are wrong", c, 100*excess, surelyWrong, sure)
		}
	}
}

func TestClassWeightsMoveTheDefaultsErrors(t *testing.T) {
	train, test := drawn(200, 4, 1, apart(2, 2)), drawn(2000, 4, 2, apart(2, 2))
	even := evaluate(t, engine.Config{}, train, test).Sensitivity[1]
	if got := evaluate(t, engine.Config{Model: "auto", ClassWeights: "1:5"}, train, test).Sensitivity[1]; got < even+0.07 {
		t.Errorf("the sensitivity goes from %v to %v", even, got)
	}
}

func TestTheChoicesFlagsGiveTheSameModel(t *testing.T) {
	for _, d := range []*data.Dataset{data.Spectra(40, 2000, 3, 1), Shapes["tall"], Blobs(8, 3, 2, 1)} {
		for _, c := range Configs("", "model=auto preprocess=bin:3,bin:3+zscore+whiten class-weights=balanced") {
			m := Must(engine.Fit(t.Context(), d, c, OnCPU))
			grid, words := engine.Grid{}, strings.Fields(m.Choice.Config.String())
			for pair := range slices.Chunk(words, 2) {
				grid[strings.TrimPrefix(pair[0], "--")] = pair[1:]
			}
			if !bytes.Equal(Encoded(m), Encoded(Must(engine.Fit(t.Context(), d, Must(grid.Configs())[0], OnCPU)))) {
				t.Errorf("%v: %v gives another model", c, words)
			}
			kept := strings.HasPrefix(m.Config.Preprocess, strings.TrimPrefix(c.Preprocess, "auto"))
			if !kept || m.Config.ClassWeights != c.ClassWeights {
				t.Errorf("%v became %v", c, m.Config)
			}
		}
	}
}

func TestAChoiceDependsOnItsTrainingRowsAlone(t *testing.T) {
	d := drawn(90, 12, 1, apart(2, 3))
	other := MatrixOf(d)
	for i := 60; i < 90; i++ {
		floats.Scale(-50, other.RawRowView(i))
	}
	run, alone := engine.Run{Train: Span(0, 60), Test: Span(60, 90), Seed: 3}, OnCPU
	alone.Threads = 1
	want := FitRuns(t, d, alone, run)[0]
	got := FitRuns(t, data.FromMatrix(other, d.Labels), OnCPU, engine.Run{}, run, engine.Run{Train: Span(10, 70)})[1]
	if !bytes.Equal(Encoded(got), Encoded(want)) {
		t.Errorf("got %v, want %v", got.Choice, want.Choice)
	}
}

func TestInnerFoldsKeepReplicatesTogether(t *testing.T) {
	specimens := MatrixOf(drawn(30, 100, 1, apart(0, 2)))
	d := drawn(120, 100, 2, func(row int, x []float64) int {
		floats.AddScaled(x, 10, specimens.RawRowView(row/4))
		return row / 4 % 2
	})
	for row := range d.Labels {
		d.Groups = append(d.Groups, strconv.Itoa(row/4))
	}
	if m := Must(engine.Fit(t.Context(), d, engine.Config{}, OnCPU)); m.Choice.Accuracy > 0.8 {
		t.Errorf("on noise: %v", m.Choice)
	}
}

func TestAWildRowIsLeftOutAndNamed(t *testing.T) {
	d := drawn(60, 10, 1, apart(3, 2))
	x := MatrixOf(d)
	floats.Scale(1000, x.RawRowView(59))
	for _, c := range Configs("", "model=gmlvq") {
		o, said := OnCPU, ""
		o.Notice = func(text string) { said += text }
		got := Must(engine.Fit(t.Context(), data.FromMatrix(x, d.Labels), c, o))
		want := FitRuns(t, d, OnCPU, engine.Run{Config: c, Train: Span(0, 59), Curve: true})[0]
		if !bytes.Equal(Encoded(got), Encoded(want)) || !strings.Contains(said, "row 60") {
			t.Errorf("%v: got %v, and the notices %q", c, got.Counts, said)
		}
	}
}

func TestTheSmallestSetsStillGiveProbabilities(t *testing.T) {
	for _, values := range [][]float64{{0, 1}, {0, 0, 0, 1}, slices.Repeat([]float64{0, 1}, 15)} {
		labels := slices.Repeat([]string{"a", "b"}, len(values)/2)
		m := Must(engine.FitMatrix(t.Context(), mat.NewDense(len(values), 1, values), labels, engine.Config{}, OnCPU))
		p := Predictions(t, m, data.FromMatrix(mat.NewDense(1, 1, []float64{1}), nil))
		if !(p.Probabilities.At(0, 1) > 0.5) {
			t.Errorf("%v: %v gives %v", values, m.Choice, p.Probabilities.Data)
		}
	}
}

func TestProgressRisesToItsTotal(t *testing.T) {
	for _, c := range Configs("", "model=gmlvq calibrate=on,off") {
		var told, totals []int64
		o := OnCPU
		o.Progress = func(done, total int64) { told, totals = append(told, done), append(totals, total) }
		FitRuns(t, drawn(60, 4, 1, apart(1, 2)), o, slices.Repeat([]engine.Run{{Config: c}}, 3)...)
		if len(told) < 3 || !slices.IsSorted(told) || len(slices.Compact(totals)) != 1 || told[len(told)-1] != totals[0] {
			t.Errorf("%v told of %v in %v", c, told, totals)
		}
	}
}

func TestAGPUChoosesAndCalibratesAsTheCPUDoes(t *testing.T) {
	standin.Use(t)
	d := drawn(30, 4, 1, apart(12, 2))
	got := Must(engine.Fit(t.Context(), d, engine.Config{}, engine.Options{Device: "cuda"}))
	want := Must(engine.Fit(t.Context(), d, engine.Config{}, OnCPU))
	onGPU, onCPU := Predictions(t, got, d).Probabilities.Data, Predictions(t, want, d).Probabilities.Data
	if got.Config != want.Config || !floats.EqualApprox(onGPU, onCPU, 1e-3) {
		t.Errorf("got %v with %v, want %v with %v", got.Config, onGPU, want.Config, onCPU)
	}
}
