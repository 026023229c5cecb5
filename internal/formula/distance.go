package formula

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
)

// distance gives d(x, w), and a function that adds a multiple of its gradient to the pair's totals.
type distance func(m graph.Model, at pair) (d float64, addGradient func(multiple float64))

var distances = map[*graph.Distance]distance{
	graph.Euclidean:     euclidean,
	graph.CauchySchwarz: divergence(cauchySchwarz),
	graph.Renyi:         divergence(renyi),
	graph.KL:            divergence(kullbackLeibler),
	graph.GeneralizedKL: divergence(generalizedKullbackLeibler),
	graph.Gamma:         divergence(gamma),
	graph.Angle:         angle,
}

// pair is a sample and a prototype, with the metric between them and the totals of the gradient.
type pair struct {
	x, w, byW []float64
	// lambda is all 1 in a model without relevances.
	lambda, byLambda []float64
	// omega is the rows of the prototype's matrix, if it has one.
	omega, byOmega [][]float64
}

func pairOf(m graph.Model, in, total Values, x []float64, prototype int) pair {
	n := m.Features
	at := pair{
		x: x, w: row(in[graph.Prototypes], prototype, n), byW: row(total[graph.Prototypes], prototype, n),
		lambda: in[graph.Relevances], byLambda: total[graph.Relevances],
	}
	if m.Metric != graph.Diagonal {
		at.lambda, at.byLambda = slices.Repeat([]float64{1}, n), make([]float64, n)
	}
	if !m.Metric.HasMatrix() {
		return at
	}
	first := 0
	if m.Metric == graph.LocalMatrices {
		first = m.MatrixOf[prototype] * m.Rank
	}
	for r := first; r < first+m.Rank; r++ {
		at.omega = append(at.omega, row(in[graph.Omega], r, n))
		at.byOmega = append(at.byOmega, row(total[graph.Omega], r, n))
	}
	return at
}

// mapped is Ωv.
func (at pair) mapped(v []float64) []float64 {
	product := make([]float64, len(at.omega))
	for r, omega := range at.omega {
		product[r] = floats.Dot(omega, v)
	}
	return product
}

// euclidean is Σ λδ² or ‖Ωδ‖², for δ = x - w. The latter has ∂d/∂w = -2ΩᵀΩδ, and ∂d/∂Ω = 2Ωδδᵀ.
func euclidean(m graph.Model, at pair) (float64, func(float64)) {
	delta := floats.SubTo(make([]float64, m.Features), at.x, at.w)
	if at.omega == nil {
		return sum(m.Features, func(i int) float64 { return at.lambda[i] * delta[i] * delta[i] }), func(c float64) {
			for i := range delta {
				at.byW[i] -= c * 2 * at.lambda[i] * delta[i]
				at.byLambda[i] += c * delta[i] * delta[i]
			}
		}
	}
	mapped := at.mapped(delta)
	return floats.Dot(mapped, mapped), func(c float64) {
		for r, z := range mapped {
			floats.AddScaled(at.byW, -c*2*z, at.omega[r])
			floats.AddScaled(at.byOmega[r], c*2*z, delta)
		}
	}
}
