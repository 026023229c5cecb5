package export

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
)

// constantsOf gives every array of a model's ONNX file.
func constantsOf(t *testing.T, m *engine.Model) (arrays [][]float64) {
	const modelGraph, graphConstants = 7, 5
	var file bytes.Buffer
	must(t, ONNX(&file, m))
	for _, encoded := range parse(parse(file.Bytes())[modelGraph][0])[graphConstants] {
		arrays = append(arrays, constant(parse(encoded)).values)
	}
	return arrays
}

func TestNeitherTheFileNorItsExportsSpanTheRows(t *testing.T) {
	d := enginetest.Blobs(40, 600, 2, 1)
	for _, c := range enginetest.Configs(
		enginetest.EveryModel+" epochs=3", "model=mrslvq,lmrslvq variances=learnt epochs=3",
		"model=gmlvq,glvq,lgmlvq preprocess=none,whiten prototypes=2 epochs=3",
	) {
		m := enginetest.Must(engine.Fit(t.Context(), d, c, enginetest.OnCPU))
		var archive bytes.Buffer
		must(t, NPZ(t.Context(), &archive, m, Options{}))
		all := slices.Concat(
			enginetest.ArraysIn(enginetest.Encoded(m)), enginetest.ArraysIn(archive.Bytes()), constantsOf(t, m))
		least := 0.5
		if m.Rank() > 0 && !m.Cut { // its matrices have up to a third as many rows as the data
			least = 0.2
		}
		if left := enginetest.LeastResidual(d, all...); left < least {
			t.Errorf("%v: only %.2f of a row is left", c, left)
		}
	}
}

func TestAnOlderModelIsCutOnItsWayOut(t *testing.T) {
	older := func(name string) *engine.Model {
		return enginetest.Must(engine.Decode(enginetest.Must(os.ReadFile("../../testdata/models/v1/" + name + ".lvq"))))
	}
	longest := func(m *engine.Model) (length int) {
		for _, array := range constantsOf(t, m) {
			length = max(length, len(array))
		}
		return length
	}
	if m := older("glvq"); longest(m) > 3*14 || longest(m.KeepingMetric()) < 11*14 {
		t.Errorf("ONNX has an array of %d values, and with the whole metric of %d", longest(m), longest(m.KeepingMetric()))
	}
	for _, what := range []string{Omega, RawOmega} {
		m := older("gmlvq")
		if cut, whole := body(t, m, what, 0), body(t, m.KeepingMetric(), what, 0); cut.RawMatrix().Rows != 2 ||
			whole.RawMatrix().Rows != 3 {
			t.Errorf("%s has %d rows, and whole %d", what, cut.RawMatrix().Rows, whole.RawMatrix().Rows)
		}
	}
	enginetest.WantError(t, ONNX(&bytes.Buffer{}, older("lmrslvq")), "KeepMetric")
}
