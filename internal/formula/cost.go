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
	addGradient := make([]func(float64), prototypes)
	for i, weight := range in[graph.Weights] {
		s := sample{m, in, gradient, weight, make([]float64, prototypes), make([]bool, prototypes)}
		x := row(in[graph.Samples], i, m.Features)
		for j, class := range m.Classes {
			s.correct[j] = float64(class) == in[graph.Labels][i]
			s.d[j], addGradient[j] = distances[m.Distance](m, pairOf(m, in, gradient, x, j))
		}
		loss, byDistance := losses[m.Cost](s)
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
			omega, byOmega := row(in[graph.Omega], k, size), row(gradient[graph.Omega], k, size)
			cost += penalty(in[graph.Eta][0], m.Rank, omega, byOmega)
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

// sample is what a loss depends on: a distance to each prototype, and whether that has the sample's class.
type sample struct {
	model        graph.Model
	in, gradient Values
	weight       float64
	d            []float64
	correct      []bool
}

// losses gives a sample's loss, and its slope by each distance.
var losses = map[*graph.Cost]func(sample) (loss float64, byDistance []float64){
	graph.GLVQ:  glvq,
	graph.RSLVQ: rslvq,
	graph.LVQ1:  lvq1,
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

// glvq is c·Φ(μ), with ∂μ/∂dJ = 2dK/(dJ + dK)² and ∂μ/∂dK = -2dJ/(dJ + dK)². c is the cost of taking J's class for K's.
func glvq(s sample) (loss float64, byDistance []float64) {
	activation, beta, d := s.model.Activation, s.in[graph.Beta][0], s.d
	j, k := nearest(d, s.correct, true), nearest(d, s.correct, false)
	c := 1.0
	if costs := s.in[graph.RivalCosts]; s.model.Costed {
		c = row(costs, k, len(costs)/len(d))[s.model.Classes[j]]
	}
	byDistance = make([]float64, len(d))
	sum := d[j] + d[k]
	if sum == 0 {
		loss, _ = activate(activation, beta, 0)
		return c * loss, byDistance
	}
	loss, slope := activate(activation, beta, (d[j]-d[k])/sum)
	byDistance[j] = c * slope * 2 * d[k] / (sum * sum)
	byDistance[k] = -c * slope * 2 * d[j] / (sum * sum)
	return c * loss, byDistance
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
func rslvq(s sample) (loss float64, byDistance []float64) {
	in, d, correct, byLogVariance := s.in, s.d, s.correct, s.gradient[graph.LogVariances]
	f, variances := make([]float64, len(d)), make([]float64, len(d))
	var own []float64
	for j := range d {
		variances[j], f[j] = in[graph.Variance][0], in[graph.LogPriors][j]
		if byLogVariance != nil {
			variances[j] *= math.Exp(in[graph.LogVariances][j])
			f[j] -= in[graph.Dimension][0] / 2 * math.Log(variances[j])
		}
		f[j] -= d[j] / (2 * variances[j])
		if correct[j] {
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
			byLogVariance[j] += s.weight * slope * (d[j]/(2*variances[j]) - in[graph.Dimension][0]/2)
		}
	}
	return all - joint, byDistance
}

// lvq1 is ±d/2 of the nearest prototype, whose gradient is Kohonen's ∓(x - w).
func lvq1(s sample) (loss float64, byDistance []float64) {
	winner := floats.MinIdx(s.d)
	byDistance = make([]float64, len(s.d))
	byDistance[winner] = -0.5
	if s.correct[winner] {
		byDistance[winner] = 0.5
	}
	return byDistance[winner] * s.d[winner], byDistance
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
