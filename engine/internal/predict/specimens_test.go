package predict_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
)

// grouped has the given rows of x for each specimen. The first replicates of all come first.
func grouped(x *mat.Dense, specimens ...[]int) *data.Dataset {
	var values []float64
	var groups []string
	for turn := range len(slices.MaxFunc(specimens, func(a, b []int) int { return len(a) - len(b) })) {
		for i, rows := range specimens {
			if turn < len(rows) {
				values, groups = append(values, x.RawRowView(rows[turn])...), append(groups, fmt.Sprint("g", i))
			}
		}
	}
	d := data.FromMatrix(mat.NewDense(len(groups), x.RawMatrix().Cols, values), nil)
	d.Groups = groups
	return d
}

func TestCopiesOfASampleAreAsSureAsTheSample(t *testing.T) {
	d := Blobs(200, 7, 3, 2)
	var specimens [][]int
	for row := range 200 {
		specimens = append(specimens, slices.Repeat([]int{row}, 1+row%3))
	}
	for _, c := range Configs("", "model=lgmlvq,rslvq prototypes=2 epochs=3 calibrate=on,off") {
		m := Must(engine.Fit(t.Context(), d, c, OnCPU))
		o := engine.PredictOptions{Bias: 0.01}
		want := Must(m.Predict(t.Context(), d, o))
		o.PerGroup = true
		got := Must(m.Predict(t.Context(), grouped(MatrixOf(d), specimens...), o))
		numbers := func(p *engine.Predictions) []float64 {
			return slices.Concat(p.Scores.Data, p.Probabilities.Data, p.Margins, p.Distances)
		}
		if !slices.Equal(got.Classes, want.Classes) || !slices.Equal(got.Prototypes, want.Prototypes) ||
			!slices.Equal(got.Verdicts, want.Verdicts) || !floats.EqualApprox(numbers(got), numbers(want), 1e-9) {
			t.Errorf("%v: the specimens differ from their replicates", c)
		}
	}
}

func TestASpecimenIsClassifiedAsItsMeanSample(t *testing.T) {
	d := Blobs(90, 30, 3, 3)
	m, x := Must(engine.Fit(t.Context(), d, engine.Config{Preprocess: "whiten"}, OnCPU)), MatrixOf(d)
	mean := make([]float64, 30)
	for _, row := range []int{0, 1, 3} {
		floats.AddScaled(mean, 1.0/3, x.RawRowView(row))
	}
	want := Predictions(t, m, data.FromMatrix(mat.NewDense(1, 30, mean), nil))
	got := Must(m.Predict(t.Context(), grouped(x, []int{0, 1, 3}), engine.PredictOptions{PerGroup: true}))
	if !floats.EqualApprox(got.Probabilities.Data, want.Probabilities.Data, 1e-9) {
		t.Errorf("got %v, want %v", got.Probabilities, want.Probabilities)
	}
	if s := got.Specimens[0]; s.Name != "g0" || len(s.Rows) != 3 || s.Pooled != 3 || s.Agreeing != 2 {
		t.Errorf("got %+v", s)
	}
}

func TestBrokenReplicatesAreOutvoted(t *testing.T) {
	d := Blobs(90, 30, 3, 3)
	m, x := Must(engine.Fit(t.Context(), d, engine.Config{}, OnCPU)), MatrixOf(d)
	const zeros, infinite = 88, 89
	clear(x.RawRowView(zeros))
	x.Set(infinite, 0, math.Inf(1))
	specimens := grouped(x, []int{1, 4}, []int{1, zeros, 4, infinite}, []int{1, zeros}, []int{infinite, infinite})
	p := Must(m.Predict(t.Context(), specimens, engine.PredictOptions{PerGroup: true}))
	if !slices.Equal(p.Verdicts, []engine.SampleVerdict{engine.OK, engine.OK, engine.Unknown, engine.Unusable}) {
		t.Fatal(p.Verdicts, p.Reasons)
	}
	if !slices.Equal(p.Classes, []int{1, 1, -1, -1}) || !slices.Equal(p.Scores.Row(0), p.Scores.Row(1)) {
		t.Error(p.Classes, p.Scores)
	}
	if p.Specimens[1].Pooled != 2 || !strings.Contains(p.Reasons[2].Error(), "1 of 2 replicates") || p.Reasons[3] == nil {
		t.Error(p.Specimens, p.Reasons)
	}
	_, err := m.Predict(t.Context(), d, engine.PredictOptions{PerGroup: true})
	WantError(t, err, "which rows are replicates", "Group")
}

func TestTheWinnerIsTheNearestPrototypeOfTheClass(t *testing.T) {
	d := Blobs(60, 5, 3, 4)
	m := Must(engine.Fit(t.Context(), d, Configs("model=glvq preprocess=none prototypes=3 epochs=3")[0], OnCPU))
	p := Must(m.Predict(t.Context(), d, engine.PredictOptions{Bias: 0.3}))
	for i, winner := range p.Prototypes {
		for j, class := range m.PrototypeClasses {
			distance := math.Pow(floats.Distance(MatrixOf(d).RawRowView(i), m.Prototypes.Row(j), 2), 2)
			own := class == p.Likeliest[i]
			if j == winner && (!own || math.Abs(distance-p.Distances[i]) > 1e-9) || own && distance < p.Distances[i]-1e-9 {
				t.Errorf("sample %d has prototype %d at %v, but %d is at %v", i, winner, p.Distances[i], j, distance)
			}
		}
	}
}
