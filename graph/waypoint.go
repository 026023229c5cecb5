package graph

import (
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// waypoint is gradient descent with waypoint averaging (Papari, Bunte and Biehl 2011). A normalised
// step competes with the mean of the last positions, which is the cheaper one where the steps
// overshoot.
func (t *trainer) waypoint() point {
	const remembered, shrink, grow = 3, 2.0 / 3, 1.1
	start, constrained := t.freeStart()
	stepped, mean := t.startAt(":stepped", start), t.startAt(":mean", start)
	costStepped, costMean := t.cost(constrained(stepped)), t.cost(constrained(mean))
	// Both gradients come from one derivation, and from one sweep over the samples.
	both := t.g.Gradients(costStepped.Add(costMean), slices.Concat(stepped, mean)...)

	stepWins := costStepped.AtMost(costMean)
	at := choose(stepWins, stepped, mean)
	gradients := choose(stepWins, both[:len(start)], both[len(start):])
	length := t.start(t.scalar("length"), t.g.Number(1))
	length = t.next(length, length.Mul(stepWins.Select(t.g.Number(grow), t.g.Number(shrink))))
	t.moveTo(stepped, t.each(func(i int, p Parameter) op.Expr {
		norm := gradients[i].Square().Sum().Sqrt().AtLeast(t.roundoff() * t.roundoff())
		return at[i].Sub(gradients[i].Mul(length.Mul(t.scalar(Rate(p.Name))).Div(norm)))
	}))

	sum, newer := at, at
	for age := 1; age < remembered; age++ {
		older := t.startAt(":waypoint"+strconv.Itoa(age), start)
		t.moveTo(older, newer)
		sum = sum.with(older, op.Expr.Add)
		newer = older
	}
	t.moveTo(mean, sum.times(t.g.Number(1.0/remembered)))

	best, _ := t.keepBest(start, at, stepWins.Select(costStepped, costMean), 20)
	return constrained(best)
}
