package formula

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
)

// angle is g(b), where b is the cosine between z = Ωx and v = Ωw, and relevances stand for Ω = diag(√λ).
//
//	g′(b) = -β e^(β(1 - b))/(e^(2β) - 1)
//	∂b/∂z = (v/‖v‖ - b z/‖z‖)/‖z‖, and likewise by v
func angle(_ graph.Model, at pair) (float64, func(float64)) {
	const beta = graph.AngleSteepness
	z, v := at.mapped(at.x), at.mapped(at.w)
	if at.omega == nil {
		for i, lambda := range at.lambda {
			z = append(z, math.Sqrt(lambda)*at.x[i])
			v = append(v, math.Sqrt(lambda)*at.w[i])
		}
	}
	lengthZ, lengthV := floats.Norm(z, 2), floats.Norm(v, 2)
	// Half the squared chord between the two directions is 1 - b, and does not cancel.
	apart := sum(len(z), func(r int) float64 { return power(z[r]/lengthZ-v[r]/lengthV, 2) }) / 2
	b := 1 - apart
	return math.Expm1(beta*apart) / math.Expm1(2*beta), func(c float64) {
		c *= -beta * math.Exp(beta*apart) / math.Expm1(2*beta)
		for r := range z {
			byZ := c * (v[r]/lengthV - b*z[r]/lengthZ) / lengthZ
			byV := c * (z[r]/lengthZ - b*v[r]/lengthV) / lengthV
			if at.omega == nil {
				root := math.Sqrt(at.lambda[r])
				at.byW[r] += byV * root
				at.byLambda[r] += (byZ*at.x[r] + byV*at.w[r]) / (2 * root)
				continue
			}
			floats.AddScaled(at.byW, byV, at.omega[r])
			floats.AddScaled(at.byOmega[r], byZ, at.x)
			floats.AddScaled(at.byOmega[r], byV, at.w)
		}
	}
}
