package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// CauchySchwarz is the divergence ½ ln(x² w²) - ln(x·w) (Mwebaze et al. 2010, equation 4).
var CauchySchwarz = &Distance{
	Name:      "cauchy-schwarz",
	Domain:    Simplex,
	Invariant: Scale,
	Metrics:   []Metric{Plain, Diagonal},
	between: divergence(func(s sums, _ float64) op.Expr {
		return s.logSum(2, 0).Scale(0.5).Add(s.logSum(0, 2).Scale(0.5)).Sub(s.logSum(1, 1))
	}),
}
