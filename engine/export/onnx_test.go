package export

import (
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

// trial is a model with the samples to try it on, of which the first good ones must be classified.
type trial struct {
	model *engine.Model
	x     *mat.Dense
	good  int
	// slack is how far a probability may be off.
	slack float64
}

// newTrial adds rows to the samples: new ones, and ones that some models refuse.
func newTrial(m *engine.Model, d *data.Dataset) trial {
	x, rng := enginetest.MatrixOf(d), rand.New(rand.NewPCG(1, 2))
	rows, n := x.Dims()
	values := x.RawMatrix().Data
	for i := range 5 * n {
		values = append(values, values[i]*(1+0.01*rng.Float64()))
	}
	for _, v := range []float64{0, 1, -1, math.NaN(), 1e200} {
		values = append(values, slices.Repeat([]float64{v}, n)...)
	}
	reversed, noise := slices.Clone(values[:n]), make([]float64, n)
	slices.Reverse(reversed)
	for j, v := range values[:n] {
		values, noise[j] = append(values, math.Pow(10, -v)), rng.Float64()
	}
	values = slices.Concat(values, reversed, noise)
	for _, v := range []float64{0, -0.5, math.NaN(), math.Inf(1), math.Inf(-1)} {
		for _, j := range []int{0, n / 2} {
			values = append(values, values[:n]...)
			values[len(values)-n+j] = v
		}
	}
	for _, gap := range []int{3, 4} {
		values = append(values, values[:n]...)
		copy(values[len(values)-gap:], slices.Repeat([]float64{math.NaN()}, gap))
	}
	return trial{m, mat.NewDense(len(values)/n, n, values), rows + 5, 1e-9}
}

func agree(t *testing.T, trials []trial) {
	var files []exported
	for _, trial := range trials {
		files = append(files, exported{func(w io.Writer) error { return ONNX(w, trial.model) }, trial.x})
	}
	inEachRuntime(t, files, func(t *testing.T, outputs []map[string]opened) {
		for i, trial := range trials {
			t.Run(trial.model.Config.String(), func(t *testing.T) { trial.check(t, outputs[i]) })
		}
	})
}

func (trial trial) check(t *testing.T, outputs map[string]opened) {
	m, classes := trial.model, len(trial.model.Classes)
	rows, n := trial.x.Dims()
	scores, probabilities := numbers(t, outputs["scores"].Values), numbers(t, outputs["probabilities"].Values)
	ofScores, ofClasses := outputs["scores"].Shape, outputs["class"].Shape
	if !slices.Equal(ofScores, []int{rows, classes}) || !slices.Equal(ofClasses, []int{rows}) ||
		len(probabilities) > 0 != (m.Config.Calibrate != "off" || strings.HasSuffix(m.Config.Model, "rslvq")) {
		t.Fatalf("scores of shape %v, classes of shape %v, %d probabilities", ofScores, ofClasses, len(probabilities))
	}
	worst := 0.0
	for i := range rows {
		name, index, got := outputs["class"].Values[i], outputs["class_index"].Values[i], scores[i*classes:][:classes]
		sample := data.FromMatrix(trial.x.Slice(i, i+1, 0, n), nil)
		sample.Axis = m.Input.Axis
		p, err := m.Predict(t.Context(), sample, engine.PredictOptions{})
		must(t, err)
		checkVerdict(t, outputs, i, p)
		if err := p.Reasons[0]; p.Verdicts[0] == engine.Unusable {
			if i < trial.good || name != "" || index != "-1" || !math.IsNaN(got[0]) {
				t.Errorf("row %d is %q, %s, %v, but Predict says: %v", i, name, index, got, err)
			}
			continue
		}
		want := p.Scores.Row(0)
		off := relativeDifference(got, want)
		wantName := append([]string{""}, m.Classes...)[1+p.Classes[0]]
		if !(off <= 1e-8) || name != wantName || index != strconv.Itoa(p.Classes[0]) {
			t.Errorf("row %d is %q, %s, %v; want class %d, %v", i, name, index, got, p.Classes[0], want)
		}
		// Both run one graph, so a fault in that would go unseen without this.
		if m.Config.CostMatrix == "" && got[p.Likeliest[0]] != floats.Max(got) {
			t.Errorf("row %d has class %s, but the scores %v", i, index, got)
		}
		if len(probabilities) > 0 {
			got := probabilities[i*classes:][:classes]
			if !floats.EqualApprox(got, p.Probabilities.Row(0), trial.slack) {
				t.Errorf("row %d has probabilities %v, want %v", i, got, p.Probabilities.Row(0))
			}
		}
		worst = max(worst, off)
	}
	t.Logf("scores differ by at most %.1e", worst)
}

// checkVerdict compares a row of the outputs with the prediction of that row alone.
func checkVerdict(t *testing.T, outputs map[string]opened, i int, p *engine.Predictions) {
	verdict, reason := outputs["verdict"].Values[i], outputs["reason"].Values[i]
	typicality := numbers(t, outputs["typicality"].Values[i:i+1])[0]
	want := ""
	switch {
	case p.Verdicts[0] == engine.Unusable:
		want = "it can't be processed"
	case p.Verdicts[0] != engine.OK:
		want = regexp.MustCompile("^feature .* is").ReplaceAllString(p.Reasons[0].Error(), "a feature is")
	}
	if verdict != string(p.Verdicts[0]) || reason != want ||
		math.Abs(typicality-p.Typicality[0]) > 1e-6 || math.IsNaN(typicality) != math.IsNaN(p.Typicality[0]) {
		t.Errorf("row %d is %s at %v, as %q; want %s at %v, as %q",
			i, verdict, typicality, reason, p.Verdicts[0], p.Typicality[0], want)
	}
}

// relativeDifference takes equal infinities, which are the scores of an absent class, not to differ.
func relativeDifference(got, want []float64) float64 {
	difference, size := 0.0, math.SmallestNonzeroFloat64
	for i, v := range want {
		if got[i] != v {
			difference += math.Abs(got[i] - v)
		}
		if !math.IsInf(v, 0) {
			size += math.Abs(v)
		}
	}
	return difference / size
}

// everyModel follows the engine's own lists, so that a new model or distance is tried.
func everyModel() []engine.Config {
	return enginetest.Configs(
		enginetest.EveryModel+" prototypes=2",
		"model=gmlvq,glvq,grlvq,lgmlvq,rslvq,mrslvq,lmrslvq,lvq1 calibrate=off",
		"model=gmlvq rank=2 preprocess=none",
		"model=glvq prototypes=2 preprocess=none",
		"model=lgmlvq prototypes=2 matrices=class rank=3",
		"model=rslvq prototypes=3 variances=learnt",
		"distance=renyi,gamma alpha=0.5,3 gamma=0.3",
		"distance=kl preprocess=none",
		"distance=angle model=glvq,gmlvq preprocess=none,zscore",
	)
}

func TestONNXPredictsAsEveryModelDoes(t *testing.T) {
	var trials []trial
	// With fewer samples than features, whitening goes by way of their span.
	for _, d := range []*data.Dataset{spectra(24, 40), spectra(45, 12)} {
		for _, c := range everyModel() {
			trials = append(trials, newTrial(fit(t, d, c), d))
		}
	}
	agree(t, trials)
}

func TestONNXDecidesByTheCosts(t *testing.T) {
	d := enginetest.Shapes["tall"]
	var trials []trial
	for _, c := range enginetest.Configs("model=gmlvq,rslvq calibrate=on,off cost-matrix=0-as-1:50+2-as-0:20 epochs=3") {
		trials = append(trials, newTrial(fit(t, d, c), d))
	}
	agree(t, trials)
}

func TestONNXNeverNamesAClassWithoutPrototypes(t *testing.T) {
	d := spectra(24, 10)
	_, classOf := d.Classes()
	train := slices.DeleteFunc(enginetest.Span(0, 24), func(row int) bool { return classOf[row] == 1 })
	var trials []trial
	for _, c := range enginetest.Configs("model=gmlvq,rslvq prototypes=1,2 epochs=3") {
		m := enginetest.FitRuns(t, d, enginetest.OnCPU, engine.Run{Config: c, Train: train})[0]
		trials = append(trials, newTrial(m, d))
	}
	agree(t, trials)
}

func TestONNXPreprocessesAsEveryStepDoes(t *testing.T) {
	whole, gappy := spectra(24, 70), spectra(24, 70)
	x := enginetest.MatrixOf(gappy)
	for i := range 24 {
		x.Set(i, 3*i, math.NaN())
	}
	gappy = data.FromMatrix(x, gappy.Labels)
	var trials []trial
	for _, steps := range []string{
		"tic", "area", "snv", "msc", "sqrt", "log", "log:0", "asinh", "snv+asinh", "clip", "impute",
		"interpolate", "crop:110:180",
		"bin:9", "bin:69", "bin:1", "savgol", "savgol:15:3:2", "savgol:69:4:1", "snip", "snip:3",
		"cut:110:180", "cut:0:120", "emsc", "emsc:0", "emsc:6", "align", "align:9", "snip+peaks:0", "peaks:1:6+tic",
		"crop:105+sqrt+snip+savgol+bin:30+clip+tic+zscore+whiten",
	} {
		c := engine.Config{Model: "glvq", Preprocess: steps}
		trials = append(trials, newTrial(fit(t, whole, c), whole))
	}
	for _, c := range []engine.Config{{}, {Preprocess: "area+zscore"}, {Distance: "cauchy-schwarz"}} {
		trials = append(trials, newTrial(fit(t, gappy, c), gappy))
	}
	agree(t, trials)
}

func TestONNXInterpolatesAnyPatternOfGaps(t *testing.T) {
	const samples, features = 24, 37
	rng, d := rand.New(rand.NewPCG(1, 2)), spectra(samples, features)
	unmeasured, gappy := enginetest.MatrixOf(d), enginetest.MatrixOf(d)
	for i := range samples {
		copy(unmeasured.RawRowView(i)[9:], slices.Repeat([]float64{math.NaN()}, 5))
		for j := range features {
			if rng.IntN(samples+2) <= i {
				gappy.Set(i, j, math.NaN())
			} else if i%2 == 0 {
				gappy.Set(i, j, gappy.At(i, j)-0.1)
			}
		}
	}
	var trials []trial
	// Without an axis no gap is refused.
	for _, x := range []*mat.Dense{enginetest.MatrixOf(d), unmeasured} {
		m := fit(t, data.FromMatrix(x, d.Labels), engine.Config{Model: "glvq", Preprocess: "interpolate"})
		trials = append(trials, trial{m, gappy, samples - 4, 1e-9})
	}
	agree(t, trials)
}

func TestONNXOnNearlyParallelSpectra(t *testing.T) {
	shared := testenv.Shared(t)
	d, err := data.Read(filepath.Join(shared, "data", "mayonnaise_nir.csv"), data.Options{})
	must(t, err)
	var trials []trial
	for _, c := range append(everyModel(), engine.Config{Preprocess: "msc+savgol:15:2:1+zscore+whiten"}) {
		trial := newTrial(fit(t, d, c), d)
		// An angle or a divergence between these spectra cancels 7 digits, so its probabilities are only as
		// exact as its scores.
		if trial.model.Normalised {
			trial.slack = 1e-8
		}
		trials = append(trials, trial)
	}
	agree(t, trials)
}

func TestONNXNamesTheStepThatItRefuses(t *testing.T) {
	err := ONNX(io.Discard, fit(t, spectra(12, 20), engine.Config{Preprocess: "sqrt+als+zscore"}))
	if err == nil || !strings.Contains(err.Error(), "step als") {
		t.Errorf("got %v", err)
	}
}

func TestONNXJudgesAsAModelOfOneClassDoes(t *testing.T) {
	d := enginetest.Blobs(30, 12, 1, 1)
	agree(t, []trial{newTrial(fit(t, d, engine.Config{}), d)})
}
