package study

import (
	"slices"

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
	o.TakenFor = slices.Repeat([]Class{NoClass}, t.Data.Samples)
	type mistake struct {
		row   int
		class Class
	}
	times := map[mistake]int{}
	for test, r := range t.trained(cell) {
		for i, row := range test {
			o.Tested[row]++
			given := Class(r.Predicted[i])
			if int(given) == t.Data.ClassOf[row] {
				continue
			}
			o.Wrong[row]++
			times[mistake{row, given}]++
			if times[mistake{row, given}] > times[mistake{row, o.TakenFor[row]}] {
				o.TakenFor[row] = given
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

// learningCurve lasts as long as the longest run. A shorter one stays as it ended.
func (t *tally) learningCurve(cell int) (curve []CurvePoint) {
	for at := 0; ; at += journal.CurveWidth {
		var figures [journal.CurveWidth][]float64 // by figure and run
		ended := true
		for _, r := range t.trained(cell) {
			ended = ended && at >= len(r.Curve)
			for i := range min(journal.CurveWidth, len(r.Curve)) {
				figures[i] = append(figures[i], r.Curve[min(at, len(r.Curve)-journal.CurveWidth)+i])
			}
		}
		if ended {
			return curve
		}
		curve = append(curve, CurvePoint{
			Epoch: int(slices.Max(figures[0])), Cost: metrics.SpreadOf(figures[1]),
			TrainError: metrics.SpreadOf(figures[2]), TestError: metrics.SpreadOf(figures[3]),
		})
	}
}
