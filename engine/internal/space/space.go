// Package space gives the coordinates that runs train in, and maps what they learn back to features.
//
// Matrices have a row per sample or prototype. A sample x that the Geometry has admitted goes through
//
//	z = (x - Mean)∘Scale    standardised features, if the geometry is centred
//	c = z·Bᵀ                in the span of the fitted rows, if they are fewer than the features
//	u = Gain·c·A            whitened, and scaled to a mean squared length of 1
//
// B is orthonormal, and A is upper triangular with A·Aᵀ = (covariance + ridge)⁻¹. All of these are
// fitted on the fitted rows alone, and in float64 unless A is large and has a wide ridge. Positive samples
// only have a Gain, to a mean sum of 1.
package space

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Recipe says how to make a space.
type Recipe struct {
	Geometry
	ZScore, Whiten bool
	// Ridge times the covariance's mean eigenvalue is added to it, before it whitens.
	Ridge float64
	// Curves says that the features share a unit, as the points of a spectrum do.
	Curves bool
	// Reduce trains in the span of the fitted rows.
	Reduce bool
	// FindSpan asks for that span, and its rank, even where nothing else needs them.
	FindSpan bool
	// EstimateMoments takes the origin and the gain from a few rows, for runs whose result they don't affect.
	EstimateMoments bool
	// MayDefer says that the runs would rather whiten their Ω in each step than have every row whitened.
	MayDefer bool
	// Float64 is the table's precision.
	Float64 bool
	// Unrounded keeps all digits of z-scores and of samples of length 1. Otherwise they are rounded to
	// float32 at once. The last digits, which depend on the data's unit, then can't reach the whitening,
	// and a long training can't blow them up.
	Unrounded bool
}

// Rows are the samples that a space is made of.
type Rows struct {
	Samples source.Samples
	// Source, if set, is the same only for the same Samples. It lets spaces share one copy of them.
	Source string
	// List has the rows of the table. The space is fitted to the first Fitted of them.
	List   []int
	Fitted int
	// Scored lists further rows, which a reduced space will have Located.
	Scored []int
	// ClassOf, if set, gives each sample's class, and the covariance is that within the classes.
	ClassOf []int
	// Drifts has a row for each way in which samples may be disturbed. A whitening takes each to be a further
	// source of variance.
	Drifts dense.Matrix
}

// InSpan reports whether a space of so many fitted rows and features is made from the rows' span.
func (r Recipe) InSpan(fitted, features int) bool {
	// Finding the span of many samples costs more than it saves, unless the features are far more.
	gains := fitted <= 512 || 3*fitted <= features
	return r.Rotatable && fitted <= features && (r.Reduce && gains || r.Whiten || r.FindSpan)
}

// Space is a set of samples in training coordinates.
type Space struct {
	Recipe
	// Table holds the samples. Of its columns, those past Coordinates are 0.
	Table       *program.Table
	Coordinates int
	// Deferred, if set, is what the table has yet to be multiplied by: the whitening and the gain.
	Deferred *program.Table
	// Fitted is the number of the table's first rows that the space was fitted to.
	Fitted int
	// Rank is the dimension of the fitted rows, or a bound on it if their span was not needed.
	Rank int
	// Drifts counts the dimensions, at most, that drifts add to those of the fitted rows.
	Drifts int
	// DriftRows has those drifts in the table's coordinates, if the space is not whitened.
	DriftRows dense.Matrix
	// Mean, Scale and Limit standardise the features, as in a Scaling. Deviations are theirs over the fitted rows.
	Mean, Scale, Limit, Deviations []float64
	// Gain is the factor from the units that a user would expect to those of the table.
	Gain float64
	// Reference is set for spectra that are so alike that float32 must work with their differences.
	Reference []float64

	given Rows
	// samples are the given ones as the geometry admits them.
	samples source.Samples
	threads parallel.Threads
	// drifts are the given ones, standardised.
	drifts dense.Matrix
	// span is set if the rows are fewer than the features, and the recipe needed it.
	span *span
	// placeOf gives the place of each row that is Located. Those after the fitted ones have a row of others, and
	// the length of what lies outside the span.
	placeOf map[int]int
	others  dense.Matrix
	outside []float64
	// whiten is A, and rest is what stands for it outside the span. Without whitening A is nil.
	whiten dense.Upper
	rest   float64
	// widen makes A from Deferred, which is A over deferredGain.
	widen        sync.Once
	deferredGain float64
	// spanning is set if many rows yet lie in a subspace: its rows span that.
	spanning dense.Matrix
}

// rowsAtATime is how many samples are read into float64 together.
const rowsAtATime = 96

// tameOtherRows bounds the rows that were not fitted. A wild one's distances would not be finite, and
// would then spoil a sum even with a weight of 0.
func (s *Space) tameOtherRows() {
	const farthest = 1e6 // times a fitted row's length
	row := make([]float64, s.Table.Cols)
	for i := s.Fitted; i < s.Table.Rows; i++ {
		s.Table.Row(row, i)
		if floats.Dot(row, row) <= farthest*farthest {
			continue
		}
		for j, v := range row {
			row[j] = min(max(v, -farthest), farthest)
			if math.IsNaN(v) {
				row[j] = 0
			}
		}
		s.Table.SetRow(i, row)
	}
}

// DropTable frees the samples once training is over, and nothing may read them afterwards. Mapping
// back does not need them.
func (s *Space) DropTable() {
	discard(s.Table.F32)
	discard(s.Table.F64)
	s.Table = nil
}

// Reduced reports whether the table's coordinates are those of the span.
func (s *Space) Reduced() bool { return s.span != nil && s.Reduce }

// Combine gives linear combinations of the table's first rows, one for each row of coefficients.
func (s *Space) Combine(threads parallel.Threads, coefficients dense.Matrix) dense.Matrix {
	count, combined := coefficients.Rows, coefficients.Cols
	if t := s.Table; t.F64 != nil {
		rows := dense.Matrix{Data: t.F64, Rows: combined, Cols: s.Coordinates, Stride: t.Stride}
		return dense.Product(threads, coefficients, rows, simd.AB)
	}
	sums := dense.Zeros[float32](count, s.Coordinates)
	rows := singles(s.Table, combined, s.Coordinates)
	dense.Update(threads, sums, dense.Converted[float32](coefficients), rows, simd.AB, simd.Set)
	return s.completed(threads, sums)
}

// Pick gives the rows at some places of the table, in the coordinates of training.
func (s *Space) Pick(places []int) dense.Matrix {
	x := dense.New(len(places), s.Coordinates)
	for i, place := range places {
		s.Table.Row(x.Row(i), place)
	}
	if s.Deferred == nil {
		return x
	}
	return s.completed(s.threads, dense.Converted[float32](x))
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
