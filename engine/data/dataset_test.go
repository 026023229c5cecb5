package data

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/mat"
)

func TestExamples(t *testing.T) {
	want := map[string]string{"wbc": "683 9 [444 239]", "pima": "768 8 [500 268]",
		"segmentation": "2310 19 [330 330 330 330 330 330 330]", "spectra": "100 3696 [50 50]"}
	for _, e := range Examples() {
		d := must(Read("example:"+e.Name, Options{}))
		same(t, e.Name, census(d), want[e.Name])
		refused(t, errors.New(d.Summary), e.Credit)
	}
	expect(t, "example:iris", Options{}, "!wbc, pima")
}

func TestSpectraDependOnTheSeedAlone(t *testing.T) {
	want := valuesOf(Spectra(7, 500, 3, 1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	same(t, "other cores", valuesOf(Spectra(7, 500, 3, 1)), want)
	if slices.Equal(valuesOf(Spectra(7, 500, 3, 2))[0], want[0]) || slices.Equal(want[0], want[3]) || slices.Min(want[0]) <= 0 {
		t.Error("spectra must be positive, and differ by seed and by sample")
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

func TestCell(t *testing.T) {
	for _, safe := range []string{"", "-1", "+2.5e3", "-", "a=b", "T-cell"} {
		same(t, "safe", Cell(safe), safe)
	}
	for _, formula := range []string{"=1+1", "-1+A1", "+x", "@SUM(A1)", " =1", "\tx", "\r=1", "＝1", "-inf"} {
		same(t, "formula", Cell(formula), "'"+formula)
	}
}

func TestAlign(t *testing.T) {
	named := &Dataset{X: Matrix[float64]{{1, 2, 3}}, Features: []string{"b", "extra", "Cell size"}}
	d := must(named.Align([]string{"cell_size", "b"}, nil, 2))
	same(t, "by name", []any{valuesOf(d), d.Summary}, `[[[3 1]] ; left out, as the model lacks them: "extra"]`)
	spectrum := &Dataset{X: Matrix[float64]{{1, 3, math.NaN(), 7, 9}}, Axis: []float64{10, 20, 30, 40, 50}}
	same(t, "by axis", valuesOf(must(spectrum.Align(nil, []float64{9.9, 15, 20, 25, 50}, 5))), "[[1 2 3 NaN 9]]")
	bare := &Dataset{X: named.X}
	same(t, "by position", valuesOf(must(bare.Align(named.Features, nil, 3))), "[[1 2 3]]")
	for _, c := range []struct {
		d        *Dataset
		features []string
		axis     []float64
		word     string
	}{
		{named, []string{"b", "c", "extra"}, nil, `"c"`},
		{named, nil, []float64{1, 2, 3}, "axis"},
		{&Dataset{X: named.X, Features: []string{"a", "a", "b"}}, []string{"b", "a", "a"}, nil, "more than one"},
		{spectrum, nil, []float64{5, 20, 45}, "doesn't cover"},
		{spectrum, nil, []float64{10, 20, 25, 30, 40, 50}, "lacks 25"},
		{spectrum, []string{"a", "b", "c", "d", "e"}, nil, "named features"},
		{bare, []string{"a", "b"}, nil, "--ignore"},
	} {
		_, err := c.d.Align(c.features, c.axis, max(len(c.features), len(c.axis)))
		refused(t, err, c.word)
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
		must(NewResampler(from, to)).Apply(got, y)
		var line interp.PiecewiseLinear
		check(t, line.Fit(from, y))
		for j, at := range to {
			if math.Abs(got[j]-line.Predict(at)) > 1e-12 {
				t.Fatalf("at %g: got %g, want %g", at, got[j], line.Predict(at))
			}
		}
	}
}
