package study

import (
	"context"
	"iter"
	"math/rand/v2"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/split"
)

// trial is every cell's runs on one split of one labelling.
type trial struct {
	*labelling
	unit int
	// last is set on a unit's last trial.
	last bool
	// number is the split's. The trial that chooses on all samples comes after them, and has no Test.
	number int
	split.Split
	inner []split.Split
	// runs counts those that can be trained.
	runs int

	// outer is by cell, as are relevances. innerRuns is by cell, then by fold.
	outer      []runRecord
	relevances []*storedMoments
	innerRuns  [][]runRecord
}

// trials makes the units' trials one at a time, since those of a permutation test are too many to hold.
func (p *plan) trials(units []int) iter.Seq2[*trial, error] {
	return func(yield func(*trial, error) bool) {
		for _, unit := range units {
			l, from, to := p.truth, p.Splits.Count, p.Splits.Count+1
			if unit < p.finalUnit() {
				from, to = p.splitsOf(unit)
			} else if unit > p.finalUnit() {
				var err error
				if l, err = p.label(p.truth.samples.Permutation(p.Seed, unit-p.finalUnit()-1)); err != nil {
					yield(nil, err)
					return
				}
				from, to = 0, len(l.splits)
			}
			for number := from; number < to; number++ {
				t := &trial{labelling: l, unit: unit, number: number, last: number == to-1}
				if !yield(t, p.part(t)) {
					return
				}
			}
		}
	}
}

func (p *plan) part(t *trial) (err error) {
	if t.unit != p.finalUnit() {
		t.Split = t.splits[t.number]
	} else {
		t.Train = make([]int, len(t.classOf))
		for i := range t.Train {
			t.Train[i] = i
		}
	}
	if p.InnerFolds > 0 && !oneClass(t.classOf, t.Train) {
		t.inner, err = t.samples.Inner(t.Train, p.InnerFolds, p.Seed, t.number)
	}
	return err
}

// runSeed depends on the study's seed and the split alone. The outer run is fold -1.
func runSeed(seed uint64, split, fold int) uint64 {
	return rand.NewPCG(seed, uint64(split)<<32|uint64(fold+1)).Uint64()
}

// job is a run, with the places where its results go.
type job struct {
	engine.Run
	record *runRecord
	// inTable is false for a run of which only the criterion is needed.
	inTable bool
	// relevances is nil unless they are wanted.
	relevances **storedMoments
	cell       int
}

// jobs lists the trial's runs. One that can't be trained is marked as failed instead.
func (p *plan) jobs(t *trial) (jobs []job) {
	add := func(j job, rows split.Split, fold int) {
		if oneClass(t.classOf, rows.Train) {
			j.record.Failure = "the training rows have a single class"
			return
		}
		j.Run = engine.Run{
			Config: p.Settings[j.cell], Train: rows.Train, Test: rows.Test, ClassOf: t.classOf,
			Curve: j.inTable && p.details, Seed: runSeed(p.Seed, t.number, fold),
		}
		jobs, t.runs = append(jobs, j), t.runs+1
	}
	cells := len(p.Settings)
	t.outer, t.relevances, t.innerRuns = make([]runRecord, cells), make([]*storedMoments, cells), make([][]runRecord, cells)
	for cell := range cells {
		if t.Test != nil {
			j := job{record: &t.outer[cell], inTable: t.labelling == p.truth, cell: cell}
			if j.inTable && (p.cellRelevances || p.nestedRelevances) && learnsRelevances(p.Settings[cell]) {
				j.relevances = &t.relevances[cell]
			}
			add(j, t.Split, -1)
		}
		t.innerRuns[cell] = make([]runRecord, len(t.inner))
		for fold, rows := range t.inner {
			add(job{record: &t.innerRuns[cell][fold], cell: cell}, rows, fold)
		}
	}
	return jobs
}

func pick(classOf, rows []int) []int {
	picked := make([]int, len(rows))
	for i, row := range rows {
		picked[i] = classOf[row]
	}
	return picked
}

