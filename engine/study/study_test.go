package study

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/label"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

func subset(d *data.Dataset, rows []int) *data.Dataset {
	x, labels := data.Matrix[float64]{}, []string{}
	for _, row := range rows {
		x, labels = append(x, rowsOf(d)[row]), append(labels, d.Labels[row])
	}
	return &data.Dataset{X: x, Labels: labels}
}

func foldsOf(t *testing.T, d *data.Dataset, folds, repeats int) []split.Split {
	t.Helper()
	_, classOf := d.Classes()
	samples, err := split.New(classOf, nil)
	must(t, err)
	splits, err := samples.KFold(folds, repeats, 0)
	must(t, err)
	return splits
}

// More splits than units make the relevances go through both stages of adding up.
func TestFiguresAreThoseOfModelsTrainedAlone(t *testing.T) {
	d, config := blobs(30, 5, 3, 1.5), engine.Config{Epochs: 3}
	o := engine.Options{Device: "cpu", Precision: "float64", Positive: "c1"}
	splits := foldsOf(t, d, 3, 45)
	cell := mustRun(t, d, Spec{Settings: []engine.Config{config}, Given: splits, Details: true}, o).Configs[0]

	var accuracies, firstRelevances []float64
	wrong := make([]int, 30)
	for i, s := range splits {
		model, err := engine.Fit(t.Context(), subset(d, s.Train), config, o)
		must(t, err)
		train, err := model.Evaluate(t.Context(), subset(d, s.Train), engine.PredictOptions{})
		must(t, err)
		test, err := model.Evaluate(t.Context(), subset(d, s.Test), engine.PredictOptions{})
		must(t, err)
		want := Figures[metrics.Float]{
			metrics.Float(model.Cost), train.Accuracy, test.Accuracy, train.AUC, test.AUC,
			test.BalancedAccuracy, test.Sensitivity[1], test.Specificity[1],
		}
		for k, got := range cell.PerSplit[i].fields() {
			near(t, figureNames[k], *got, *want.fields()[k], 1e-6)
		}
		predicted, err := model.Predict(t.Context(), subset(d, s.Test), engine.PredictOptions{})
		must(t, err)
		for k, row := range s.Test {
			if predicted.Likeliest[k] != row%3 {
				wrong[row]++
			}
		}
		accuracies = append(accuracies, float64(test.Accuracy))
		firstRelevances = append(firstRelevances, model.Relevances()[0])
	}
	mean, sd := stat.MeanStdDev(accuracies, nil)
	near(t, "mean accuracy", cell.TestAccuracy.Mean, mean, 1e-12)
	near(t, "its sd", cell.TestAccuracy.SD, sd, 1e-12)
	near(t, "the curve's end", cell.Curve[len(cell.Curve)-1].TestError.Mean, 1-mean, 1e-6)
	mean, sd = stat.MeanStdDev(firstRelevances, nil)
	near(t, "mean relevance", cell.Relevances.Mean[0], mean, 1e-6)
	near(t, "its sd", cell.Relevances.SD[0], sd, 1e-6)
	if !slices.Equal(cell.Wrong, wrong) || !slices.Equal(cell.Tested, slices.Repeat([]int{45}, 30)) {
		t.Errorf("wrong %v of %v, want %v of 45", cell.Wrong, cell.Tested, wrong)
	}
	roc := cell.ROC[0]
	unbiased := roc.Points[slices.IndexFunc(roc.Points, func(p metrics.AveragePoint) bool { return p.Theta == 0 })]
	near(t, "TPR at θ = 0", unbiased.TPR.Mean, cell.Sensitivity.Mean, 1e-12)
	near(t, "FPR at θ = 0", unbiased.FPR.Mean, 1-cell.Specificity.Mean, 1e-12)
}

func sameJSON(t *testing.T, what string, got, want any) {
	t.Helper()
	a, err := json.Marshal(got)
	must(t, err)
	b, err := json.Marshal(want)
	must(t, err)
	if string(a) != string(b) {
		t.Errorf("%s: got\n%s\nwant\n%s", what, a, b)
	}
}

