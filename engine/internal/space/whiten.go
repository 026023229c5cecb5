package space

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// scatter is what a whitening is fitted to, in some coordinates of the standardised features.
type scatter[T simd.Float] struct {
	// covariance has at least its upper triangle.
	covariance simd.Matrix[T]
	// between has a row for each class: its mean's departure from the centre, times the root of its share. It has
	// no rows unless the whitening is within the classes.
	between simd.Matrix[T]
	drifts  simd.Matrix[T]
}

// classWeights gives the combinations that make a scatter's between, of the centred fitted rows in some order.
func (s *Space) classWeights(rows []int) dense.Matrix {
	classes := dataset.Pick(s.given.ClassOf, rows)
	if classes == nil {
		return dense.Matrix{}
	}
	counts := make([]float64, slices.Max(classes)+1)
	for _, class := range classes {
		counts[class]++
	}
	weights := dense.New(len(counts), s.Fitted)
	for i, class := range classes {
		weights.Row(class)[i] = 1 / math.Sqrt(counts[class]*float64(s.Fitted))
	}
	return weights
}

func squaredSize[T simd.Float](m simd.Matrix[T]) (sum float64) {
	row := make([]float64, m.Cols)
	for i := range m.Rows {
		simd.Convert(row, m.Row(i))
		sum += floats.Dot(row, row)
	}
	return sum
}

// whitensInFloat32 reports whether a whitening of so many rows and coordinates is worth the lower precision, and has a
// ridge well above that rounding. What error there is only makes it a slightly different whitening: training and
// mapping back use the same one.
func (r Recipe) whitensInFloat32(rows, coordinates int) bool {
	const large, leastShare = 1 << 28, 2e-5 // multiplications for the covariance; the ridge's share of its trace
	return r.Whiten && r.Centred && !r.Float64 && rows*coordinates*coordinates >= large &&
		r.Ridge >= max(0.1, leastShare*float64(coordinates))
}

// invert turns the covariance of a cloud into A, which divides each principal direction by √(s² + Ridge·mean s²),
// up to a rotation. It gives the whitened cloud's variance.
func (of scatter[T]) invert(s *Space, variance float64) float64 {
	covariance := of.covariance
	ridge := s.Ridge * max(variance-squaredSize(of.between), graph.LeastWithin*variance) / float64(s.Rank)
	if of.between.Rows > 0 {
		dense.UpdateUpper(s.threads, covariance, of.between, of.between, simd.AtB, simd.Minus)
	}
	if of.drifts.Rows > 0 {
		dense.UpdateUpper(s.threads, covariance, of.drifts, of.drifts, simd.AtB, simd.Plus)
	}
	for i := range covariance.Rows {
		covariance.Row(i)[i] += T(ridge)
	}
	dense.Cholesky(s.threads, covariance)
	dense.InvertUpper(s.threads, covariance)
	s.rest = 1 / math.Sqrt(ridge)
	whitenedSize := func(m simd.Matrix[T]) float64 {
		if m.Rows == 0 {
			return 0
		}
		whitened := dense.Zeros[T](m.Rows, m.Cols)
		dense.Update(s.threads, whitened, m, covariance, simd.AB, simd.Set)
		return squaredSize(whitened)
	}
	return float64(covariance.Rows) - ridge*squaredSize(covariance) + whitenedSize(of.between) - whitenedSize(of.drifts)
}

// fitWhitening fits A to the scatter of a cloud, and describes the whitened cloud.
func (of scatter[T]) fitWhitening(s *Space, c cloud) cloud {
	c.variance = of.invert(s, c.variance)
	s.whiten = dense.NewUpper(of.covariance)
	if c.centre != nil {
		s.whiten.Multiply(1, dense.Of(c.centre, len(c.centre)))
	}
	return c
}
