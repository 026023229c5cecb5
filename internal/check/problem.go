// Package check cross-checks a back end's gradients against the hand-derived formulas, finite
// differences and Gorgonia's tape machine, and gives seeded trainings to compare back ends on.
package check

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/formula"
)

// Problem is a model with a value for each of its inputs.
type Problem struct {
	Name   string
	Model  graph.Model
	Inputs formula.Values
}

// Size is the size of a random problem.
type Size struct{ Samples, Features, Classes, PerClass, Rank int }

// Usual is a small size at which no length fills whole vectors.
var Usual = Size{Samples: 37, Features: 21, Classes: 3, PerClass: 2, Rank: 5}

var variants = []struct {
	name string
	graph.Model
}{
	{"glvq", graph.Model{}},
	{"glvq sigmoid", graph.Model{Activation: graph.Sigmoid}},
	{"glvq tanh", graph.Model{Activation: graph.Tanh}},
	{"glvq softplus", graph.Model{Activation: graph.Softplus}},
	{"glvq swish", graph.Model{Activation: graph.Swish}},
	{"glvq cauchy-schwarz", graph.Model{Distance: graph.CauchySchwarz}},
	{"glvq renyi 2", graph.Model{Distance: graph.Renyi, Order: 2}},
	{"glvq renyi 0.3", graph.Model{Distance: graph.Renyi, Order: 0.3}},
	{"glvq kl", graph.Model{Distance: graph.KL}},
	{"glvq generalised kl", graph.Model{Distance: graph.GeneralizedKL}},
	{"glvq gamma 0.5", graph.Model{Distance: graph.Gamma, Order: 0.5}},
	{"glvq cauchy-schwarz, near spectra", graph.Model{Distance: graph.CauchySchwarz, Centred: true}},
	{"glvq renyi 2, near spectra", graph.Model{Distance: graph.Renyi, Order: 2, Centred: true}},
	{"glvq kl, near spectra", graph.Model{Distance: graph.KL, Centred: true}},
	{"grlvq", graph.Model{Metric: graph.Diagonal}},
	{"grlvq cauchy-schwarz", graph.Model{Metric: graph.Diagonal, Distance: graph.CauchySchwarz}},
	{"grlvq renyi 2", graph.Model{Metric: graph.Diagonal, Distance: graph.Renyi, Order: 2}},
	{"grlvq kl", graph.Model{Metric: graph.Diagonal, Distance: graph.KL}},
	{"grlvq generalised kl", graph.Model{Metric: graph.Diagonal, Distance: graph.GeneralizedKL}},
	{"grlvq gamma 0.7, near spectra", graph.Model{Metric: graph.Diagonal, Distance: graph.Gamma, Order: 0.7, Centred: true}},
	{"gmlvq", graph.Model{Metric: graph.GlobalMatrix}},
	{"gmlvq sigmoid, logdet", graph.Model{Metric: graph.GlobalMatrix, Activation: graph.Sigmoid, Penalty: true, Anchored: true}},
	{"lgmlvq, anchored", graph.Model{Metric: graph.LocalMatrices, Anchored: true}},
	{"lgmlvq per class, logdet", graph.Model{Metric: graph.LocalMatrices, MatrixOf: []int{}, Penalty: true}},
	{"rslvq", graph.Model{Cost: graph.RSLVQ}},
	{"rslvq learnt variances", graph.Model{Cost: graph.RSLVQ, LearnVariances: true}},
	{"rslvq kl", graph.Model{Cost: graph.RSLVQ, Distance: graph.KL}},
	{"mrslvq, logdet", graph.Model{Cost: graph.RSLVQ, Metric: graph.GlobalMatrix, Penalty: true}},
	{"lmrslvq", graph.Model{Cost: graph.RSLVQ, Metric: graph.LocalMatrices}},
	{"lvq1", graph.Model{Cost: graph.LVQ1}},
}

