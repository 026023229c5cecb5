package study

import (
	"context"
	"math"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/interval"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// measure scores a trained run, and records it.
func (p *plan) measure(ctx context.Context, r run, fitted Fitted) error {
	if fitted.Failure != nil {
		r.record.Failure = usage.Spell(p.options.Spell, fitted.Failure)
		return nil
	}
	classes := len(p.Data.Classes)
	test, err := fitted.predict(ctx, r.Test, classes)
	if err != nil {
		return err
	}
	truth := dataset.Pick(r.ClassOf, r.Test)
	totals := metrics.NewTotals(truth, test.Classes, classes)
	f := Figures[float64]{
		Cost: math.NaN(), TestAccuracy: totals.Accuracy(), BalancedAccuracy: totals.BalancedAccuracy(),
		Sensitivity: p.Data.ofPositive(totals.Sensitivities()), Specificity: p.Data.ofPositive(totals.Specificities()),
	}
	if len(fitted.Curve) > 0 {
		f.Cost = fitted.Curve[len(fitted.Curve)-1].Cost
	}
	if r.inTable || p.SelectBy == "auc" {
		if f.TestAUC, err = p.Data.auc(ctx, truth, test.Scores); err != nil {
			return err
		}
	}
	if r.inTable {
		train, err := fitted.predict(ctx, r.Train, classes)
		if err != nil {
			return err
		}
		truth := dataset.Pick(r.ClassOf, r.Train)
		f.TrainAccuracy = metrics.Accuracy(truth, train.Classes)
		if f.TrainAUC, err = p.Data.auc(ctx, truth, train.Scores); err != nil {
			return err
		}
		p.keep(r, test, fitted.Curve)
		r.record.Verdicts, r.record.Chosen = test.Verdicts, fitted.choice
	}
	r.record.Figures = make([]float64, len(figureNames))
	for i, field := range f.fields() {
		r.record.Figures[i] = *field
	}
	if r.relevances == nil {
		return nil
	}
	relevances, err := fitted.relevances()
	*r.relevances = journal.RelevancesOf(p.columnsOf[r.cell], relevances)
	return err
}

// keep records a run's test predictions, and where they are wanted its scores, probabilities and learning curve.
func (p *plan) keep(r run, test Predictions, curve []engine.CurvePoint) {
	r.record.Placements = interval.Placements(dataset.Pick(r.ClassOf, r.Test), test.Scores, len(p.Data.Classes))
	if p.details {
		r.record.Confidence = interval.Confidence(test.Classes, test.Probabilities)
	}
	var scored []int
	if p.details || p.Splits.Pool {
		scored = p.scoredClasses()
	}
	for i, predicted := range test.Classes {
		r.record.Predicted = append(r.record.Predicted, int32(predicted))
		for _, class := range scored {
			r.record.Scores = append(r.record.Scores, test.Scores[i*len(p.Data.Classes)+class])
		}
	}
	if r.Curve {
		for _, point := range curve {
			r.record.Curve = append(r.record.Curve, float64(point.Epoch), point.Cost, point.TrainError, point.TestError)
		}
	}
}

// figuresOf gives a recorded run's figures.
func figuresOf(r journal.Run) (f SplitFigures) {
	f.Failure, f.Chosen = r.Failure, r.Chosen
	for i, field := range f.fields() {
		*field = metrics.Float(math.NaN())
		if r.Failure == "" {
			*field = metrics.Float(r.Figures[i])
		}
	}
	return f
}