// measure scores a trained run.
func (p *plan) measure(ctx context.Context, j job, fitted *engine.Fitted) error {
	if fitted.Failure != nil {
		j.record.Failure = fitted.Failure.Error()
		return nil
	}
	test, err := fitted.Predict(ctx, j.Test)
	if err != nil {
		return err
	}
	truth, classes := pick(j.ClassOf, j.Test), len(p.Data.Classes)
	confusion := metrics.NewConfusion(truth, test.Classes, classes)
	f := Figures[float64]{
		Cost: fitted.Curve[len(fitted.Curve)-1].Cost, TestAccuracy: confusion.Accuracy(), BalancedAccuracy: confusion.BalancedAccuracy(),
		Sensitivity: confusion.Sensitivity(p.Data.Positive), Specificity: confusion.Specificity(p.Data.Positive),
	}
	if j.inTable || p.SelectBy == "auc" {
		f.TestAUC = p.auc(truth, test)
	}
	if j.inTable {
		train, err := fitted.Predict(ctx, j.Train)
		if err != nil {
			return err
		}
		truth := pick(j.ClassOf, j.Train)
		f.TrainAccuracy, f.TrainAUC = metrics.Accuracy(truth, train.Classes), p.auc(truth, train)
		p.keep(j, test, fitted.Curve)
	}
	j.record.Figures = make([]float64, len(figureNames))
	for i, field := range f.fields() {
		j.record.Figures[i] = *field
	}
	if j.relevances == nil {
		return nil
	}
	relevances, err := fitted.Relevances()
	*j.relevances = &storedMoments{Columns: p.columnsOf[j.cell], Runs: 1, Mean: narrowed(relevances)}
	return err
}

func (p *plan) auc(truth []int, predictions *engine.Predictions) float64 {
	if classes := len(p.Data.Classes); classes > 2 {
		return metrics.MacroAUC(truth, predictions.Scores.Data, classes)
	}
	return metrics.AUC(truth, predictions.Scores.Data, 2, p.Data.Positive)
}

// keep records a run's test predictions, and its learning curve.
func (p *plan) keep(j job, test *engine.Predictions, curve []engine.CurvePoint) {
	r, scored := j.record, p.scoredClasses()
	for i, class := range test.Classes {
		r.Predicted = append(r.Predicted, int32(class))
		for k := 0; k < len(scored) && (p.details || p.Splits.Pool); k++ {
			r.Scores = append(r.Scores, test.Scores.Row(i)[scored[k]])
		}
	}
	for i := 0; i < len(curve) && j.Curve; i++ {
		r.Curve = append(r.Curve, float64(curve[i].Epoch), curve[i].Cost, curve[i].TrainError, curve[i].TestError)
	}
}

// record sums up a finished trial. Its choice rests on the inner runs alone.
func (p *plan) record(t *trial) splitRecord {
	s := splitRecord{Test: t.Test, Runs: t.outer}
	means, scores := make([]float64, len(t.innerRuns)), make([]float64, len(t.inner))
	for cell, runs := range t.innerRuns {
		for fold, r := range runs {
			if s.InnerRuns++; r.Failure != "" {
				s.InnerFailed++
			}
			scores[fold] = p.score(r.figures())
		}
		means[cell] = metrics.SpreadOf(scores).Mean
	}
	s.Choice = best(means)
	return s
}

// headlineScore is the Score of Result.Headline, which a permutation test needs alone.
func (d *Design) headlineScore(splits []splitRecord) float64 {
	mean := func(cellOf func(splitRecord) int) float64 {
		scores := make([]float64, len(splits))
		for i, s := range splits {
			scores[i] = d.score(s.Runs[cellOf(s)].figures())
		}
		return metrics.SpreadOf(scores).Mean
	}
	if d.InnerFolds > 0 {
		return mean(func(s splitRecord) int { return s.Choice })
	}
	means := make([]float64, len(d.Settings))
	for cell := range means {
		means[cell] = mean(func(splitRecord) int { return cell })
	}
	return means[best(means)]
}
