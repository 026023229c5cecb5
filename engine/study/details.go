package study

import (
	"math"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
)

// addDetails adds a cell's confusion matrix and, if they are wanted, its curves and its errors by sample.
func (t *tally) addDetails(o *Outcome, cell int, wanted bool) {
	truth, predicted := t.predictions(cell)
	o.Confusion = metrics.NewConfusion(truth, predicted, len(t.Data.Classes))
	o.addClassFigures()
	if !wanted || o.Failed == o.Runs {
		return
	}
	o.Tested, o.Wrong = make([]int, t.Data.Samples), make([]int, t.Data.Samples)
	for test, r := range t.trained(cell) {
		for i, row := range test {
			o.Tested[row]++
			if int(r.Predicted[i]) != t.Data.ClassOf[row] {
				o.Wrong[row]++
			}
		}
	}
	o.ROC = t.roc(cell)
	if cell != t.nestedCell() {
		o.Curve = t.learningCurve(cell)
	}
}

func (o *Outcome) addClassFigures() {
	if o.Confusion != nil {
		totals := o.Confusion.Totals()
		o.Sensitivities, o.Specificities = totals.Sensitivities(), totals.Specificities()
	}
}

func (d Data) majority() metrics.Majority {
	return metrics.NewTotals(d.ClassOf, d.ClassOf, len(d.Classes)).Majority(d.Classes)
}

func (t *tally) roc(cell int) (averages []ClassROC) {
	const points = 100
	// A class that a split never saw scores -Inf, which ranks below all else but is no bias to draw.
	floor := math.Inf(1)
	for _, r := range t.trained(cell) {
		for _, score := range r.Scores {
			if !math.IsInf(score, 0) {
				floor = min(floor, math.Nextafter(score, math.Inf(-1)))
			}
		}
	}
	scored := t.scoredClasses()
	curves := make([][]metrics.Curve, len(scored))
	for test, r := range t.trained(cell) {
		truth, scores := t.scoreColumns(test), make([]float64, len(r.Scores))
		for i, score := range r.Scores {
			scores[i] = max(score, floor)
		}
		for column := range scored {
			curves[column] = append(curves[column], metrics.ROC(truth, scores, len(scored), column))
		}
	}
	for column, class := range scored {
		averages = append(averages, ClassROC{class, metrics.AverageROC(curves[column], points)})
	}
	return averages
}

func (t *tally) learningCurve(cell int) (curve []CurvePoint) {
	var points [][journal.CurveWidth][]float64 // by point, figure and run
	for _, r := range t.trained(cell) {
		for i, v := range r.Curve {
			point, figure := i/journal.CurveWidth, i%journal.CurveWidth
			if point == len(points) {
				points = append(points, [journal.CurveWidth][]float64{})
			}
			points[point][figure] = append(points[point][figure], v)
		}
	}
	for _, p := range points {
		curve = append(curve, CurvePoint{
			Epoch: int(p[0][0]), Cost: metrics.SpreadOf(p[1]),
			TrainError: metrics.SpreadOf(p[2]), TestError: metrics.SpreadOf(p[3]),
		})
	}
	return curve
}
