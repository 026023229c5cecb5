package graph

import (
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// adam is the method of Kingma and Ba (2015), with their constants.
func (t *trainer) adam() point {
	const decay1, decay2, epsilon = 0.9, 0.999, 1e-8
	start, constrained := t.freeStart()
	at := t.startAt(":free", start)
	cost := t.cost(constrained(at))
	gradients := t.g.Gradients(cost, at...)

	average := func(state, latest op.Expr, decay float64) op.Expr {
		return t.next(state, state.Scale(decay).Add(latest.Scale(1-decay)))
	}
	// The same average of 1 is the correction for starting at 0.
	one := t.g.Number(1)
	mass1, mass2 := average(t.scalar("mass1"), one, decay1), average(t.scalar("mass2"), one, decay2)
	first, second := t.inputs(":moment1"), t.inputs(":moment2")
	t.moveTo(at, t.each(func(i int, p Parameter) op.Expr {
		mean := average(first[i], gradients[i], decay1).Div(mass1)
		square := average(second[i], gradients[i].Square(), decay2).Div(mass2)
		entries := p.rowsEach * p.Shape.Cols // of one prototype or one matrix, whose natural size is 1
		rate := t.rate(p).Scale(-1 / math.Sqrt(float64(entries)))
		return at[i].Add(mean.Mul(rate).Div(square.Sqrt().Shift(epsilon)))
	}))
	if t.spec.Batch > 0 {
		return constrained(at)
	}
	best, _ := t.keepBest(start, at, cost, 30)
	return constrained(best)
}
