package export

import (
	"bytes"
	"encoding/csv"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

func table(t *testing.T, m *engine.Model, o Options) [][]string {
	t.Helper()
	var text bytes.Buffer
	must(t, CSV(t.Context(), &text, m, o))
	records, err := csv.NewReader(&text).ReadAll()
	must(t, err)
	return records
}

// body gives the numbers of a part's table, which follow so many columns of text.
func body(t *testing.T, m *engine.Model, what string, texts int) *mat.Dense {
	t.Helper()
	records := table(t, m, Options{What: []string{what}})
	var values []float64
	for _, record := range records[1:] {
		values = append(values, numbers(t, record[texts:])...)
	}
	return mat.NewDense(len(records)-1, len(records[0])-texts, values)
}

func TestCSVKeepsNumbersExactAndTextInert(t *testing.T) {
	d := spectra(24, 3)
	d.Axis, d.Features = nil, []string{"@a", "b,c", "d"}
	m := fit(t, d, engine.Config{})
	if !mat.Equal(body(t, m, Prototypes, 1), engine.Dense(m.Prototypes)) {
		t.Error("the prototypes changed")
	}
	records := table(t, m, Options{})
	if !slices.Equal(records[0], []string{"class", "'@a", "b,c", "d"}) ||
		records[1][0] != "'=1+1" || records[2][0] != m.Classes[1] {
		t.Errorf("got %q", records)
	}
	weights := body(t, m, Relevances, 1)
	if !slices.Equal(mat.Col(nil, 0, weights), m.Relevances()) || !slices.Equal(mat.Col(nil, 1, weights), m.Importance) {
		t.Errorf("relevances and importance are %v", weights)
	}
	b, bands := m.Bands[0], body(t, m, Bands, 3)
	if !slices.Equal(bands.RawRowView(0)[:7], []float64{b.From, b.To, b.Alone, b.Recurrence, b.Peak, b.Effect, b.P}) ||
		strings.TrimPrefix(table(t, m, Options{What: []string{Bands}})[1][0], "'") != b.Feature {
		t.Errorf("the bands are %v, want %+v", bands, m.Bands)
	}
}

func TestOmegaGivesTheRelevancesAndEigenvalues(t *testing.T) {
	m := fit(t, spectra(24, 10), engine.Config{Rank: 3})
	omega := body(t, m, Omega, 0)
	var lambda mat.SymDense
	lambda.SymOuterK(1, omega.T())
	var eigen mat.EigenSym
	eigen.Factorize(&lambda, false)
	values := eigen.Values(nil)
	slices.Reverse(values)
	if got := mat.Col(nil, 0, body(t, m, Eigenvalues, 1)); !floats.EqualApprox(got, values[:3], 1e-12) {
		t.Errorf("eigenvalues %v, want %v", got, values[:3])
	}
	for j, relevance := range m.Relevances() {
		if !floats.EqualApprox([]float64{lambda.At(j, j)}, []float64{relevance}, 1e-12) {
			t.Errorf("Λ[%d] is %v, want %v", j, lambda.At(j, j), relevance)
		}
	}
}

func TestRawOmegaAndPrototypesGiveTheScores(t *testing.T) {
	d := spectra(24, 40)
	for model, texts := range map[string]int{"gmlvq": 0, "lgmlvq": 2} {
		m := fit(t, d, engine.Config{Model: model, Rank: 3})
		w, omega := body(t, m, Prototypes, 1), body(t, m, RawOmega, texts)
		p, err := m.Predict(t.Context(), d, engine.PredictOptions{})
		must(t, err)
		distances := make([]float64, 3)
		for j := range distances {
			var difference, mapped mat.VecDense
			difference.SubVec(enginetest.MatrixOf(d).RowView(0), w.RowView(j))
			first := m.Rank() * j % omega.RawMatrix().Rows
			mapped.MulVec(omega.Slice(first, first+m.Rank(), 0, 40), &difference)
			distances[j] = mat.Dot(&mapped, &mapped)
		}
		got := min(distances[1], distances[2]) - distances[0]
		if !floats.EqualApprox([]float64{got}, p.Scores.Row(0)[:1], 1e-10) {
			t.Errorf("%s: the score is %v, want %v", model, got, p.Scores.Row(0)[0])
		}
	}
}

func TestProjectionListsSamplesThenPrototypes(t *testing.T) {
	d := spectra(24, 10)
	m := fit(t, d, engine.Config{})
	want, err := m.Project(t.Context(), d, 2)
	must(t, err)
	records := table(t, m, Options{Data: d})
	if len(records) != 1+24+3 || strings.Join(records[0], ",") != "kind,id,class,axis_1,axis_2" ||
		!slices.Equal(numbers(t, records[24][3:]), want.Samples.Row(23)) ||
		!slices.Equal(records[27][:3], []string{"prototype", "3", m.Classes[2]}) ||
		!slices.Equal(numbers(t, records[27][3:]), want.Prototypes.Row(2)) {
		t.Errorf("got %q", records)
	}
}

func TestAPartThatTheModelLacksIsNamed(t *testing.T) {
	m := fit(t, spectra(12, 10), engine.Config{Model: "glvq"})
	for _, name := range []string{Relevances, Eigenvalues, Omega, RawOmega} {
		o := Options{What: []string{name}}
		for _, err := range []error{CSV(t.Context(), io.Discard, m, o), NPZ(t.Context(), io.Discard, m, o)} {
			if err == nil || !strings.Contains(err.Error(), "has no "+name+": glvq") {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestNilAndEmptyArgumentsAreErrors(t *testing.T) {
	fitted := fit(t, spectra(12, 10), engine.Config{})
	for _, c := range []struct {
		w    io.Writer
		m    *engine.Model
		want string
	}{{io.Discard, nil, "model is nil"}, {io.Discard, &engine.Model{}, "or empty"}, {nil, fitted, "writer is nil"}} {
		enginetest.WantError(t, CSV(t.Context(), c.w, c.m, Options{}), c.want)
		enginetest.WantError(t, NPZ(t.Context(), c.w, c.m, Options{}), c.want)
		enginetest.WantError(t, ONNX(c.w, c.m), c.want)
	}
	enginetest.WantError(t, CSV(t.Context(), io.Discard, fitted, Options{Data: &data.Dataset{}}), "no samples")
}

func TestNumPyOpensTheArchive(t *testing.T) {
	testenv.Python(t)
	d := spectra(24, 10)
	local, plain := fit(t, d, engine.Config{Model: "lgmlvq", Rank: 2}), fit(t, d, engine.Config{Model: "glvq"})
	plain.Bands = nil
	d.IDs = make([]string, 24)
	archive := func(m *engine.Model, o Options) string {
		return save(t, filepath.Join(t.TempDir(), "model.npz"), func(w io.Writer) error { return NPZ(t.Context(), w, m, o) })
	}
	files := openInPython(t,
		archive(local, Options{Data: d}), archive(plain, Options{}), archive(local, Options{What: []string{Eigenvalues}}))
	shapes := map[string][]int{}
	for name, a := range files[0] {
		if !strings.HasPrefix(name, "band_") {
			shapes[name] = a.Shape
		}
	}
	if got := numbers(t, files[0]["band_alone"].Values); len(got) != len(local.Bands) || got[0] != local.Bands[0].Alone {
		t.Errorf("the bands classify %v alone, want %+v", got, local.Bands)
	}
	if !maps.EqualFunc(shapes, map[string][]int{
		"classes": {3}, "features": {10}, "axis": {10}, "prototype_classes": {3}, "matrix_of": {3}, "prototypes": {3, 10},
		"relevances": {10}, "importance": {10}, "eigenvalues": {6}, "omega": {6, 10}, "omega_raw": {6, 10},
		"projection": {24, 2}, "projected_prototypes": {3, 2}, "projection_shares": {2}, "labels": {24}, "ids": {24},
	}, slices.Equal) {
		t.Errorf("the shapes are %v", shapes)
	}
	for name, want := range map[string][]string{
		"classes": local.Classes, "labels": d.Labels, "ids": d.IDs, "matrix_of": {"0", "1", "2"},
	} {
		if got := files[0][name].Values; !slices.Equal(got, want) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string][]float64{
		"prototypes": local.Prototypes.Data, "omega": local.StandardOmega().Data,
		"relevances": local.Relevances(), "axis": d.Axis,
	} {
		if got := numbers(t, files[0][name].Values); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	for i, want := range []string{
		"axis classes features prototype_classes prototypes",
		"axis classes eigenvalues features matrix_of prototype_classes",
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(files[i+1])), " "); got != want {
			t.Errorf("the arrays are %s, want %s", got, want)
		}
	}
}
