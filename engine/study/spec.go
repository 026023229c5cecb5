package study

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/splitter"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Spec says what to study. The zero value cross-validates the default setting.
type Spec struct {
	// Settings are the cells of the grid, such as engine.Grid.Configs gives.
	Settings []engine.Config
	// Learners are further cells, after the settings. They are ranked and chosen as those are, but save no model.
	Learners []Learner
	// Baselines also tests PLS-DA and shrinkage LDA on the splits. That changes no other result.
	Baselines bool

	// Splits and TestFraction ask for stratified random splits. Given one, the other has a default.
	Splits       int
	TestFraction float64
	// Folds and Repeats ask for stratified cross-validation. Given one, the other has a default.
	Folds, Repeats int
	// LeaveOneOut tests each sample, or each group, in turn.
	LeaveOneOut bool
	// FoldsFrom names a file with a fold number per sample, one a line.
	FoldsFrom string
	// Given lists splits to use as they are. Their rows must be in rising order.
	Given []split.Split

	// NoNested gives a grid's table alone.
	NoNested bool
	// InnerFolds is the number of folds on which nested selection chooses.
	InnerFolds int
	// SelectBy ranks the settings: accuracy (the default), balanced-accuracy or auc.
	SelectBy string
	// Permutations is how often to repeat the study on shuffled labels, for a p-value.
	Permutations int

	// Details asks for what a folder would get: ROC and learning curves, relevances, errors by sample.
	Details bool
	// Dir is a folder for the journal, the results and the model. A study found there is resumed.
	Dir string
	// Force lets Dir be a folder with other files, and replaces those that have the names of the study's.
	Force bool
	// Shard, if set, does only a part of the work, into Dir.
	Shard Shard
	// Command is recorded with the results.
	Command string
}

// The defaults of a Spec's fields.
const (
	DefaultSplits       = splitter.DefaultSplits
	DefaultTestFraction = splitter.DefaultTestFraction
	DefaultFolds        = splitter.DefaultFolds
	DefaultRepeats      = splitter.DefaultRepeats
	DefaultInnerFolds   = 5
)

// Shard is the part numbered Index, from 1, of Count parts.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// ParseShard reads the form i/n.
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(before)
	count, _ := strconv.Atoi(after)
	if s := (Shard{index, count}); s.valid() {
		return s, nil
	}
	return Shard{}, usage.Mistakef("{shard}: expected i/n with i from 1 to n, such as 1/4, got %q", text)
}

func (s Shard) valid() bool        { return s.Index >= 1 && s.Index <= s.Count }
func (s Shard) isSet() bool        { return s != Shard{} }
func (s Shard) owns(unit int) bool { return !s.isSet() || unit%s.Count == s.Index-1 }

// String gives the form i/n.
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// mostSplits stops a slip of the hand from filling the memory.
const mostSplits = 1_000_000

var criteria = []string{"accuracy", "balanced-accuracy", "auc"}

// Criteria lists the values of Spec.SelectBy, the default first.
func Criteria() []string { return append([]string(nil), criteria...) }

// cells counts the default setting, where there is no other.
func (s Spec) cells() int { return max(len(s.Settings), 1) + len(s.Learners) }

func (s Spec) splits() splitter.Request {
	return splitter.Request{
		Splits: s.Splits, TestFraction: s.TestFraction, Folds: s.Folds, Repeats: s.Repeats,
		LeaveOneOut: s.LeaveOneOut, FoldsFrom: s.FoldsFrom, Given: s.Given,
	}
}

func (s Spec) nested() bool { return s.cells() > 1 && !s.NoNested }

// Check finds the mistakes that can be found without the data.
func (s Spec) Check() error {
	if err := cmp.Or(s.checkCounts(), s.checkLearners()); err != nil {
		return err
	}
	switch ways := s.splits().Ways(); {
	case len(ways) > 1:
		return usage.Mistakef("a study splits in one way: %v can't go with %v", ways[0], ways[1])
	case !(s.TestFraction >= 0 && s.TestFraction < 1):
		return usage.Mistakef("{test-fraction}: expected a share between 0 and 1, such as 0.1, got %v", s.TestFraction)
	case cmp.Or(s.Folds, DefaultFolds)*s.Repeats >= mostSplits:
		return usage.Mistakef("{folds} and {repeats} make %d splits or more", mostSplits)
	case s.InnerFolds != 0 && !s.nested():
		return usage.Mistakef("{inner-folds} would have no effect: it is for nested selection among several settings")
	case s.SelectBy != "" && s.cells() == 1 && s.Permutations == 0 && !s.Baselines:
		return usage.Mistakef("{select-by} would have no effect: it is for several settings, {baselines} or {permutations}")
	case s.Shard.isSet() && !s.Shard.valid():
		return usage.Mistakef("{shard}: expected i/n with i from 1 to n, got %v", s.Shard)
	case s.Shard.isSet() && s.Dir == "":
		return usage.Mistakef("{shard} needs {output}, a folder for its part of the work")
	}
	return usage.OneOf("select-by", cmp.Or(s.SelectBy, criteria[0]), criteria...)
}

func (s Spec) checkCounts() error {
	for _, count := range []struct {
		name         usage.Name
		value, least int
	}{
		{"splits", s.Splits, 1}, {"folds", s.Folds, 2}, {"repeats", s.Repeats, 1},
		{"inner-folds", s.InnerFolds, 2}, {"permutations", s.Permutations, 1},
	} {
		if count.value != 0 && (count.value < count.least || count.value >= mostSplits) {
			return usage.Mistakef("%s: expected a number from %d to %d, got %d",
				count.name, count.least, mostSplits-1, count.value)
		}
	}
	return nil
}

func (s Spec) checkLearners() error {
	named := map[string]bool{}
	for i, l := range s.Learners {
		if l == nil || l.Name() == "" || named[l.Name()] {
			return usage.Mistakef("{learners}: entry %d is nil, or has no name of its own", i)
		}
		named[l.Name()] = true
	}
	return nil
}
