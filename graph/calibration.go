package graph

import (
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// The names of what a calibrated model holds. Its probabilities are
//
//	p(class) = (1 - Doubt)·softmax(-(d + Offsets)/Temperature) + Doubt/C
//
// where d is each class's distance. The Offsets stand for the classes' priors, and Doubt for the samples that are
// wrong however sure the distances look.
const (
	Offsets     = "offsets" // C × 1
	Temperature = "temperature"
	Doubt       = "doubt"
)

// The names of the inputs that only a Calibration has.
const (
	ClassPriors = "class-priors" // C × 1: the logarithm of each class's prior
	OneSample   = "one-sample"   // the weight of a typical sample
)

// probabilities gives a row for each class, from how much each is worse than the best, in units of the temperature.
func probabilities(behind, doubt op.Expr) op.Expr {
	odds := behind.Scale(-1).Exp()
	classes := float64(behind.Shape().Rows)
	return odds.Mul(doubt.Not().Div(odds.ColumnSums())).Add(doubt.Scale(1 / classes))
}

// Calibration fits the Offsets, Temperature and Doubt to held-out samples. A set's Samples are C × P: each class's
// distance, in a unit that is typical of the lead of the nearest.
type Calibration struct {
	Classes int
	// Costed also fits how far training has favoured each class for the sake of the costs, and has the Offsets undo
	// that. The probabilities are then true ones, which a prediction can weigh with the costs.
	Costed bool
}

// CalibrationOutputs names the outputs of a Calibration's program, which are also the shared inputs of its Losses.
var CalibrationOutputs = []string{Offsets, Temperature, Doubt}

// truth is 1 in each sample's own row.
func (c Calibration) truth(g *op.Graph) op.Expr {
	return g.Input(Labels, 1, op.Samples).Equal(g.RowNumbers(c.Classes))
}

// right is 1 for each sample whose own row has the least value.
func (c Calibration) right(g *op.Graph, values op.Expr) op.Expr {
	return values.ArgMin().Mul(c.truth(g)).ColumnSums()
}

// heldOut gives the samples' probabilities.
func (c Calibration) heldOut(g *op.Graph, offsets, temperature, doubt op.Expr) op.Expr {
	energies := g.Input(Samples, c.Classes, op.Samples).Add(offsets).Mul(g.Number(1).Div(temperature))
	return probabilities(energies.Sub(energies.ColumnMin().Detach()), doubt)
}

// Program lowers the fit. It is by likelihood, with about one imagined error, so that samples that are all right
// don't make a model certain. A model may have learnt some of the priors already, so their power is fitted too.
func (c Calibration) Program() *program.Program {
	return lower(c, func(g *op.Graph) (spec program.Spec) {
		scalar := func(name string) op.Expr { return g.Input(name, 1, 1) }
		// Each of these starts at 0, which is what is usual.
		free := []op.Expr{scalar("sharpness"), scalar("power"), scalar("odds")}
		const usualSharpness, usualDoubt = 4, 0.02
		sharpness := free[0].Exp().Scale(usualSharpness)
		temperature := g.Number(1).Div(sharpness)
		offsets := g.Input(ClassPriors, c.Classes, 1).Mul(free[1].Shift(1).Mul(temperature).Scale(-1))
		strayed := free[1].Square()
		if c.Costed {
			favour := g.Input("favour", c.Classes, 1)
			offsets = offsets.Add(favour.Mul(temperature))
			free, strayed = append(free, favour), strayed.Add(favour.Square().Sum())
		}
		doubt := free[2].Shift(math.Log(usualDoubt)).Sigmoid()

		weights := g.Input(Weights, 1, op.Samples)
		likelihood := c.truth(g).Mul(c.heldOut(g, offsets, temperature, doubt)).ColumnSums()
		imagined := sharpness.Scale(0.25).Add(strayed.Scale(0.5)).
			Sub(doubt.Log().Mul(scalar("surprises"))).Sub(doubt.Not().Log().Scale(4))
		cost := imagined.Mul(scalar(OneSample)).Sub(weights.Mul(likelihood.Log()).Sum())
		// The more often a model errs, the likelier it is to err where it looks sure.
		errors := weights.Mul(c.right(g, g.Input(Samples, c.Classes, op.Samples)).Not()).Sum()
		spec.Starts = []program.Assignment{{State: scalar("surprises"), Value: errors.Scale(2).Shift(0.25)}}
		for i, gradient := range g.Gradients(cost, free...) {
			spec.Steps = append(spec.Steps, resilientStep(free[i], gradient)...)
		}
		spec.Outputs = []op.Expr{offsets, temperature, doubt}
		return spec
	})
}

// resilientStep moves each entry of a state by Rprop (Riedmiller and Braun 1993), which goes by the gradient's sign
// alone, and so needs no rate.
func resilientStep(state, gradient op.Expr) []program.Assignment {
	const first, grow, shrink, farthest = 0.5, 1.1, -0.5, 8
	last := state.Graph().Input("step:"+state.Op().Name, state.Shape().Rows, 1)
	zero := state.Number(0)
	downhill := gradient.Less(zero).Sub(zero.Less(gradient))
	factor := zero.Less(downhill.Mul(last)).Select(state.Number(grow), state.Number(shrink))
	step := last.Select(last.Mul(factor), downhill.Scale(first))
	moved := state.Add(step).AtLeast(-farthest).Min(state.Number(farthest))
	return []program.Assignment{{State: last, Value: step}, {State: state, Value: moved}}
}

// The positions of the tables of a Calibration's Losses.
const (
	// TableBrier is 1 × P: the squared distance of the probabilities from the truth.
	TableBrier = iota
	// TableRight is 1 × P: 1 where the likeliest class is the sample's.
	TableRight
)

// Losses lowers the scoring of held-out samples under a fitted calibration.
func (c Calibration) Losses() *program.Program {
	return lower([]any{"losses", c}, func(g *op.Graph) program.Spec {
		p := c.heldOut(g, g.Input(Offsets, c.Classes, 1), g.Input(Temperature, 1, 1), g.Input(Doubt, 1, 1))
		return program.Spec{Shared: CalibrationOutputs, Tables: []op.Expr{
			TableBrier: p.Sub(c.truth(g)).Square().ColumnSums(),
			TableRight: c.right(g, p.Scale(-1)),
		}}
	})
}
