// Package check cross-checks a back end's gradients against the hand-derived formulas, finite
// differences and Gorgonia's tape machine, and gives seeded trainings to compare back ends on.
package check

import (
	"cmp"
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

// variants leave out what is usual: the GLVQ cost, the identity, and the plain Euclidean distance. An empty
// MatrixOf asks for a matrix a class. Tests pick variants by their places, so new ones go last.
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
	{"glvq cauchy-schwarz, near spectra", graph.Model{Distance: graph.CauchySchwarz, NearReference: true}},
	{"glvq renyi 2, near spectra", graph.Model{Distance: graph.Renyi, Order: 2, NearReference: true}},
	{"glvq kl, near spectra", graph.Model{Distance: graph.KL, NearReference: true}},
	{"grlvq", graph.Model{Metric: graph.Diagonal}},
	{"grlvq cauchy-schwarz", graph.Model{Metric: graph.Diagonal, Distance: graph.CauchySchwarz}},
	{"grlvq renyi 2", graph.Model{Metric: graph.Diagonal, Distance: graph.Renyi, Order: 2}},
	{"grlvq kl", graph.Model{Metric: graph.Diagonal, Distance: graph.KL}},
	{"grlvq generalised kl", graph.Model{Metric: graph.Diagonal, Distance: graph.GeneralizedKL}},
	{"grlvq gamma 0.7, near spectra", graph.Model{
		Metric: graph.Diagonal, Distance: graph.Gamma, Order: 0.7, NearReference: true,
	}},
	{"gmlvq", graph.Model{Metric: graph.GlobalMatrix}},
	{"gmlvq sigmoid, logdet", graph.Model{
		Metric: graph.GlobalMatrix, Activation: graph.Sigmoid, Penalty: true, Anchored: true,
	}},
	{"lgmlvq, anchored", graph.Model{Metric: graph.LocalMatrices, Anchored: true}},
	{"lgmlvq per class, logdet", graph.Model{Metric: graph.LocalMatrices, MatrixOf: []int{}, Penalty: true}},
	{"rslvq", graph.Model{Cost: graph.RSLVQ}},
	{"rslvq learnt variances", graph.Model{Cost: graph.RSLVQ, LearnVariances: true}},
	{"rslvq kl", graph.Model{Cost: graph.RSLVQ, Distance: graph.KL}},
	{"mrslvq, logdet", graph.Model{Cost: graph.RSLVQ, Metric: graph.GlobalMatrix, Penalty: true}},
	{"lmrslvq", graph.Model{Cost: graph.RSLVQ, Metric: graph.LocalMatrices}},
	{"lvq1", graph.Model{Cost: graph.LVQ1}},
	{"glvq angle", graph.Model{Distance: graph.Angle}},
	{"grlvq angle", graph.Model{Metric: graph.Diagonal, Distance: graph.Angle}},
	{"gmlvq angle", graph.Model{Metric: graph.GlobalMatrix, Distance: graph.Angle}},
	{"lgmlvq angle", graph.Model{Metric: graph.LocalMatrices, Distance: graph.Angle}},
	{"gmlvq sigmoid, cost matrix", graph.Model{Metric: graph.GlobalMatrix, Activation: graph.Sigmoid, Costed: true}},
}

// Problems gives a random problem for every model, distance and activation.
func Problems(size Size, float64s bool, seed uint64) (problems []Problem) {
	for i, v := range variants {
		m := sized(v.Model, size)
		m.Float64 = float64s
		rng := rand.New(rand.NewPCG(seed, uint64(i)))
		problems = append(problems, Problem{v.name, m, randomInputs(m, size, rng)})
	}
	return problems
}

// sized completes a variant.
func sized(m graph.Model, size Size) graph.Model {
	m.Cost = cmp.Or(m.Cost, graph.GLVQ)
	m.Activation = cmp.Or(m.Activation, graph.Identity)
	m.Distance = cmp.Or(m.Distance, graph.Euclidean)
	m.Metric = cmp.Or(m.Metric, graph.Plain)
	m.Features = size.Features
	var prototypes []int
	for j := range size.Classes * size.PerClass {
		m.Classes = append(m.Classes, j/size.PerClass)
		prototypes = append(prototypes, j)
	}
	switch {
	case m.MatrixOf != nil:
		m.MatrixOf = m.Classes
	case m.Metric == graph.LocalMatrices:
		m.MatrixOf = prototypes
	}
	if m.Metric.HasMatrix() {
		m.Rank = min(max(size.Rank, m.Distance.LeastRank()), size.Features)
	}
	return m
}

func randomInputs(m graph.Model, size Size, rng *rand.Rand) formula.Values {
	draw := func(n int, spread float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = spread * rng.NormFloat64()
		}
		return values
	}
	n, positive := m.Features, m.Distance.Domain != graph.Real
	spread := 0.5 // of the logarithms
	switch {
	case !positive:
		spread = 0.6 / math.Sqrt(float64(n))
	case m.NearReference:
		spread = 0.005
	}
	base := draw(n, 0.5)
	centres := draw(size.Classes*n, spread/2)
	near := func(class int, withZero bool) []float64 {
		point := draw(n, spread)
		floats.Add(point, centres[class*n:(class+1)*n])
		if !positive {
			return point
		}
		floats.Add(point, base)
		if withZero && !m.NearReference && n > 2 {
			point[rng.IntN(n)] = math.Inf(-1)
		}
		return softmax(point)
	}
	in := formula.Values{
		graph.Reference:    softmax(slices.Clone(base)),
		graph.Weights:      softmax(draw(size.Samples, 0.3)),
		graph.Relevances:   softmax(draw(n, 0.3)),
		graph.LogVariances: draw(len(m.Classes), 0.2),
		graph.LogPriors:    draw(len(m.Classes), 0.3),
		graph.Omega:        draw(m.Matrices()*m.Rank*n, 1/math.Sqrt(float64(m.Rank*n))),
		graph.Beta:         {2},
		graph.Eta:          {0.05},
		graph.Rho:          {0.1},
		graph.Variance:     {0.5},
		graph.Dimension:    {3},
	}
	in[graph.Anchor] = slices.Clone(in[graph.Omega])
	slices.Reverse(in[graph.Anchor])
	for i := range size.Samples {
		in[graph.Labels] = append(in[graph.Labels], float64(i%size.Classes))
		in[graph.Samples] = append(in[graph.Samples], near(i%size.Classes, true)...)
	}
	for _, class := range m.Classes {
		in[graph.Prototypes] = append(in[graph.Prototypes], near(class, false)...)
	}
	if m.Costed {
		in[graph.RivalCosts] = softmax(draw(len(m.Classes)*size.Classes, 1))
		floats.Scale(float64(len(in[graph.RivalCosts])), in[graph.RivalCosts])
	}
	return in
}

// softmax turns logits, in place, into shares that sum to 1.
func softmax(logits []float64) []float64 {
	for i, v := range logits {
		logits[i] = math.Exp(v)
	}
	floats.Scale(1/floats.Sum(logits), logits)
	return logits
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
