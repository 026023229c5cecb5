package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// sgd is gradient descent at a constant rate.
func (t *trainer) sgd() point {
	at := t.inputs("")
	gradients := t.g.Gradients(t.cost(at), at...)
	t.moveTo(at, t.each(func(i int, p Parameter) op.Expr {
		given := t.scalar(Rate(p.Name))
		rate := t.start(given, given.Select(given, t.suitableRate(p)))
		return p.descend(at[i], gradients[i], rate)
	}))
	return at
}

// suitableRate moves a parameter by a small share of its natural size in each epoch. The gradient
// of a bounded cost goes as one over that size.
func (t *trainer) suitableRate(p Parameter) op.Expr {
	// A mini-batch's gradient is a mean too, so its rate goes with its share of the samples.
	perEpoch := t.g.Number(1)
	if t.spec.Batch > 0 {
		samples := t.g.Number(0).Less(t.perSample(Weights)).Sum()
		perEpoch = t.g.Number(float64(t.spec.Batch)).Div(samples).Min(perEpoch)
	}
	if t.Cost == LVQ1 {
		return perEpoch.Scale(0.05 * float64(len(t.Classes)))
	}
	return t.naturalSize(p, false).Square().Mul(perEpoch).Scale(Knob("SGD", 0.05))
}

// pocket serves LVQ1, which has no cost to converge on (Gallant 1990).
func (t *trainer) pocket() point {
	at := t.sgd()
	best, _ := t.keepBest(at, at, t.mean(t.mistakes(at), Weights), 30)
	return best
}
