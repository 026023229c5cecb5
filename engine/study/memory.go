package study

import (
	"github.com/lvqgpu/lvqgpu/internal/memory"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// bytes estimates what a split in a round holds beside the learners' own memory.
func (p *plan) bytes(s *outerSplit) int64 {
	return p.splitBytes(len(s.Train), len(s.Test), len(s.inner))
}

func (p *plan) splitBytes(train, test, innerFolds int) int64 {
	const perRun, perClass = 1000, 32
	perCell := 8*test*(1+len(p.scoredClasses())) + (1+innerFolds)*(perRun+perClass*len(p.Data.Classes))
	if p.Columns != nil {
		perCell += 4 * p.Data.Features
	}
	return int64(16*train*(1+innerFolds) + perCell*p.tested())
}

// checkMemory refuses a study whose results, which are all held in the end, wouldn't fit.
func (p *plan) checkMemory() error {
	// A run's record is held as such, as a row of the table, and with details as curves and as JSON too.
	perRun, perTestRow := 400.0, 12.0
	if p.details {
		perRun = 2500
	}
	if p.details || p.Splits.Pool {
		perTestRow += 8 * float64(len(p.scoredClasses()))
	}
	tested, splits := 0, p.truth.splits
	for _, s := range splits {
		tested += len(s.Test)
	}
	need := float64(p.tested()) * (perRun*float64(len(splits)) + perTestRow*float64(tested))
	need += 16 * perTestRow * float64(tested) // one cell's predictions and ROC curves at a time
	need += float64(p.splitBytes(p.Data.Samples, len(splits[0].Test), min(p.InnerFolds, p.Data.Groups)))
	if p.Permutations > 0 { // each has splits of its own, and a round may span two
		need += 2 * 8 * float64(len(splits)) * float64(p.Data.Samples)
	}
	if available := memory.Budget(0); need > float64(available) {
		return usage.Errorf("the results of %s on %s need about %s of memory, and %s is available: "+
			"use fewer settings, splits or {inner-folds}",
			phrase.Count(p.cells(), "setting"), phrase.Count(len(splits), "split"),
			memory.Format(need), memory.Format(available))
	}
	return nil
}
