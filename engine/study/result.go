package study

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/label"
)

// Result is what a study found. Shares are fractions, and an undefined figure is NaN.
type Result struct {
	Invocation
	Design
	Findings
	// FormatVersion is that of the study's folder.
	FormatVersion int `json:"-"`
	// Shard is set for a part of a study, which has no Findings until it is merged.
	Shard *Shard `json:"shard,omitempty"`
}

// Findings are a study's figures.
type Findings struct {
	// Configs is the table: an entry for each of the Design's Settings, and then for each of its Learners.
	Configs []Cell `json:"configs"`
	// Best is the position in Configs of the highest Score. In a grid its figures are optimistic.
	Best int `json:"best"`
	// Majority is of all samples.
	metrics.Majority
	// Pairs compares all cells of a small grid, and in a large one each with the best.
	Pairs []Pair `json:"pairs,omitempty"`
	// Nested is nil for a single setting, and under Spec.NoNested.
	Nested *Nested `json:"nested,omitempty"`
	// Baselines are there under Spec.Baselines.
	Baselines []Baseline `json:"baselines,omitempty"`
	// Permutation is nil unless Spec.Permutations asked for the test.
	Permutation *PermutationTest `json:"permutation,omitempty"`
	// Model is nil without a folder, for a grid without nested selection, and where a learner is chosen.
	Model *Refit `json:"model,omitempty"`
}

// Invocation holds what may differ between two studies with the same results.
type Invocation struct {
	// Command is the command line that began the study, quoted for a shell.
	Command string `json:"command"`
	// Device is cpu, cuda, or cpu+cuda if parts ran on either.
	Device string `json:"device"`
	// TrainSeconds is that of this process; after a merge, that of all shards together.
	TrainSeconds float64 `json:"train_seconds"`
	// ProgramSeconds is the wall time of this process in which programs ran on the device.
	ProgramSeconds float64 `json:"program_seconds"`
	// TrainedRuns counts the models trained now, and ResumedRuns those found in the folder. Both
	// include inner folds, permutations and the refit.
	TrainedRuns int `json:"trained_runs"`
	ResumedRuns int `json:"resumed_runs"`
}

// Design is all that decides a study's results.
type Design struct {
	// Version is that of lvqgpu.
	Version string `json:"version"`
	Seed    uint64 `json:"seed"`
	// Precision is float32, float64, or auto where the engine chose.
	Precision string `json:"precision"`
	Data      Data   `json:"data"`
	Splits    Splits `json:"splits"`
	// Settings are the grid's cells, resolved.
	Settings []engine.Config `json:"settings,omitempty"`
	// Learners names the cells that follow the settings.
	Learners []string `json:"learners,omitempty"`
	// BaselineNames lists the baselines, if the study has any.
	BaselineNames []string `json:"baseline_names,omitempty"`
	// SelectBy is the test figure by which settings are ranked: accuracy, balanced-accuracy or auc.
	SelectBy string `json:"select_by"`
	// InnerFolds is 0 without nested selection.
	InnerFolds   int `json:"inner_folds"`
	Permutations int `json:"permutations"`
	// Columns are the features that Relevances refer to, after each distinct preprocessing.
	Columns []Columns `json:"columns,omitempty"`
}

// Data describes the samples.
type Data struct {
	Source string `json:"source"`
	// Summary says how the source was read, and whether it is synthetic.
	Summary string `json:"summary"`
	// SHA256 is a hash of the values, labels, groups and names as they were read.
	SHA256   string `json:"sha256"`
	Samples  int    `json:"samples"`
	Features int    `json:"features"`
	// Groups equals Samples where there are no replicates.
	Groups int `json:"groups"`
	// Duplicates counts the rows that equal an earlier row.
	Duplicates int `json:"duplicates"`
	// Classes are the class names. Positive is the one that was named, or the rarer of two, or else NoClass.
	Classes  []string `json:"classes"`
	Positive Class    `json:"positive"`
	// ClassOf has an entry for each sample. So has IDs, if the samples have names.
	ClassOf []int    `json:"class_of,omitempty"`
	IDs     []string `json:"ids,omitempty"`
	// GroupOf numbers each sample's group, where there are replicates. Older studies lack it.
	GroupOf []int `json:"group_of,omitempty"`
}

