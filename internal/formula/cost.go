// Package formula holds each cost and its gradient as derived by hand, in plain float64, one sample
// and one prototype at a time. It shares no arithmetic with the graphs, and only checks use it.
package formula

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/graph"
)

// Values holds matrices row by row, under the names of package graph.
type Values = map[string][]float64

func row(values []float64, i, cols int) []float64 { return values[i*cols : (i+1)*cols] }

// CostAndGradient gives the model's cost, and its gradient by each parameter.
func CostAndGradient(m graph.Model, in Values) (cost float64, gradient Values) {
	return evaluate(m, in, true)
}

// Cost gives the model's cost.
func Cost(m graph.Model, in Values) float64 {
	cost, _ := evaluate(m, in, false)
	return cost
}

func evaluate(m graph.Model, in Values, withGradient bool) (cost float64, gradient Values) {
	gradient = Values{}
	for _, p := range m.Parameters() {
		gradient[p.Name] = make([]float64, p.Shape.Size())
	}
	prototypes := len(m.Classes)
	d, addGradient := make([]float64, prototypes), make([]func(float64), prototypes)
	for i, weight := range in[graph.Weights] {
		correct := make([]bool, prototypes)
		for j, class := range m.Classes {
			correct[j] = float64(class) == in[graph.Labels][i]
			d[j], addGradient[j] = distance(m, in, row(in[graph.Samples], i, m.Features), j, gradient)
		}
		var loss float64
		var byDistance []float64
		switch m.Cost {
		case graph.GLVQ:
			loss, byDistance = glvq(m.Activation, in[graph.Beta][0], d, correct)
		case graph.RSLVQ:
			loss, byDistance = rslvq(in, d, correct, weight, gradient[graph.LogVariances])
		case graph.LVQ1:
			loss, byDistance = lvq1(d, correct)
		}
		cost += weight * loss
		for j, slope := range byDistance {
			if withGradient && slope != 0 {
				addGradient[j](weight * slope)
			}
		}
	}
	if m.Penalty {
		for k := range m.Matrices() {
			size := m.Rank * m.Features
			cost += penalty(in[graph.Eta][0], m.Rank, row(in[graph.Omega], k, size), row(gradient[graph.Omega], k, size))
		}
	}
	if m.Anchored {
		rho, omega, anchor := in[graph.Rho][0]/float64(m.Matrices()), in[graph.Omega], in[graph.Anchor]
		for i := range omega {
			cost += rho * (omega[i] - anchor[i]) * (omega[i] - anchor[i])
			gradient[graph.Omega][i] += 2 * rho * (omega[i] - anchor[i])
		}
	}
	return cost, gradient
}

func nearest(d []float64, correct []bool, wanted bool) int {
	best := -1
	for j := range d {
		if correct[j] == wanted && (best < 0 || d[j] < d[best]) {
			best = j
		}
	}
	return best
}

// glvq is Φ(μ), with ∂μ/∂dJ = 2dK/(dJ + dK)² and ∂μ/∂dK = -2dJ/(dJ + dK)².
func glvq(activation graph.Activation, beta float64, d []float64, correct []bool) (loss float64, byDistance []float64) {
	j, k := nearest(d, correct, true), nearest(d, correct, false)
	byDistance = make([]float64, len(d))
	sum := d[j] + d[k]
	if sum == 0 {
		loss, _ = activate(activation, beta, 0)
		return loss, byDistance
	}
	loss, slope := activate(activation, beta, (d[j]-d[k])/sum)
	byDistance[j], byDistance[k] = slope*2*d[k]/(sum*sum), -slope*2*d[j]/(sum*sum)
	return loss, byDistance
}

func activate(activation graph.Activation, beta, mu float64) (value, slope float64) {
	s := 1 / (1 + math.Exp(-beta*mu))
	switch activation {
	case graph.Sigmoid:
		return s, beta * s * (1 - s)
	case graph.Tanh:
		t := math.Tanh(beta * mu)
		return t, beta * (1 - t*t)
	case graph.Softplus:
		return math.Log1p(math.Exp(beta * mu)), beta * s
	case graph.Swish:
		return mu * s, s + beta*mu*s*(1-s)
	}
	return mu, 1
}

// rslvq is -ln(p(x, y)/p(x)). With f_j = ln p(x, j), its slope by f_j is P(j | x) - P(j | x, y).
func rslvq(in Values, d []float64, correct []bool, weight float64, byLogVariance []float64) (loss float64, byDistance []float64) {
	f, variances := make([]float64, len(d)), make([]float64, len(d))
	var own []float64
	for j := range d {
		variances[j], f[j] = in[graph.Variance][0], in[graph.LogPriors][j]
		if byLogVariance != nil {
			variances[j] *= math.Exp(in[graph.LogVariances][j])
			f[j] -= in[graph.Dimension][0] / 2 * math.Log(variances[j])
		}
		if f[j] -= d[j] / (2 * variances[j]); correct[j] {
			own = append(own, f[j])
		}
	}
	all, joint := floats.LogSumExp(f), floats.LogSumExp(own)
	for j := range d {
		slope := math.Exp(f[j] - all)
		if correct[j] {
			slope -= math.Exp(f[j] - joint)
		}
		byDistance = append(byDistance, -slope/(2*variances[j]))
		if byLogVariance != nil {
			byLogVariance[j] += weight * slope * (d[j]/(2*variances[j]) - in[graph.Dimension][0]/2)
		}
	}
	return all - joint, byDistance
}

// lvq1 is ±d/2 of the nearest prototype, whose gradient is Kohonen's ∓(x - w).
func lvq1(d []float64, correct []bool) (loss float64, byDistance []float64) {
	winner := floats.MinIdx(d)
	byDistance = make([]float64, len(d))
	if byDistance[winner] = -0.5; correct[winner] {
		byDistance[winner] = 0.5
	}
	return byDistance[winner] * d[winner], byDistance
}

// penalty is -(η/2) ln det(ΩΩᵀ/‖Ω‖²), whose gradient is η(rΩ/‖Ω‖² - (ΩΩᵀ)⁻¹Ω).
func penalty(eta float64, rank int, values, gradient []float64) float64 {
	omega := mat.NewDense(rank, len(values)/rank, values)
	var gram, solved mat.Dense
	gram.Mul(omega, omega.T())
	if solved.Solve(&gram, omega) != nil {
		return math.Inf(1)
	}
	logDet, _ := mat.LogDet(&gram)
	trace := mat.Trace(&gram)
	floats.AddScaled(gradient, eta*float64(rank)/trace, values)
	floats.AddScaled(gradient, -eta, solved.RawMatrix().Data)
	return -eta / 2 * (logDet - float64(rank)*math.Log(trace))
}
