// Package splitter turns the way of splitting that a study asks for into splits, and into words.
package splitter

import (
	"cmp"
	"fmt"

	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// The defaults of a Request's fields.
const (
	DefaultSplits       = 100
	DefaultTestFraction = 0.1
	DefaultFolds        = 10
	DefaultRepeats      = 1
)

// Request has the fields of a study.Spec that say how to split.
type Request struct {
	Splits         int
	TestFraction   float64
	Folds, Repeats int
	LeaveOneOut    bool
	FoldsFrom      string
	Given          []split.Split
}

// Splitter makes a study's splits, of the true labels or of shuffled ones.
type Splitter struct {
	Description string
	Split       func(*split.Samples) ([]split.Split, error)
}

// Ways names each way of splitting that is asked for.
func (s Request) Ways() (ways []usage.Text) {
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

// WithDefaults tests each sample equally often: ten times while that is cheap, and once where
// there are samples enough for one pass to give a steady figure.
func (s Request) WithDefaults(groups int) Request {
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

// Splitter takes the splits that the request gives or names, if any, over the rows that the study has kept.
func (s Request) Splitter(given []split.Split, grouped bool, seed uint64) Splitter {
	keeping := ""
	if grouped {
		keeping = ", groups kept whole"
	}
	asGiven := func(*split.Samples) ([]split.Split, error) { return given, nil }
	switch {
	case s.Given != nil:
		return Splitter{phrase.Count(len(given), "split") + " as given", asGiven}
	case s.FoldsFrom != "":
		return Splitter{"cross-validation on given folds", asGiven}
	case s.LeaveOneOut:
		return Splitter{"leave-one-out" + keeping, (*split.Samples).LeaveOneOut}
	case s.Folds != 0 || s.Repeats != 0:
		folds, repeats := cmp.Or(s.Folds, DefaultFolds), cmp.Or(s.Repeats, DefaultRepeats)
		description := fmt.Sprintf("%d-fold stratified cross-validation%s", folds, keeping)
		if repeats > 1 {
			description = fmt.Sprintf("%d × %s", repeats, description)
		}
		return Splitter{description, func(all *split.Samples) ([]split.Split, error) {
			return all.KFold(folds, repeats, seed)
		}}
	}
	count, fraction := cmp.Or(s.Splits, DefaultSplits), cmp.Or(s.TestFraction, DefaultTestFraction)
	description := fmt.Sprintf("%s with %.4g%% for testing%s",
		phrase.Count(count, "stratified random split"), 100*fraction, keeping)
	return Splitter{description, func(all *split.Samples) ([]split.Split, error) {
		return all.HoldOut(count, fraction, seed)
	}}
}
