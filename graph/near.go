package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// nearSpectra gives the sums for spectra that are all close to a reference m. Real spectra are often
// so nearly parallel that a divergence cancels to the last digit of a float32.
//
// With u = ln(x/m) and v = ln(w/m), each sum is a mean of exp(au + bv) under weights π that follow m.
// A divergence is blind to the scale of w, so w is scaled for the mean of exp(v) to be 1. What is
// left of each sum is then small of itself, and so is its gradient.
type nearSpectra struct {
	spectra
	m op.Expr
}

// departures gives π, u and v for sums of the given degree a + b.
func (s nearSpectra) departures(degree float64) (pi, u, v op.Expr) {
	const logOfZero = -1e4
	weight := s.lambda.Mul(s.m.Scale(s.features)).Pow(degree)
	pi = weight.Div(weight.Sum())
	u = s.x.Select(s.x.LogRatio(s.m), s.x.Number(logOfZero))
	excess := pi.Mul(s.w.Sub(s.m).Div(s.m)).RowSums()
	return pi, u, s.w.LogRatio(s.m).Sub(excess.Log1p())
}

func (s nearSpectra) logSum(a, b float64) op.Expr {
	pi, u, v := s.departures(a + b)
	ofX, ofW := u.Scale(a).Expm1(), v.Scale(b).Expm1()
	excess := pi.Number(0)
	if a != 0 {
		excess = excess.Add(sampleSums(pi, ofX))
	}
	if b != 0 && b != 1 {
		// The term b·expm1(v) has a mean of 0, and takes the first order with it.
		curved := ofW.Sub(v.Expm1().Scale(b)).Sloped(v, ofW.Sub(v.Expm1()).Scale(b))
		excess = excess.Add(pi.Mul(curved).RowSums())
	}
	if a != 0 && b != 0 {
		excess = excess.Add(pi.Mul(ofW).TimesT(ofX))
	}
	return excess.Log1p()
}

func (s nearSpectra) meanLogRatio() op.Expr {
	pi, u, v := s.departures(1)
	meanV := pi.Mul(v.Sub(v.Expm1()).Sloped(v, v.Expm1().Scale(-1))).RowSums()
	total := sampleSums(pi, u.Mul(u.Exp())).Sub(meanV).Sub(pi.Mul(v).TimesT(u.Expm1()))
	return total.Div(sampleSums(pi, u.Expm1()).Shift(1))
}
