package predict_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

// changed gives a copy of the dataset, with a change made to its values.
func changed(d *data.Dataset, change func(x *mat.Dense)) *data.Dataset {
	x := MatrixOf(d)
	change(x)
	return data.FromMatrix(x, d.Labels)
}

func shift(x *mat.Dense) { x.Apply(func(_, j int, v float64) float64 { return v + float64(1+j%4) }, x) }

func scaleEachRow(x *mat.Dense) {
	x.Apply(func(i, _ int, v float64) float64 { return v * math.Pow(7, float64(i%5-2)) }, x)
}

// rotate turns each pair of neighbouring features by a small angle, which keeps the test's data positive.
func rotate(x *mat.Dense) {
	rows, cols := x.Dims()
	rng := rand.New(rand.NewPCG(1, 1))
	for j := range cols - 1 {
		sin, cos := math.Sincos(0.02 * (1 + rng.Float64()))
		for i := range rows {
			pair := x.RawRowView(i)[j:]
			pair[0], pair[1] = cos*pair[0]-sin*pair[1], sin*pair[0]+cos*pair[1]
		}
	}
}

// A change that a distance declares leaves the scores as they are, and any other moves them.
func TestEveryDistanceHasTheInvariancesThatItDeclares(t *testing.T) {
	changes := []struct {
		name       string
		invariance graph.Invariance
		apply      func(*mat.Dense)
	}{{"shift", graph.Shift, shift}, {"rotation", graph.Rotation, rotate}, {"scale", graph.Scale, scaleEachRow}}
	configs := Configs(
		EveryModel+" preprocess=none epochs=4",
		"model=glvq,grlvq distance=renyi alpha=1 preprocess=none epochs=4", // kl, without a step that normalises
		"model=glvq,gmlvq distance=euclidean,angle preprocess=whiten rank=3,100 prototypes=2 epochs=4",
	)
	tried := map[string]bool{}
	for shape, d := range Shapes {
		_, features := d.X.Dims()
		unseen := Blobs(20, features, 3, 9)
		for _, c := range configs {
			m := Must(engine.Fit(t.Context(), d, c, Exactly))
			tried[m.Distance] = true
			distance, want := graph.DistanceNamed(m.Distance), Predictions(t, m, unseen).Scores.Data
			invariant := distance.Invariant
			if m.Lambda != nil {
				invariant = distance.InvariantUnder(graph.Diagonal)
			}
			for _, change := range changes {
				retrained := Must(engine.Fit(t.Context(), changed(d, change.apply), c, Exactly))
				off := check.RelativeError(Predictions(t, retrained, changed(unseen, change.apply)).Scores.Data, want)
				if change.invariance == graph.Scale { // which needs no new model
					off = max(off, check.RelativeError(Predictions(t, m, changed(unseen, change.apply)).Scores.Data, want))
				}
				if declared := invariant.Has(change.invariance); declared && !(off <= 1e-8) || !declared && !(off > 1e-5) {
					t.Errorf("%s, %v: a %s moves the scores by %g; declared: %v", shape, c, change.name, off, declared)
				}
			}
			if c.Preprocess == "none" {
				checkDegree(t, d, unseen, c, distance.Degree, want)
			}
		}
	}
	for _, distance := range graph.Distances() {
		if !tried[distance.Name] {
			t.Errorf("%v was not tried", distance)
		}
	}
}

// checkDegree compares the scores with those in another unit.
func checkDegree(t *testing.T, d, unseen *data.Dataset, c engine.Config, degree int, scores []float64) {
	const factor = 3
	rescale := func(x *mat.Dense) { x.Scale(factor, x) }
	m := Must(engine.Fit(t.Context(), changed(d, rescale), c, Exactly))
	got := Predictions(t, m, changed(unseen, rescale)).Scores.Data
	floats.Scale(math.Pow(factor, -float64(degree)), got)
	if off := check.RelativeError(got, scores); !(off <= 1e-8) {
		t.Errorf("%v: the scores are not of degree %d: off by %g", c, degree, off)
	}
}
