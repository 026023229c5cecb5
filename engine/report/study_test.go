package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/scores"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

// studied runs a study into a folder, and describes what it reads back.
func studied(t *testing.T, d *data.Dataset, grid engine.Grid, spec study.Spec) (*study.Result, *Report) {
	spec.Settings, spec.Dir = must(grid.Configs()), t.TempDir()
	must(study.Run(t.Context(), d, spec, onCPU))
	result := must(study.Load(spec.Dir))
	return result, must(OfStudy(t.Context(), result, must(SavedModel(spec.Dir, result)), d))
}

func TestEveryKindOfStudyHasItsFigures(t *testing.T) {
	const model = " prototypes differences map"
	d := data.Spectra(18, 20, 3, 1)
	for _, c := range []struct {
		grid          engine.Grid
		spec          study.Spec
		figures, says string
	}{
		{
			engine.Grid{"model": {"glvq"}}, study.Spec{Splits: 1, TestFraction: 0.3, Permutations: 2},
			"roc confusion learning-error learning-cost permutations" + model, "at least 20 shuffles",
		},
		{
			engine.Grid{"model": {"glvq"}}, study.Spec{LeaveOneOut: true},
			"roc confusion learning-error learning-cost" + model, "predictions together",
		},
		{engine.Grid{"model": {"lvq1"}}, study.Spec{Folds: 2}, "roc confusion learning-error" + model, "LVQ1; Kohonen"},
		{
			engine.Grid{"distance": {"kl", "gamma"}}, study.Spec{Folds: 2, InnerFolds: 2, SelectBy: "balanced-accuracy"},
			"settings roc roc-settings confusion learning-error learning-cost" + model, "balanced accuracy in 2-fold",
		},
		{
			engine.Grid{"rank": {"1", "2"}}, study.Spec{Folds: 2, NoNested: true},
			"settings roc roc-settings confusion learning-error learning-cost relevance-spread", "optimistic",
		},
	} {
		c.grid["epochs"], c.spec.Command = []string{"3"}, "lvqgpu study 'a b.csv'"
		_, r := studied(t, d, c.grid, c.spec)
		if got := drawAll(t, r); got != c.figures {
			t.Errorf("%v: got %s, want %s", c.grid, got, c.figures)
		}
		methods, record := r.Sections[len(r.Sections)-2], r.Sections[len(r.Sections)-1]
		if !strings.Contains(methods.Text, c.says) || strings.Contains(methods.Text, "NaN") ||
			record.Command != c.spec.Command {
			t.Errorf("%v: want %q and the command in %+v", c.grid, c.says, methods)
		}
	}
}

func TestStudyFiguresHoldItsNumbers(t *testing.T) {
	result, r := studied(t, example("pima"), engine.Grid{"model": {"glvq", "grlvq"}, "epochs": {"3"}},
		study.Spec{Folds: 3, Repeats: 2, InnerFolds: 2})
	nested, best := result.Nested, result.Configs[result.Best]
	accuracy := nested.TestAccuracy
	mean, low, high := 100*accuracy.Mean, 100*accuracy.Interval.Low, 100*accuracy.Interval.High
	if want := fmt.Sprintf("%.1f%% (%.1f–%.1f%%)", mean, low, high); r.Facts[0].Value != want {
		t.Errorf("the first fact is %s, want nested selection's %s", r.Facts[0].Value, want)
	}
	want := fmt.Sprintf("The figure to quote is the test accuracy: %.1f%% (95%% interval %.1f to %.1f%%). "+
		"Chance, by always naming the largest class, gives 65.1%%.", mean, low, high)
	if r.Headline != want {
		t.Errorf("got  %s\nwant %s", r.Headline, want)
	}
	settings := named(t, r, "settings")
	if settings.Y.Names[1] != fmt.Sprint("model=", best.Params["model"]) ||
		settings.Series[0].X[1] != best.TestAccuracy.Mean || settings.Series[1].X[1] != best.TrainAccuracy.Mean {
		t.Errorf("the best setting, %s, is drawn as %s", best.Name, settings.Y.Names[1])
	}
	counts := nested.Confusion[0]
	f := named(t, r, "confusion")
	if f.Notes[1].Text != fmt.Sprint(counts[1]) || f.Notes[1].X != 1 || f.Notes[1].Y != 0 {
		t.Errorf("the first class's predictions %v are drawn as %v", counts, f.Notes[:2])
	}
	always := result.Data.SampleName(slices.Index(nested.Wrong, 2))
	if first := r.Sections[1].Tables[1].Rows[0]; first[0] != always || first[2] == first[1] || first[5] != "100.0%" {
		t.Errorf("the sample most often wrong is %v, want %s", first, always)
	}
}

