package graph

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Prediction lowers the model's use on new samples. The parameters are shared inputs. Its tables
// are the distances (M × P), and for RSLVQ then -ln p(x, j) up to a term for each sample.
func (m Model) Prediction() *program.Program {
	return lower([]any{"prediction", m}, func(g *op.Graph) program.Spec {
		b := m.in(g)
		at := b.inputs("")
		d, _ := b.distances(at)
		spec := program.Spec{
			Shared: []string{Prototypes, Omega, Relevances, LogVariances, Variance, LogPriors, Dimension},
			Tables: []op.Expr{d.AtLeast(0)},
		}
		if m.Cost == RSLVQ {
			spec.Tables = append(spec.Tables, b.energies(d, at))
		}
		return spec
	})
}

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
	for name, values := range inputs {
		all[name] = values
	}
	op.Build(samples, func(g *op.Graph) { results, err = g.Evaluate(all, m.in(g).costAndGradients()...) })
	return results, err
}

func (b builder) costAndGradients() []op.Expr {
	at := b.inputs("")
	cost := b.cost(at)
	return append([]op.Expr{cost}, b.g.Gradients(cost, at...)...)
}
