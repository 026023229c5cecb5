package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// LVQ1 is no cost, but a step down its gradient is Kohonen's rule: the nearest prototype moves towards
// a sample of its class, and away from any other.
var LVQ1 = &Cost{
	Name:     "lvq1",
	RuleOnly: true,
	Softness: Beta, // which has no effect on the rule
	loss: func(b builder, _ point, d, _ op.Expr) op.Expr {
		dJ, dK := b.winners(d, b.Classes)
		return dJ.AtMost(dK).Select(dJ.Scale(0.5), dK.Scale(-0.5))
	},
	suitableSoftness: suitableSlope,
	mistakes:         nearestIsWrong,
	evidence:         nearestPrototypes,
}
