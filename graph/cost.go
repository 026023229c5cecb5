package graph

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// far stands for the distance to a prototype that is out of the question. Unlike infinity it leaves
// the loss of a sample whose class has no prototype finite, for a weight of 0 to remove.
const far = 1e30

// cost is the weighted mean of the samples' losses, plus the penalties.
func (b builder) cost(at point) op.Expr {
	d, size := b.distances(at)
	var loss op.Expr
	switch b.Cost {
	case GLVQ:
		loss = b.activate(b.relativeDistance(d, size))
	case RSLVQ:
		loss = b.negativeLogLikelihood(b.energies(d, at))
	case LVQ1:
		loss = b.kohonen(d)
	}
	cost := b.mean(loss, Weights)
	if b.Penalty {
		cost = cost.Sub(b.scalar(Eta).Scale(0.5).Mul(unitNorm{rank: b.Rank}.rescale(b.get(at, Omega)).LogDet(b.Rank)))
	}
	if omega := b.get(at, Omega); b.Anchored {
		strayed := omega.Sub(b.g.Input(Anchor, omega.Shape().Rows, b.Features)).Square().Sum()
		cost = cost.Add(b.scalar(Rho).Scale(1 / float64(b.Matrices())).Mul(strayed))
	}
	return cost
}

func (b builder) mean(perSample op.Expr, weights string) op.Expr {
	return b.perSample(weights).Mul(b.perSample(share)).Mul(perSample).Sum()
}

// matches is 1 where a row's class is the sample's.
func (b builder) matches(classes []int) op.Expr {
	column := make([]float64, len(classes))
	for i, c := range classes {
		column[i] = float64(c)
	}
	return b.perSample(Labels).Equal(b.g.Column(column...))
}

// winners gives the distances to the nearest correct prototype J, and the nearest wrong one K.
func (b builder) winners(d op.Expr, classes []int) (dJ, dK op.Expr) {
	correct, never := b.matches(classes), b.g.Number(far)
	return correct.Select(d, never).ColumnMin(), correct.Select(never, d).ColumnMin()
}

// relativeDistance is μ = (dJ - dK)/(dJ + dK) (Sato and Yamada 1996). Where both are lost in
// rounding, the sample lies on two prototypes, and μ is about 0.
func (b builder) relativeDistance(d, size op.Expr) op.Expr {
	dJ, dK := b.winners(d, b.Classes)
	dJ, dK = dJ.AtLeast(0), dK.AtLeast(0)
	resolved := size.Shift(b.roundoff()).Scale(b.roundoff()).Less(dJ.Add(dK))
	return dJ.Sub(dK).Div(resolved.Select(dJ.Add(dK), b.g.Number(1)))
}

// activate is Φ(μ).
func (b builder) activate(mu op.Expr) op.Expr {
	scaled := b.scalar(Beta).Mul(mu)
	switch b.Activation {
	case Sigmoid:
		return scaled.Sigmoid()
	case Tanh:
		return scaled.Scale(2).Sigmoid().Scale(2).Shift(-1)
	case Softplus:
		return scaled.Softplus()
	case Swish:
		return mu.Mul(scaled.Sigmoid())
	}
	return mu
}

// energies is -ln p(x, j) = d/(2σ_j²) + (n/2) ln σ_j² - ln P(j), up to a term that all j share.
func (b builder) energies(d op.Expr, at point) op.Expr {
	variance, offset := b.scalar(Variance), b.g.Input(LogPriors, len(b.Classes), 1).Scale(-1)
	if logRatio := b.get(at, LogVariances); logRatio.Valid() {
		variance = variance.Mul(logRatio.Exp())
		offset = offset.Add(b.scalar(Dimension).Scale(0.5).Mul(logRatio))
	}
	return d.Div(variance.Scale(2)).Add(offset)
}

// negativeLogLikelihood is -ln(p(x, y)/p(x)) (Seo and Obermayer 2003).
func (b builder) negativeLogLikelihood(energies op.Expr) op.Expr {
	return b.matches(b.Classes).Select(energies, b.g.Number(far)).SoftMin().Sub(energies.SoftMin())
}

// posteriors is P(class | x), a row for each class.
func (b builder) posteriors(energies op.Expr) op.Expr {
	joint := energies.ColumnMin().Sub(energies).Exp()
	return joint.AddRows(b.Classes, slices.Max(b.Classes)+1).Div(joint.ColumnSums())
}

// kohonen is no cost, but a step down its gradient is LVQ1's rule: the nearest prototype moves
// towards a sample of its class, and away from any other.
func (b builder) kohonen(d op.Expr) op.Expr {
	dJ, dK := b.winners(d, b.Classes)
	return dJ.AtMost(dK).Select(dJ.Scale(0.5), dK.Scale(-0.5))
}

// mistakes is 1 for each sample that is not classified rightly.
func (b builder) mistakes(at point) op.Expr {
	d, _ := b.distances(at)
	classes := b.Classes
	if b.Cost == RSLVQ {
		d, classes = b.posteriors(b.energies(d, at)).Not(), nil
		for c := range d.Shape().Rows {
			classes = append(classes, c)
		}
	}
	own, other := b.winners(d, classes)
	return other.AtMost(own)
}
