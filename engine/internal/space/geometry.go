package space

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Geometry is what may and must be done to a model's samples. It follows from the distance's properties.
type Geometry struct {
	// Positive refuses a negative value.
	Positive bool
	// Normalised scales each sample to a size of 1, which the distance is blind to. The size is the sum
	// of a Positive sample, and the length of any other.
	Normalised bool
	// Centred puts the origin at the training rows' mean.
	Centred bool
	// Rotatable says that all orthonormal bases are alike to the model.
	Rotatable bool
}

// GeometryOf gives a model's geometry. Z-scores are centred whatever the distance, and their sizes
// are left as they are.
func GeometryOf(m graph.Model, zscore bool) Geometry {
	invariant := m.Distance.InvariantUnder(m.Metric)
	return Geometry{
		Positive:   m.Distance.Domain != graph.Real,
		Normalised: invariant.Has(graph.Scale) && !zscore,
		Centred:    invariant.Has(graph.Shift) || zscore,
		Rotatable:  invariant.Has(graph.Rotation),
	}
}

// MostRank bounds the dimension of the span of so many samples. Centring takes one away.
func (g Geometry) MostRank(samples, features int) int {
	if g.Centred {
		samples--
	}
	return max(min(samples, features), 1)
}

// RefusesZero reports whether a sample of zeros has no distance from any other.
func (g Geometry) RefusesZero() bool { return g.Positive || g.Normalised }

// Admit gives the samples as the distance takes them, and refuses those that it can't take.
func (g Geometry) Admit(samples source.Samples) source.Samples {
	if !g.RefusesZero() {
		return samples
	}
	return samples.Then(g.admit)
}

func (g Geometry) admit(x []float64) error {
	if g.Positive {
		if j := slices.IndexFunc(x, func(v float64) bool { return v < 0 }); j >= 0 {
			return usage.Errorf("feature %d is negative, which a divergence can't take: "+
				"use {preprocess} clip+tic, or {distance} euclidean", j+1)
		}
	}
	size := g.size(x)
	switch {
	case !(size > 0):
		return errors.New("the sample is all zero, so this distance can't compare it with another: remove it")
	case math.IsInf(size, 0):
		return errors.New("its values are far too large")
	case g.Normalised:
		floats.Scale(1/size, x)
	}
	return nil
}

func (g Geometry) size(x []float64) float64 {
	if g.Positive {
		return floats.Sum(x)
	}
	return math.Sqrt(floats.Dot(x, x))
}
