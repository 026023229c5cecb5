package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
)

func evidenceOf(t *testing.T, r *Report) map[string]float64 {
	f, evidence := named(t, r, "evidence"), map[string]float64{}
	for _, s := range f.Series {
		for i, place := range s.Y {
			evidence[f.Y.Names[int(place)]] = s.X[i]
		}
	}
	return evidence
}

func TestEachFeatureAddsItsShareOfThePlainDistance(t *testing.T) {
	d := enginetest.Blobs(30, 5, 3, 1)
	m := must(engine.Fit(t.Context(), d, engine.Config{Model: "glvq", Preprocess: "none", Calibrate: "off"}, onCPU))
	x, scores := make([]float64, 5), must(m.Predict(t.Context(), d, engine.PredictOptions{})).Scores.Row(6)
	d.X.Row(x, 6)
	order := falling(scores)
	winner, rival := m.Prototypes.Row(order[0]), m.Prototypes.Row(order[1])
	evidence := evidenceOf(t, must(OfSample(t.Context(), m, d, "7")))
	for j, v := range x {
		want := (v-rival[j])*(v-rival[j]) - (v-winner[j])*(v-winner[j])
		if got := evidence[m.FeatureName(j)]; math.Abs(got-want) > 1e-9 || len(evidence) != len(x) {
			t.Errorf("feature %d adds %v, want %v, of %v", j, got, want, evidence)
		}
	}
}

func TestTheEvidenceOfEveryModelAddsUpToItsScore(t *testing.T) {
	d := data.Spectra(30, 120, 3, 1)
	for _, c := range enginetest.Configs("model=gmlvq,lgmlvq,rslvq prototypes=2 epochs=3 calibrate=off",
		"distance=kl,angle epochs=3 calibrate=off") {
		m := must(engine.Fit(t.Context(), d, c, onCPU))
		r := must(OfSample(t.Context(), m, d, "#2"))
		sum, want := 0.0, floats.Max(must(m.Predict(t.Context(), d, engine.PredictOptions{})).Scores.Row(1))
		for _, value := range evidenceOf(t, r) {
			sum += value
		}
		if figures := drawAll(t, r); math.Abs(sum/want-1) > 1e-6 || figures != "sample sample-differences evidence" {
			t.Errorf("%v: %v, want %v, in %s", c, sum, want, figures)
		}
	}
}

func TestASampleIsNamedByItsIDOrItsNumber(t *testing.T) {
	d := &data.Dataset{IDs: []string{"a", "2", "a", "#1"}}
	for name, want := range map[string]int{"2": 1, "#3": 2, "#1": 3} {
		if row, err := findSample(d, 4, name); row != want || err != nil {
			t.Errorf("%s is row %d (%v), want %d", name, row, err, want)
		}
	}
	for name, want := range map[string]string{"a": "#1, #3", "3": "no sample has the id", "#5": "#1 to #4"} {
		if _, err := findSample(d, 4, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestAnUnknownSampleGetsNoClassAndAnUnusableOneAnError(t *testing.T) {
	d := data.Spectra(60, 120, 2, 1)
	m, x := must(engine.Fit(t.Context(), d, engine.Config{Epochs: 3}, onCPU)), enginetest.MatrixOf(d)
	slices.Reverse(x.RawRowView(0))
	x.Set(1, 0, math.Inf(1))
	changed := data.FromMatrix(x, nil)
	changed.Axis = d.Axis
	r := must(OfSample(t.Context(), m, changed, "1"))
	if r.Facts[0].Value != "none" || !strings.Contains(r.Summary, "no class") {
		t.Errorf("got %s, %v", r.Summary, r.Facts)
	}
	_, err := OfSample(t.Context(), m, changed, "2")
	enginetest.WantError(t, err, "row 2", "infinite")
}

func TestBandsAndASampleInBrowser(t *testing.T) {
	d := data.Spectra(90, 600, 2, 1)
	d.IDs = slices.Repeat([]string{"other"}, 90)
	d.IDs[4] = sampleID
	m, browser := must(engine.Fit(t.Context(), d, engine.Config{Epochs: 3}, onCPU)), startBrowser(t)
	const shades = `document.querySelectorAll("#%s .shapelayer path").length == %d`
	supported := len(newBandList(m).supported)
	t.Run("model", func(t *testing.T) {
		p := open(browser, t, must(OfModel(t.Context(), m, nil)))
		await[bool](p, shades, "bands", supported)
		p.shows("#bands .annotation-text", "1")
	})
	t.Run("sample", func(t *testing.T) {
		p := open(browser, t, must(OfSample(t.Context(), m, d, sampleID)))
		await[bool](p, shades, "sample", supported)
		p.shows("h1", "Sample "+sampleID)
		p.shows("#evidence .legendtext", "for 0")
		p.prints()
		await[bool](p, `typeof hit == "undefined" && document.querySelectorAll("img, a").length == 0`)
	})
}
