package graph

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// Costs lists every cost.
func Costs() []*Cost { return []*Cost{GLVQ, RSLVQ, LVQ1} }

// Cost is what training lowers, and how a model then weighs its distances. It is never changed.
type Cost struct {
	Name string
	// Activated says that the loss passes through the Model's Activation.
	Activated bool
	// Mixture says that each prototype stands for a density, with a prior and a variance. Such a model
	// gives probabilities.
	Mixture bool
	// RuleOnly says that the loss only serves to have a learning rule as its gradient. Its value means
	// nothing, so only plain descent can use it, and only on a Quadratic distance.
	RuleOnly bool
	// Softness names the scalar input that says how soft the decision is. Training adapts it to the data
	// if it is given as 0.
	Softness string

	// parameters and constants, if set, list what a model holds for the cost's sake.
	parameters func(Model) []Parameter
	constants  func(Model) []Array
	// loss is each sample's, given d and the size of the terms that cancel in it.
	loss func(b builder, at point, d, size op.Expr) op.Expr
	// suitableSoftness is the Softness that suits the distances at the start.
	suitableSoftness func(*trainer, startingDistances) op.Expr
	// mistakes is 1 for each training sample that is not classified rightly.
	mistakes func(b builder, at point, d op.Expr) op.Expr
	// evidence is what a prediction decides by.
	evidence func(b builder, at point, d op.Expr) evidence
}

func (c *Cost) String() string { return c.Name }

// GoString makes a printed Model the same in any process.
func (c *Cost) GoString() string { return c.Name }

// far stands for the distance to a prototype that is out of the question. Unlike infinity it leaves
// the loss of a sample whose class has no prototype finite, for a weight of 0 to remove.
const far = 1e30

// cost is the weighted mean of the samples' losses, plus the penalties.
func (b builder) cost(at point) op.Expr {
	d, size := b.distances(at)
	cost := b.mean(b.timesRivalCost(b.Cost.loss(b, at, d, size), d), Weights)
	omega := b.get(at, Omega)
	if b.Penalty {
		cost = cost.Sub(b.scalar(Eta).Scale(0.5).Mul(unitNorm{rank: b.Rank}.rescale(omega).LogDet(b.Rank)))
	}
	if b.Anchored {
		strayed := omega.Sub(b.g.Input(Anchor, omega.Shape().Rows, b.Features)).Square().Sum()
		cost = cost.Add(b.scalar(Rho).Scale(1 / float64(b.Matrices())).Mul(strayed))
	}
	return cost
}

func (b builder) mean(perSample op.Expr, weights string) op.Expr {
	return b.perSample(weights).Mul(b.perSample(share)).Mul(perSample).Sum()
}

// timesRivalCost weighs each sample by the cost of taking its class for that of its nearest wrong prototype, if the
// model is Costed.
func (b builder) timesRivalCost(perSample, d op.Expr) op.Expr {
	if !b.Costed {
		return perSample
	}
	classes := slices.Max(b.Classes) + 1
	ofClass := b.perSample(Labels).Equal(b.g.RowNumbers(classes))
	costs := b.g.Input(RivalCosts, len(b.Classes), classes).Times(ofClass)
	rival := b.matches(b.Classes).Select(b.g.Number(far), d.Detach()).ArgMin()
	return rival.Mul(costs).ColumnSums().Mul(perSample)
}

// matches is 1 where a row's class is the sample's.
func (b builder) matches(classes []int) op.Expr { return b.perSample(Labels).Equal(b.column(classes)) }

// winners gives the distances to the nearest correct prototype J, and the nearest wrong one K.
func (b builder) winners(d op.Expr, classes []int) (dJ, dK op.Expr) {
	correct, never := b.matches(classes), b.g.Number(far)
	return correct.Select(d, never).ColumnMin(), correct.Select(never, d).ColumnMin()
}

// mistakes is 1 for each sample that is not classified rightly.
func (b builder) mistakes(at point) op.Expr {
	d, _ := b.distances(at)
	return b.Cost.mistakes(b, at, d)
}

// trainingError is the share of the training samples that are mistakes, weighted as in the cost.
func (b builder) trainingError(at point) op.Expr {
	d, _ := b.distances(at)
	return b.mean(b.timesRivalCost(b.Cost.mistakes(b, at, d), d), Weights)
}

// beaten is 1 where a row of another class is at least as low as each of the sample's own.
func (b builder) beaten(values op.Expr, classes []int) op.Expr {
	own, other := b.winners(values, classes)
	return other.AtMost(own)
}
