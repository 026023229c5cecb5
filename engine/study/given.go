package study

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// A user's folds, splits and learners count the rows of the whole dataset. The study counts those that it kept.

// tiesOf finds the replicates. Splits that a program gives row by row are taken as they are, so none are sought.
func (s Spec) tiesOf(d *data.Dataset) (split.Ties, error) {
	if s.Given == nil {
		return split.TiesOf(d)
	}
	return split.Ties{Groups: dataset.NamedGroups(d), Duplicates: split.Duplicates(d.X)}, nil
}

// givenSplits gives the splits that the spec names, over the kept rows, or nil if it names none.
func (s Spec) givenSplits(whole *data.Dataset, kept []int) ([]split.Split, error) {
	splits, err := s.Given, error(nil)
	switch {
	case s.Given != nil:
		err = checkGiven(s.Given, len(whole.Labels))
	case s.FoldsFrom != "":
		splits, err = readFolds(s.FoldsFrom, whole)
	}
	if err != nil || splits == nil || len(kept) == len(whole.Labels) {
		return splits, err
	}
	var renumbered []split.Split
	for _, given := range splits {
		train, test := positionsIn(kept, given.Train), positionsIn(kept, given.Test)
		if train != nil && test != nil {
			renumbered = append(renumbered, split.Split{Train: train, Test: test})
		}
	}
	return renumbered, checkGiven(renumbered, len(kept))
}

// readFolds refuses folds that part a group, unless the user may not know of it.
func readFolds(path string, d *data.Dataset) ([]split.Split, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	samples, err := split.New(make([]int, len(d.Labels)), dataset.NamedGroups(d))
	if err != nil {
		return nil, err
	}
	splits, err := samples.Given(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return splits, nil
}

// separate keeps the replicates of a fold's test rows out of its training rows, if those are few.
func (p *plan) separate(folds []split.Split, samples *split.Samples) error {
	removed := 0
	for k, fold := range folds {
		folds[k] = samples.Separate(fold)
		replicates := len(fold.Train) - len(folds[k].Train)
		if 4*replicates > len(fold.Train) {
			return usage.Errorf("{folds-from}: %d of a fold's %d training rows are replicates of its test rows; "+
				"give replicates one fold, or use {group} none", replicates, len(fold.Train))
		}
		removed += replicates
	}
	if removed > 0 {
		p.notice("the folds part replicates, so a row is not trained on where one of its group is tested (%d times)", removed)
	}
	return nil
}

// positionsIn gives the positions of those rows that are in a rising list.
func positionsIn(list, rows []int) (positions []int) {
	for _, row := range rows {
		if k, found := slices.BinarySearch(list, row); found {
			positions = append(positions, k)
		}
	}
	return positions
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

func (l onWholeData) rows(positions []int) (rows []int) {
	for _, k := range positions {
		rows = append(rows, l.kept[k])
	}
	return rows
}

func (l onWholeData) Fit(ctx context.Context, runs []engine.Run, each func(int, Fitted) error) error {
	runs = slices.Clone(runs)
	for i := range runs {
		r, classOf := &runs[i], slices.Clone(l.classOf)
		for k, class := range r.ClassOf {
			classOf[l.kept[k]] = class
		}
		r.Train, r.Test, r.ClassOf = l.rows(r.Train), l.rows(r.Test), classOf
	}
	return l.Learner.Fit(ctx, runs, func(run int, f Fitted) error {
		if predict := f.Predict; predict != nil {
			f.Predict = func(ctx context.Context, rows []int) (Predictions, error) { return predict(ctx, l.rows(rows)) }
		}
		return each(run, f)
	})
}