func TestACellDoesNotDependOnItsCompany(t *testing.T) {
	d, spec := smallStudy(t.TempDir())
	spec.Permutations = 0
	grid := mustRun(t, d, spec, onCPU)
	for cell, c := range spec.Settings {
		single := Spec{Settings: []engine.Config{c}, Splits: spec.Splits, TestFraction: spec.TestFraction}
		alone := mustRun(t, d, single, onCPU)
		sameJSON(t, grid.Configs[cell].Name, alone.Configs[0].PerSplit, grid.Configs[cell].PerSplit)
	}
	for i, choice := range grid.Nested.Choices {
		sameJSON(t, "the nested run", grid.Nested.PerSplit[i], grid.Configs[choice].PerSplit[i])
	}
	for _, p := range grid.Pairs {
		near(t, "a paired difference", p.Mean, grid.Configs[p.First].Score-grid.Configs[p.Second].Score, 1e-12)
	}
	trained, err := engine.Fit(t.Context(), d, spec.Settings[grid.Nested.Chosen], onCPU)
	must(t, err)
	saved, err := engine.Load(filepath.Join(spec.Dir, grid.Model.File))
	must(t, err)
	if saved.Config != trained.Config || saved.Cost != trained.Cost || len(grid.Pairs) != 3 {
		t.Errorf("saved %v of cost %v, want %v of cost %v; %d pairs",
			saved.Config, saved.Cost, trained.Config, trained.Cost, len(grid.Pairs))
	}
}

func TestAFailedRunSparesItsNeighbours(t *testing.T) {
	d := blobs(40, 6, 2, 3)
	sound := engine.Config{Model: "glvq", Activation: "identity", LR: 0.1, Epochs: 5}
	wrecked := sound
	wrecked.LR = 1e9
	r := mustRun(t, d, Spec{Settings: []engine.Config{wrecked, sound}, Folds: 4, Dir: t.TempDir()}, onCPU)
	c := r.Configs[0]
	if c.Failed != 4 || c.Score != 0 || !math.IsNaN(c.TestAccuracy.Mean) || !strings.Contains(c.Failure, "lower rate") {
		t.Errorf("the wrecked cell has %d failures, the score %v and the reason %q", c.Failed, c.Score, c.Failure)
	}
	if r.Best != 1 || r.Nested.Chosen != 1 || slices.Contains(r.Nested.Choices, 0) || r.Nested.InnerFailed != 4*5 {
		t.Errorf("best %d, chosen %d and %v, %d inner failures",
			r.Best, r.Nested.Chosen, r.Nested.Choices, r.Nested.InnerFailed)
	}
	alone := mustRun(t, d, Spec{Settings: []engine.Config{sound}, Folds: 4}, onCPU)
	sameJSON(t, "the sound cell", r.Configs[1].PerSplit, alone.Configs[0].PerSplit)
}

func TestFailingAHardSplitWinsNothing(t *testing.T) {
	scored := func(accuracy float64) journal.Run {
		return journal.Run{Figures: slices.Repeat([]float64{accuracy}, len(figureNames))}
	}
	shirker, steady := []journal.Run{scored(0.95), {Failure: "failed"}}, []journal.Run{scored(0.9), scored(0.5)}
	p := &plan{manifest: manifest{Design: Design{Settings: smallGrid[:2], Data: Data{Classes: []string{"a", "b"}}}}}
	s := p.record(&outerSplit{innerRecords: [][]journal.Run{shirker, steady}})
	if s.Choice != 1 || s.InnerFailed != 1 {
		t.Errorf("the inner folds chose cell %d, with %d failures", s.Choice, s.InnerFailed)
	}
	table := &tally{manifest: &p.manifest, final: &journal.Unit{}, relevances: make([]journal.Moments, 3)}
	for i := range 2 {
		table.splits = append(table.splits, journal.Split{Runs: []journal.Run{shirker[i], steady[i]}})
	}
	if r := table.result(false); r.Best != 1 || r.Configs[0].TestAccuracy.Mean != 0.95 || r.Configs[0].Failed != 1 {
		t.Errorf("the best cell is %d, and the other %+v", r.Best, r.Configs[0].Outcome)
	}
}

func TestLeaveOneOutWithALoneSampleOfAClass(t *testing.T) {
	d := blobs(21, 4, 2, 8)
	d.Labels[20] = "lone"
	r := mustRun(t, d, Spec{LeaveOneOut: true, Settings: smallGrid[:1], Dir: t.TempDir()}, onCPU)
	c := r.Configs[0]
	if !r.Splits.Pool || c.Runs != 21 || c.Failed != 0 || c.Wrong[20] != 1 || !(c.Pooled.AUC > 0.5) {
		t.Errorf("pool %v, %d runs, %d failed, wrong %v, %+v", r.Splits.Pool, c.Runs, c.Failed, c.Wrong, c.Pooled)
	}
	points := c.ROC[2].Points
	last := points[len(points)-1]
	if r.Data.Classes[c.ROC[2].Class] != "lone" || last.TPR.Mean != 1 || points[len(points)-2].TPR.Mean != 0 {
		t.Errorf("the lone sample should be the last to be called positive: %v", points[len(points)-2:])
	}
}

