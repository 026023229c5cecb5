package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var onCPU = engine.Options{Device: "cpu"}

func example(name string) *data.Dataset { return must(data.Read("example:"+name, data.Options{})) }

func trained(t *testing.T, d *data.Dataset, c engine.Config) (*engine.Model, *Report) {
	c.Epochs = 3
	m := must(engine.Fit(t.Context(), d, c, onCPU))
	return m, must(OfModel(t.Context(), m, d))
}

func named(t *testing.T, r *Report, name string) figure.Figure {
	t.Helper()
	i := slices.IndexFunc(r.Figures(), func(f figure.Figure) bool { return f.Name == name })
	if i < 0 {
		t.Fatalf("there is no figure %s", name)
	}
	return r.Figures()[i]
}

// drawAll draws a report in every form, and gives the names of its figures.
func drawAll(t *testing.T, r *Report) string {
	t.Helper()
	var names []string
	for _, f := range r.Figures() {
		var svg strings.Builder
		err := errors.Join(f.WriteSVG(&svg), f.WritePDF(io.Discard))
		if err != nil || strings.Contains(svg.String()+f.Caption, "NaN") {
			t.Errorf("%s: an error (%v) or a NaN", f.Name, err)
		}
		names = append(names, f.Name)
	}
	if _, _, err := encodeFigures(r.Figures()); err != nil {
		t.Error(err)
	}
	return strings.TrimPrefix(strings.Join(names, " "), "bands ") // those depend on the data
}

func TestEveryFamilyHasItsFigures(t *testing.T) {
	const (
		plain  = "prototypes differences map"
		matrix = "prototypes differences relevances importance eigenvalues off-diagonal map"
		local  = "prototypes differences relevances local-relevances importance eigenvalues off-diagonal map"
	)
	for _, d := range []*data.Dataset{example("wbc"), data.Spectra(24, 45, 3, 1)} {
		for c, want := range map[engine.Config]string{
			{}: matrix, {Rank: 1}: strings.Replace(matrix, "eigenvalues", "direction", 1),
			{Model: "mrslvq"}:              matrix,
			{Model: "glvq", Prototypes: 2}: plain, {Model: "lvq1"}: plain,
			{Model: "rslvq", Preprocess: "none"}: plain, {Distance: "renyi"}: plain, {Model: "lmrslvq"}: local,
			{Model: "lgmlvq", Prototypes: 2, Matrices: "class"}: local,
			{Model: "grlvq"}:                 "prototypes differences relevances importance map",
			{Model: "grlvq", Distance: "kl"}: "prototypes differences relevances map",
		} {
			if _, r := trained(t, d, c); drawAll(t, r) != want {
				t.Errorf("%s, %v: got %s, want %s", d.Source, c, drawAll(t, r), want)
			}
		}
	}
}

func TestFiguresHoldTheModelsNumbers(t *testing.T) {
	d := example("wbc")
	m, r := trained(t, d, engine.Config{})
	bars := named(t, r, "prototypes")
	if s := bars.Series[1]; s.Kind != figure.Bars || s.Name != m.Classes[1] ||
		!slices.Equal(s.X, m.Prototypes.Row(1)) || !slices.Equal(bars.Y.Names, d.Features) {
		t.Errorf("a table's prototypes are not bars with names: %+v", bars)
	}
	if !strings.Contains(bars.Caption, "own units") {
		t.Errorf("wrong units: %s", bars.Caption)
	}
	want := (m.Prototypes.Row(m.Positive)[0] - m.Prototypes.Row(1 - m.Positive)[0]) / m.Deviations[0]
	if got := named(t, r, "differences").Series[0].X[0]; math.Abs(got-want) > 1e-12 {
		t.Errorf("the difference is %v, want %v", got, want)
	}
	p, first := must(m.Project(t.Context(), d, 2)), slices.Index(d.Labels, m.Classes[1])
	s := named(t, r, "map").Series[1]
	if s.Labels[0] != d.IDs[first] || s.X[0] != p.Samples.Row(first)[0] || s.Y[0] != p.Samples.Row(first)[1] {
		t.Errorf("sample %s is drawn as %s at %v, %v", d.IDs[first], s.Labels[0], s.X[0], s.Y[0])
	}
}