// Problems gives a random problem for every model, distance and activation.
func Problems(size Size, float64s bool, seed uint64) (problems []Problem) {
	for i, v := range variants {
		m := v.Model
		fill := func(field *string, otherwise string) {
			if *field == "" {
				*field = otherwise
			}
		}
		fill((*string)(&m.Cost), string(graph.GLVQ))
		fill((*string)(&m.Activation), string(graph.Identity))
		fill((*string)(&m.Distance), string(graph.Euclidean))
		fill((*string)(&m.Metric), string(graph.Plain))
		m.Features, m.Float64 = size.Features, float64s
		var own []int
		for j := range size.Classes * size.PerClass {
			m.Classes, own = append(m.Classes, j/size.PerClass), append(own, j)
		}
		switch {
		case m.MatrixOf != nil:
			m.MatrixOf = m.Classes
		case m.Metric == graph.LocalMatrices:
			m.MatrixOf = own
		}
		if m.Matrices() > 0 {
			m.Rank = min(size.Rank, size.Features)
		}
		problems = append(problems, Problem{v.name, m, randomInputs(m, size, rand.New(rand.NewPCG(seed, uint64(i))))})
	}
	return problems
}

func randomInputs(m graph.Model, size Size, rng *rand.Rand) formula.Values {
	draw := func(n int, spread float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = spread * rng.NormFloat64()
		}
		return values
	}
	onSimplex := func(logits []float64) []float64 {
		for i, v := range logits {
			logits[i] = math.Exp(v)
		}
		floats.Scale(1/floats.Sum(logits), logits)
		return logits
	}
	n, spread := m.Features, 0.5
	if m.Distance == graph.Euclidean {
		spread = 0.6 / math.Sqrt(float64(n))
	} else if m.Centred {
		spread = 0.005
	}
	base, centres := draw(n, 0.5), draw(size.Classes*n, spread/2)
	near := func(class int, zeros bool) []float64 {
		point := draw(n, spread)
		floats.Add(point, centres[class*n:(class+1)*n])
		if m.Distance == graph.Euclidean {
			return point
		}
		if floats.Add(point, base); zeros && !m.Centred && n > 2 {
			point[rng.IntN(n)] = math.Inf(-1)
		}
		return onSimplex(point)
	}
	in := formula.Values{
		graph.Reference: onSimplex(slices.Clone(base)), graph.Weights: onSimplex(draw(size.Samples, 0.3)),
		graph.Relevances: onSimplex(draw(n, 0.3)), graph.LogVariances: draw(len(m.Classes), 0.2),
		graph.LogPriors: draw(len(m.Classes), 0.3), graph.Omega: draw(m.Matrices()*m.Rank*n, 1/math.Sqrt(float64(m.Rank*n))),
		graph.Beta: {2}, graph.Eta: {0.05}, graph.Variance: {0.5}, graph.Dimension: {3},
	}
	in[graph.Rho], in[graph.Anchor] = []float64{0.1}, slices.Clone(in[graph.Omega])
	slices.Reverse(in[graph.Anchor])
	for i := range size.Samples {
		in[graph.Labels] = append(in[graph.Labels], float64(i%size.Classes))
		in[graph.Samples] = append(in[graph.Samples], near(i%size.Classes, true)...)
	}
	for _, class := range m.Classes {
		in[graph.Prototypes] = append(in[graph.Prototypes], near(class, false)...)
	}
	return in
}

func (p Problem) set() *program.Set {
	samples := len(p.Inputs[graph.Labels])
	return &program.Set{Samples: samples, Inputs: map[string]*program.Table{
		graph.Samples: program.TableOf(p.Inputs[graph.Samples], p.Model.Features, p.Model.Float64),
		graph.Labels:  program.TableOf(p.Inputs[graph.Labels], samples, p.Model.Float64),
	}}
}

// rounded gives the inputs as the back end sees them.
func (p Problem) rounded() formula.Values {
	in := formula.Values{}
	for name, values := range p.Inputs {
		in[name] = slices.Clone(values)
		for i, v := range values {
			if !p.Model.Float64 {
				in[name][i] = float64(float32(v))
			}
		}
	}
	return in
}