func TestAStudyOfTheDefaultSaysThatItChose(t *testing.T) {
	result, r := studied(t, example("pima"), engine.Grid{}, study.Spec{Folds: 2})
	if got := drawAll(t, r); strings.Contains(got, "learning") || !strings.Contains(got, "calibration") {
		t.Errorf("want a calibration plot, and no learning curve of unlike models: %s", got)
	}
	if verdicts := r.Sections[1].Tables[1]; verdicts.Rows[1][1] != fmt.Sprint(result.Headline().Verdicts.Atypical) {
		t.Errorf("got %v, want %v", verdicts, result.Headline().Verdicts)
	}
	methods := r.Sections[len(r.Sections)-2]
	for _, want := range []string{"chosen automatically", "calibrated", "generalized matrix LVQ (GMLVQ", "final model"} {
		if !strings.Contains(methods.Text, want) {
			t.Errorf("want %q in %s", want, methods.Text)
		}
	}
	if strings.ContainsAny(methods.Text, `+="`) || len(methods.References) != 4 {
		t.Errorf("want no flags, no log and four sources in %+v", methods)
	}
}

func TestWrongSamplesSayWhatTheyWereTakenFor(t *testing.T) {
	d := enginetest.Blobs(150, 4, 3, 1)
	for i := range 40 {
		d.Labels[i] = d.Labels[i+1]
	}
	result, r := studied(t, d, engine.Grid{"model": {"glvq"}}, study.Spec{Folds: 2})
	h, mistakes, wrong := result.Headline(), map[[2]int]int{}, 0
	for i, class := range h.TakenFor {
		if class != study.NoClass {
			mistakes[[2]int{result.Data.ClassOf[i], int(class)}]++
			wrong++
		}
	}
	for class := range h.Confusion {
		for given, count := range h.Confusion.Row(class) {
			if got := mistakes[[2]int{class, given}]; given != class && got != count {
				t.Errorf("%d of class %d were taken for %d, and the confusion has %d", got, class, given, count)
			}
		}
	}
	if table := r.Sections[1].Tables[1]; !strings.Contains(table.Caption, fmt.Sprint("first 20 of the ", wrong)) {
		t.Errorf("got %s", table.Caption)
	}
}

func TestEveryFigureOfOneClassNamesIt(t *testing.T) {
	for _, c := range []struct {
		d              *data.Dataset
		facts, rocAxis string
	}{
		{
			example("wbc"), "Majority class (benign), Balanced accuracy, Sensitivity for malignant, Specificity for malignant",
			"True positive rate of malignant",
		},
		{
			enginetest.Blobs(20, 4, 2, 1), "Majority class, Balanced accuracy, Sensitivity for 0, Sensitivity for 1",
			"True positive rate, mean of the classes",
		},
		{enginetest.Blobs(31, 4, 3, 1), "Majority class (0), Balanced accuracy", "True positive rate, mean of the classes"},
	} {
		result, r := studied(t, c.d, engine.Grid{"rank": {"1", "2"}, "epochs": {"1"}}, study.Spec{Folds: 2, NoNested: true})
		var names []string
		for _, fact := range r.Facts {
			names = append(names, fact.Name)
		}
		if got := strings.Join(names, ", "); got != "Test accuracy, "+c.facts+", AUC" {
			t.Errorf("got the facts %s, want %s", got, c.facts)
		}
		if got := named(t, r, "roc-settings").Y.Title; got != c.rocAxis {
			t.Errorf("got the axis %q, want %q", got, c.rocAxis)
		}
		if rows := r.Sections[1].Tables[0].Rows; len(rows) != len(result.Data.Classes) ||
			!strings.HasPrefix(rows[1][2], percent(result.Headline().Sensitivities[1])+" (") {
			t.Errorf("got the classes %v", rows)
		}
	}
}

