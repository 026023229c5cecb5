package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// GLVQ is Φ(μ), an activation of the relative distance (Sato and Yamada 1996).
var GLVQ = &Cost{
	Name:      "glvq",
	Activated: true,
	Softness:  Beta,
	loss: func(b builder, _ point, d, size op.Expr) op.Expr {
		return b.activate(b.relativeDistance(d, size))
	},
	suitableSoftness: suitableSlope,
	mistakes:         nearestIsWrong,
	evidence:         nearestPrototypes,
}

// Activation names the function Φ of the GLVQ cost.
type Activation string

// The activations.
const (
	Identity Activation = "identity"
	Sigmoid  Activation = "sigmoid"
	Tanh     Activation = "tanh"
	Softplus Activation = "softplus"
	Swish    Activation = "swish"
)

// LeastSlope is the activation's default slope. Without a matrix it is raised where distances are alike.
const LeastSlope = 5

// relativeDistance is μ = (dJ - dK)/(dJ + dK). Where both are lost in rounding, the sample lies on two
// prototypes, and μ is about 0.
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

// suitableSlope is steep where μ is tiny, as among many features. A shallow slope is then no better than
// the identity, which gives up a small class to gain on a large one. A matrix widens μ by itself.
func suitableSlope(t *trainer, start startingDistances) op.Expr {
	slope := t.g.Number(LeastSlope)
	if t.Metric.HasMatrix() {
		return slope
	}
	mu := t.relativeDistance(start.d, start.size)
	return slope.Max(t.g.Number(4).Div(t.mean(mu.Max(mu.Scale(-1)), Weights).AtLeast(1e-4)))
}

func nearestIsWrong(b builder, _ point, d op.Expr) op.Expr { return b.beaten(d, b.Classes) }

// nearestPrototypes takes a class to be as far as its nearest prototype. The margin is -μ.
func nearestPrototypes(b builder, _ point, d op.Expr) evidence {
	d = d.AtLeast(0)
	return evidence{
		byPrototype: d,
		byClass:     leastOfEachClass(d, b.Classes),
		unit:        b.g.Number(1),
		margin: func(dJ, dK op.Expr) op.Expr {
			sum := dK.Add(dJ)
			return sum.Select(dK.Sub(dJ).Div(sum), b.g.Number(0))
		},
	}
}
