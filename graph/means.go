package graph

import (
	"fmt"
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// LeastWithin is the share of the variance that a ridge follows where the samples of each class are all alike.
const LeastWithin = 1e-6

// The names of the inputs that only ClassMeans has.
const (
	RootWeights = "root-weights" // P × 1: the roots of the Weights
	Ridges      = "ridges"       // a column, in mean eigenvalues
)

// ClassMeans is the untrained model whose prototypes are the classes' means, under the covariance within the classes
// plus the Drifts' products and a ridge. All ridges share that covariance. The samples must be centred, with a mean
// squared length of about 1, and Dimension is their rank.
type ClassMeans struct{ Features, Classes, Drifts, Ridges int }

// MeansInputs gives the inputs, but for any Drifts, with which ClassMeans learns from some of so many samples.
func MeansInputs(samples int, learnt []int, ridges []float64, rank int) map[string][]float64 {
	weights, roots := make([]float64, samples), make([]float64, samples)
	for _, sample := range learnt {
		weights[sample] = 1 / float64(len(learnt))
		roots[sample] = math.Sqrt(weights[sample])
	}
	return map[string][]float64{Weights: weights, RootWeights: roots, Ridges: ridges, Dimension: {float64(rank)}}
}

// Program lowers the model, which has no steps. For each ridge it has an Output of C × P: minus half each sample's
// squared distance from each mean, but for a term that all classes share.
func (c ClassMeans) Program() *program.Program {
	return lower(c, func(g *op.Graph) (spec program.Spec) {
		x := g.Input(Samples, op.Samples, c.Features)
		members := g.Input(Labels, 1, op.Samples).Equal(g.RowNumbers(c.Classes)).Mul(g.Input(Weights, 1, op.Samples))
		shares := members.RowSums()
		means := members.Times(x).Div(shares.Select(shares, g.Number(1)))
		weighted, between := x.Mul(g.Input(RootWeights, op.Samples, 1)), means.Mul(shares.Sqrt())
		within := weighted.ColumnProducts().Sub(between.ColumnProducts())
		trace := weighted.Square().Sum().Sub(between.Square().Sum())
		eigenvalue := trace.AtLeast(LeastWithin).Div(g.Input(Dimension, 1, 1))
		if c.Drifts > 0 {
			within = within.Add(g.Input(Drifts, c.Drifts, c.Features).ColumnProducts())
		}
		for i := range c.Ridges {
			ridge := g.Input(Ridges, c.Ridges, 1).TakeRows([]int{i}).Mul(eigenvalue)
			solved := g.Input(fmt.Sprint("solved", i), c.Classes, c.Features)
			halves := g.Input(fmt.Sprint("halves", i), c.Classes, 1)
			value := means.Solve(within, ridge)
			spec.Starts = append(spec.Starts, program.Assignment{State: solved, Value: value},
				program.Assignment{State: halves, Value: shares.Select(value.Mul(means).RowSums().Scale(0.5), g.Number(far))})
			spec.Outputs = append(spec.Outputs, solved.TimesT(x).Sub(halves))
		}
		return spec
	})
}
