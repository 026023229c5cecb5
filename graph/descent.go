package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// sgd is gradient descent as the papers have it. What is stored is not yet
// rescaled: as a factor in the next step's sums, rescaling takes no pass of its own.
func (t *trainer) sgd() point {
	stored := t.inputs("")
	at := t.each(func(i int, p Parameter) op.Expr { return p.rescale(stored[i]) })
	gradients := t.g.Gradients(t.cost(at), at...)
	t.moveTo(stored, t.each(func(i int, p Parameter) op.Expr {
		return p.descend(at[i], gradients[i], t.rate(p))
	}))
	return at
}

// scaledSGD is gradient descent in the free coordinates, where one rate suits all data. No step is
// longer than that of a gradient of length 1.
func (t *trainer) scaledSGD() point {
	start, constrained := t.freeStart()
	at := t.startAt(":free", start)
	gradients := t.g.Gradients(t.cost(constrained(at)), at...)
	t.moveTo(at, t.each(func(i int, p Parameter) op.Expr {
		excess := gradients[i].Square().Sum().Sqrt().AtLeast(1)
		return at[i].Add(gradients[i].Mul(t.rate(p).Scale(-1).Div(excess)))
	}))
	return constrained(at)
}

// pocket serves LVQ1, which has no cost to converge on (Gallant 1990).
func (t *trainer) pocket() point {
	at := t.sgd()
	best, _ := t.keepBest(at, at, t.trainingError(at), 30)
	return best
}
