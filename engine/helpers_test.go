package engine_test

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
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

var (
	onCPU   = engine.Options{Device: "cpu"}
	exactly = engine.Options{Device: "cpu", Precision: "float64"}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func shared(t *testing.T, name string) string {
	return testenv.Shared(t, name)
}

// gridOf reads flags such as "model=glvq,gmlvq epochs=5".
func gridOf(flags string) engine.Grid {
	grid := engine.Grid{}
	for flag := range strings.FieldsSeq(flags) {
		name, values, _ := strings.Cut(flag, "=")
		grid[name] = strings.Split(values, ",")
	}
	return grid
}

func configs(grids ...string) (all []engine.Config) {
	for _, flags := range grids {
		all = append(all, must(gridOf(flags).Configs())...)
	}
	return all
}

const everyModel = "model=glvq,grlvq,gmlvq,lgmlvq,rslvq,mrslvq,lmrslvq,lvq1 distance=euclidean,cauchy-schwarz,renyi,kl,gamma"

func matrixOf(d *data.Dataset) *mat.Dense {
	rows, cols := d.X.Dims()
	x := mat.NewDense(rows, cols, nil)
	for i := range rows {
		d.X.Row(x.RawRowView(i), i)
	}
	return x
}

// blobs is positive data whose classes overlap a little.
func blobs(samples, features, classes int, seed uint64) *data.Dataset {
	rng := rand.New(rand.NewPCG(seed, 0))
	x, labels := mat.NewDense(samples, features, nil), make([]string, samples)
	x.Apply(func(i, j int, _ float64) float64 {
		labels[i] = strconv.Itoa(i % classes)
		return math.Exp(0.4*rng.NormFloat64() + 0.3*math.Sin(float64((1+i%classes)*(j+1))))
	}, x)
	return data.FromMatrix(x, labels)
}

func span(from, to int) (rows []int) {
	for i := from; i < to; i++ {
		rows = append(rows, i)
	}
	return rows
}

// fitRuns gives each run's model.
func fitRuns(t *testing.T, d *data.Dataset, o engine.Options, runs ...engine.Run) []*engine.Model {
	t.Helper()
	models := make([]*engine.Model, len(runs))
	err := must(engine.NewTrainer(d, o)).Fit(t.Context(), runs, func(i int, f *engine.Fitted) (err error) {
		models[i], err = f.Model()
		return err
	})
	if err != nil {
		t.Fatal(runs[0].Config, ": ", err)
	}
	return models
}

func encoded(m *engine.Model) []byte {
	var file bytes.Buffer
	must(0, m.Write(&file))
	return file.Bytes()
}

func flat(m engine.Matrix) []float64 { return engine.Dense(m).RawMatrix().Data }

// difference is the most that two models differ by: in their parameters, or their scores for d.
func difference(t *testing.T, a, b *engine.Model, d *data.Dataset) float64 {
	scores := func(m *engine.Model) []float64 {
		return must(m.Predict(t.Context(), d, engine.PredictOptions{})).Scores.Data
	}
	return max(
		check.RelativeError(flat(a.Prototypes), flat(b.Prototypes)), check.RelativeError(flat(a.Omega), flat(b.Omega)),
		check.RelativeError(a.Relevances(), b.Relevances()), check.RelativeError(scores(a), scores(b)),
	)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
