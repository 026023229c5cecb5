package study

import (
	"cmp"
	"context"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/label"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/tested"
)

const (
	// mostDetailed is the number of leading cells that get a confusion matrix, curves and errors by sample.
	mostDetailed = 32
	// mostPaired is the largest grid in which all cells are compared with each other.
	mostPaired = 16
)

// tally gathers a study's units, in their order. Where its methods take a cell, that may be nestedCell.
type tally struct {
	*manifest
	effort journal.Effort
	splits []journal.Split
	// against is set at its first use.
	against    tested.Samples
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
		t.effort.Add(u)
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
		Invocation: Invocation{
			Command: t.Command, Device: t.effort.Device(), TrainSeconds: t.effort.Seconds, ResumedRuns: t.effort.Runs,
		},
		FormatVersion: t.FormatVersion,
		Design:        t.Design,
		Findings:      Findings{Configs: t.table(), Majority: t.Data.majority(), Model: (*Refit)(t.final.Model)},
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
	r.Baselines = t.baselines(r.Headline(), details)
	if t.Permutations > 0 {
		r.Permutation = t.permutationTest(r.Headline().Score)
	}
	return r
}

// pairs compares each cell with those that rank below it; in a large grid, only the best cell.
func (t *tally) pairs(cells []Cell, ranking []int) (pairs []Pair) {
	firsts := ranking
	if len(ranking) > mostPaired {
		firsts = ranking[:1]
	}
	for i, first := range firsts {
		for _, second := range ranking[i+1:] {
			pairs = append(pairs, Pair{first, second, t.compare(&cells[first].Outcome, &cells[second].Outcome)})
		}
	}
	return pairs
}

func (t *tally) compare(first, second *Outcome) metrics.Difference {
	criteria := func(o *Outcome) (values []float64) {
		for _, f := range o.PerSplit {
			values = append(values, t.criterion(f.Figures))
		}
		return values
	}
	return metrics.CompareOn(criteria(first), criteria(second), t.Splits.TestToTrain, t.Data.Groups)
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

func (t *tally) outcome(cell int) Outcome {
	runs, predictions := t.runsOfCell(cell, t.splits), t.predictions(cell)
	o := Outcome{Runs: len(runs), Score: metrics.Float(t.meanScore(runs)), Pooled: t.pooled(predictions)}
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
	o.addIntervals(predictions.Intervals(o.TrainAccuracy.Mean))
	if m := &t.relevances[cell]; m.Defined() {
		o.Relevances = &Relevances{Columns: m.Columns, Runs: m.Runs, Mean: m.Mean, SD: m.SD()}
	}
	return o
}

func (t *tally) pooled(c *tested.Cell) Pooled {
	totals := metrics.NewTotals(c.Truth, c.Predicted, c.Classes)
	return Pooled{
		Accuracy: metrics.Float(totals.Accuracy()), BalancedAccuracy: metrics.Float(totals.BalancedAccuracy()),
		Sensitivity: metrics.Float(t.Data.ofPositive(totals.Sensitivities())),
		Specificity: metrics.Float(t.Data.ofPositive(totals.Specificities())),
		AUC:         metrics.Float(c.PooledAUC()),
	}
}
