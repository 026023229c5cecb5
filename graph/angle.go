package graph

import (
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// Angle is g(cos θ), where θ is the angle between Ωx and Ωw, and g(b) = (e^(-β(b-1)) - 1)/(e^(2β) - 1)
// falls from 1 at b = -1 to 0 at b = 1. Relevances stand for Ω = diag(√λ).
var Angle = &Distance{
	Name:      "angle",
	Domain:    Real,
	Invariant: Rotation | Scale,
	Metrics:   []Metric{Plain, Diagonal, GlobalMatrix, LocalMatrices},
	between:   angle,
	cancels:   atAnyOrder, // the cosines of real spectra differ from 1 by as little as float32 resolves
}

// AngleSteepness is the angle distance's β.
const AngleSteepness = 1

func angle(o operands) (d, size op.Expr) {
	xx, xw, ww := innerProducts(o)
	// A vector of zeros has no direction, and counts as perpendicular to any other.
	tiny := 1e-30
	if o.Float64 {
		tiny = 1e-280
	}
	lengths := xx.AtLeast(tiny).Sqrt().Mul(ww.AtLeast(tiny).Sqrt())
	// This is 1 - cos θ, in a form that is NaN, and not 1, where a length overflows.
	apart := lengths.Sub(xw).Div(lengths)
	return apart.Scale(AngleSteepness).Expm1().Scale(1 / math.Expm1(2*AngleSteepness)), o.g.Number(1)
}

// innerProducts gives x·x, x·w and w·w under the metric.
func innerProducts(o operands) (xx, xw, ww op.Expr) {
	switch o.Metric {
	case GlobalMatrix:
		z := o.omega.TimesT(o.x) // rank × P
		v := o.w.TimesT(o.omega) // M × rank
		return z.Square().ColumnSums(), v.Times(z), v.Square().RowSums()
	case LocalMatrices:
		z, v, sumEach := o.mappedLocally()
		return sumEach(z.Square()), sumEach(z.Mul(v)), sumEach(v.Square())
	}
	lambda := o.weights()
	return sampleSums(lambda, o.x.Square()), lambda.Mul(o.w).TimesT(o.x), lambda.Mul(o.w.Square()).RowSums()
}