func TestAnUntrainedModelIsNotCalledTrained(t *testing.T) {
	for _, c := range []struct {
		d                         *data.Dataset
		preprocess, matrix, value string
	}{
		{example("pima"), "zscore+within:0.1", "direction off-diagonal", ""},
		{
			data.Spectra(24, 45, 3, 1), "snv+savgol:11:2:1+asinh+zscore+blind+within:0.01", "off-diagonal",
			"Prototype (asinh of first derivative)",
		},
	} {
		classes := len(slices.Compact(slices.Sorted(slices.Values(c.d.Labels))))
		config := engine.Config{Rank: classes - 1, Epochs: engine.Zero, Preprocess: c.preprocess}
		var file bytes.Buffer
		if err := must(engine.Fit(t.Context(), c.d, config, onCPU)).Write(&file); err != nil {
			t.Fatal(err)
		}
		r := must(OfModel(t.Context(), must(engine.Decode(file.Bytes())), c.d))
		if got, want := drawAll(t, r), "prototypes differences relevances importance "+c.matrix+" map"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		text := r.Summary
		for _, s := range r.Sections {
			text += s.Title + s.Text
			for _, f := range s.Figures {
				text += f.Caption
			}
		}
		if !strings.Contains(text, "no iterative training") || strings.Contains(text, "was trained") ||
			strings.Contains(text, "learnt") {
			t.Errorf("got %s", text)
		}
		if got := named(t, r, "prototypes").Y.Title; got != c.value {
			t.Errorf("the prototypes' axis is %q, want %q", got, c.value)
		}
		if f := named(t, r, "map"); !strings.HasPrefix(f.Y.Title, "Axis 2") {
			t.Errorf("the map's second axis is %+v", f.Y)
		}
	}
}

func TestTheDirectionPointsToThePositiveClass(t *testing.T) {
	d := example("pima")
	for seed := range uint64(4) {
		config := engine.Config{Rank: 1, OmegaInit: "random", Epochs: 20}
		m := must(engine.Fit(t.Context(), d, config, engine.Options{Device: "cpu", Seed: seed}))
		weights := named(t, must(OfModel(t.Context(), m, nil)), "direction").Series[0].X
		glucose := slices.Index(d.Features, "glucose")
		if w := weights[glucose]; w <= 0 || math.Abs(w*w-m.Relevances()[glucose]) > 1e-9 {
			t.Errorf("seed %d: glucose has the weight %v and the relevance %v", seed, w, m.Relevances()[glucose])
		}
	}
}

func TestOffDiagonalIsTheMeanOfItsBlock(t *testing.T) {
	for _, features := range []int{30, 250} {
		d := data.Spectra(20, features, 2, 1)
		_, r := trained(t, d, engine.Config{})
		whole := must(engine.Fit(t.Context(), d, engine.Config{Epochs: 3}, engine.Options{Device: "cpu", KeepMetric: true}))
		omega, lambda := engine.Dense(whole.StandardOmega()), &mat.Dense{}
		lambda.Mul(omega.T(), omega)
		cells := named(t, r, "off-diagonal").Grid.Rows
		if len(cells) != 10 {
			t.Errorf("20 rows have %d bins, which could span them", len(cells))
		}
		bins := figure.Bins(features, len(cells))
		for g, row := range cells {
			for h, got := range row {
				sum, pairs := 0.0, 0.0
				for i := bins[g]; i < bins[g+1]; i++ {
					for j := bins[h]; j < bins[h+1]; j++ {
						if i != j {
							sum, pairs = sum+lambda.At(i, j), pairs+1
						}
					}
				}
				if want := sum / pairs; math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-12 {
					t.Fatalf("%d features, cell %d, %d: got %v, want %v", features, g, h, got, want)
				}
			}
		}
	}
}

func TestFiguresDoNotSpanTheRows(t *testing.T) {
	d := enginetest.Blobs(40, 400, 2, 1)
	for _, c := range enginetest.Configs(enginetest.EveryModel + " epochs=3") {
		var drawn [][]float64
		for _, f := range must(OfModel(t.Context(), must(engine.Fit(t.Context(), d, c, onCPU)), nil)).Figures() {
			for _, s := range f.Series {
				drawn = append(drawn, s.Y)
			}
		}
		if left := enginetest.LeastResidual(d, drawn...); left < 0.6 {
			t.Errorf("%v: only %.2f of a row is left", c, left)
		}
	}
}

