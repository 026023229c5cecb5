package graph

import (
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// sums gives the sums over the features that divergences are made of, for p = λ∘x and q = λ∘w.
type sums interface {
	// logSum is ln Σ p^a q^b, up to terms that cancel in a divergence.
	logSum(a, b float64) op.Expr
	// meanLogRatio is Σ p ln(p/q)/Σ p, likewise.
	meanLogRatio() op.Expr
}

// divergence is D(λ∘x ‖ λ∘w). But for the generalised Kullback-Leibler divergence, each is written
// so that it does not depend on the scale of either argument, and can't go negative.
func (b builder) divergence(x, w, relevances op.Expr) (d, size op.Expr) {
	plain := spectra{x: x, w: w, lambda: b.g.Number(1), features: float64(b.Features)}
	if relevances.Valid() {
		plain.lambda = relevances.Scale(plain.features)
	}
	s, size := sums(plain), b.g.Number(1)
	if b.Centred {
		s, size = nearSpectra{plain, b.g.Input(Reference, 1, b.Features)}, b.g.Number(1e-3)
	}
	switch b.Distance {
	case CauchySchwarz:
		return cauchySchwarz(s), size
	case Renyi:
		return renyi(s, b.Order), size
	case Gamma:
		return gamma(s, b.Order), size
	case KL:
		return kullbackLeibler(s), size
	}
	return generalizedKullbackLeibler(plain), size
}

// cauchySchwarz is ½ ln(x² w²) - ln(x·w) (Mwebaze et al. 2010, equation 4).
func cauchySchwarz(s sums) op.Expr {
	return s.logSum(2, 0).Scale(0.5).Add(s.logSum(0, 2).Scale(0.5)).Sub(s.logSum(1, 1))
}

// renyi is ln(Σ x^α w^(1-α))/(α - 1) (Mwebaze et al. 2010, equation 5, has α = 2).
func renyi(s sums, alpha float64) op.Expr {
	normalisation := s.logSum(1, 0).Scale(alpha).Add(s.logSum(0, 1).Scale(1 - alpha))
	return s.logSum(alpha, 1-alpha).Sub(normalisation).Scale(1 / (alpha - 1))
}

// gamma is ln(Σ x^(γ+1))/(γ(γ+1)) + ln(Σ w^(γ+1))/(γ+1) - ln(Σ x w^γ)/γ.
func gamma(s sums, gamma float64) op.Expr {
	return s.logSum(gamma+1, 0).Scale(1 / (gamma * (gamma + 1))).
		Add(s.logSum(0, gamma+1).Scale(1 / (gamma + 1))).
		Sub(s.logSum(1, gamma).Scale(1 / gamma))
}

// kullbackLeibler is Σ x ln(x/w).
func kullbackLeibler(s sums) op.Expr {
	return s.meanLogRatio().Sub(s.logSum(1, 0)).Add(s.logSum(0, 1))
}

// generalizedKullbackLeibler is Σ x ln(x/w) - x + w, for spectra that are not normalised.
func generalizedKullbackLeibler(s spectra) op.Expr {
	return s.relativeEntropy().Sub(sampleSums(s.lambda, s.x)).Add(s.lambda.Mul(s.w).RowSums())
}

// spectra takes the sums as they stand. Entries are counted in units of 1/N, which keeps their
// powers within range and their logarithms near 0.
type spectra struct {
	x, w, lambda op.Expr
	features     float64
}

func (s spectra) logSum(a, b float64) op.Expr {
	x, w, unit := s.x, s.w, math.Pow(s.features, a+b-1)
	if math.Abs(a) > 2 || math.Abs(b) > 2 {
		x, w, unit = x.Scale(s.features), w.Scale(s.features), 1/s.features
	}
	weight := s.lambda.Pow(a + b)
	switch {
	case b == 0:
		return sampleSums(weight, x.Pow(a)).Scale(unit).Log()
	case a == 0:
		return weight.Mul(w.Pow(b)).RowSums().Scale(unit).Log()
	}
	return weight.Mul(w.Pow(b)).TimesT(x.Pow(a)).Scale(unit).Log()
}

// relativeEntropy is Σ p ln(p/q), where 0 ln 0 = 0.
func (s spectra) relativeEntropy() op.Expr {
	xLogX := s.x.Select(s.x.Mul(s.x.Scale(s.features).Log()), s.x)
	return sampleSums(s.lambda, xLogX).Sub(s.lambda.Mul(s.w.Scale(s.features).Log()).TimesT(s.x))
}

func (s spectra) meanLogRatio() op.Expr { return s.relativeEntropy().Div(sampleSums(s.lambda, s.x)) }
