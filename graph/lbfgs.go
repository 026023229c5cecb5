package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// lbfgs is limited-memory BFGS (Liu and Nocedal 1989) without branches, so that runs keep in step.
// In place of a line search, each step tries one position. If that is no better, the next try is
// shorter, and has learnt from the curvature that this one met.
func (t *trainer) lbfgs() point {
	const memory, firstStep, longestStep = 6, 0.1, 1
	start, constrained := t.freeStart()
	trial := t.startAt(":trial", start)
	cost := t.cost(constrained(trial))
	trialGradient := point(t.g.Gradients(cost, trial...))

	best, accepted := t.keepBest(start, trial, cost, 10)
	bestGradient := t.inputs(":gradient")
	s, y := trial.minus(best), trialGradient.minus(bestGradient)
	sy, yy := s.dot(y), y.dot(y)
	convex := s.dot(s).Mul(yy).Sqrt().Scale(1e-4).Shift(t.roundoff() * t.roundoff()).Less(sy)

	// Where the cost bends the wrong way and still falls, the steps grow.
	scale := t.scalar("scale")
	initial := t.g.Number(firstStep).Div(yy.Sqrt().AtLeast(t.roundoff()))
	scale = t.next(scale, convex.Select(sy.Div(yy), scale.Select(scale.Mul(accepted.Shift(1)), initial)))
	gradient := t.moveTo(bestGradient, choose(accepted, trialGradient, bestGradient))
	direction := t.remember(s, y, gradient, convex, accepted, memory).times(gradient, scale)

	length := t.scalar("length")
	length = t.next(length, accepted.Select(t.g.Number(1), length.Scale(0.5)))
	step := length.Div(direction.dot(direction).Sqrt().Scale(1.0 / longestStep).AtLeast(1))
	t.moveTo(trial, choose(accepted, trial, best).plus(step.Scale(-1), direction))
	if t.Cost.Activated && t.Activation == Identity {
		return constrained(best)
	}
	errors := t.trainingError(constrained(trial))
	return constrained(t.keepUnlessWorse(start, trial, accepted, errors))
}

// keepUnlessWorse follows the accepted positions, but passes over those with clearly more training
// errors than the first. A cost that stands for the errors can fall while they rise.
func (t *trainer) keepUnlessWorse(start, at point, accepted, errors op.Expr) point {
	const slack = 0.005
	kept, most := t.startAt(":kept", start), t.scalar("most errors")
	most = t.next(most, most.Select(most, errors.Shift(slack)))
	t.moveTo(kept, choose(accepted.Mul(errors.AtMost(most)), at, kept))
	return kept
}