func TestAStudyOfManyClassesHasASmallPageAndTables(t *testing.T) {
	const classes = 400
	d := enginetest.Blobs(2*classes, 3, classes, 1)
	spec := study.Spec{Settings: []engine.Config{{Epochs: 1}}, Folds: 2, Dir: t.TempDir()}
	must(study.Run(t.Context(), d, spec, onCPU))
	result := must(study.Load(spec.Dir))
	r := must(OfStudy(t.Context(), result, must(SavedModel(spec.Dir, result)), d))
	var page bytes.Buffer
	err := r.WriteHTML(&page)
	if err != nil || page.Len() > 2e6 || !strings.Contains(page.String(), "most often confused") {
		t.Errorf("the page has %d bytes, %v", page.Len(), err)
	}
	for _, name := range []string{"confusion.csv", "results.json"} {
		if size := must(os.Stat(filepath.Join(spec.Dir, name))).Size(); size > classes*classes/2 {
			t.Errorf("%s has %d bytes", name, size)
		}
	}
	if got := result.Headline().Confusion.Totals().Accuracy(); got != float64(result.Headline().Pooled.Accuracy) {
		t.Errorf("the table that was read back gives the accuracy %v", got)
	}
}

func TestAStudyWhoseRunsFailSaysSo(t *testing.T) {
	spec := study.Spec{Settings: []engine.Config{{Model: "glvq", LR: 1e30, Epochs: 3}}, Folds: 2, Details: true}
	result, err := study.Run(t.Context(), example("wbc"), spec, onCPU)
	if result == nil {
		t.Fatal(err)
	}
	r := must(OfStudy(t.Context(), result, nil, nil))
	drawAll(t, r)
	if !strings.Contains(r.Summary, "2 of the 2 runs failed") || r.Facts[0].Value != undefined {
		t.Errorf("got %s %v", r.Summary, r.Facts)
	}
}

func TestLargeStudyStaysUnder5MB(t *testing.T) {
	_, r := studied(t, data.Spectra(16, 40000, 4, 1), engine.Grid{"rank": {"2"}, "epochs": {"1"}}, study.Spec{Folds: 2})
	var page bytes.Buffer
	if err := r.WriteHTML(&page); err != nil || page.Len() >= 5e6 {
		t.Errorf("%d bytes, %v", page.Len(), err)
	}
}

func TestAnotherModelIsNotTakenForTheStudys(t *testing.T) {
	dir := t.TempDir()
	result := must(study.Run(t.Context(), example("wbc"), study.Spec{Folds: 2, Dir: dir}, onCPU))
	if err := os.WriteFile(filepath.Join(dir, study.ModelFile), []byte("another"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := SavedModel(dir, result)
	if err == nil || !strings.Contains(err.Error(), "not the model that the study saved") {
		t.Errorf("got %v", err)
	}
}

func TestBaselinesStandBesideTheSetting(t *testing.T) {
	grid := engine.Grid{"model": {"glvq"}, "epochs": {"1"}, "preprocess": {"snv"}}
	result, r := studied(t, enginetest.Blobs(40, 6, 2, 1), grid, study.Spec{Folds: 4, Baselines: true})
	drawAll(t, r)
	settings, lda := named(t, r, "settings"), result.Baselines[1]
	if settings.Y.Names[2] != "shrinkage LDA" || settings.Series[0].Low[2] != lda.TestAccuracy.Interval.Low {
		t.Errorf("got %+v", settings)
	}
	lead := scores.Points(lda.Difference)
	if row := r.Sections[0].Tables[1].Rows[1]; row[1] != lead || !strings.Contains(lead, "to") {
		t.Errorf("got %v, want the lead %s", row, lead)
	}
	methods := r.Sections[len(r.Sections)-2].Text
	steps := "both after " + prose.Preprocessing("snv+zscore")
	for _, want := range []string{"Barker and Rayens", "Ledoit and Wolf", steps, lead} {
		if !strings.Contains(methods, want) {
			t.Errorf("want %q in %s", want, methods)
		}
	}
}
