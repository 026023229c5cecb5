package graph

import (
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

// The names of the inputs of a training that Decays: after t epochs, each rate is divided by 1 + Decay·t.
const (
	Decay         = "decay"
	StepsPerEpoch = "steps per epoch"
)

// Training is a model with the way to fit it.
//
// Step sizes take real samples to have a mean squared length of about 1.
type Training struct {
	Model
	Optimizer Optimizer
	// Batch is the size of a mini-batch, or 0 for the full batch. Both kinds of SGD, and Adam, take either.
	Batch int
	// Decays lets the rates of both kinds of SGD, of Pocket and of Adam fall from epoch to epoch.
	Decays bool
	// Recompute works out the samples' powers in each step, which saves their memory at the cost of time.
	Recompute bool
}

// The positions of a training program's traces.
const (
	TraceCost = iota
	TraceTrainError
	TraceTestError
	// TraceDone is 1 once the run has ended by itself.
	TraceDone
)

// LooksAhead reports whether a step tries the position that the step before proposed, so that
// n moves take n + 1 steps.
func (t Training) LooksAhead() bool {
	return t.Optimizer != SGD && t.Optimizer != ScaledSGD && t.Batch == 0
}

// Program lowers the training. Its outputs are the Parameters, and then the Cost's Softness.
func (t Training) Program() *program.Program {
	return lower(t, func(g *op.Graph) program.Spec {
		tr := &trainer{builder: t.in(g), spec: program.Spec{Batch: t.Batch, Lean: t.Recompute}}
		tr.adaptToData()
		if t.Decays {
			tr.slowdown = tr.scalar(Decay).Mul(tr.countEpochs()).Shift(1)
		}
		result := optimizers[t.Optimizer](tr)
		testError := tr.mean(tr.mistakes(result), HeldOut)
		tr.spec.Traces = []op.Expr{tr.cost(result), tr.trainingError(result), testError, tr.done()}
		tr.spec.Outputs = append(result, tr.scalar(t.Cost.Softness))
		return tr.spec
	})
}

// optimizers add their steps to a trainer, and give the position that a run ends with.
var optimizers = map[Optimizer]func(*trainer) point{
	LBFGS:     (*trainer).lbfgs,
	Waypoint:  (*trainer).waypoint,
	Adam:      (*trainer).adam,
	SGD:       (*trainer).sgd,
	ScaledSGD: (*trainer).scaledSGD,
	Pocket:    (*trainer).pocket,
}

// trainer collects the assignments of a training program.
type trainer struct {
	builder
	spec program.Spec
	// radius is the root of the mean distance from a sample to its class's starting prototypes.
	radius op.Expr
	// slowdown is what the rates are divided by, or the zero Expr if they are constant.
	slowdown op.Expr
}

// countEpochs gives the number of whole epochs before this step.
func (t *trainer) countEpochs() op.Expr {
	epochs, steps := t.scalar("epochs past"), t.scalar("steps of the epoch")
	last := t.scalar(StepsPerEpoch).AtMost(steps.Shift(1))
	t.next(steps, last.Select(t.g.Number(0), steps.Shift(1)))
	t.next(epochs, epochs.Add(last))
	return epochs
}

// rate is a parameter's learning rate in this step.
func (t *trainer) rate(p Parameter) op.Expr {
	if t.slowdown.Valid() {
		return t.scalar(Rate(p.Name)).Div(t.slowdown)
	}
	return t.scalar(Rate(p.Name))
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
	suitable := t.Cost.suitableSoftness(t, startingDistances{d, size, gap})
	given := t.scalar(t.Cost.Softness)
	t.start(given, given.Select(given, suitable))
}

// startingDistances is d before the first step, the size of its terms, and the mean of |dJ - dK|.
type startingDistances struct{ d, size, gap op.Expr }

// freeStart gives the start in free coordinates of natural size 1, and the map back from them.
func (t *trainer) freeStart() (start point, constrained func(point) point) {
	given := t.inputs("")
	sizes := t.each(func(_ int, p Parameter) op.Expr {
		size := p.naturalSize(t)
		if size.Op().Kind == op.Constant {
			return size
		}
		return t.start(t.scalar("size:"+p.Name), size)
	})
	start = t.each(func(i int, p Parameter) op.Expr { return p.toFree(given[i]).Div(p.naturalSize(t)) })
	return start, func(free point) point {
		return t.each(func(i int, p Parameter) op.Expr { return p.fromFree(free[i].Mul(sizes[i])) })
	}
}
