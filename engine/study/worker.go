package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Splits are trained in rounds, each one call of each learner. No result depends on their size.
const (
	mostRunsInRound  = 20_000
	mostBytesInRound = 128 << 20
	// roundTime is about the most work that an interruption loses.
	roundTime = 3 * time.Second
)

// worker trains units, and hands them to its store.
type worker struct {
	*plan
	store   store
	trainer *engine.Trainer
	// learners has that of the settings first, then one for each further cell, and last that of any baselines.
	learners []Learner

	// open is the unit whose splits are being collected, with its relevances by cell.
	open       *journal.Unit
	relevances []journal.Moments

	// trained counts runs, and otherSeconds is the time of all learners but the first.
	trained      int
	otherSeconds float64
	// Progress is in splits: done before this round, in it, and in all.
	done, inRound, total int
}

func (w *worker) seconds() float64 { return w.trainer.Seconds + w.otherSeconds }

// progress turns the engine's progress through a round into that through the study.
func (w *worker) progress(done, total int64) {
	const steps = 1000
	if w.options.Progress != nil && w.inRound > 0 && total > 0 {
		w.options.Progress(steps*int64(w.done)+steps*int64(w.inRound)*done/total, steps*int64(w.total))
	}
}

// round is some splits with their runs.
type round struct {
	splits []*outerSplit
	runs   []run
	bytes  int64
}

// rounds cuts the units' splits into rounds that end on reaching *size runs.
func (p *plan) rounds(units []int, size *int) iter.Seq2[round, error] {
	return func(yield func(round, error) bool) {
		limit := min(mostBytesInRound, cmp.Or(p.options.Memory/8, mostBytesInRound))
		var r round
		for s, err := range p.outerSplits(units) {
			if err != nil {
				yield(round{}, err)
				return
			}
			r.splits = append(r.splits, s)
			r.runs = append(r.runs, p.runsOf(s)...)
			r.bytes += p.bytes(s)
			if len(r.runs) >= *size || r.bytes >= limit {
				if !yield(r, nil) {
					return
				}
				r = round{}
			}
		}
		if r.splits != nil {
			yield(r, nil)
		}
	}
}

// work does the units, in rounds as long as memory allows.
func (w *worker) work(ctx context.Context, units []int) error {
	return w.workInRounds(ctx, units, mostRunsInRound)
}

// workInShortRounds does the units so that little is lost if it is stopped.
func (w *worker) workInShortRounds(ctx context.Context, units []int) error {
	if err := w.chooseDevice(ctx, units); err != nil {
		return err
	}
	if w.trainer.Device() == "cpu" {
		return w.workInRounds(ctx, units, 2*parallel.Threads(w.options.Threads).Count())
	}
	return w.workInRounds(ctx, units, 1024)
}

// chooseDevice has the device chosen for as much of the study as a long round holds, and for a refit.
func (w *worker) chooseDevice(ctx context.Context, units []int) error {
	size := mostRunsInRound
	for first, err := range w.rounds(units, &size) {
		if err != nil {
			return err
		}
		runs := engineRuns(w.byLearner(first.runs)[0])
		return w.trainer.Expect(ctx, append(runs, engine.Run{Config: w.Settings[0]}))
	}
	return nil
}

// workInRounds starts with a round of least runs, and lets later ones grow towards roundTime.
func (w *worker) workInRounds(ctx context.Context, units []int, least int) error {
	for _, unit := range units {
		from, to := w.splitsOf(unit)
		w.total += to - from
	}
	size := least
	for r, err := range w.rounds(units, &size) {
		if err != nil {
			return err
		}
		began := time.Now()
		if err := w.train(ctx, r); err != nil {
			return err
		}
		growth := min(8, float64(roundTime)/float64(1+time.Since(began)))
		size = max(least, min(mostRunsInRound, int(growth*float64(len(r.runs)))))
	}
	return nil
}

// byLearner sorts runs into a list for each of the learners.
func (w *worker) byLearner(runs []run) [][]run {
	if len(w.learners) == 1 {
		return [][]run{runs}
	}
	lists := make([][]run, len(w.learners))
	for _, r := range runs {
		learner := 0
		if !w.isSetting(r.cell) {
			learner = 1 + min(r.cell, w.cells()) - len(w.Settings)
		}
		lists[learner] = append(lists[learner], r)
	}
	return lists
}

