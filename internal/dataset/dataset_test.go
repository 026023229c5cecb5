package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/mat"
)

func valuesOf(d *Dataset) [][]float64 {
	m := NewMatrix[float64](d.X.Dims())
	for i, row := range m {
		d.X.Row(row, i)
	}
	return m
}

func same(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

func TestClasses(t *testing.T) {
	d := FromMatrix(mat.NewDense(4, 2, []float64{1, 2, 3, 4, 5, 6, 7, 8}), []string{"10", "-1", "2", "10"})
	names, of := d.Classes()
	same(t, "numbers", []any{names, of, d.Place(1), valuesOf(d)[1]}, "[[-1 2 10] [2 0 1 2] row 2 [3 4]]")
	d.Labels[1] = "x"
	names, _ = d.Classes()
	same(t, "words", names, "[10 2 x]")
}

func TestUnsoundDatasetsAreRefused(t *testing.T) {
	var unset *mat.Dense
	x := Matrix[float64]{{1, 2}, {3, 4}, {5, 6}}
	for _, c := range []struct {
		d     *Dataset
		words string
	}{
		{nil, "is nil"},
		{&Dataset{}, "no samples"},
		{&Dataset{X: (*Matrix[float32])(nil)}, "no samples"},
		{FromMatrix(nil, nil), "no samples"},
		{FromMatrix(unset, nil), "no samples"},
		{FromMatrix(mat.Transpose{Matrix: unset}, nil), "no samples"},
		{FromMatrix(&mat.Dense{}, []string{"a"}), "no samples"},
		{&Dataset{X: Matrix[float64]{{}, {}}}, "no features"},
		{&Dataset{X: Matrix[float32]{{1, 2}, {3}}}, "2 values in row 1 but 1 in row 2"},
		{&Dataset{X: &Matrix[float64]{nil, {3}}}, "0 values in row 1 but 1 in row 2"},
		{&Dataset{X: x, Source: "a.csv", Labels: []string{"a", "b"}}, "a.csv has 3 samples but 2 labels"},
		{&Dataset{X: x, IDs: []string{"a"}}, "3 samples but 1 id"},
		{&Dataset{X: x, Groups: []string{}}, "3 samples but 0 groups"},
		{&Dataset{X: x, Features: []string{"a", "b", "c"}}, "2 features but 3 names"},
		{&Dataset{X: x, Axis: []float64{1}}, "2 features but 1 axis point"},
		{&Dataset{X: x, Axis: []float64{2, 1}}, "rise"},
		{&Dataset{X: x, Axis: []float64{1, math.NaN()}}, "finite"},
	} {
		refused(t, c.d.Check(), c.words)
		_, err := c.d.Align(nil, nil, 2)
		refused(t, err, c.words)
		_, of := c.d.Classes()
		if place := c.d.Place(2); !strings.HasSuffix(place, "row 3") || len(of) > 2 {
			t.Errorf("%s: the place is %q, and the classes are %v", c.words, place, of)
		}
	}
	sound := &Dataset{X: x, Axis: []float64{1, 2}, Labels: []string{"a", "", "b"}}
	same(t, "a sound dataset", sound.Check(), "<nil>")
	_, err := sound.Align(nil, []float64{}, 2)
	refused(t, err, "0 axis points")
}

func TestAlign(t *testing.T) {
	align := func(d *Dataset, features []string, axis []float64) (*Dataset, error) {
		return d.Align(features, axis, max(len(features), len(axis)))
	}
	named := &Dataset{X: Matrix[float64]{{1, 2, 3}}, Features: []string{"b", "extra", "Cell size"}}
	spectrum := &Dataset{X: Matrix[float64]{{1, 3, math.NaN(), 7, 9}}, Axis: []float64{10, 20, 30, 40, 50}}
	bare := &Dataset{X: named.X}
	type trial struct {
		d        *Dataset
		features []string
		axis     []float64
		want     string
	}
	for _, c := range []trial{
		{named, []string{"cell_size", "b"}, nil, `[[3 1]]; left out, as the model lacks them: "extra"`},
		{spectrum, nil, []float64{9.9, 15, 20, 25, 50}, "[[1 2 3 NaN 9]]; resampled from 5 points to the model's 5"},
		{bare, named.Features, nil, "[[1 2 3]]; features matched by position, for want of names"},
	} {
		d, err := align(c.d, c.features, c.axis)
		if err != nil {
			t.Fatal(err)
		}
		same(t, "aligned", fmt.Sprint(valuesOf(d))+d.Summary, c.want)
	}
	for _, c := range []trial{
		{named, []string{"b", "c", "extra"}, nil, `"c"`},
		{named, nil, []float64{1, 2, 3}, "axis"},
		{&Dataset{X: named.X, Features: []string{"a", "a", "b"}}, []string{"b", "a", "a"}, nil, "more than one"},
		{spectrum, nil, []float64{5, 20, 45}, "doesn't cover"},
		{spectrum, nil, []float64{10, 20, 25, 30, 40, 50}, "lacks 25"},
		{spectrum, []string{"a", "b", "c", "d", "e"}, nil, "named features"},
		{bare, []string{"a", "b"}, nil, "out with Ignore"},
	} {
		_, err := align(c.d, c.features, c.axis)
		refused(t, err, c.want)
	}
}

func TestResamplerAgreesWithGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	draw := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = rng.Float64()
		}
		return values
	}
	for range 100 {
		from, to := append(draw(rng.IntN(30)), 0, 1), append(draw(rng.IntN(30)), 0, 1)
		slices.Sort(from)
		slices.Sort(to)
		y, got := draw(len(from)), make([]float64, len(to))
		r, err := NewResampler(from, to)
		if err != nil {
			t.Fatal(err)
		}
		r.Apply(got, y)
		var line interp.PiecewiseLinear
		if err := line.Fit(from, y); err != nil {
			t.Fatal(err)
		}
		for j, at := range to {
			if math.Abs(got[j]-line.Predict(at)) > 1e-12 {
				t.Fatalf("at %g: got %g, want %g", at, got[j], line.Predict(at))
			}
		}
	}
}
