package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// Gamma is the divergence ln(Σ x^(γ+1))/(γ(γ+1)) + ln(Σ w^(γ+1))/(γ+1) - ln(Σ x w^γ)/γ.
var Gamma = &Distance{
	Name:      "gamma",
	Domain:    Simplex,
	Invariant: Scale,
	Metrics:   []Metric{Plain, Diagonal},
	Order:     &Order{Setting: "gamma", Help: "order of the gamma divergence", Default: 0.5},
	between: divergence(func(s sums, gamma float64) op.Expr {
		return s.logSum(gamma+1, 0).Scale(1 / (gamma * (gamma + 1))).
			Add(s.logSum(0, gamma+1).Scale(1 / (gamma + 1))).
			Sub(s.logSum(1, gamma).Scale(1 / gamma))
	}),
	cancels: extremeOrder,
}