func TestASplitWithOneClassToTrainOnIsAFailedRun(t *testing.T) {
	d := blobs(8, 3, 1, 0)
	d.Labels[7] = "lone"
	r := mustRun(t, d, Spec{Settings: smallGrid}, onCPU)
	if n := r.Nested; n.Runs != 8 || n.Failed != 1 || !strings.Contains(n.Failure, "single class") {
		t.Errorf("%d runs, %d failed: %s", n.Runs, n.Failed, n.Failure)
	}
}

func TestPermutationTest(t *testing.T) {
	spec := Spec{Settings: smallGrid[:2], Folds: 3, InnerFolds: 2, Permutations: 19}
	p := mustRun(t, blobs(36, 4, 2, 5), spec, onCPU).Permutation
	null := make([]float64, len(p.Null))
	for i, score := range p.Null {
		null[i] = float64(score)
	}
	near(t, "p", p.P, 0.05, 1e-12)
	near(t, "the null's mean", stat.Mean(null, nil), 0.5, 0.08)
	if p := mustRun(t, blobs(36, 4, 2, 0), spec, onCPU).Permutation; p.P <= 0.05 {
		t.Errorf("p is %v on noise", p.P)
	}
}

func TestDefaultsAndDuplicatesAreAnnounced(t *testing.T) {
	d, o := blobs(24, 3, 2, 2), onCPU
	rowsOf(d)[4], rowsOf(d)[6] = rowsOf(d)[2], rowsOf(d)[2]
	var notices string
	o.Notice = func(text string) { notices += text + "\n" }
	r := mustRun(t, d, Spec{}, o)
	if r.Configs[0].Runs != 100 || r.Data.Duplicates != 2 ||
		!strings.Contains(notices, "10 × 10-fold") || !strings.Contains(notices, "2 of 24") {
		t.Errorf("%d runs, %d duplicates, and the notices\n%s", r.Configs[0].Runs, r.Data.Duplicates, notices)
	}
	if c := r.Configs[0]; !reflect.DeepEqual(c.Details, Details{}) || r.Model != nil {
		t.Errorf("details or a model that nobody asked for: %+v", c.Details)
	}
}

func TestWrongUsage(t *testing.T) {
	for _, c := range []struct {
		spec          Spec
		setting, says string
	}{
		{Spec{Splits: 3, Folds: 3}, "splits", "one way"},
		{Spec{Folds: 1}, "folds", "Folds: "},
		{Spec{TestFraction: math.NaN()}, "test-fraction", "TestFraction"},
		{Spec{Settings: smallGrid, NoNested: true, InnerFolds: 3}, "inner-folds", "InnerFolds"},
		{Spec{SelectBy: "auc"}, "select-by", "no effect"},
		{Spec{Settings: smallGrid, SelectBy: "AUC"}, "select-by", "did you mean"},
		{Spec{Shard: Shard{1, 2}}, "shard", "needs Dir"},
		{Spec{Settings: smallGrid, SelectBy: "auc", LeaveOneOut: true}, "select-by", "two classes"},
		{Spec{Learners: []Learner{nil}}, "learners", "is nil"},
		{Spec{Learners: []Learner{&classMeans{}, &classMeans{}}}, "learners", "no name of its own"},
	} {
		_, err := Run(t.Context(), blobs(12, 3, 2, 1), c.spec, onCPU)
		if mistake, ok := errors.AsType[engine.UsageError](err); !ok || mistake.Setting != c.setting {
			t.Errorf("%+v: got %#v, want wrong usage of %s", c.spec, err, c.setting)
		}
		wantError(t, err, c.says)
	}
	for _, text := range []string{"0/4", "5/4", "1", "a/b", "1/0", ""} {
		_, err := ParseShard(text)
		wantError(t, err, "from 1 to n")
	}
}

func TestNilEmptyAndRaggedDataGiveErrors(t *testing.T) {
	ragged, fewGroups := blobs(12, 3, 2, 1), blobs(12, 3, 2, 1)
	rowsOf(ragged)[5] = []float64{1}
	fewGroups.Groups = []string{"a"}
	for want, d := range map[string]*data.Dataset{"nil": nil, "no samples": {}, "row 6": ragged, "1 group": fewGroups} {
		_, err := Run(t.Context(), d, Spec{}, onCPU)
		if _, panicked := errors.AsType[*parallel.Panic](err); panicked {
			t.Fatal(err)
		}
		wantError(t, err, want)
	}
}

