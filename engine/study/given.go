package study

import (
	"context"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/given"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// givenSplits gives the splits that the spec names, over the kept rows, or nil if it names none.
func (p *plan) givenSplits(s Spec, whole *data.Dataset, kept []int, samples *split.Samples) ([]split.Split, error) {
	switch {
	case s.Given != nil:
		return given.Splits(s.Given, len(whole.Labels), kept)
	case s.FoldsFrom == "":
		return nil, nil
	}
	folds, removed, err := given.Folds(s.FoldsFrom, whole, kept, samples)
	if removed > 0 {
		p.notice("the folds part replicates, so a row is not trained on where one of its group is tested (%d times)", removed)
	}
	return folds, err
}

// onWholeData shows a learner the rows as its own dataset numbers them.
type onWholeData struct {
	Learner
	kept []int
	// classOf has the class of every row of that dataset.
	classOf []int
}

// learnersFor gives the spec's learners, for runs on the kept rows.
func (s Spec) learnersFor(whole *data.Dataset, kept []int) (learners []Learner) {
	if len(kept) == len(whole.Labels) {
		return s.Learners
	}
	_, classOf := whole.Classes()
	for _, l := range s.Learners {
		learners = append(learners, onWholeData{l, kept, classOf})
	}
	return learners
}

func (l onWholeData) Fit(ctx context.Context, runs []engine.Run, each func(int, Fitted) error) error {
	return l.Learner.Fit(ctx, given.WholeRuns(runs, l.kept, l.classOf), func(run int, f Fitted) error {
		if predict := f.Predict; predict != nil {
			f.Predict = func(ctx context.Context, rows []int) (Predictions, error) {
				return predict(ctx, dataset.Pick(l.kept, rows))
			}
		}
		return each(run, f)
	})
}
