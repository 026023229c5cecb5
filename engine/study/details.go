package study

import (
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/tested"
)

// samples gives what the cells' predictions are scored against.
func (t *tally) samples() tested.Samples {
	d := t.Data
	if d.Groups == d.Samples {
		d.GroupOf = source.Every(d.Samples)
	} else if d.GroupOf == nil {
		d.GroupOf = tested.GroupsOf(t.splits, d.Samples, d.Groups)
	}
	return tested.Samples{
		ClassOf: d.ClassOf, GroupOf: d.GroupOf, Classes: len(d.Classes), Groups: d.Groups,
		Positive: int(d.Positive), Scored: t.scoredClasses(), Pool: t.Splits.Pool,
	}
}

func (t *tally) predictions(cell int) *tested.Cell {
	if t.against.ClassOf == nil {
		t.against = t.samples()
	}
	return t.against.Cell(t.splits, t.runsOfCell(cell, t.splits))
}

// addDetails adds a cell's figures by class and, if they are wanted, its curves and its errors by sample.
func (t *tally) addDetails(o *Outcome, cell int, wanted bool) {
	c := t.predictions(cell)
	o.Confusion = metrics.NewConfusion(c.Truth, c.Predicted, len(t.Data.Classes))
	o.addClassFigures()
	intervals := c.Intervals(o.TrainAccuracy.Mean)
	if intervals != nil {
		o.ClassIntervals = intervals.ByClass()
	}
	if !wanted || o.Failed == o.Runs {
		return
	}
	o.Tested, o.Wrong, o.TakenFor = tested.Mistakes[Class](c)
	o.ROC = c.ROC()
	if intervals != nil {
		o.Calibration = intervals.Calibration()
	}
	if cell != t.nestedCell() {
		c.LearningCurve(func(epoch int, cost, trainError, testError metrics.Spread) {
			o.Curve = append(o.Curve, CurvePoint{epoch, cost, trainError, testError})
		})
	}
}

func (o *Outcome) addClassFigures() {
	if o.Confusion != nil {
		totals := o.Confusion.Totals()
		o.Sensitivities, o.Specificities = totals.Sensitivities(), totals.Specificities()
		o.PPVs, o.NPVs = totals.PPVs(), totals.NPVs()
	}
}

// addIntervals passes over nil.
func (o *Outcome) addIntervals(of *tested.Intervals) {
	if of == nil {
		return
	}
	o.TestAccuracy.Interval = of.Accuracy(o.TestAccuracy.Mean)
	o.BalancedAccuracy.Interval = of.Balanced(o.BalancedAccuracy.Mean)
	o.Sensitivity.Interval = of.Sensitivity(o.Sensitivity.Mean)
	o.Specificity.Interval = of.Specificity(o.Specificity.Mean)
	o.TestAUC.Interval = of.AUC(o.TestAUC.Mean)
	p := &o.Pooled
	p.Intervals = PooledIntervals{
		of.Accuracy(float64(p.Accuracy)), of.Balanced(float64(p.BalancedAccuracy)),
		of.Sensitivity(float64(p.Sensitivity)), of.Specificity(float64(p.Specificity)), of.PooledAUC(float64(p.AUC)),
	}
}

func (d Data) majority() metrics.Majority {
	return metrics.NewTotals(d.ClassOf, d.ClassOf, len(d.Classes)).Majority(d.Classes)
}
