package formula

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
)

// divergence makes a distance of D(p ‖ q), given with its derivatives by ln p_i and by ln q_i.
func divergence(formula func(p, q []float64, order float64) (d float64, byLogP, byLogQ entries)) distance {
	return func(m graph.Model, at pair) (float64, func(float64)) {
		n := m.Features
		p := floats.MulTo(make([]float64, n), at.lambda, at.x)
		q := floats.MulTo(make([]float64, n), at.lambda, at.w)
		if m.Metric == graph.Diagonal { // relevances that sum to 1 weigh the average feature by 1
			floats.Scale(float64(n), p)
			floats.Scale(float64(n), q)
		}
		d, byLogP, byLogQ := formula(p, q, m.Order)
		return d, func(c float64) {
			for i := range n {
				at.byW[i] += c * byLogQ(i) / at.w[i]
				at.byLambda[i] += c * (byLogP(i) + byLogQ(i)) / at.lambda[i]
			}
		}
	}
}

func cauchySchwarz(p, q []float64, _ float64) (d float64, byLogP, byLogQ entries) {
	pp, ofPP := shares(p, q, 2, 0)
	qq, ofQQ := shares(p, q, 0, 2)
	pq, ofPQ := shares(p, q, 1, 1)
	return math.Log(pp*qq/(pq*pq)) / 2,
		func(i int) float64 { return ofPP(i) - ofPQ(i) },
		func(i int) float64 { return ofQQ(i) - ofPQ(i) }
}

func renyi(p, q []float64, alpha float64) (d float64, byLogP, byLogQ entries) {
	sumP, ofP := shares(p, q, 1, 0)
	sumQ, ofQ := shares(p, q, 0, 1)
	mixed, ofMixed := shares(p, q, alpha, 1-alpha)
	return math.Log(mixed/math.Pow(sumP, alpha)/math.Pow(sumQ, 1-alpha)) / (alpha - 1),
		func(i int) float64 { return alpha / (alpha - 1) * (ofMixed(i) - ofP(i)) },
		func(i int) float64 { return ofQ(i) - ofMixed(i) }
}

func gamma(p, q []float64, gamma float64) (d float64, byLogP, byLogQ entries) {
	sumP, ofP := shares(p, q, gamma+1, 0)
	sumQ, ofQ := shares(p, q, 0, gamma+1)
	mixed, ofMixed := shares(p, q, 1, gamma)
	return math.Log(math.Pow(sumP, 1/(gamma+1))*math.Pow(sumQ, gamma/(gamma+1))/mixed) / gamma,
		func(i int) float64 { return (ofP(i) - ofMixed(i)) / gamma },
		func(i int) float64 { return ofQ(i) - ofMixed(i) }
}

func kullbackLeibler(p, q []float64, _ float64) (d float64, byLogP, byLogQ entries) {
	_, ofP := shares(p, q, 1, 0)
	_, ofQ := shares(p, q, 0, 1)
	d = sum(len(p), func(i int) float64 { return xLogRatio(ofP(i), ofQ(i)) })
	return d,
		func(i int) float64 { return xLogRatio(ofP(i), ofQ(i)) - d*ofP(i) },
		func(i int) float64 { return ofQ(i) - ofP(i) }
}

func generalizedKullbackLeibler(p, q []float64, _ float64) (d float64, byLogP, byLogQ entries) {
	return sum(len(p), func(i int) float64 { return xLogRatio(p[i], q[i]) + (q[i] - p[i]) }),
		func(i int) float64 { return xLogRatio(p[i], q[i]) },
		func(i int) float64 { return q[i] - p[i] }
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
