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

// divergence makes a distance D(λ∘x ‖ λ∘w) of a formula. That must not depend on the scale of either
// argument, so that relevances can't make it negative.
func divergence(formula func(s sums, order float64) op.Expr) func(operands) (d, size op.Expr) {
	return func(o operands) (d, size op.Expr) {
		plain := spectraOf(o)
		if o.NearReference {
			return formula(nearSpectra{plain, o.g.Input(Reference, 1, o.Features)}, o.Order), o.g.Number(1e-3)
		}
		return formula(plain, o.Order), o.g.Number(1)
	}
}

// nearPole is how close an order may come to a pole of its formula before float32 fails.
const nearPole = 0.1

// extremeOrder tells the orders near the pole at 0, and those whose powers leave float32's range.
func extremeOrder(order float64) bool { return order < nearPole || order > 3 }

// spectra takes the sums as they stand. Entries are counted in units of 1/N, which keeps their
// powers within range and their logarithms near 0.
type spectra struct {
	x, w, lambda op.Expr
	features     float64
}

// spectraOf scales relevances, which sum to 1, to weigh the average feature by 1.
func spectraOf(o operands) spectra {
	s := spectra{x: o.x, w: o.w, lambda: o.g.Number(1), features: float64(o.Features)}
	if o.relevances.Valid() {
		s.lambda = o.relevances.Scale(s.features)
	}
	return s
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