func TestTooLittleMemoryIsRefusedWithTheSize(t *testing.T) {
	_, err := Run(t.Context(), blobs(40, 500, 2, 1), Spec{Folds: 2}, engine.Options{Device: "cpu", Memory: 1000})
	wantError(t, err, "needs about", "MB")
}

func TestRelevancesOfALargeGridStayBounded(t *testing.T) {
	d := blobs(12, mostRelevances/10, 2, 1)
	spec := Spec{Folds: 2, InnerFolds: 2, Details: true}
	for epochs := range 11 {
		spec.Settings = append(spec.Settings, engine.Config{Rank: 1, Epochs: 1 + epochs})
	}
	r := mustRun(t, d, spec, onCPU)
	if r.Configs[r.Best].Relevances != nil || r.Nested.Relevances == nil || r.Nested.Relevances.Runs != 2 {
		t.Errorf("want only the relevances of nested selection")
	}
}

func TestRelevancesNameThePreprocessedFeatures(t *testing.T) {
	settings := []engine.Config{{Preprocess: "msc+bin:50+zscore", Epochs: 2}, {Epochs: 2}}
	spec := Spec{Settings: settings, Folds: 2, InnerFolds: 2, Details: true}
	r := mustRun(t, data.Spectra(16, 200, 2, 0), spec, onCPU)
	for cell, want := range []int{50, 200} {
		if got := r.Configs[cell].Relevances; len(got.Mean) != want || len(r.Columns[got.Columns].Axis) != want {
			t.Errorf("cell %d has %d relevances on an axis of %d, want %d",
				cell, len(got.Mean), len(r.Columns[got.Columns].Axis), want)
		}
	}
}

func TestCellNames(t *testing.T) {
	cells, err := engine.Grid{"distance": {"euclidean", "renyi"}, "alpha": {"2", "3"}}.Configs()
	must(t, err)
	want := []string{"distance=euclidean", "distance=renyi alpha=2", "distance=renyi alpha=3"}
	if got := label.Cells(cells); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTablesKeepUsersTextAsText(t *testing.T) {
	d, spec := smallStudy(t.TempDir())
	d.Features = []string{"=1+1", "a,\"b\"\n", "c", "d", "e", "f"}
	for i := range d.Labels {
		d.Labels[i], d.IDs = "@"+d.Labels[i], append(d.IDs, "=cmd()")
	}
	spec.Settings = append(slices.Clone(smallGrid), engine.Config{Model: "glvq", Epochs: 1, Calibrate: "on"})
	mustRun(t, d, spec, onCPU)
	for _, table := range tables {
		text, err := os.ReadFile(filepath.Join(spec.Dir, table.name))
		must(t, err)
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		must(t, err)
		isFormula := func(cell string) bool { return strings.IndexAny(cell, "=@") == 0 }
		if len(rows) < 2 || slices.ContainsFunc(slices.Concat(rows...), isFormula) {
			t.Errorf("%s is empty, or has a formula", table.name)
		}
	}
}

func BenchmarkGridOf1000Runs(b *testing.B) {
	d, err := data.Read("example:wbc", data.Options{})
	must(b, err)
	cells, err := engine.Grid{"rank": {"2", "9"}, "beta": {"1", "2", "3", "5", "8"}}.Configs()
	must(b, err)
	training := 0.0
	for b.Loop() {
		training += mustRun(b, d, Spec{Settings: cells, NoNested: true}, engine.Options{Device: "cpu"}).TrainSeconds
	}
	b.ReportMetric(training/b.Elapsed().Seconds(), "share-training")
}

func TestResultsThatWouldNotFitAreRefused(t *testing.T) {
	spec := Spec{Settings: slices.Repeat(smallGrid[:1], 50_000), Splits: 100_000, TestFraction: 0.3, Details: true}
	_, err := Run(t.Context(), blobs(8, 2, 2, 1), spec, onCPU)
	wantError(t, err, "50000 settings on 100000 splits need about")
}

func TestAFolderChangesNoFigure(t *testing.T) {
	d, spec := blobs(150, 40, 2, 0.5), Spec{Settings: []engine.Config{{Preprocess: "zscore"}}, Folds: 5}
	want := mustRun(t, d, spec, onCPU)
	spec.Dir = t.TempDir()
	sameJSON(t, "the figures", mustRun(t, d, spec, onCPU).Configs[0].PerSplit, want.Configs[0].PerSplit)
}
