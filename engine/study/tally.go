package study

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/label"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

const (
	// mostDetailed is the number of leading cells that get a confusion matrix, curves and errors by sample.
	mostDetailed = 32
	// mostPaired is the largest grid in which all cells are compared with each other.
	mostPaired = 16
)

// effort is what some units took.
type effort struct {
	runs    int
	seconds float64
	devices []string
}

func (e *effort) add(u *journal.Unit) {
	e.runs += u.Runs
	e.seconds += u.Seconds
	if u.Runs > 0 && !slices.Contains(e.devices, u.Device) {
		e.devices = append(e.devices, u.Device)
	}
}

func (e *effort) device() string { return strings.Join(slices.Sorted(slices.Values(e.devices)), "+") }

// tally gathers a study's units, in their order. Where its methods take a cell, that may be nestedCell.
type tally struct {
	*manifest
	effort
	splits     []journal.Split
	relevances []journal.Moments
	final      *journal.Unit
	// null has each permutation's score.
	null []metrics.Float
}

func (m *manifest) tally(ctx context.Context, from store) (*tally, error) {
	t := &tally{manifest: m, relevances: make([]journal.Moments, m.nestedCell()+1)}
	for number := range m.units() {
		u, err := from.get(number)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		t.add(u)
		switch {
		case number == m.finalUnit():
			t.final = u
		case number > m.finalUnit():
			t.null = append(t.null, u.Score)
		}
		t.splits = append(t.splits, u.Splits...)
		for cell, relevances := range u.Relevances {
			t.relevances[cell].Add(relevances)
		}
	}
	return t, nil
}

func (t *tally) result(details bool) *Result {
	r := &Result{
		Invocation: Invocation{Command: t.Command, Device: t.device(), TrainSeconds: t.seconds, ResumedRuns: t.runs},
		Design:     t.Design,
		Findings:   Findings{Configs: t.table(), Majority: t.Data.majority(), Model: (*Refit)(t.final.Model)},
	}
	scores := make([]float64, t.cells())
	for cell := range r.Configs {
		r.Configs[cell].Outcome = t.outcome(cell)
		scores[cell] = float64(r.Configs[cell].Score)
	}
	r.Best = best(scores)
	ranking := r.Ranking()
	for _, cell := range ranking[:min(mostDetailed, len(ranking))] {
		t.addDetails(&r.Configs[cell].Outcome, cell, details)
	}
	r.Pairs = t.pairs(r.Configs, ranking)
	if t.InnerFolds > 0 {
		r.Nested = t.nested(details)
	}
	if t.Permutations > 0 {
		r.Permutation = t.permutationTest(r.Headline().Score)
	}
	return r
}

// pairs compares each cell with those that rank below it; in a large grid, only the best cell.
func (t *tally) pairs(cells []Cell, ranking []int) (pairs []Pair) {
	criteria := func(cell int) []float64 {
		values := make([]float64, len(t.splits))
		for i, f := range cells[cell].PerSplit {
			values[i] = t.criterion(f.Figures)
		}
		return values
	}
	firsts := ranking
	if len(ranking) > mostPaired {
		firsts = ranking[:1]
	}
	for i, first := range firsts {
		for _, second := range ranking[i+1:] {
			pairs = append(pairs, Pair{first, second, metrics.Compare(criteria(first), criteria(second), t.Splits.TestToTrain)})
		}
	}
	return pairs
}

func (t *tally) nested(details bool) *Nested {
	n := &Nested{Outcome: t.outcome(t.nestedCell()), Chosen: t.final.Chosen}
	for _, s := range t.splits {
		n.Choices = append(n.Choices, s.Choice)
		n.InnerRuns += s.InnerRuns
		n.InnerFailed += s.InnerFailed
	}
	t.addDetails(&n.Outcome, t.nestedCell(), details)
	return n
}

func (t *tally) permutationTest(observed metrics.Float) *PermutationTest {
	reached := 0
	for _, score := range t.null {
		if !(score < observed-tolerance) {
			reached++
		}
	}
	return &PermutationTest{Observed: observed, Null: t.null, P: metrics.Float(1+reached) / metrics.Float(1+len(t.null))}
}

// trained gives the test rows and the record of each of a cell's runs that did not fail.
func (t *tally) trained(cell int) iter.Seq2[[]int, journal.Run] {
	return func(yield func([]int, journal.Run) bool) {
		for i, r := range t.runsOfCell(cell, t.splits) {
			if r.Failure == "" && !yield(t.splits[i].Test, r) {
				return
			}
		}
	}
}

func (t *tally) outcome(cell int) Outcome {
	runs := t.runsOfCell(cell, t.splits)
	o := Outcome{Runs: len(runs), Score: metrics.Float(t.meanScore(runs)), Pooled: t.pooled(cell)}
	var choices []*Choice
	for _, r := range runs {
		o.PerSplit = append(o.PerSplit, figuresOf(r))
		o.Verdicts, choices = o.Verdicts.Plus(r.Verdicts), append(choices, r.Chosen)
		if r.Failure != "" {
			o.Failed++
			o.Failure = cmp.Or(o.Failure, r.Failure)
		}
	}
	o.Commonest = label.Commonest(choices)
	values := make([]float64, len(runs))
	for k, spread := range o.fields() {
		for i := range o.PerSplit {
			values[i] = float64(*o.PerSplit[i].fields()[k])
		}
		*spread = metrics.SpreadOf(values)
	}
	if m := &t.relevances[cell]; m.Defined() {
		o.Relevances = &Relevances{Columns: m.Columns, Runs: m.Runs, Mean: m.Mean, SD: m.SD()}
	}
	return o
}

func (t *tally) pooled(cell int) Pooled {
	truth, predicted := t.predictions(cell)
	c := metrics.NewTotals(truth, predicted, len(t.Data.Classes))
	return Pooled{
		Accuracy: metrics.Float(c.Accuracy()), BalancedAccuracy: metrics.Float(c.BalancedAccuracy()),
		Sensitivity: metrics.Float(t.Data.ofPositive(c.Sensitivities())),
		Specificity: metrics.Float(t.Data.ofPositive(c.Specificities())),
		AUC:         metrics.Float(t.pooledAUC(cell)),
	}
}

// predictions gives the true and the predicted classes of a cell's test rows, split after split.
func (t *tally) predictions(cell int) (truth, predicted []int) {
	for test, r := range t.trained(cell) {
		for i, row := range test {
			truth = append(truth, t.Data.ClassOf[row])
			predicted = append(predicted, int(r.Predicted[i]))
		}
	}
	return truth, predicted
}

// scoreColumns gives the classes of some rows as columns of their recorded scores, -1 where a class has none.
func (t *tally) scoreColumns(rows []int) []int {
	columns, scored := dataset.Pick(t.Data.ClassOf, rows), t.scoredClasses()
	for i, class := range columns {
		columns[i] = slices.Index(scored, class)
	}
	return columns
}

func (t *tally) pooledAUC(cell int) float64 {
	width := len(t.scoredClasses())
	if !t.Splits.Pool || width < len(t.Data.Classes)-1 {
		return math.NaN()
	}
	var truth []int
	var scores []float64
	for test, r := range t.trained(cell) {
		truth = append(truth, t.scoreColumns(test)...)
		scores = append(scores, r.Scores...)
	}
	return metrics.MacroAUC(truth, scores, width)
}
