// Package given takes the splits that a user brings. Those count the rows of the whole dataset, and a study
// counts the rows that it has kept.
package given

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Ties finds the replicates. Splits that a program gives row by row are taken as they are, so none are sought.
func Ties(d *dataset.Dataset, splits []split.Split) (split.Ties, error) {
	if splits == nil {
		return split.TiesOf(d)
	}
	return split.Ties{Groups: dataset.NamedGroups(d), Duplicates: split.Duplicates(d.X)}, nil
}

// WholeRuns numbers runs on the kept rows as a user's learner does. classOf has the whole dataset's classes.
func WholeRuns(runs []engine.Run, kept, classOf []int) []engine.Run {
	whole := slices.Clone(runs)
	for i, r := range runs {
		whole[i].Train, whole[i].Test = dataset.Pick(kept, r.Train), dataset.Pick(kept, r.Test)
		whole[i].ClassOf = slices.Clone(classOf)
		for k, class := range r.ClassOf {
			whole[i].ClassOf[kept[k]] = class
		}
	}
	return whole
}

// Splits checks some splits of so many samples, and gives them over the kept ones.
func Splits(splits []split.Split, samples int, kept []int) ([]split.Split, error) {
	if err := check(splits, samples); err != nil || len(kept) == samples {
		return splits, err
	}
	var renumbered []split.Split
	for _, s := range splits {
		train, test := positionsIn(kept, s.Train), positionsIn(kept, s.Test)
		if train != nil && test != nil {
			renumbered = append(renumbered, split.Split{Train: train, Test: test})
		}
	}
	return renumbered, check(renumbered, len(kept))
}

// Folds reads a file of fold numbers, and gives its splits over the kept rows, which are the samples. It keeps the
// replicates of a fold's test rows out of its training rows, if those are few, and counts them.
func Folds(path string, whole *dataset.Dataset, kept []int, samples *split.Samples) ([]split.Split, int, error) {
	folds, err := readFolds(path, whole)
	if err != nil {
		return nil, 0, err
	}
	folds, err = Splits(folds, len(whole.Labels), kept)
	if err != nil {
		return nil, 0, err
	}
	removed := 0
	for k, fold := range folds {
		folds[k] = samples.Separate(fold)
		replicates := len(fold.Train) - len(folds[k].Train)
		if 4*replicates > len(fold.Train) {
			return nil, 0, usage.Errorf("{folds-from}: %d of a fold's %d training rows are replicates of its test rows; "+
				"give replicates one fold, or use {group} none", replicates, len(fold.Train))
		}
		removed += replicates
	}
	return folds, removed, nil
}

// readFolds refuses folds that part a group, unless the user may not know of it.
func readFolds(path string, d *dataset.Dataset) ([]split.Split, error) {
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

// positionsIn gives the positions of those rows that are in a rising list.
func positionsIn(list, rows []int) (positions []int) {
	for _, row := range rows {
		if k, found := slices.BinarySearch(list, row); found {
			positions = append(positions, k)
		}
	}
	return positions
}

func check(splits []split.Split, samples int) error {
	if len(splits) == 0 {
		return errors.New("the list of given splits is empty")
	}
	for i, s := range splits {
		both := slices.Concat(s.Train, s.Test)
		slices.Sort(both)
		sound := len(s.Train) > 0 && len(s.Test) > 0 && slices.IsSorted(s.Train) && journal.Within(samples, both...)
		if !sound || len(slices.Compact(both)) != len(both) {
			return fmt.Errorf("given split %d: expected training and test rows from 0 to %d, in rising order, and none twice",
				i+1, samples-1)
		}
	}
	return nil
}
