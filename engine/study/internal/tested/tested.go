// Package tested sums up what one cell of a study predicted for the test rows of all splits.
package tested

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// None stands for no class.
const None = -1

// Samples is what the cells of a study share.
type Samples struct {
	// ClassOf and GroupOf have an entry for each sample. GroupOf is nil where the groups are not known.
	ClassOf, GroupOf []int
	Classes, Groups  int
	// Positive may be None, and Scored lists the classes whose scores are recorded.
	Positive int
	Scored   []int
	// Pool says that most splits test a single class.
	Pool bool
}

// Cell is the runs of a cell that did not fail.
type Cell struct {
	Samples
	// Truth and Predicted have the classes of their test rows, split after split, and rows has those.
	Truth, Predicted, rows []int
	runs                   []run
}

type run struct {
	test []int
	journal.Run
}

// Cell takes a run for each of the splits.
func (s Samples) Cell(splits []journal.Split, runs []journal.Run) *Cell {
	c := &Cell{Samples: s}
	for i, r := range runs {
		if r.Failure != "" {
			continue
		}
		c.runs, c.rows = append(c.runs, run{splits[i].Test, r}), append(c.rows, splits[i].Test...)
		for _, class := range r.Predicted {
			c.Predicted = append(c.Predicted, int(class))
		}
	}
	c.Truth = dataset.Pick(s.ClassOf, c.rows)
	return c
}

// scoreColumns gives the classes of some rows as columns of their recorded scores, -1 where a class has none.
func (c *Cell) scoreColumns(rows []int) []int {
	columns := dataset.Pick(c.ClassOf, rows)
	for i, class := range columns {
		columns[i] = slices.Index(c.Scored, class)
	}
	return columns
}

// scoresAll reports whether the recorded scores are all that an AUC needs.
func (c *Cell) scoresAll() bool { return len(c.Scored) >= c.Classes-1 }

// pooledScores gives those of all splits, or nil unless they are to be pooled.
func (c *Cell) pooledScores() (scores []float64) {
	if !c.Pool || !c.scoresAll() {
		return nil
	}
	for _, r := range c.runs {
		scores = append(scores, r.Scores...)
	}
	return scores
}

// PooledAUC is NaN unless Pool is set.
func (c *Cell) PooledAUC() float64 {
	scores := c.pooledScores()
	if scores == nil {
		return math.NaN()
	}
	return metrics.MacroAUC(c.scoreColumns(c.rows), scores, len(c.Scored))
}

// Mistakes counts how often each sample was tested and was wrong, and gives its commonest wrong class, or None.
func Mistakes[Class ~int](c *Cell) (tested, wrong []int, takenFor []Class) {
	tested, wrong = make([]int, len(c.ClassOf)), make([]int, len(c.ClassOf))
	takenFor = slices.Repeat([]Class{None}, len(c.ClassOf))
	type mistake struct {
		row   int
		class Class
	}
	times := map[mistake]int{}
	for i, row := range c.rows {
		tested[row]++
		if c.Predicted[i] == c.Truth[i] {
			continue
		}
		given := Class(c.Predicted[i])
		wrong[row]++
		times[mistake{row, given}]++
		if times[mistake{row, given}] > times[mistake{row, takenFor[row]}] {
			takenFor[row] = given
		}
	}
	return tested, wrong, takenFor
}

// ROC gives the average curve of each Scored class.
func (c *Cell) ROC() (averages []metrics.ClassROC) {
	// A class that a split never saw scores -Inf, which ranks below all else but is no bias to draw.
	floor := math.Inf(1)
	for _, r := range c.runs {
		for _, score := range r.Scores {
			if !math.IsInf(score, 0) {
				floor = min(floor, math.Nextafter(score, math.Inf(-1)))
			}
		}
	}
	curves := make([][]metrics.Curve, len(c.Scored))
	for _, r := range c.runs {
		truth, scores := c.scoreColumns(r.test), make([]float64, len(r.Scores))
		for i, score := range r.Scores {
			scores[i] = max(score, floor)
		}
		for column := range c.Scored {
			curves[column] = append(curves[column], metrics.ROC(truth, scores, len(c.Scored), column))
		}
	}
	for column, class := range c.Scored {
		averages = append(averages, metrics.ClassROC{Class: class, Points: metrics.AverageROC(curves[column], 100)})
	}
	return averages
}

// LearningCurve gives the epoch, cost and errors of each point. It lasts as long as the longest run, and a shorter
// one stays as it ended.
func (c *Cell) LearningCurve(point func(epoch int, cost, trainError, testError metrics.Spread)) {
	for at := 0; ; at += journal.CurveWidth {
		var figures [journal.CurveWidth][]float64 // by figure and run
		ended := true
		for _, r := range c.runs {
			ended = ended && at >= len(r.Curve)
			for i := range min(journal.CurveWidth, len(r.Curve)) {
				figures[i] = append(figures[i], r.Curve[min(at, len(r.Curve)-journal.CurveWidth)+i])
			}
		}
		if ended {
			return
		}
		point(int(slices.Max(figures[0])),
			metrics.SpreadOf(figures[1]), metrics.SpreadOf(figures[2]), metrics.SpreadOf(figures[3]))
	}
}
