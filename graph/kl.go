package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// KL is the Kullback-Leibler divergence Σ x ln(x/w).
var KL = &Distance{
	Name:      "kl",
	Domain:    Simplex,
	Invariant: Scale,
	Metrics:   []Metric{Plain, Diagonal},
	between: divergence(func(s sums, _ float64) op.Expr {
		return s.meanLogRatio().Sub(s.logSum(1, 0)).Add(s.logSum(0, 1))
	}),
	standIn: func(_ float64, normalised bool) *Distance {
		if normalised {
			return nil
		}
		return GeneralizedKL
	},
}

// GeneralizedKL is Σ x ln(x/w) - x + w, which stands for KL on spectra that are not normalised.
var GeneralizedKL = &Distance{
	Name:     "generalized-kl",
	Domain:   Positive,
	Degree:   1,
	Metrics:  []Metric{Plain, Diagonal},
	StandsIn: true,
	between: func(o operands) (d, size op.Expr) {
		s := spectraOf(o)
		return s.relativeEntropy().Sub(sampleSums(s.lambda, s.x)).Add(s.lambda.Mul(s.w).RowSums()), o.g.Number(1)
	},
	cancels: atAnyOrder,
}
