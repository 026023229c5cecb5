package graph

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// RSLVQ is -ln(p(x, y)/p(x)) for a mixture with a component at each prototype (Seo and Obermayer 2003).
var RSLVQ = &Cost{
	Name:       "rslvq",
	Mixture:    true,
	Softness:   Variance,
	parameters: learntVariances,
	constants: func(m Model) []Array {
		return []Array{
			{Name: Variance, Shape: op.Scalar, Positive: true},
			{Name: Dimension, Shape: op.Scalar},
			{Name: LogPriors, Shape: op.Shape{Rows: len(m.Classes), Cols: 1}},
		}
	},
	loss: func(b builder, at point, d, _ op.Expr) op.Expr {
		energies := b.energies(d, at)
		return b.matches(b.Classes).Select(energies, b.g.Number(far)).SoftMin().Sub(energies.SoftMin())
	},
	suitableSoftness: suitableVariance,
	mistakes:         likeliestIsWrong,
	evidence:         classEnergies,
}

func learntVariances(m Model) []Parameter {
	if !m.LearnVariances {
		return nil
	}
	return []Parameter{{
		Array:       Array{Name: LogVariances, Shape: op.Shape{Rows: len(m.Classes), Cols: 1}},
		constraint:  unconstrained{},
		rowsEach:    1,
		naturalSize: func(t *trainer) op.Expr { return t.g.Number(1).Div(t.scalar(Dimension).AtLeast(1)) },
	}}
}

// energies is -ln p(x, j) = d/(2σ_j²) + (n/2) ln σ_j² - ln P(j), up to a term that all j share.
func (b builder) energies(d op.Expr, at point) op.Expr {
	variance := b.scalar(Variance)
	offset := b.g.Input(LogPriors, len(b.Classes), 1).Scale(-1)
	if logRatio := b.get(at, LogVariances); logRatio.Valid() {
		variance = variance.Mul(logRatio.Exp())
		offset = offset.Add(b.scalar(Dimension).Scale(0.5).Mul(logRatio))
	}
	return d.Div(variance.Scale(2)).Add(offset)
}

// suitableVariance starts the average sample with odds of e² for its nearer class. A matrix will widen
// the gaps as it learns, so with one the odds start at √e.
func suitableVariance(t *trainer, start startingDistances) op.Expr {
	variance := start.gap
	if !t.Metric.HasMatrix() {
		variance = variance.Scale(0.25)
	}
	return variance.Max(t.radius.Square().Scale(1e-3))
}

func likeliestIsWrong(b builder, at point, d op.Expr) op.Expr {
	classes := make([]int, slices.Max(b.Classes)+1)
	for c := range classes {
		classes[c] = c
	}
	energies := b.energies(d, at)
	joint := energies.ColumnMin().Sub(energies).Exp()
	posteriors := joint.AddRows(b.Classes, len(classes)).Div(joint.ColumnSums())
	return b.beaten(posteriors.Not(), classes)
}

// classEnergies takes a class to be as far as -ln p(x, class). The margin is (pJ - pK)/(pJ + pK).
func classEnergies(b builder, at point, d op.Expr) evidence {
	energies := b.energies(d, at)
	byClass := leastOfEachClass(energies, b.Classes)
	if classes := byClass.Shape().Rows; classes < len(b.Classes) {
		shares := byClass.TakeRows(b.Classes).Sub(energies).Exp()
		byClass = byClass.Sub(shares.AddRows(b.Classes, classes).Log())
	}
	return evidence{
		byPrototype: energies,
		byClass:     byClass,
		unit:        b.scalar(Variance).Scale(2),
		margin:      func(eJ, eK op.Expr) op.Expr { return eK.Sub(eJ).Scale(0.5).Tanh() },
		probabilities: func(byClass op.Expr) op.Expr {
			odds := byClass.ColumnMin().Sub(byClass).Exp()
			return odds.Div(odds.ColumnSums())
		},
	}
}
