package graph

import (
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// FirstReview names the input that gives the epoch, an even one, of a run's first review, or 0 for none. Each
// further one comes at twice the epoch of the last. A run ends at the first that doesn't find it FallingFast.
// Only the optimisers that end a run by themselves read it.
const FirstReview = "first review"

// fastFall gives the least fall of the cost that is worth following, and the cost under which none is. A
// slower fall mostly comes of fitting noise.
func (m Model) fastFall() (fall, floor float64) {
	const ofRange = 0.04
	switch {
	case m.Cost.Mixture: // under the floor, a log loss falls by growing surer of what it has right already
		return ofRange, 0.2
	case m.Activation == Identity || m.Activation == Tanh: // from -1 to 1
		return 2 * ofRange, -far
	}
	return ofRange, -far
}

// FallingFast reports whether more epochs are worth having, given the cost now and after half as many.
func (m Model) FallingFast(halfway, now float64) bool {
	fall, floor := m.fastFall()
	return halfway-now >= fall && now >= floor
}

// keepBest remembers the position with the least cost so far, and ends the run at a review, or once patience
// steps in a row have gained nothing to speak of. It gives the states, and whether this step is the best.
func (t *trainer) keepBest(start, at point, cost op.Expr, patience float64) (best point, improves op.Expr) {
	const negligible = 1e-5
	best = t.startAt(":best", start)
	least := t.start(t.scalar("least"), t.g.Number(math.Inf(1)))
	idle, done := t.scalar("idle"), t.done()
	improves = cost.Less(least).Mul(done.Not())
	t.moveTo(best, choose(improves, at, best))
	idle = t.next(idle, cost.Shift(negligible).Less(least).Select(t.g.Number(0), idle.Shift(1)))
	least = t.next(least, improves.Select(cost, least))
	t.next(done, done.Max(t.g.Number(patience).AtMost(idle)).Max(t.review(least)))
	t.spec.Done = done
	return best, improves
}

// done is 1 once the run has ended by itself.
func (t *trainer) done() op.Expr { return t.scalar("done") }

// review is 1 in a step whose review ends the run. Halfway to the first, it only notes the cost.
func (t *trainer) review(cost op.Expr) op.Expr {
	epoch, halfway, first := t.scalar("epoch"), t.scalar("halfway"), t.scalar(FirstReview)
	due := t.start(t.scalar("due"), first.Select(first.Scale(0.5), t.g.Number(-1)))
	now := epoch.Equal(due)
	t.next(epoch, epoch.Shift(1))
	t.next(due, now.Select(due.Scale(2), due))
	t.next(halfway, now.Select(cost, halfway))
	fall, floor := t.fastFall()
	slow := halfway.Sub(cost).Less(t.g.Number(fall)).Max(cost.Less(t.g.Number(floor)))
	return now.Mul(first.AtMost(epoch)).Mul(slow)
}
