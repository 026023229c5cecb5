package study

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
)

// outerSplit is one split under one labelling, with its inner folds and the results of all cells on them.
type outerSplit struct {
	*labelling
	unit int
	// endsUnit is set on a unit's last split.
	endsUnit bool
	// number counts the labelling's splits. That of the final unit comes after them: it trains on all samples,
	// and has no Test.
	number int
	split.Split
	inner []split.Split

	// trainable counts the runs that are not failed from the start.
	trainable int
	// records and relevances are by cell. innerRecords is by cell, then by fold.
	records      []journal.Run
	relevances   []*journal.Relevances
	innerRecords [][]journal.Run
}

// outerSplits makes the units' splits one at a time, since those of a permutation test are too many to hold.
func (p *plan) outerSplits(units []int) iter.Seq2[*outerSplit, error] {
	return func(yield func(*outerSplit, error) bool) {
		for _, unit := range units {
			labels := p.truth
			from, to := p.splitsOf(unit)
			if permutation := unit - p.finalUnit() - 1; permutation >= 0 {
				var err error
				if labels, err = p.label(p.truth.samples.Permutation(p.Seed, permutation)); err != nil {
					yield(nil, err)
					return
				}
				to = len(labels.splits)
			}
			for number := from; number < to; number++ {
				s := &outerSplit{labelling: labels, unit: unit, number: number, endsUnit: number == to-1}
				if !yield(s, p.findRows(s)) {
					return
				}
			}
		}
	}
}

// findRows fills in a split's rows, and its inner folds.
func (p *plan) findRows(s *outerSplit) (err error) {
	if s.unit != p.finalUnit() {
		s.Split = s.splits[s.number]
	} else {
		s.Train = make([]int, len(s.classOf))
		for i := range s.Train {
			s.Train[i] = i
		}
	}
	if p.InnerFolds > 0 && !oneClass(s.classOf, s.Train) {
		s.inner, err = s.samples.Inner(s.Train, p.InnerFolds, p.Seed, s.number)
	}
	return err
}

// noFold stands, in place of an inner fold, for the outer split itself.
const noFold = -1

// runSeed depends on the study's seed and the rows alone, so that all cells start alike.
func runSeed(seed uint64, split, fold int) uint64 {
	return rand.NewPCG(seed, uint64(split)<<32|uint64(fold-noFold)).Uint64()
}

// run is a model to train, with the places where its results go.
type run struct {
	engine.Run
	cell int
	// inTable is false for a run of which only the criterion is needed: on an inner fold, or on shuffled labels.
	inTable bool
	record  *journal.Run
	// relevances is nil unless they are wanted.
	relevances **journal.Relevances
}

// runsOf lists every cell's runs on a split. One that can't be trained is recorded as failed instead.
func (p *plan) runsOf(s *outerSplit) (runs []run) {
	add := func(r run, rows split.Split, fold int) {
		if oneClass(s.classOf, rows.Train) {
			r.record.Failure = "the training rows have a single class"
			return
		}
		r.Run = engine.Run{
			Config: r.Config, Train: rows.Train, Test: rows.Test, ClassOf: s.classOf,
			Curve: r.inTable && p.details, Seed: runSeed(p.Seed, s.number, fold), OnlyClasses: true,
		}
		if p.isSetting(r.cell) {
			r.Config = p.Settings[r.cell]
			r.OnlyClasses = !r.inTable || !wantsVerdicts(r.Config)
		}
		runs = append(runs, r)
	}
	s.records = make([]journal.Run, p.tested())
	s.relevances = make([]*journal.Relevances, p.cells())
	s.innerRecords = make([][]journal.Run, p.cells())
	for cell := range p.cells() {
		if s.Test != nil {
			r := run{cell: cell, inTable: s.labelling == p.truth, record: &s.records[cell]}
			if r.inTable && p.wantsRelevances(cell) {
				r.relevances = &s.relevances[cell]
			}
			add(r, s.Split, noFold)
		}
		s.innerRecords[cell] = make([]journal.Run, len(s.inner))
		for fold, rows := range s.inner {
			add(run{cell: cell, record: &s.innerRecords[cell][fold]}, rows, fold)
		}
	}
	if s.Test != nil && s.labelling == p.truth {
		for i, name := range p.BaselineNames {
			cell := p.cells() + i
			add(run{Run: engine.Run{Config: engine.Config{Model: name}}, cell: cell, inTable: true, record: &s.records[cell]},
				s.Split, noFold)
		}
	}
	s.trainable = len(runs)
	return runs
}

// wantsVerdicts is false for a named model unless it is asked for, since its inner folds take five times its own work.
func wantsVerdicts(c engine.Config) bool { return c.Model == "auto" || c.Calibrate == "on" }

func (p *plan) wantsRelevances(cell int) bool {
	return (p.cellRelevances || p.nestedRelevances) && p.isSetting(cell) && p.Settings[cell].LearnsMetric()
}

func engineRuns(runs []run) []engine.Run {
	plain := make([]engine.Run, len(runs))
	for i, r := range runs {
		plain[i] = r.Run
	}
	return plain
}

func oneClass(classOf, rows []int) bool {
	return !slices.ContainsFunc(rows, func(row int) bool { return classOf[row] != classOf[rows[0]] })
}