// SampleName gives a sample's id, or its number from 1.
func (d Data) SampleName(i int) string {
	if d.IDs != nil && d.IDs[i] != "" {
		return d.IDs[i]
	}
	return strconv.Itoa(i + 1)
}

// Splits describes how the samples were parted.
type Splits struct {
	// Description is a phrase such as "10 × 10-fold stratified cross-validation".
	Description string `json:"description"`
	Count       int    `json:"count"`
	// SHA256 is a hash of the rows of all splits.
	SHA256 string `json:"sha256"`
	// TestToTrain is the ratio of test rows to training rows.
	TestToTrain float64 `json:"test_to_train"`
	// Pool is set where most splits test a single class, as in leave-one-out. Balanced accuracy,
	// sensitivity, specificity and AUC are then to be read from Outcome.Pooled.
	Pool bool `json:"pool"`
}

// Columns names features. Names and Axis may each be nil.
type Columns struct {
	Count int       `json:"count"`
	Names []string  `json:"names,omitempty"`
	Axis  []float64 `json:"axis,omitempty"`
}

// Name gives a feature by its name, its place on the axis, or its number from 1.
func (c Columns) Name(j int) string {
	m := engine.Model{}
	m.Columns.Names, m.Columns.Axis = c.Names, c.Axis
	return m.FeatureName(j)
}

// Cell is a row of the table.
type Cell struct {
	// Name gives the settings in which the cells differ, such as "distance=renyi lr=1e-05".
	Name string `json:"name"`
	// Params gives every setting that has an effect, by its name. A learner has only "model", which is its own name.
	Params map[string]any `json:"params"`
	Outcome
}

// Figures holds one value, or one spread, of each measure. Those without "train" in their name are
// of the test rows. With more than two classes, AUC is the mean of each class against the rest.
// Sensitivity and specificity are those of the positive class, or without one the mean of the classes.
type Figures[T any] struct {
	Cost             T `json:"cost"`
	TrainAccuracy    T `json:"train_accuracy"`
	TestAccuracy     T `json:"test_accuracy"`
	TrainAUC         T `json:"train_auc"`
	TestAUC          T `json:"test_auc"`
	BalancedAccuracy T `json:"test_balanced_accuracy"`
	Sensitivity      T `json:"test_sensitivity"`
	Specificity      T `json:"test_specificity"`
}

// figureNames goes with Figures.fields.
var figureNames = []string{
	"cost", "train_accuracy", "test_accuracy", "train_auc", "test_auc",
	"test_balanced_accuracy", "test_sensitivity", "test_specificity",
}

func (f *Figures[T]) fields() []*T {
	return []*T{
		&f.Cost, &f.TrainAccuracy, &f.TestAccuracy, &f.TrainAUC, &f.TestAUC,
		&f.BalancedAccuracy, &f.Sensitivity, &f.Specificity,
	}
}

