package heldout

import (
	"context"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// Trial is one setting on the inner folds of a run.
type Trial struct {
	schedule.Run
	Folds []split.Split
	// Rows are the held-out rows, fold after fold.
	Rows []int
	// Reach is the number of folds that Train goes up to. It may be raised for a later call.
	Reach int
	// Seen has what the limits of verdicts are drawn from, for each fold that Train has had answer.
	Seen []verdict.Fold

	trained int // folds
	// distances has a column for each of the Rows: each class's distance beyond the nearest's, in typical leads.
	distances *program.Table
	// answered is false for a row whose fold was not trained, or failed, or had none of its class to learn from.
	answered []bool
	failed   atomic.Bool
}

// New gives a trial without answers.
func New(r schedule.Run, folds []split.Split, classes int) *Trial {
	t := &Trial{Run: r, Folds: folds, Reach: len(folds), Seen: make([]verdict.Fold, len(folds))}
	for _, fold := range folds {
		t.Rows = append(t.Rows, fold.Test...)
	}
	// Splits differ a little in size, and padding lets them share a GPU's kernels.
	t.distances = program.NewTable(classes, program.AfterLearnt(max(len(t.Rows), 1)), true)
	t.answered = make([]bool, len(t.Rows))
	return t
}

// Bytes estimates the memory of a trial of so many rows and classes.
func Bytes(rows, classes int) int64 { return int64(rows+program.SampleAlignment) * int64(8*classes+64) }

// SeenBytes estimates the further memory of a trial that is trained, for the scaling of each fold.
func SeenBytes(features int) int64 { return foldCount * 32 * int64(features) }

// Failed reports whether the training of some fold failed.
func (t *Trial) Failed() bool { return t.failed.Load() }

// first gives the place among the Rows of a fold's first.
func (t *Trial) first(fold int) (place int) {
	for _, earlier := range t.Folds[:fold] {
		place += len(earlier.Test)
	}
	return place
}

// Record takes a fold's answers: for each of its test rows a score for each class, in any unit of distance, that is
// higher the nearer the class is. lead is the fold's TypicalLead. Different folds may be recorded at the same time.
func (t *Trial) Record(fold int, scores dense.Matrix, lead float64) {
	const farthest = 1e4 // which is also where a class without prototypes lies
	if !source.Finite(lead) {
		t.failed.Store(true)
		return
	}
	learnt := make([]bool, scores.Cols)
	for _, row := range t.Folds[fold].Train {
		learnt[t.ClassOf[row]] = true
	}
	first, table := t.first(fold), t.distances
	for i, row := range t.Folds[fold].Test {
		t.answered[first+i] = learnt[t.ClassOf[row]]
		best := floats.Max(scores.Row(i))
		for class, score := range scores.Row(i) {
			table.F64[class*table.Stride+first+i] = min((best-score)/lead, farthest)
		}
	}
}

// LeadRows picks the training rows that a TypicalLead is taken from.
func LeadRows(train []int) []int { return source.Evenly(train, 128) }

// TypicalLead gives the median of how far the nearest class is ahead of the next, from scores as Record takes them.
// Models that were fitted to different rows measure in different units, and this makes them comparable.
func TypicalLead(scores dense.Matrix) float64 {
	var leads []float64
	for i := range scores.Rows {
		row := scores.Row(i)
		best := floats.MaxIdx(row)
		next := row[(best+1)%len(row)]
		for class, score := range row {
			if class != best {
				next = max(next, score)
			}
		}
		if lead := row[best] - next; lead != 0 {
			leads = append(leads, lead)
		}
	}
	if leads == nil {
		return 1
	}
	slices.Sort(leads)
	return leads[len(leads)/2]
}

// scoresOf gives a prediction's scores with the nearest class at 0.
func scoresOf(p *predict.Result) dense.Matrix {
	for i, score := range p.Scores.Data {
		p.Scores.Data[i] = min(score, 0)
	}
	return p.Scores
}

// LeadOf gives the TypicalLead of a model that was trained on some rows, and any Far of its LeadRows.
func LeadOf(ctx context.Context, r *schedule.Result, train []int) (lead float64, far []float64, _ error) {
	p, err := r.Predict(ctx, LeadRows(train))
	if err != nil {
		return 0, nil, err
	}
	return TypicalLead(scoresOf(p)), p.Far, nil
}

// Train trains the trials up to their Reach, as one batch, and records their answers.
func Train(ctx context.Context, s *schedule.Scheduler, trials []*Trial) error {
	type place struct {
		*Trial
		fold int
	}
	var places []place
	var runs []schedule.Run
	for _, t := range trials {
		for ; t.trained < t.Reach; t.trained++ {
			rows := t.Folds[t.trained]
			places = append(places, place{t, t.trained})
			runs = append(runs, schedule.Run{
				Config: t.Config, Train: rows.Train, Test: rows.Test, ClassOf: t.ClassOf, Seed: t.Seed, Start: t.Start,
				Outer: t.Train,
			})
		}
	}
	if runs == nil {
		return nil
	}
	return s.Train(ctx, runs, func(run int, r *schedule.Result) error {
		err := places[run].answer(ctx, places[run].fold, r)
		if r.Failure != nil || source.IsAboutRow(err) {
			places[run].failed.Store(true)
			return nil
		}
		return err
	})
}

func (t *Trial) answer(ctx context.Context, fold int, r *schedule.Result) error {
	if r.Failure != nil {
		return r.Failure
	}
	rows, view := t.Folds[fold], r.View()
	lead, _, err := LeadOf(ctx, r, rows.Train)
	if err != nil {
		return err
	}
	p, err := r.Predict(ctx, rows.Test)
	if err != nil {
		return err
	}
	t.Record(fold, scoresOf(p), lead)
	var known verdict.Placed // the rows of a class that the fold lacks are strangers to it
	for i, answered := range t.answered[t.first(fold):][:len(rows.Test)] {
		if answered {
			known.Rows = append(known.Rows, rows.Test[i])
			known.Far, known.Between = append(known.Far, p.Far[i]/lead), append(known.Between, p.Between[i])
		}
	}
	t.Seen[fold] = verdict.Fold{View: view, Train: rows.Train, Test: known}
	return nil
}
