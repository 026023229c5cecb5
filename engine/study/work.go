package study

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Trials are trained in rounds, each one call of the engine. No result depends on their size.
const (
	mostRunsInRound  = 20_000
	mostBytesInRound = 128 << 20
	// roundTime is about the most work that an interruption loses.
	roundTime = 3 * time.Second
)

// worker trains units, and hands them to its journal.
type worker struct {
	*plan
	trainer *engine.Trainer
	options engine.Options
	journal journal

	// open is the unit whose trials are being collected, with its relevances.
	open       *unit
	relevances []moments

	// trained counts runs. Progress is in trials: done before this round, in it, and in all.
	trained, done, inRound, total int
}

// progress turns the engine's progress through a round into that through the study.
func (w *worker) progress(done, total int64) {
	const steps = 1000
	if w.options.Progress != nil && w.inRound > 0 && total > 0 {
		w.options.Progress(steps*int64(w.done)+steps*int64(w.inRound)*done/total, steps*int64(w.total))
	}
}

// bytes estimates what a trial holds beside the engine's own memory.
func (w *worker) bytes(t *trial) int64 {
	perCell := 8 * len(t.Test) * (1 + len(w.scoredClasses()))
	if w.Columns != nil {
		perCell += 4 * w.Data.Features
	}
	return int64(16*len(t.Train)*(1+len(t.inner)) + perCell*len(w.Settings))
}

// round is trials with their jobs.
type round struct {
	trials []*trial
	jobs   []job
	bytes  int64
}

func (r *round) runs() []engine.Run {
	runs := make([]engine.Run, len(r.jobs))
	for i, j := range r.jobs {
		runs[i] = j.Run
	}
	return runs
}

// inRounds hands over the units' trials, in rounds that end on reaching *size runs.
func (w *worker) inRounds(units []int, size *int, each func(*round) error) error {
	limit, r := min(mostBytesInRound, cmp.Or(w.options.Memory/8, mostBytesInRound)), &round{}
	for t, err := range w.trials(units) {
		if err != nil {
			return err
		}
		r.trials, r.jobs, r.bytes = append(r.trials, t), append(r.jobs, w.jobs(t)...), r.bytes+w.bytes(t)
		if len(r.jobs) >= *size || r.bytes >= limit || t.last && t.unit == units[len(units)-1] {
			if err := each(r); err != nil {
				return err
			}
			r = &round{}
		}
	}
	return nil
}

var errSeenEnough = errors.New("seen enough")

// work does the units. With short rounds it takes care that little is lost if it is stopped.
func (w *worker) work(ctx context.Context, units []int, shortRounds bool) error {
	for _, unit := range units {
		switch from, to := w.splitsOf(unit); {
		case unit < w.finalUnit():
			w.total += to - from
		case unit == w.finalUnit():
			w.total++
		default:
			w.total += w.Splits.Count
		}
	}
	size := mostRunsInRound
	if shortRounds {
		// The device is chosen for as much of the study as a long round holds, and for a refit.
		err := w.inRounds(units, &size, func(r *round) error {
			return cmp.Or(w.trainer.Expect(ctx, append(r.runs(), engine.Run{Config: w.Settings[0]})), errSeenEnough)
		})
		if err != nil && !errors.Is(err, errSeenEnough) {
			return err
		}
		if size = 1024; w.trainer.Device() == "cpu" {
			size = 2 * parallel.Threads(w.options.Threads).Count()
		}
	}
	least := size
	return w.inRounds(units, &size, func(r *round) error {
		began := time.Now()
		err := w.train(ctx, r)
		if shortRounds {
			growth := min(8, float64(roundTime)/float64(1+time.Since(began)))
			size = max(least, min(mostRunsInRound, int(growth*float64(len(r.jobs)))))
		}
		return err
	})
}

func (w *worker) train(ctx context.Context, r *round) error {
	before := w.trainer.Seconds
	if w.trainer.Device() != "" {
		// Progress starts afresh with each round.
		if err := w.trainer.Expect(ctx, nil); err != nil {
			return err
		}
	}
	w.inRound = len(r.trials)
	err := w.trainer.Fit(ctx, r.runs(), func(i int, f *engine.Fitted) error { return w.measure(ctx, r.jobs[i], f) })
	if err != nil {
		return err
	}
	w.progress(1, 1)
	w.trained, w.done, w.inRound = w.trained+len(r.jobs), w.done+w.inRound, 0

	var finished []*unit
	seconds := (w.trainer.Seconds - before) / float64(len(r.trials))
	for _, t := range r.trials {
		if w.collect(t, seconds); t.last {
			u, err := w.finish(ctx)
			if err != nil {
				return errors.Join(err, w.journal.put(finished))
			}
			finished = append(finished, u)
		}
	}
	return w.journal.put(finished)
}

// collect adds a trial to the open unit.
func (w *worker) collect(t *trial, seconds float64) {
	cells := len(w.Settings)
	if w.open == nil {
		w.open, w.relevances = &unit{Number: t.unit, Device: w.trainer.Device()}, make([]moments, cells+1)
	}
	s := w.record(t)
	w.open.Splits, w.open.Seconds, w.open.Runs = append(w.open.Splits, s), w.open.Seconds+seconds, w.open.Runs+t.runs
	for cell := 0; cell < cells && w.cellRelevances; cell++ {
		w.relevances[cell].add(t.relevances[cell])
	}
	if w.nestedRelevances {
		w.relevances[cells].add(t.relevances[s.Choice])
	}
}

// finish closes the open unit.
func (w *worker) finish(ctx context.Context) (u *unit, err error) {
	switch u, w.open = w.open, nil; {
	case u.Number > w.finalUnit():
		u.Score, u.Splits = metrics.Float(w.headlineScore(u.Splits)), nil
	case u.Number == w.finalUnit():
		u.Chosen, u.Splits = u.Splits[0].Choice, nil
		err = w.refit(ctx, u)
	default:
		u.Relevances = map[int]*storedMoments{}
		for slot := range w.relevances {
			if stored := w.relevances[slot].stored(); stored != nil {
				u.Relevances[slot] = stored
			}
		}
	}
	return u, err
}

// refit saves the model that train would give for the chosen setting.
func (w *worker) refit(ctx context.Context, u *unit) error {
	f, ok := w.journal.(*folder)
	if !ok || len(w.Settings) > 1 && w.InnerFolds == 0 {
		return nil
	}
	before := w.trainer.Seconds
	model, err := w.trainer.FitAll(ctx, w.Settings[u.Chosen])
	w.trained, u.Runs, u.Seconds, u.Model = w.trained+1, u.Runs+1, u.Seconds+w.trainer.Seconds-before, &Refit{Cell: u.Chosen}
	switch {
	case errors.Is(err, engine.ErrFailedRun):
		u.Model.Failure = err.Error()
		return nil
	case err != nil:
		return err
	}
	u.Model.File = ModelFile
	u.Model.SHA256, err = f.saveModel(model)
	return err
}
