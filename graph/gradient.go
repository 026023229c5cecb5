package graph

import (
	"maps"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Gradient lowers the cost and its gradient by each parameter, which are its outputs.
func (m Model) Gradient() *program.Program {
	return lower([]any{"gradient", m}, func(g *op.Graph) program.Spec {
		return program.Spec{Outputs: m.in(g).costAndGradients()}
	})
}

// TapeGradient gives the same as Gradient's program, from Gorgonia's own tape machine.
func (m Model) TapeGradient(inputs map[string][]float64) (results [][]float64, err error) {
	samples := len(inputs[Labels])
	all := map[string][]float64{share: slices.Repeat([]float64{1}, samples)}
	maps.Copy(all, inputs)
	op.Build(samples, func(g *op.Graph) { results, err = g.Evaluate(all, m.in(g).costAndGradients()...) })
	return results, err
}

func (b builder) costAndGradients() []op.Expr {
	at := b.inputs("")
	cost := b.cost(at)
	return append([]op.Expr{cost}, b.g.Gradients(cost, at...)...)
}
