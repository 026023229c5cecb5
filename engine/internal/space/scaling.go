package space

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Scaling takes a model's samples and prototypes to the coordinates that its distance is taken in.
type Scaling struct {
	// Mean and Scale give z = (x - Mean)∘Scale. Mean is nil unless the geometry is centred. Scale is nil
	// without z-scores, and 0 for a constant feature.
	Mean, Scale []float64
	// Limit, if set, bounds the size of each of a sample's z-scores.
	Limit []float64
	// Whitening then acts on z, if its Map has rows.
	Whitening Whitening
}

// Apply maps each row of x, in place unless it whitens.
func (s Scaling) Apply(x dense.Matrix) dense.Matrix {
	for i := range x.Rows {
		Standardize(x.Row(i), s.Mean, s.Scale)
		bound(x.Row(i), s.Limit)
	}
	if !s.Whitens() {
		return x
	}
	return s.Whitening.Apply(1, x)
}

// ForPrototypes gives the scaling without its Limit, which training does not hold prototypes to.
func (s Scaling) ForPrototypes() Scaling {
	s.Limit = nil
	return s
}

// Absurd is the z-score from which a Limit no longer stands in for a value, and the sample gets no class.
const Absurd = 1e100

func bound(z, limits []float64) {
	for j, limit := range limits {
		switch size := math.Abs(z[j]); {
		case size >= Absurd:
			z[j] = math.Inf(1)
		case size > limit:
			z[j] = math.Copysign(limit, z[j])
		}
	}
}

// Whitens reports whether the Whitening is set.
func (s Scaling) Whitens() bool { return s.Whitening.Map.Rows > 0 }

// Standardize replaces x by (x - mean)∘scale. The scale may be nil, and then the mean too.
func Standardize(x, mean, scale []float64) {
	switch {
	case scale != nil:
		mean, scale = mean[:len(x)], scale[:len(x)]
		for j, v := range x {
			x[j] = (v - mean[j]) * scale[j]
		}
	case mean != nil:
		floats.Sub(x, mean)
	}
}

// Whitening is the linear map that acts as Map on the coordinates of Basis, and as the factor Rest on
// what lies outside its span. If Basis has no rows, it is Map.
type Whitening struct {
	Basis, Map dense.Matrix
	Rest       float64
}

// Apply maps each row of z.
func (w Whitening) Apply(threads parallel.Threads, z dense.Matrix) dense.Matrix {
	whiten := func(c dense.Matrix) dense.Matrix { return dense.Product(threads, c, w.Map, simd.AB) }
	if w.Basis.Rows == 0 {
		return whiten(z)
	}
	return splitMap{whiten, w.Rest}.apply(threads, w.Basis, z)
}

// ApplyTransposed maps each row of z by the whitening's transpose.
func (w Whitening) ApplyTransposed(threads parallel.Threads, z dense.Matrix) dense.Matrix {
	w.Map = dense.Transpose(w.Map)
	return w.Apply(threads, z)
}

// splitMap is a linear map that acts on the coordinates in a span, and as a factor on what lies outside.
type splitMap struct {
	inside  func(dense.Matrix) dense.Matrix
	outside float64
}

// apply maps each row of z, given an orthonormal basis of the span.
func (m splitMap) apply(threads parallel.Threads, basis, z dense.Matrix) dense.Matrix {
	c := dense.Product(threads, z, basis, simd.ABt)
	mapped := m.inside(c)
	for i := range c.Rows {
		floats.AddScaled(mapped.Row(i), -m.outside, c.Row(i))
	}
	out := dense.Product(threads, mapped, basis, simd.AB)
	for i := range z.Rows {
		floats.AddScaled(out.Row(i), m.outside, z.Row(i))
	}
	return out
}
