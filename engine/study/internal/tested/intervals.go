package tested

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/interval"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Intervals gives those of a cell's figures, each from the figure's value.
type Intervals struct {
	Accuracy, Balanced, Sensitivity, Specificity, AUC, PooledAUC func(float64) metrics.Interval

	cell  *Cell
	tests *interval.Tests
}

// Intervals gives nil where the groups are not known, or nothing was tested.
func (c *Cell) Intervals(trainAccuracy float64) *Intervals {
	if c.GroupOf == nil || c.runs == nil {
		return nil
	}
	t := interval.OfSplits(c.Truth, dataset.Pick(c.GroupOf, c.rows), c.Classes, c.Groups,
		trainAccuracy, metrics.Accuracy(c.Truth, c.Predicted))
	accuracy, balanced := t.Accuracy(c.Predicted), t.Balanced(c.Predicted)
	in := &Intervals{
		Accuracy: accuracy.Around, Balanced: balanced.Around, Sensitivity: balanced.Around, Specificity: balanced.Around,
		AUC: t.AUC(c.placements(), c.Classes).Around, PooledAUC: interval.Size{}.Around, cell: c, tests: t,
	}
	if c.Positive != None {
		sensitivity, specificity := t.OfClass(c.Predicted, c.Positive)
		in.Sensitivity, in.Specificity = sensitivity.Around, specificity.Around
	} else if c.Classes > 2 {
		in.Specificity = func(mean float64) metrics.Interval { return accuracy.AroundMeanSpecificity(mean, c.Classes) }
	}
	if scores := c.pooledScores(); scores != nil {
		pooled := interval.Placements(c.scoreColumns(c.rows), scores, len(c.Scored))
		in.PooledAUC = t.AUC([][]float32{pooled}, c.Classes).Around
	}
	return in
}

// placements gives each run's, or nil if some can't be had. An older journal has only the scores.
func (c *Cell) placements() (sets [][]float32) {
	for _, r := range c.runs {
		switch {
		case r.Placements != nil:
			sets = append(sets, r.Placements)
		case c.scoresAll() && r.Scores != nil:
			sets = append(sets, interval.Placements(c.scoreColumns(r.test), r.Scores, len(c.Scored)))
		default:
			return nil
		}
	}
	return sets
}

// ByClass gives the intervals of each class's figures.
func (in *Intervals) ByClass() metrics.ClassIntervals {
	return in.tests.ByClass(in.cell.Predicted, in.cell.Classes)
}

// Calibration is nil unless every run gave probabilities.
func (in *Intervals) Calibration() *metrics.Calibration {
	var confidence []float32
	for _, r := range in.cell.runs {
		if r.Confidence == nil {
			return nil
		}
		confidence = append(confidence, r.Confidence...)
	}
	return in.tests.Calibration(in.cell.Predicted, confidence, interval.Judged(in.cell.Classes, in.cell.Positive))
}

// GroupsOf numbers the sets of samples that were always tested together, for a study that did not record its groups.
// A set has whole groups, and a few that have two only widen an interval a little. It gives nil if there are more.
func GroupsOf(splits []journal.Split, samples, groups int) []int {
	setOf, sets := make([]int, samples), 1
	for _, s := range splits {
		tested := map[int]int{} // each set's part in this split
		for _, row := range s.Test {
			if tested[setOf[row]] == 0 {
				tested[setOf[row]] = sets
				sets++
			}
			setOf[row] = tested[setOf[row]]
		}
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(setOf)))
	if 10*len(distinct) < 9*groups {
		return nil
	}
	for row, set := range setOf {
		setOf[row], _ = slices.BinarySearch(distinct, set)
	}
	return setOf
}