// Outcome sums up a run on each split.
type Outcome struct {
	// Runs counts the splits, those that Failed among them. Failure is the first one's reason.
	Runs    int    `json:"runs"`
	Failed  int    `json:"failed"`
	Failure string `json:"failure,omitempty"`
	// The Figures are over the runs that did not fail. Each of the test rows has an Interval.
	Figures[metrics.Spread]
	// Score is the mean of the figure that Design.SelectBy names, in which a failed run counts as 0.
	Score metrics.Float `json:"score"`
	// Pooled scores the test predictions of all splits as one set.
	Pooled Pooled `json:"pooled"`
	// Confusion adds up the test rows of all splits. In a large grid only the leading cells have it.
	Confusion metrics.Confusion `json:"confusion,omitempty"`
	// Sensitivities, Specificities and the positive and negative predictive values are by class, from the Confusion.
	Sensitivities  []metrics.Float        `json:"sensitivities,omitempty"`
	Specificities  []metrics.Float        `json:"specificities,omitempty"`
	PPVs           []metrics.Float        `json:"ppv,omitempty"`
	NPVs           []metrics.Float        `json:"npv,omitempty"`
	ClassIntervals metrics.ClassIntervals `json:"class_intervals,omitzero"`
	// Verdicts counts those on the test rows of all splits, for the model auto and under calibrate on. Every row is
	// scored by its likeliest class, whatever its verdict.
	Verdicts *engine.VerdictCounts `json:"verdicts,omitempty"`
	// Commonest has what the model auto chose, the commonest first.
	Commonest []Choice `json:"commonest_choices,omitempty"`
	// PerSplit has an entry for each split.
	PerSplit []SplitFigures `json:"per_split,omitempty"`
	Details
}

// Choice has the What of an engine.Choice, its Config as Settings, and among the Commonest the number of its Splits.
type Choice = label.Choice

// Pooled holds figures of predictions from several models. AUC is only there under Splits.Pool.
type Pooled struct {
	Accuracy         metrics.Float   `json:"accuracy"`
	BalancedAccuracy metrics.Float   `json:"balanced_accuracy"`
	Sensitivity      metrics.Float   `json:"sensitivity"`
	Specificity      metrics.Float   `json:"specificity"`
	AUC              metrics.Float   `json:"auc"`
	Intervals        PooledIntervals `json:"intervals,omitzero"`
}

// PooledIntervals has the interval of each Pooled figure.
type PooledIntervals struct {
	Accuracy         metrics.Interval `json:"accuracy"`
	BalancedAccuracy metrics.Interval `json:"balanced_accuracy"`
	Sensitivity      metrics.Interval `json:"sensitivity"`
	Specificity      metrics.Interval `json:"specificity"`
	AUC              metrics.Interval `json:"auc"`
}

// SplitFigures is one run. The figures of a failed one are NaN.
type SplitFigures struct {
	Failure string `json:"failure,omitempty"`
	Figures[metrics.Float]
	// Chosen is set for the model auto.
	Chosen *Choice `json:"chosen,omitempty"`
}

// Details are there with a folder, or under Spec.Details. Any of them may be missing: in a large grid
// only the leading cells have them, and a model without a metric has no relevances.
type Details struct {
	// ROC has the positive class's curve first, if there is one. The others' follow, unless they are more than
	// 15, or the only other is its mirror image.
	ROC []ClassROC `json:"roc,omitempty"`
	// Calibration is there if every run gave probabilities.
	Calibration *metrics.Calibration `json:"calibration,omitempty"`
	// Curve is the learning curve. Nested selection has none, since its runs differ in length.
	Curve      []CurvePoint `json:"curve,omitempty"`
	Relevances *Relevances  `json:"relevances,omitempty"`
	// Tested and Wrong count, for each sample, how often it was a test row and was then misclassified.
	Tested []int `json:"tested,omitempty"`
	Wrong  []int `json:"wrong,omitempty"`
	// TakenFor is the wrong class that each sample was given most often, or NoClass. Older studies lack it.
	TakenFor []Class `json:"taken_for,omitempty"`
}

// ClassROC is one class's test ROC against the rest, averaged over the splits at each bias θ.
type ClassROC = metrics.ClassROC

// CurvePoint is how the runs stood after some epochs.
type CurvePoint struct {
	Epoch      int            `json:"epoch"`
	Cost       metrics.Spread `json:"cost"`
	TrainError metrics.Spread `json:"train_error"`
	TestError  metrics.Spread `json:"test_error"`
}

// Relevances holds the mean and the standard deviation over some runs, for each feature.
type Relevances struct {
	// Columns is a position in Design.Columns.
	Columns int       `json:"columns"`
	Runs    int       `json:"runs"`
	Mean    []float64 `json:"mean"`
	// SD is nil for a single run.
	SD []float64 `json:"sd,omitempty"`
}

