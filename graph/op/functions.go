package op

// Log1p is ln(1 + e), accurate near 0.
func (e Expr) Log1p() Expr {
	ratio := e.Shift(1)
	return accurateLog(ratio, e).Sloped(e, e.Number(1).Div(ratio))
}

// LogRatio is ln(e/f) for a constant f, accurate where the two are close.
func (e Expr) LogRatio(f Expr) Expr {
	return accurateLog(e.Div(f), e.Sub(f).Div(f)).Sloped(e, e.Number(1).Div(e))
}

// accurateLog is the logarithm of ratio, corrected by what its rounding lost of excess = ratio - 1.
func accurateLog(ratio, excess Expr) Expr {
	return ratio.Log().Add(excess.Sub(ratio.Shift(-1)).Div(ratio.AtLeast(1)))
}

// Pow is e to a constant power, for e > 0, or e ≥ 0 where the power is positive.
func (e Expr) Pow(power float64) Expr {
	switch power {
	case 0:
		return e.Number(1)
	case 1:
		return e
	case 2:
		return e.Square()
	case -1:
		return e.Number(1).Div(e)
	case 0.5:
		return e.Sqrt()
	}
	return e.Select(e.Log().Scale(power).Exp(), e.Number(0))
}

// Sigmoid is 1/(1 + exp(-e)).
func (e Expr) Sigmoid() Expr {
	s := e.Number(1).Div(e.Scale(-1).Exp().Shift(1))
	return s.Sloped(e, s.Mul(s.Not()))
}

// Tanh is the hyperbolic tangent, accurate near 0 and without overflow.
func (e Expr) Tanh() Expr {
	zero := e.Number(0)
	decay := e.Min(zero.Sub(e)).Scale(2).Expm1() // exp(-2|e|) - 1
	t := e.Less(zero).Select(decay, zero.Sub(decay)).Div(decay.Shift(2))
	return t.Sloped(e, t.Square().Not())
}

// Softplus is ln(1 + exp(e)), without overflow.
func (e Expr) Softplus() Expr {
	return e.AtLeast(0).Add(e.Min(e.Scale(-1)).Exp().Log1p()).Sloped(e, e.Sigmoid())
}

// SoftMin is the row of -ln Σ exp(-e) over each column, without overflow.
func (e Expr) SoftMin() Expr {
	least := e.ColumnMin().Detach()
	return least.Sub(least.Sub(e).Exp().ColumnSums().Log())
}
