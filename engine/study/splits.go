package study

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// splitter makes a study's splits, of the true labels or of shuffled ones.
type splitter struct {
	description string
	split       func(*split.Samples) ([]split.Split, error)
}

// waysToSplit names each way of splitting that the spec asks for.
func (s Spec) waysToSplit() (ways []usage.Text) {
	add := func(asked bool, way usage.Text) {
		if asked {
			ways = append(ways, way)
		}
	}
	add(s.Splits != 0 || s.TestFraction != 0, usage.Textf("{splits} or {test-fraction}"))
	add(s.Folds != 0 || s.Repeats != 0, usage.Textf("{folds} or {repeats}"))
	add(s.LeaveOneOut, usage.Textf("{leave-one-out}"))
	add(s.FoldsFrom != "", usage.Textf("{folds-from}"))
	add(s.Given != nil, usage.Textf("given splits"))
	return ways
}

// withDefaultSplits tests each sample equally often: ten times while that is cheap, and once where
// there are samples enough for one pass to give a steady figure.
func (s Spec) withDefaultSplits(groups int) Spec {
	switch {
	case groups <= DefaultFolds:
		s.LeaveOneOut = true
	case groups <= 1000:
		s.Folds, s.Repeats = DefaultFolds, 10
	default:
		s.Folds = 5
	}
	return s
}

func (s Spec) splitter(given []split.Split, grouped bool, seed uint64) splitter {
	keeping := ""
	if grouped {
		keeping = ", groups kept whole"
	}
	asGiven := func(*split.Samples) ([]split.Split, error) { return given, nil }
	switch {
	case s.Given != nil:
		return splitter{phrase.Count(len(given), "split") + " as given", asGiven}
	case s.FoldsFrom != "":
		return splitter{"cross-validation on given folds", asGiven}
	case s.LeaveOneOut:
		return splitter{"leave-one-out" + keeping, (*split.Samples).LeaveOneOut}
	case s.Folds != 0 || s.Repeats != 0:
		folds, repeats := cmp.Or(s.Folds, DefaultFolds), cmp.Or(s.Repeats, DefaultRepeats)
		description := fmt.Sprintf("%d-fold stratified cross-validation%s", folds, keeping)
		if repeats > 1 {
			description = fmt.Sprintf("%d × %s", repeats, description)
		}
		return splitter{description, func(all *split.Samples) ([]split.Split, error) {
			return all.KFold(folds, repeats, seed)
		}}
	}
	count, fraction := cmp.Or(s.Splits, DefaultSplits), cmp.Or(s.TestFraction, DefaultTestFraction)
	description := fmt.Sprintf("%s with %.4g%% for testing%s",
		phrase.Count(count, "stratified random split"), 100*fraction, keeping)
	return splitter{description, func(all *split.Samples) ([]split.Split, error) {
		return all.HoldOut(count, fraction, seed)
	}}
}

func oneClass(classOf, rows []int) bool {
	return !slices.ContainsFunc(rows, func(row int) bool { return classOf[row] != classOf[rows[0]] })
}
