package study

import (
	"math"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
)

// criterion gives the figure that ranks settings.
func (d *Design) criterion(f Figures[metrics.Float]) float64 {
	switch d.SelectBy {
	case "auc":
		return float64(f.TestAUC)
	case "balanced-accuracy":
		return float64(f.BalancedAccuracy)
	}
	return float64(f.TestAccuracy)
}

// score is the criterion, but 0 for a failed run, so that no setting gains by failing a hard split.
func (d *Design) score(f SplitFigures) float64 {
	if f.Failure != "" {
		return 0
	}
	return d.criterion(f.Figures)
}

// tolerance is above the rounding error of a mean score, and below any true difference of two.
const tolerance = 1e-12

// best gives the first of the highest scores.
func best(scores []float64) (first int) {
	for i, score := range scores {
		if score > scores[first]+tolerance || math.IsNaN(scores[first]) && !math.IsNaN(score) {
			first = i
		}
	}
	return first
}

func (d *Design) meanScore(runs []journal.Run) float64 {
	scores := make([]float64, len(runs))
	for i, r := range runs {
		scores[i] = d.score(figuresOf(r))
	}
	return metrics.SpreadOf(scores).Mean
}

// record sums up a finished split. Its choice rests on the inner runs alone.
func (d *Design) record(s *outerSplit) journal.Split {
	record := journal.Split{Test: s.Test, Runs: s.records}
	means := make([]float64, len(s.innerRecords))
	for cell, runs := range s.innerRecords {
		means[cell] = d.meanScore(runs)
		record.InnerRuns += len(runs)
		for _, r := range runs {
			if r.Failure != "" {
				record.InnerFailed++
			}
		}
	}
	record.Choice = best(means)
	return record
}

// nestedCell stands, after the last that is tested, for each split's choice.
func (d *Design) nestedCell() int { return d.tested() }

// runsOfCell gives a cell's run on each split.
func (d *Design) runsOfCell(cell int, splits []journal.Split) []journal.Run {
	runs := make([]journal.Run, len(splits))
	for i, s := range splits {
		if cell == d.nestedCell() {
			runs[i] = s.Runs[s.Choice]
		} else {
			runs[i] = s.Runs[cell]
		}
	}
	return runs
}

// headlineScore is the Score of Result.Headline, which a permutation test needs alone.
func (d *Design) headlineScore(splits []journal.Split) float64 {
	if d.InnerFolds > 0 {
		return d.meanScore(d.runsOfCell(d.nestedCell(), splits))
	}
	means := make([]float64, d.cells())
	for cell := range means {
		means[cell] = d.meanScore(d.runsOfCell(cell, splits))
	}
	return means[best(means)]
}
