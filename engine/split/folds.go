package split

import (
	"fmt"
	"slices"
)

// KFold gives repeats × folds stratified splits, one repeat after another. A repeat tests each row
// once, so a class that lies in a single group is absent from one split's training rows.
func (s *Samples) KFold(folds, repeats int, seed uint64) ([]Split, error) {
	if err := checkFolds(folds); err != nil {
		return nil, err
	}
	if repeats < 1 {
		return nil, fmt.Errorf("the number of repeats must be at least 1, not %d", repeats)
	}
	if err := s.admit(float64(folds) * float64(repeats)); err != nil {
		return nil, err
	}
	if folds > len(s.groups) {
		return nil, fmt.Errorf("can't make %d folds of %s", folds, s.units())
	}
	var splits []Split
	for r := range repeats {
		splits = append(splits, s.randomFolds(stream(seed, forFolds, r), folds)...)
	}
	return splits, nil
}

func checkFolds(folds int) error {
	if folds < 2 {
		return fmt.Errorf("the number of folds must be at least 2, not %d", folds)
	}
	return nil
}

// LeaveOneOut gives a split for each group, in the order of their first rows.
func (s *Samples) LeaveOneOut() ([]Split, error) {
	if err := s.admit(float64(s.Groups())); err != nil {
		return nil, err
	}
	foldOf := make([]int, len(s.groups))
	for g := range foldOf {
		foldOf[g] = g
	}
	return s.cutAll(foldOf, len(foldOf)), nil
}

// Inner gives stratified folds over some rows, the training rows of the split numbered outer, for
// nested selection. It looks at no other row. Where they have fewer groups than folds, each group
// is a fold. The splits hold row numbers of the whole data.
func (s *Samples) Inner(rows []int, folds int, seed uint64, outer int) ([]Split, error) {
	if err := checkFolds(folds); err != nil {
		return nil, err
	}
	if s.isEmpty() {
		return nil, errNoSamples
	}
	rows = slices.Compact(slices.Sorted(slices.Values(rows)))
	classes, groups := make([]int, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		if row < 0 || row >= len(s.class) {
			return nil, fmt.Errorf("row %d is not among the %d rows", row, len(s.class))
		}
		classes[i], groups[i] = s.class[row], s.groups[s.groupOf[row]].name
	}
	inner, err := New(classes, groups)
	if err == nil {
		folds = min(folds, len(inner.groups))
		err = inner.admit(float64(folds))
	}
	if err != nil {
		return nil, fmt.Errorf("inner folds of split %d: %w", outer+1, err)
	}
	splits := inner.randomFolds(stream(seed, forInnerFolds, outer), folds)
	for _, split := range splits {
		for _, side := range [][]int{split.Train, split.Test} {
			for i, local := range side {
				side[i] = rows[local]
			}
		}
	}
	return splits, nil
}
