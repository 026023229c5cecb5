package graph

import (
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// Renyi is the divergence ln(Σ x^α w^(1-α))/(α - 1) (Mwebaze et al. 2010, equation 5, has α = 2).
var Renyi = &Distance{
	Name:      "renyi",
	Domain:    Simplex,
	Invariant: Scale,
	Metrics:   []Metric{Plain, Diagonal},
	Order:     &Order{Setting: "alpha", Help: "order of the Renyi divergence", Default: 2},
	between: divergence(func(s sums, alpha float64) op.Expr {
		normalisation := s.logSum(1, 0).Scale(alpha).Add(s.logSum(0, 1).Scale(1 - alpha))
		return s.logSum(alpha, 1-alpha).Sub(normalisation).Scale(1 / (alpha - 1))
	}),
	standIn: func(alpha float64, _ bool) *Distance {
		if alpha == 1 { // the limit at the pole
			return KL
		}
		return nil
	},
	cancels: func(alpha float64) bool { return extremeOrder(alpha) || math.Abs(alpha-1) < nearPole },
}