// Pair is the figure that Design.SelectBy names, of cell First less cell Second, on the splits where
// neither failed. First has the higher Score.
type Pair struct {
	First  int `json:"first"`
	Second int `json:"second"`
	metrics.Difference
}

// Nested is the outcome of choosing a setting on inner folds of each split's training rows.
type Nested struct {
	Outcome
	// Choices gives the cell that each split chose, whose run in the table is the one that counts here.
	Choices []int `json:"choices"`
	// Chosen is the cell that the same procedure chooses on all samples.
	Chosen int `json:"chosen"`
	// InnerRuns and InnerFailed count the runs on inner folds.
	InnerRuns   int `json:"inner_runs"`
	InnerFailed int `json:"inner_failed"`
}

// PermutationTest holds the headline's Score, and what the whole study gives on shuffled labels.
type PermutationTest struct {
	Observed metrics.Float   `json:"observed"`
	Null     []metrics.Float `json:"null"`
	// P is (1 + the permutations that reach Observed) / (1 + all permutations).
	P metrics.Float `json:"p"`
}

// Refit is a cell trained on all samples.
type Refit struct {
	Cell int `json:"cell"`
	// File is the model's name within the folder. It is empty if there is a Failure.
	File    string `json:"file,omitempty"`
	SHA256  string `json:"sha256,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// Headline gives the outcome to report: that of nested selection, or else of the best cell.
func (r *Result) Headline() *Outcome {
	if r.Nested != nil {
		return &r.Nested.Outcome
	}
	return &r.Configs[r.Best].Outcome
}

// Quoted gives the figures of an outcome that are to be quoted. Under Splits.Pool, those of the test rows are the
// pooled ones, and have no SD.
func (r *Result) Quoted(o *Outcome) Figures[metrics.Spread] {
	f, p := o.Figures, o.Pooled
	if r.Splits.Pool {
		alone := func(v metrics.Float, interval metrics.Interval) metrics.Spread {
			return metrics.Spread{Mean: float64(v), SD: math.NaN(), Interval: interval}
		}
		f.TestAccuracy, f.TestAUC = alone(p.Accuracy, p.Intervals.Accuracy), alone(p.AUC, p.Intervals.AUC)
		f.BalancedAccuracy = alone(p.BalancedAccuracy, p.Intervals.BalancedAccuracy)
		f.Sensitivity = alone(p.Sensitivity, p.Intervals.Sensitivity)
		f.Specificity = alone(p.Specificity, p.Intervals.Specificity)
	}
	return f
}

// outcomes goes through all outcomes, each with its cell.
func (r *Result) outcomes(yield func(cell int, o *Outcome)) {
	for cell := range r.Configs {
		yield(cell, &r.Configs[cell].Outcome)
	}
	if r.Nested != nil {
		yield(r.nestedCell(), &r.Nested.Outcome)
	}
	for i := range r.Baselines {
		yield(r.cells()+i, &r.Baselines[i].Outcome)
	}
}

// Brief gives a copy without what grows with the samples, the features or the splits.
func (r *Result) Brief() *Result {
	brief := *r
	brief.Data.ClassOf, brief.Data.IDs, brief.Data.GroupOf = nil, nil, nil
	brief.Columns, brief.Settings = nil, nil
	brief.Configs, brief.Baselines = append([]Cell{}, r.Configs...), slices.Clone(r.Baselines)
	if r.Nested != nil {
		brief.Nested = new(*r.Nested)
	}
	brief.outcomes(func(_ int, o *Outcome) { o.PerSplit, o.Details = nil, Details{} })
	return &brief
}

// Ranking lists the cells by falling Score, the Best first.
func (r *Result) Ranking() []int {
	ranking := []int{r.Best}
	for cell := range r.Configs {
		if cell != r.Best {
			ranking = append(ranking, cell)
		}
	}
	slices.SortStableFunc(ranking[1:], func(a, b int) int { return cmp.Compare(r.Configs[b].Score, r.Configs[a].Score) })
	return ranking
}