func TestOnlySupportedBandsAreDrawn(t *testing.T) {
	d := data.Spectra(90, 600, 2, 1)
	m, r := trained(t, d, engine.Config{})
	f, first := named(t, r, "bands"), m.Bands[0]
	if !first.Supported || f.Shades[0] != (figure.Shade{From: first.From, To: first.To, Text: "1"}) || f.X.Title != "m/z" {
		t.Errorf("the band %+v is drawn as %+v along %q", first, f.Shades, f.X.Title)
	}
	r.NameAxis("mass")
	if title := named(t, r, "prototypes").X.Title; title != "mass" {
		t.Errorf("the axis is still %q", title)
	}
	slices.Sort(d.Labels)
	_, r = trained(t, d, engine.Config{})
	if s := r.Sections[0]; s.Figures != nil || !strings.HasPrefix(s.Text, "No band") || len(s.Tables[0].Rows) != 3 {
		t.Errorf("labels without meaning give %+v", s)
	}
}

func TestNoLineCrossesARangeThatIsCutOut(t *testing.T) {
	_, r := trained(t, data.Spectra(24, 91, 2, 1), engine.Config{Preprocess: "cut:3950:6050+zscore"})
	lines := named(t, r, "prototypes").Series
	if len(lines) != 4 || slices.Max(lines[0].X) != 3900 || lines[1].X[0] != 6100 || lines[1].InLegend {
		t.Errorf("got %+v", lines)
	}
}

func TestOnlyOrderedFeaturesAreJoinedByALine(t *testing.T) {
	for format, want := range map[string]bool{"V%d": true, "bin.%d": true, "gene %d b": false} {
		columns, weights := prep.Columns{Count: 60}, figure.Steps(0, 60)
		for j := range columns.Count {
			columns.Names = append(columns.Names, fmt.Sprintf(format, j))
		}
		if f := newFeatures(columns, weights); f.alongLine() != want || !want && f.shown[0] != 59 {
			t.Errorf("%s: along a line is %v, and the bars are %v", format, f.alongLine(), f.shown)
		}
	}
}

func TestMapKeepsARareClass(t *testing.T) {
	classOf := make([]int, 100_000)
	classOf[777] = 1
	rows := drawnSamples(len(classOf), classOf)
	if !slices.Contains(rows, 777) || len(rows) < mostPoints || len(rows) > mostPoints+2 {
		t.Errorf("%d rows, the rare one among them: %v", len(rows), slices.Contains(rows, 777))
	}
}

func TestLargeModelsStayUnder5MB(t *testing.T) {
	for _, size := range []struct{ features, classes int }{{40000, 2}, {40000, 8}, {40000, 99}, {64, 99}} {
		d := data.Spectra(2*size.classes+4, size.features, size.classes, 1)
		m := must(engine.Fit(t.Context(), d, engine.Config{Rank: 2, Epochs: engine.Zero, Preprocess: "zscore"}, onCPU))
		var page bytes.Buffer
		if err := Model(t.Context(), &page, m, d); err != nil || page.Len() >= 5e6 {
			t.Errorf("%v: %d bytes, %v", size, page.Len(), err)
		}
		says := strings.Contains(page.String(), "To keep this file small")
		if says != (size.features > 64 && size.classes > 2) {
			t.Errorf("%v: the page says that its lines are thinned: %v", size, says)
		}
	}
}

func TestFiguresReplaceNoInput(t *testing.T) {
	_, r := trained(t, example("wbc"), engine.Config{})
	dir := t.TempDir()
	input := filepath.Join(dir, "map.svg")
	if err := os.WriteFile(input, []byte("data"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := r.SaveFigures(dir, input)
	if err == nil || len(must(os.ReadDir(dir))) != 1 || string(must(os.ReadFile(input))) != "data" {
		t.Errorf("got %v, and %d files", err, len(must(os.ReadDir(dir))))
	}
}

func TestNilAndEmptyInputGiveErrors(t *testing.T) {
	ctx := t.Context()
	m, _ := trained(t, example("wbc"), engine.Config{})
	result := must(study.Run(ctx, example("wbc"), study.Spec{Folds: 2}, onCPU))
	second := func(_ any, err error) error { return err }
	for what, err := range map[string]error{
		"no model":              Model(ctx, io.Discard, nil, nil),
		"an empty model":        Model(ctx, io.Discard, &engine.Model{}, nil),
		"an empty dataset":      Model(ctx, io.Discard, m, &data.Dataset{}),
		"a dataset of no rows":  Model(ctx, io.Discard, m, &data.Dataset{X: data.Matrix[float64]{}}),
		"no study":              Study(io.Discard, nil),
		"an empty study":        Study(io.Discard, &study.Result{}),
		"no study's model":      second(SavedModel(t.TempDir(), nil)),
		"a study's empty model": second(OfStudy(ctx, result, &engine.Model{}, nil)),
	} {
		if err == nil {
			t.Errorf("%s: got no error", what)
		}
	}
}
