// Package choose is the model auto: from a run's training rows alone, it finds the settings of one ordinary model.
//
// Untrained candidates cost little, so every view of the rows is tried with every ridge. A few trained ones then
// start from the best of those, and the hopeless among them are dropped after a fold or two. All are compared by
// the Brier score of their calibrated answers on inner folds, which is less noisy than their accuracy.
package choose

import (
	"context"

	"github.com/lvqgpu/lvqgpu/engine/internal/heldout"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
)

// Choice is engine.Choice, which documents most fields.
type Choice struct {
	Config     settings.Config
	What, Why  string
	Candidates int
	Accuracy   float64
	// OwnSteps says that the steps of preprocessing were chosen too.
	OwnSteps bool
	// Trial is set if the choice has trained the Config on the run's own inner folds.
	Trial *heldout.Trial
}

// MostTrials bounds the trials that a choice holds at a time.
const MostTrials = 45

// For chooses for each of the runs, as one batch. No choice depends on the other runs.
func For(ctx context.Context, s *schedule.Scheduler, groups []string, runs []schedule.Run) ([]Choice, error) {
	contests := make([]*contest, len(runs))
	err := s.Threads().Try(len(runs), func(_, i int) (err error) {
		contests[i], err = newContest(s, groups, runs[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, round := range []round{tryMeans, trainHeat, trainFinal} {
		entries, err := round(ctx, s, contests)
		if err == nil {
			err = score(ctx, s, entries)
		}
		if err != nil {
			return nil, err
		}
	}
	choices := make([]Choice, len(runs))
	for i, c := range contests {
		choices[i] = c.choice()
	}
	return choices, nil
}

// round has some candidates of the contests answer, and gives them.
type round func(context.Context, *schedule.Scheduler, []*contest) ([]entry, error)

// entry is a candidate in its contest.
type entry struct {
	*contest
	*candidate
}

func trialsOf(entries []entry) (trials []*heldout.Trial) {
	for _, e := range entries {
		trials = append(trials, e.trial)
	}
	return trials
}

// viewEntry is the untrained candidates of one view.
type viewEntry struct {
	*contest
	candidates []*candidate
}

// tryMeans enters the untrained candidates, and has them answer.
func tryMeans(ctx context.Context, s *schedule.Scheduler, contests []*contest) (entries []entry, err error) {
	var views []viewEntry
	var runs []schedule.Run
	for _, c := range contests {
		if c.folds == nil {
			continue
		}
		for _, view := range c.views {
			first := len(c.untrained)
			for _, ridge := range ridgesFor(view) {
				k, err := c.enter(untrained(view, ridge, c.classes))
				if err != nil {
					return nil, err
				}
				c.untrained, entries = append(c.untrained, k), append(entries, entry{c, k})
			}
			views, runs = append(views, viewEntry{c, c.untrained[first:]}), append(runs, c.untrained[first].trial.Run)
		}
	}
	return entries, s.Coordinates(ctx, runs, func(first int, spaces []*space.Space) error {
		return s.Run(ctx, meansJobs(views[first:], spaces)...)
	})
}

// trainHeat enters the trained candidates, and has them answer on the first folds.
func trainHeat(ctx context.Context, s *schedule.Scheduler, contests []*contest) (entries []entry, err error) {
	for _, c := range contests {
		start, worthIt := c.startOfTraining()
		if !worthIt {
			continue
		}
		recipes := c.trainedAfter(start)
		if len(c.Train) <= fewRows {
			recipes = append(recipes, plain(c.views[0]))
		}
		for _, r := range recipes {
			k, err := c.enter(r)
			if err != nil {
				return nil, err
			}
			k.trial.Reach = c.heat()
			c.trained, entries = append(c.trained, k), append(entries, entry{c, k})
		}
		if last := len(c.trained) - 1; len(c.Train) <= fewRows {
			c.trained, c.plain = c.trained[:last], c.trained[last]
		}
	}
	return entries, heldout.Train(ctx, s, trialsOf(entries))
}

// trainFinal has those that may still win answer on the other folds.
func trainFinal(ctx context.Context, s *schedule.Scheduler, contests []*contest) (entries []entry, err error) {
	for _, c := range contests {
		for _, k := range c.promote() {
			k.trial.Reach = len(c.folds)
			entries = append(entries, entry{c, k})
		}
	}
	return entries, heldout.Train(ctx, s, trialsOf(entries))
}

func score(ctx context.Context, s *schedule.Scheduler, entries []entry) error {
	calibrations, err := heldout.Calibrate(ctx, s, trialsOf(entries), heldout.Roughly)
	if err != nil {
		return err
	}
	return s.Threads().Try(len(entries), func(_, i int) error {
		return entries[i].score(entries[i].candidate, calibrations[i])
	})
}
