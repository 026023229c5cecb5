package formula

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
)

// distance gives d(x, w_j), and a function that adds a multiple of its gradient to the total.
func distance(m graph.Model, in Values, x []float64, j int, total Values) (float64, func(float64)) {
	n := m.Features
	w, byW := row(in[graph.Prototypes], j, n), row(total[graph.Prototypes], j, n)
	lambda, byLambda := in[graph.Relevances], total[graph.Relevances]
	if m.Metric != graph.Diagonal {
		lambda, byLambda = slices.Repeat([]float64{1}, n), make([]float64, n)
	}
	delta := floats.SubTo(make([]float64, n), x, w)
	switch {
	case m.Distance != graph.Euclidean:
		p, q := floats.MulTo(make([]float64, n), lambda, x), floats.MulTo(make([]float64, n), lambda, w)
		if m.Metric == graph.Diagonal { // relevances that sum to 1 weigh the average feature by 1
			floats.Scale(float64(n), p)
			floats.Scale(float64(n), q)
		}
		d, byLogP, byLogQ := divergences[m.Distance](p, q, m.Order)
		return d, func(c float64) {
			for i := range w {
				byW[i] += c * byLogQ(i) / w[i]
				byLambda[i] += c * (byLogP(i) + byLogQ(i)) / lambda[i]
			}
		}
	case m.Matrices() == 0: // d = Σ λδ²
		return sum(n, func(i int) float64 { return lambda[i] * delta[i] * delta[i] }), func(c float64) {
			for i := range w {
				byW[i] -= c * 2 * lambda[i] * delta[i]
				byLambda[i] += c * delta[i] * delta[i]
			}
		}
	}
	// d = ‖Ωδ‖², ∂d/∂w = -2ΩᵀΩδ, ∂d/∂Ω = 2Ωδδᵀ
	first := 0
	if m.Metric == graph.LocalMatrices {
		first = m.MatrixOf[j] * m.Rank
	}
	projected := make([]float64, m.Rank)
	for r := range projected {
		projected[r] = floats.Dot(row(in[graph.Omega], first+r, n), delta)
	}
	return floats.Dot(projected, projected), func(c float64) {
		for r, z := range projected {
			floats.AddScaled(byW, -c*2*z, row(in[graph.Omega], first+r, n))
			floats.AddScaled(row(total[graph.Omega], first+r, n), c*2*z, delta)
		}
	}
}

type entries = func(i int) float64

// sum is compensated, since the divergences of near spectra cancel even in float64.
func sum(n int, term entries) float64 {
	terms := make([]float64, n)
	for i := range terms {
		terms[i] = term(i)
	}
	return floats.SumCompensated(terms)
}

// shares gives the sum of p^a·q^b, and each term's share in it.
func shares(p, q []float64, a, b float64) (total float64, share entries) {
	term := func(i int) float64 { return power(p[i], a) * power(q[i], b) }
	total = sum(len(p), term)
	return total, func(i int) float64 { return term(i) / total }
}

// power spares the usual exponents the time that math.Pow takes.
func power(x, exponent float64) float64 {
	switch exponent {
	case 0:
		return 1
	case 1:
		return x
	case 2:
		return x * x
	case -1:
		return 1 / x
	case 1.5:
		return x * math.Sqrt(x)
	}
	return math.Pow(x, exponent)
}

func xLogRatio(x, y float64) float64 {
	if x == 0 {
		return 0
	}
	return x * math.Log(x/y)
}

// divergences gives D(p ‖ q) with its derivatives by ln p_i and by ln q_i.
var divergences = map[graph.Distance]func(p, q []float64, order float64) (d float64, byLogP, byLogQ entries){
	graph.CauchySchwarz: func(p, q []float64, _ float64) (float64, entries, entries) {
		pp, ofPP := shares(p, q, 2, 0)
		qq, ofQQ := shares(p, q, 0, 2)
		pq, ofPQ := shares(p, q, 1, 1)
		return math.Log(pp*qq/(pq*pq)) / 2,
			func(i int) float64 { return ofPP(i) - ofPQ(i) },
			func(i int) float64 { return ofQQ(i) - ofPQ(i) }
	},
	graph.Renyi: func(p, q []float64, alpha float64) (float64, entries, entries) {
		sumP, ofP := shares(p, q, 1, 0)
		sumQ, ofQ := shares(p, q, 0, 1)
		mixed, ofMixed := shares(p, q, alpha, 1-alpha)
		return math.Log(mixed/math.Pow(sumP, alpha)/math.Pow(sumQ, 1-alpha)) / (alpha - 1),
			func(i int) float64 { return alpha / (alpha - 1) * (ofMixed(i) - ofP(i)) },
			func(i int) float64 { return ofQ(i) - ofMixed(i) }
	},
	graph.Gamma: func(p, q []float64, gamma float64) (float64, entries, entries) {
		sumP, ofP := shares(p, q, gamma+1, 0)
		sumQ, ofQ := shares(p, q, 0, gamma+1)
		mixed, ofMixed := shares(p, q, 1, gamma)
		return math.Log(math.Pow(sumP, 1/(gamma+1))*math.Pow(sumQ, gamma/(gamma+1))/mixed) / gamma,
			func(i int) float64 { return (ofP(i) - ofMixed(i)) / gamma },
			func(i int) float64 { return ofQ(i) - ofMixed(i) }
	},
	graph.KL: func(p, q []float64, _ float64) (float64, entries, entries) {
		_, ofP := shares(p, q, 1, 0)
		_, ofQ := shares(p, q, 0, 1)
		d := sum(len(p), func(i int) float64 { return xLogRatio(ofP(i), ofQ(i)) })
		return d,
			func(i int) float64 { return xLogRatio(ofP(i), ofQ(i)) - d*ofP(i) },
			func(i int) float64 { return ofQ(i) - ofP(i) }
	},
	graph.GeneralizedKL: func(p, q []float64, _ float64) (float64, entries, entries) {
		return sum(len(p), func(i int) float64 { return xLogRatio(p[i], q[i]) + (q[i] - p[i]) }),
			func(i int) float64 { return xLogRatio(p[i], q[i]) },
			func(i int) float64 { return q[i] - p[i] }
	},
}
