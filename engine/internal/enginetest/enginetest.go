// Package enginetest is what the tests of the engine's packages share. They go through the public API.
package enginetest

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
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/modelfile"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

// OnCPU and Exactly train on the CPU, the latter in float64. Whole is Exactly, and keeps the whole metric.
var (
	OnCPU   = engine.Options{Device: "cpu"}
	Exactly = engine.Options{Device: "cpu", Precision: "float64"}
	Whole   = engine.Options{Device: "cpu", Precision: "float64", KeepMetric: true}
)

// EveryModel is the grid of all named models and distances. It follows the engine's own lists.
var EveryModel = "model=" + everyValue("model") + " distance=" + everyValue("distance")

func everyValue(setting string) string {
	for _, s := range engine.Settings() {
		if s.Name == setting {
			return strings.TrimPrefix(strings.Join(s.Values, ","), "auto,")
		}
	}
	panic("no setting " + setting)
}

// Varied covers each way of making a space, and each optimiser.
var Varied = Configs(
	EveryModel+" epochs=8",
	"model=glvq,gmlvq,rslvq,lvq1 preprocess=none,tic,zscore,msc+whiten lr=1e-7 batch-size=0,4 epochs=3 init=half-mean",
	"rank=3 omega-init=random preprocess=tic lr=1e-6 epochs=5",
	"model=gmlvq,lgmlvq rank=2 logdet=0.01 prototypes=2 matrices=class optimizer=lbfgs,waypoint,adam,sgd epochs=6",
	"model=rslvq,mrslvq variances=learnt priors=uniform class-weights=balanced epochs=6",
	"distance=kl preprocess=none epochs=6",
	"model=gmlvq,lgmlvq prototypes=1:2 cost-matrix=0-as-1:5+2-as-0:0.5 lr-decay=0.5 batch-size=7 epochs=3",
	"distance=angle model=glvq,gmlvq rank=3 preprocess=none,zscore+whiten optimizer=lbfgs,adam prototypes=2 epochs=6",
)

// Shapes has a dataset with more features than samples, and one with fewer.
var Shapes = map[string]*data.Dataset{"wide": Blobs(36, 50, 3, 1), "tall": Blobs(60, 7, 4, 2)}

// Must panics on an error.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// GridOf reads settings such as "model=glvq,gmlvq epochs=5".
func GridOf(text string) engine.Grid {
	grid := engine.Grid{}
	for setting := range strings.FieldsSeq(text) {
		name, values, _ := strings.Cut(setting, "=")
		grid[name] = strings.Split(values, ",")
	}
	return grid
}

// Configs gives the cells of some grids, written as for GridOf.
func Configs(grids ...string) (all []engine.Config) {
	for _, text := range grids {
		all = append(all, Must(GridOf(text).Configs())...)
	}
	return all
}

// MatrixOf copies a dataset's values.
func MatrixOf(d *data.Dataset) *mat.Dense {
	rows, cols := d.X.Dims()
	x := mat.NewDense(rows, cols, nil)
	for i := range rows {
		d.X.Row(x.RawRowView(i), i)
	}
	return x
}

// Blobs is positive data whose classes overlap a little.
func Blobs(samples, features, classes int, seed uint64) *data.Dataset {
	rng := rand.New(rand.NewPCG(seed, 0))
	x, labels := mat.NewDense(samples, features, nil), make([]string, samples)
	x.Apply(func(i, j int, _ float64) float64 {
		labels[i] = strconv.Itoa(i % classes)
		return math.Exp(0.4*rng.NormFloat64() + 0.3*math.Sin(float64((1+i%classes)*(j+1))))
	}, x)
	return data.FromMatrix(x, labels)
}

// Span lists the rows from one up to, but not including, another.
func Span(from, to int) (rows []int) {
	for i := from; i < to; i++ {
		rows = append(rows, i)
	}
	return rows
}

// FitRuns gives each run's model.
func FitRuns(t *testing.T, d *data.Dataset, o engine.Options, runs ...engine.Run) []*engine.Model {
	t.Helper()
	models := make([]*engine.Model, len(runs))
	err := Must(engine.NewTrainer(d, o)).Fit(t.Context(), runs, func(i int, f *engine.Fitted) (err error) {
		models[i], err = f.Model()
		return err
	})
	if err != nil {
		t.Fatal(runs[0].Config, ": ", err)
	}
	return models
}

// Encoded gives a model's file.
func Encoded(m *engine.Model) []byte {
	var file bytes.Buffer
	Must(0, m.Write(&file))
	return file.Bytes()
}

// WithoutHistory is Encoded but for how the training went, which also depends on when it was measured.
func WithoutHistory(m *engine.Model) []byte {
	bare, file := *Must(model.Behind(m)), bytes.Buffer{}
	bare.History, bare.Stopped = nil, ""
	Must(0, modelfile.Write(&file, &bare))
	return file.Bytes()
}

// Predictions gives a model's, without a bias or rejection.
func Predictions(t *testing.T, m *engine.Model, d *data.Dataset) *engine.Predictions {
	t.Helper()
	p, err := m.Predict(t.Context(), d, engine.PredictOptions{})
	if err != nil {
		t.Fatal(m.Config, ": ", err)
	}
	return p
}

// Difference is the most that two models differ by: in their parameters, or their scores for d.
func Difference(t *testing.T, a, b *engine.Model, d *data.Dataset) float64 {
	return max(
		check.RelativeError(a.Prototypes.Data, b.Prototypes.Data),
		check.RelativeError(a.Omega.Data, b.Omega.Data),
		check.RelativeError(a.Relevances(), b.Relevances()),
		check.RelativeError(Predictions(t, a, d).Scores.Data, Predictions(t, b, d).Scores.Data),
	)
}

// WantError fails unless the error's message holds each of the parts.
func WantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
