// Package space gives the coordinates that runs train in, and maps what they learn back to features.
//
// Matrices have a row per sample or prototype. A Euclidean space takes a sample x through
//
//	z = (x - Mean)∘Scale    standardised features
//	c = z·Bᵀ                in the span of the fitted rows, if they are fewer than the features
//	u = Gain·c·A            whitened, and scaled to a mean squared length of 1
//
// B is orthonormal, and A is upper triangular with A·Aᵀ = (covariance + ridge)⁻¹. All of these are
// fitted in float64, on the fitted rows alone.
package space

import (
	"context"
	"runtime"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Source is samples whose preparation may fail.
type Source struct {
	Features int
	// Row copies a sample into dst. It is safe for concurrent use.
	Row func(dst []float64, sample int) error
}

// Geometry is what a distance needs of its samples.
type Geometry uint8

// The geometries.
const (
	// Rotatable is Euclidean, with a metric to which all orthonormal bases are alike.
	Rotatable Geometry = iota
	// Aligned is Euclidean along the features.
	Aligned
	// Simplex has samples that are not negative, and sum to 1.
	Simplex
	// Positive has samples that are not negative.
	Positive
)

// Recipe says how to make a space.
type Recipe struct {
	Geometry       Geometry
	ZScore, Whiten bool
	// Reduce trains in the span of the fitted rows.
	Reduce bool
	// FindSpan asks for that span, and its rank, even where nothing else needs them.
	FindSpan bool
	// Rough says that the origin and the gain only serve float32, and need not be exact.
	Rough   bool
	Float64 bool
}

// Space is a set of samples in training coordinates.
type Space struct {
	Recipe
	// Table holds the samples. Of its columns, those past Coordinates are 0.
	Table       *program.Table
	Coordinates int
	// Rank is the dimension of the fitted rows, or a bound on it if their span was not needed.
	Rank int
	// Mean and Scale standardise the features. A divergence has neither. Scale is nil without ZScore,
	// and 0 for a constant feature.
	Mean, Scale []float64
	// Gain is the factor from the units that a user would expect to those of the table.
	Gain float64
	// Reference is set for spectra that are so alike that float32 must work with their differences.
	Reference []float64

	source  Source
	threads parallel.Threads
	// span is set if the rows are fewer than the features, and the recipe needed it.
	span *span
	// whiten is A, and rest is what stands for it outside the span. Without whitening A is nil.
	whiten dense.Upper
	rest   float64
	// spanning is set if many rows yet lie in a subspace: its rows span that.
	spanning dense.Matrix
}

// rowsAtATime is how many samples are read into float64 together.
const rowsAtATime = 96

// New fits a space to the first fitted of the given samples, and puts them all in its table.
func New(ctx context.Context, threads parallel.Threads, source Source, samples []int, fitted int, recipe Recipe) (*Space, error) {
	s := &Space{Recipe: recipe, source: source, threads: threads, Coordinates: source.Features, Gain: 1, rest: 1}
	s.Rank = max(min(fitted-1, source.Features), 1)
	if recipe.Geometry >= Simplex {
		return s, s.fillWithSpectra(samples, fitted)
	}
	wide := fitted <= source.Features
	// Finding the span of many samples costs more than it saves, unless the features are far more.
	gains := fitted <= 512 || 3*fitted <= source.Features
	if recipe.Geometry == Rotatable && wide && (recipe.Reduce && gains || recipe.Whiten || recipe.FindSpan) {
		return s, s.fillFromSpan(samples, fitted)
	}
	return s, s.fillFromFeatures(ctx, samples, fitted)
}

// DropTable frees the samples once training is over. Mapping back does not need them.
func (s *Space) DropTable() {
	large := s.Table.Rows*s.Table.Cols > 16<<20
	if s.Table = nil; large {
		runtime.GC() // so that the model can take their memory
	}
}

// Reduced reports whether the table's coordinates are those of the span.
func (s *Space) Reduced() bool { return s.span != nil && s.Reduce }

// Combine gives linear combinations of the table's first rows, one for each row of coefficients.
func (s *Space) Combine(threads parallel.Threads, coefficients dense.Matrix) dense.Matrix {
	t := s.Table
	if t.F64 != nil {
		return dense.Product(threads, coefficients, dense.Matrix{Data: t.F64, Rows: coefficients.Cols, Cols: s.Coordinates, Stride: t.Stride}, simd.AB)
	}
	view := func(t *program.Table, rows, cols int) simd.Matrix[float32] {
		return simd.Matrix[float32]{Data: t.F32, Rows: rows, Cols: cols, Stride: t.Stride}
	}
	left, sums := program.NewTable(coefficients.Rows, coefficients.Cols, false), program.NewTable(coefficients.Rows, s.Coordinates, false)
	for i := range left.Rows {
		left.SetRow(i, coefficients.Row(i))
	}
	dense.Update(threads, view(sums, sums.Rows, sums.Cols), view(left, left.Rows, left.Cols), view(t, left.Cols, sums.Cols), simd.AB, simd.Set)
	combined := dense.New(sums.Rows, sums.Cols)
	for i := range sums.Rows {
		sums.Row(combined.Row(i), i)
	}
	return combined
}

// Basis gives an orthonormal basis of the fitted rows' span, in the table's coordinates.
func (s *Space) Basis() dense.Matrix {
	switch {
	case s.span != nil && !s.Reduce:
		return s.span.basis(s)
	case s.spanning.Rows > 0 && s.Whiten:
		whitened := dense.Clone(s.spanning)
		s.whiten.Multiply(1, whitened)
		return dense.Orthonormal(whitened, s.Rank)
	case s.spanning.Rows > 0:
		return dense.Orthonormal(s.spanning, s.Rank)
	}
	return dense.Identity(s.Rank, s.Coordinates)
}
