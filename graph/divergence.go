package graph

import (
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// divergence is D(λ∘x ‖ λ∘w). But for the generalised Kullback-Leibler divergence, each is written
// so that it does not depend on the scale of either argument, and can't go negative.
func (b builder) divergence(x, w, relevances op.Expr) (d, size op.Expr) {
	s := spectra{x: x, w: w, lambda: b.g.Number(1), features: float64(b.Features)}
	if relevances.Valid() {
		s.lambda = relevances.Scale(s.features)
	}
	size = b.g.Number(1)
	if b.Centred {
		s.reference, size = b.g.Input(Reference, 1, b.Features), b.g.Number(1e-3)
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
	return generalizedKullbackLeibler(s), size
}

// cauchySchwarz is ½ ln(x² w²) - ln(x·w) (Mwebaze et al. 2010, equation 4).
func cauchySchwarz(s spectra) op.Expr {
	return s.logSum(2, 0).Scale(0.5).Add(s.logSum(0, 2).Scale(0.5)).Sub(s.logSum(1, 1))
}

// renyi is ln(Σ x^α w^(1-α))/(α - 1) (Mwebaze et al. 2010, equation 5, has α = 2).
func renyi(s spectra, alpha float64) op.Expr {
	normalisation := s.logSum(1, 0).Scale(alpha).Add(s.logSum(0, 1).Scale(1 - alpha))
	return s.logSum(alpha, 1-alpha).Sub(normalisation).Scale(1 / (alpha - 1))
}

// gamma is ln(Σ x^(γ+1))/(γ(γ+1)) + ln(Σ w^(γ+1))/(γ+1) - ln(Σ x w^γ)/γ.
func gamma(s spectra, gamma float64) op.Expr {
	return s.logSum(gamma+1, 0).Scale(1 / (gamma * (gamma + 1))).
		Add(s.logSum(0, gamma+1).Scale(1 / (gamma + 1))).
		Sub(s.logSum(1, gamma).Scale(1 / gamma))
}

// kullbackLeibler is Σ x ln(x/w).
func kullbackLeibler(s spectra) op.Expr {
	return s.relativeEntropy().Div(sampleSums(s.lambda, s.x)).Sub(s.logSum(1, 0)).Add(s.logSum(0, 1))
}

// generalizedKullbackLeibler is Σ x ln(x/w) - x + w, for spectra that are not normalised.
func generalizedKullbackLeibler(s spectra) op.Expr {
	m := s.centre()
	return s.relativeEntropy().Sub(sampleSums(s.lambda, s.x.Sub(m))).Add(s.lambda.Mul(s.w.Sub(m)).RowSums())
}

// spectra gives the sums over the features that divergences are made of.
//
// Real spectra are often so nearly parallel that those sums cancel to the last digit of a float32.
// Given a reference m, the sums are worked out from each side's small departure from it.
type spectra struct {
	x, w, lambda, reference op.Expr
	features                float64
}

func (s spectra) centre() op.Expr {
	if s.reference.Valid() {
		return s.reference
	}
	return s.x.Number(1 / s.features)
}

// logSum is ln Σ (λx)^a (λw)^b, less a term that depends on a + b alone and cancels in a divergence.
func (s spectra) logSum(a, b float64) op.Expr {
	weight := s.lambda.Pow(a + b)
	if !s.reference.Valid() {
		var sum op.Expr
		switch {
		case b == 0:
			sum = sampleSums(weight, s.x.Pow(a))
		case a == 0:
			sum = weight.Mul(s.w.Pow(b)).RowSums()
		default:
			sum = weight.Mul(s.w.Pow(b)).TimesT(s.x.Pow(a))
		}
		return sum.Scale(math.Pow(s.features, a+b-1)).Log()
	}

	m := s.reference
	excess := m.Number(0)
	if a != 0 {
		excess = excess.Add(sampleSums(weight.Mul(m.Pow(b)), departure(s.x, m, a)))
	}
	if b != 0 {
		excess = excess.Add(weight.Mul(m.Pow(a)).Mul(departure(s.w, m, b)).RowSums())
	}
	if a != 0 && b != 0 {
		excess = excess.Add(weight.Mul(departure(s.w, m, b)).TimesT(departure(s.x, m, a)))
	}
	return excess.Div(weight.Mul(m.Pow(a + b)).Sum()).Log1p()
}

// departure is v^p - m^p.
func departure(v, m op.Expr, p float64) op.Expr {
	switch p {
	case 1:
		return v.Sub(m)
	case 2:
		return v.Sub(m).Mul(v.Add(m))
	}
	return m.Pow(p).Mul(v.Select(v.LogRatio(m).Scale(p).Expm1(), v.Number(-1)))
}

// relativeEntropy is Σ λx ln(x/w), where 0 ln 0 = 0.
func (s spectra) relativeEntropy() op.Expr {
	m := s.centre()
	own := sampleSums(s.lambda, s.x.Select(s.x.Mul(s.x.LogRatio(m)), s.x))
	if !s.reference.Valid() {
		return own.Sub(s.lambda.Mul(s.w.Div(m).Log()).TimesT(s.x))
	}
	logW := s.lambda.Mul(s.w.LogRatio(m))
	return own.Sub(logW.Mul(m).RowSums()).Sub(logW.TimesT(s.x.Sub(m)))
}