// train does a round, and stores the units that it ends.
func (w *worker) train(ctx context.Context, r round) error {
	before := w.seconds()
	if w.trainer.Device() != "" {
		// The engine's progress starts afresh with each round.
		if err := w.trainer.Expect(ctx, nil); err != nil {
			return err
		}
	}
	w.inRound = len(r.splits)
	for learner, runs := range w.byLearner(r.runs) {
		began := time.Now()
		if err := w.fit(ctx, w.learners[learner], runs); err != nil {
			return err
		}
		if learner > 0 {
			w.otherSeconds += time.Since(began).Seconds()
		}
	}
	w.progress(1, 1)
	w.trained += len(r.runs)
	w.done += w.inRound
	w.inRound = 0

	var finished []*journal.Unit
	seconds := (w.seconds() - before) / float64(len(r.splits))
	for _, s := range r.splits {
		w.collect(s, seconds)
		if !s.endsUnit {
			continue
		}
		u, err := w.finish(ctx)
		if err != nil {
			return errors.Join(err, w.store.put(finished))
		}
		finished = append(finished, u)
	}
	return w.store.put(finished)
}

// fit has a learner train its runs, and records them.
func (p *plan) fit(ctx context.Context, l Learner, runs []run) error {
	err := l.Fit(ctx, engineRuns(runs), func(i int, f Fitted) error { return p.measure(ctx, runs[i], f) })
	lacksResult := func(r run) bool { return r.record.Failure == "" && r.record.Figures == nil }
	if err == nil && slices.ContainsFunc(runs, lacksResult) {
		return fmt.Errorf("the learner %s left a run without a result", l.Name())
	}
	return err
}

// collect adds a split to the open unit.
func (w *worker) collect(s *outerSplit, seconds float64) {
	if w.open == nil {
		w.open = &journal.Unit{Number: s.unit, Device: w.trainer.Device()}
		w.relevances = make([]journal.Moments, w.nestedCell()+1)
	}
	record := w.record(s)
	w.open.Splits = append(w.open.Splits, record)
	w.open.Seconds += seconds
	w.open.Runs += s.trainable
	if w.cellRelevances {
		for cell, relevances := range s.relevances {
			w.relevances[cell].Add(relevances)
		}
	}
	if w.nestedRelevances {
		w.relevances[w.nestedCell()].Add(s.relevances[record.Choice])
	}
}

// finish closes the open unit. Only a block of splits keeps those.
func (w *worker) finish(ctx context.Context) (*journal.Unit, error) {
	u := w.open
	w.open = nil
	switch {
	case u.Number > w.finalUnit():
		u.Score = metrics.Float(w.headlineScore(u.Splits))
		u.Splits = nil
	case u.Number == w.finalUnit():
		u.Chosen = u.Splits[0].Choice
		u.Splits = nil
		return u, w.refit(ctx, u)
	default:
		u.Relevances = map[int]*journal.Relevances{}
		for cell := range w.relevances {
			if stored := w.relevances[cell].Stored(); stored != nil {
				u.Relevances[cell] = stored
			}
		}
	}
	return u, nil
}

// refit saves the model that engine.Fit would give for the chosen setting, if there is one and a folder for it.
func (w *worker) refit(ctx context.Context, u *journal.Unit) error {
	f, inFolder := w.store.(*folder)
	chosen := w.cells() == 1 || w.InnerFolds > 0
	if !inFolder || !chosen || !w.isSetting(u.Chosen) {
		return nil
	}
	before := w.seconds()
	model, err := w.trainer.FitAll(ctx, w.Settings[u.Chosen])
	w.trained++
	u.Runs++
	u.Seconds += w.seconds() - before
	u.Model = &journal.Model{Cell: u.Chosen}
	switch {
	case errors.Is(err, engine.ErrFailedRun):
		u.Model.Failure = usage.Spell(w.options.Spell, err)
		return nil
	case err != nil:
		return err
	}
	if model.Choice != nil {
		w.notice("for %s, on all samples, %v", ModelFile, model.Choice)
	}
	u.Model.File = ModelFile
	u.Model.SHA256, err = f.saveModel(model)
	return err
}
