package report

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
)

// withRows gives a copy of a dataset whose rows have been changed.
func withRows(d *data.Dataset, change func(x *mat.Dense)) *data.Dataset {
	x, other := enginetest.MatrixOf(d), *d
	change(x)
	other.X = data.FromMatrix(x, nil).X
	return &other
}

func unlabelled(d *data.Dataset) *data.Dataset {
	d.Labels = nil
	return d
}

func TestEveryKindOfDataHasItsFigures(t *testing.T) {
	const (
		raw      = "raw-samples raw-means raw-differences"
		both     = raw + " processed-samples processed-means processed-differences"
		oneClass = "raw-samples raw-means processed-samples processed-means"
	)
	damaged := withRows(data.Spectra(30, 300, 2, 1), func(x *mat.Dense) {
		x.Set(3, 9, math.Inf(1))
		x.Set(4, 9, math.NaN())
		x.SetRow(5, slices.Repeat([]float64{math.NaN()}, 300))
	})
	damaged.Labels[7] = ""
	for name, c := range map[string]struct {
		d           *data.Dataset
		steps, want string
	}{
		"mass spectra": {data.Spectra(12, 2000, 2, 1), "auto", both},
		"other curves": {data.Spectra(12, 300, 2, 1), "", raw},
		"unlabelled":   {unlabelled(data.Spectra(12, 300, 2, 1)), "snv+zscore", oneClass},
		"one spectrum": {data.Spectra(1, 2000, 1, 1), "align", oneClass},
		"many classes": {data.Spectra(220, 50, 110, 1), "none", raw},
		"damaged":      {damaged, "snip+peaks", both + " suspects"},
		"a table":      {example("pima"), "asinh", "raw-differences processed-differences"},
		"a bare table": {unlabelled(example("wbc")), "auto", ""},
		"zeros":        {data.FromMatrix(mat.NewDense(2, 99, nil), []string{"a", "b"}), "auto", raw + " suspects"},
	} {
		r, err := OfData(t.Context(), c.d, c.steps)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := drawAll(t, r); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDataFiguresHaveTheMomentsOfTheSoundSamples(t *testing.T) {
	d := withRows(data.Spectra(40, 200, 2, 1), func(x *mat.Dense) {
		clear(x.RawRowView(0))
		x.Set(2, 50, -1e-3)
	})
	r := must(OfData(t.Context(), d, "sqrt"))
	x, means := enginetest.MatrixOf(d), named(t, r, "raw-means").Series[0]
	for j := range 200 {
		var values []float64
		for row := 2; row < 40; row += 2 {
			values = append(values, x.At(row, j))
		}
		mean, sd := stat.MeanStdDev(values, nil)
		if got := []float64{means.Y[j], means.High[j]}; !floats.EqualApprox(got, []float64{mean, mean + sd}, 1e-12) {
			t.Fatalf("feature %d: got %v, want %v ± %v", j, got, mean, sd)
		}
	}
	if got := r.Sections[1].Tables[0].Rows; len(got) != 1 || !strings.HasPrefix(got[0][2], "sqrt: the feature at") {
		t.Errorf("refused: %q", got)
	}
	if got := r.Sections[2].Tables[0].Rows; len(got) != 1 || !slices.Equal(got[0], []string{"row 1", "0", "all zero"}) {
		t.Errorf("suspect: %q", got)
	}
	_, err := OfData(t.Context(), d, "snv+sqrt")
	enginetest.WantError(t, err, "row 2", "sqrt", "negative")
}

func TestATablesFeaturesAreSummedUpOverAllClasses(t *testing.T) {
	rng, x := rand.New(rand.NewPCG(1, 2)), mat.NewDense(30, 2, nil)
	x.Apply(func(i, _ int, _ float64) float64 { return float64(i%3) + rng.Float64() }, x)
	x.Set(0, 0, math.NaN())
	r := must(OfData(t.Context(), data.FromMatrix(x, slices.Repeat([]string{"a", "b", "c"}, 10)), ""))
	column := mat.Col(nil, 0, x)[1:]
	mean, sd := stat.MeanStdDev(column, nil)
	want := []string{"1", "29", rounded(floats.Min(column)), rounded(mean), rounded(sd), rounded(floats.Max(column))}
	if got := r.Sections[0].Tables[0].Rows[0]; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPageOfDataStaysLight(t *testing.T) {
	for _, d := range []*data.Dataset{data.Spectra(10000, 100, 20, 1), data.Spectra(30, 40000, 3, 1)} {
		var page bytes.Buffer
		if err := must(OfData(t.Context(), d, "snv")).WriteHTML(&page); err != nil || page.Len() > 5e6 {
			t.Errorf("%s: %d bytes, %v", d.Summary, page.Len(), err)
		}
	}
}

func TestDataInBrowser(t *testing.T) {
	d := withRows(data.Spectra(30, 1200, 3, 1), func(x *mat.Dense) { clear(x.RawRowView(4)) })
	d.IDs = slices.Repeat([]string{sampleID}, 30)
	for i := 0; i < 30; i += 3 {
		d.Labels[i] = className
	}
	r := must(OfData(t.Context(), d, "auto"))
	p := open(startBrowser(t), t, r)
	p.shows("#raw-samples .legendtext", className)
	p.shows("#processed-means .xtitle", "m/z")
	p.shows("#suspects .legendtext", "all zero")
	p.shows("td", sampleID)
	const lines = `document.querySelectorAll("#%s .scatterlayer .js-line").length == %d`
	await[bool](p, lines, "processed-samples", 24)
	await[bool](p, `(menu => { menu.value = %q; return menu.dispatchEvent(new Event("change", {bubbles: true})) })(
		document.querySelector("select"))`, className)
	await[bool](p, lines, "raw-samples", 8)
	await[bool](p, `typeof hit == "undefined" && document.querySelectorAll("img, a").length == 0`)
}
