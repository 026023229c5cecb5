package learn_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

func accepted(p *engine.Predictions, rows []int) (count float64) {
	for _, row := range rows {
		if p.Verdicts[row] == engine.OK {
			count++
		}
	}
	return count
}

func TestAModelOfOneClassAcceptsItsOwnAndRefusesOthers(t *testing.T) {
	own, others := Blobs(1200, 60, 1, 1), MatrixOf(Blobs(200, 60, 1, 2))
	others.Apply(func(_, j int, v float64) float64 { return v * math.Exp(0.5*math.Cos(float64(3*j))) }, others)
	for _, c := range Configs("", "model=lgmlvq prototypes=2", "model=rslvq distance=kl,angle", "preprocess=none lr=0.1") {
		o, said := OnCPU, ""
		o.Notice = func(text string) { said += text }
		m := Must(engine.Decode(Encoded(Must(engine.Fit(t.Context(), dataset.Subset(own, Span(0, 400)), c, o)))))
		p, strangers := Predictions(t, m, own), Predictions(t, m, data.FromMatrix(others, nil))
		share, passed := accepted(p, Span(400, 1200))/800, accepted(strangers, Span(0, 200))/200
		if share < 0.92 || share > 0.98 || passed > 0.3 || !strings.Contains(said, "its verdict") {
			t.Errorf("%v accepts %.3f of its own and %.3f of others, and said %q", c, share, passed, said)
		}
		if p.Likeliest[0] != 0 || p.Probabilities.Data[0] != 1 || p.Margins[0] != 1 || p.Scores.Data[0] != -p.Distances[0] {
			t.Errorf("%v: %v, %v, %v", c, p.Probabilities.Data[0], p.Margins[0], p.Scores.Data[0])
		}
		if mapped := Must(m.Project(t.Context(), own, 2)); mapped.Samples.Cols != 2 || m.HoldsRows() {
			t.Errorf("%v has %d axes", c, mapped.Samples.Cols)
		}
	}
}

func TestAModelOfOneOilAcceptsThatOil(t *testing.T) {
	d := Must(data.Read(testenv.Shared(t, "data", "mayonnaise_nir.csv"), data.Options{}))
	oils, oilOf := d.Classes()
	var own, ownAccepted, others, othersAccepted float64
	for oil, name := range oils {
		rows := slices.DeleteFunc(Span(0, len(oilOf)), func(row int) bool { return oilOf[row] != oil })
		strangers := slices.DeleteFunc(Span(0, len(oilOf)), func(row int) bool { return oilOf[row] == oil })
		groups, before := slices.Compact(dataset.Pick(d.Groups, rows)), [...]float64{own, ownAccepted, others, othersAccepted}
		for fold := range 5 {
			isHeld := func(row int) bool { return slices.Index(groups, d.Groups[row])%5 == fold }
			train := slices.DeleteFunc(slices.Clone(rows), isHeld)
			held := slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !isHeld(row) })
			p := Predictions(t, Must(engine.Fit(t.Context(), dataset.Subset(d, train), engine.Config{}, OnCPU)), d)
			own, ownAccepted = own+float64(len(held)), ownAccepted+accepted(p, held)
			others, othersAccepted = others+float64(len(strangers)), othersAccepted+accepted(p, strangers)
		}
		t.Logf("%s: accepts %v of %v, and refuses %.0f%% of the others",
			name, ownAccepted-before[1], own-before[0], 100-100*(othersAccepted-before[3])/(others-before[2]))
	}
	if ownAccepted < 0.92*own || othersAccepted > 0.7*others {
		t.Errorf("accepted %v of its own %v, and %v of %v others", ownAccepted, own, othersAccepted, others)
	}
}

func TestOneClassNeedsSomeSamplesAndItsVerdicts(t *testing.T) {
	for samples := 1; samples <= 12; samples++ {
		_, err := engine.Fit(t.Context(), Blobs(samples, 3, 1, 1), engine.Config{}, OnCPU)
		if samples < 5 {
			WantError(t, err, "only one class", "sample")
		} else if err != nil {
			t.Errorf("%d samples: %v", samples, err)
		}
	}
	d := Blobs(20, 3, 1, 1)
	_, err := engine.Fit(t.Context(), d, engine.Config{Calibrate: "off"}, OnCPU)
	WantError(t, err, "without the verdicts")
	nearlyEqual := mat.NewDense(5, 1, []float64{1, 1, 1, 1, 2})
	_, err = engine.FitMatrix(t.Context(), nearlyEqual, d.Labels[:5], engine.Config{}, OnCPU)
	WantError(t, err, "too few samples differ")
	WantError(t, engine.GradCheck(t.Context(), d, OnCPU, nil), "only one class")
}
