package graph

import (
	"fmt"
	"math"
	"sync"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Optimizer names a method of descent.
type Optimizer string

// The optimisers.
const (
	LBFGS    Optimizer = "lbfgs"
	Waypoint Optimizer = "waypoint"
	Adam     Optimizer = "adam"
	SGD      Optimizer = "sgd"
	// ScaledSGD is gradient descent with a rate that is relative to each parameter's natural size.
	ScaledSGD Optimizer = "scaled-sgd"
	// Pocket is gradient descent that keeps the position with the fewest training errors.
	Pocket Optimizer = "pocket"
)

// Rate names the input that holds a parameter's learning rate. But for SGD and Pocket it is
// relative to the parameter's natural size. LBFGS has none.
func Rate(parameter string) string { return "rate:" + parameter }

// Training is a model with the way to fit it.
//
// Step sizes take Euclidean samples to have a mean squared length of about 1.
type Training struct {
	Model
	Optimizer Optimizer
	// Batch is the size of a mini-batch, or 0 for the full batch. Both kinds of SGD, and Adam, take either.
	Batch int
	// Lean saves the memory of the samples' powers, at the cost of time.
	Lean bool
}

// The positions of a training program's traces.
const (
	TraceCost = iota
	TraceTrainError
	TraceTestError
)

// LooksAhead reports whether a step tries the position that the step before proposed, so that
// n moves take n + 1 steps.
func (t Training) LooksAhead() bool {
	return t.Optimizer != SGD && t.Optimizer != ScaledSGD && t.Batch == 0
}

// Program lowers the training. Its outputs are the Parameters, and then Beta, or for RSLVQ the
// Variance.
func (t Training) Program() *program.Program {
	return lower(t, func(g *op.Graph) program.Spec {
		tr := &trainer{builder: t.in(g), spec: program.Spec{Batch: t.Batch, Lean: t.Lean}}
		tr.adaptToData()
		result := map[Optimizer]func() point{
			LBFGS: tr.lbfgs, Waypoint: tr.waypoint, Adam: tr.adam, SGD: tr.sgd, ScaledSGD: tr.scaledSGD, Pocket: tr.pocket,
		}[t.Optimizer]()
		mistakes := tr.mistakes(result)
		tr.spec.Traces = []op.Expr{tr.cost(result), tr.mean(mistakes, Weights), tr.mean(mistakes, HeldOut)}
		softness := Beta
		if t.Cost == RSLVQ {
			softness = Variance
		}
		tr.spec.Outputs = append(result, tr.scalar(softness))
		return tr.spec
	})
}

// trainer collects the assignments of a training program.
type trainer struct {
	builder
	spec program.Spec
	// radius is the root of the mean distance from a sample to its class's starting prototypes.
	radius op.Expr
}

// start sets a state before the first step, and gives the state.
func (t *trainer) start(state, value op.Expr) op.Expr {
	t.spec.Starts = append(t.spec.Starts, program.Assignment{State: state, Value: value})
	return state
}

// next sets a state for the following step, and gives the value.
func (t *trainer) next(state, value op.Expr) op.Expr {
	t.spec.Steps = append(t.spec.Steps, program.Assignment{State: state, Value: value})
	return value
}

// startAt is a point of states that start with the given values.
func (t *trainer) startAt(suffix string, values point) point {
	states := t.inputs(suffix)
	return t.each(func(i int, _ Parameter) op.Expr { return t.start(states[i], values[i]) })
}

func (t *trainer) moveTo(states, values point) point {
	return t.each(func(i int, _ Parameter) op.Expr { return t.next(states[i], values[i]) })
}

// adaptToData takes the scales that defaults need from the distances at the start.
func (t *trainer) adaptToData() {
	d, size := t.distances(t.inputs(""))
	dJ, dK := t.winners(d, t.Classes)
	spread := t.mean(dJ.AtLeast(0), Weights)
	gap := t.mean(dJ.Sub(dK).Max(dK.Sub(dJ)), Weights)
	t.radius = spread.Max(gap.Scale(0.01)).AtLeast(t.roundoff() * t.roundoff()).Sqrt()
	if t.Cost == RSLVQ {
		// The average sample starts with odds of e² for its nearer class. A matrix will widen the
		// gaps as it learns, so with one the odds start at √e.
		if t.Matrices() == 0 {
			gap = gap.Scale(0.25)
		}
		t.startUnlessGiven(Variance, gap.Max(t.radius.Square().Scale(1e-3)))
		return
	}
	// Among many features all distances are alike, μ is tiny, and a slope of 5 is no better than the
	// identity, which gives up a small class to gain on a large one. A matrix widens μ by itself.
	slope := t.g.Number(5)
	if t.Matrices() == 0 {
		mu := t.relativeDistance(d, size)
		slope = slope.Max(t.g.Number(4).Div(t.mean(mu.Max(mu.Scale(-1)), Weights).AtLeast(1e-4)))
	}
	t.startUnlessGiven(Beta, slope)
}

func (t *trainer) startUnlessGiven(name string, value op.Expr) {
	t.start(t.scalar(name), t.scalar(name).Select(t.scalar(name), value))
}

// naturalSize is the length of a change of a parameter's free matrix that changes the model much.
func (t *trainer) naturalSize(p Parameter) op.Expr {
	rootN := math.Sqrt(float64(t.Features))
	switch {
	case p.Name == LogVariances:
		return t.g.Number(1).Div(t.scalar(Dimension).AtLeast(1))
	case p.Name == Relevances:
		return t.g.Number(0.3 * rootN)
	case p.Name == Prototypes && t.Distance != Euclidean:
		return t.radius.Scale(rootN)
	case p.Name == Prototypes:
		return t.g.Number(0.3)
	}
	return t.g.Number(1)
}

// freeStart gives the start in free coordinates of natural size 1, and the map back from them.
func (t *trainer) freeStart() (start point, constrained func(point) point) {
	given := t.inputs("")
	sizes := t.each(func(_ int, p Parameter) op.Expr {
		if size := t.naturalSize(p); size.Op().Kind != op.Constant {
			return t.start(t.scalar("size:"+p.Name), size)
		}
		return t.naturalSize(p)
	})
	start = t.each(func(i int, p Parameter) op.Expr { return p.toFree(given[i]).Div(t.naturalSize(p)) })
	return start, func(free point) point {
		return t.each(func(i int, p Parameter) op.Expr { return p.fromFree(free[i].Mul(sizes[i])) })
	}
}

// keepBest remembers the position with the least cost so far, and ends the run once patience steps
// in a row have gained nothing to speak of. It gives the states, and whether this step is the best.
func (t *trainer) keepBest(start, at point, cost op.Expr, patience float64) (best point, improves op.Expr) {
	const negligible = 1e-5
	best = t.startAt(":best", start)
	least := t.start(t.scalar("least"), t.g.Number(math.Inf(1)))
	idle, done := t.scalar("idle"), t.scalar("done")
	improves = cost.Less(least).Mul(done.Not())
	t.moveTo(best, choose(improves, at, best))
	t.next(least, improves.Select(cost, least))
	idle = t.next(idle, cost.Shift(negligible).Less(least).Select(t.g.Number(0), idle.Shift(1)))
	t.next(done, done.Max(t.g.Number(patience).AtMost(idle)))
	t.spec.Done = done
	return best, improves
}

// programs caches what has been lowered, by a description of it.
var programs sync.Map

func lower(what any, specify func(*op.Graph) program.Spec) *program.Program {
	key := fmt.Sprintf("%#v", what)
	lowered, _ := programs.LoadOrStore(key, sync.OnceValue(func() (p *program.Program) {
		const anySamples = 2
		op.Build(anySamples, func(g *op.Graph) {
			spec := specify(g)
			spec.Shared, spec.PerSet, spec.Share = append(spec.Shared, Reference), []string{Samples, Labels}, share
			p = program.Lower(spec)
		})
		return p
	}))
	return lowered.(func() *program.Program)()
}
