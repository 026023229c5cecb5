package space

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// cloud is how the fitted rows lie, at some stage on their way to the table.
type cloud struct {
	// centre is their mean, or nil if they are centred.
	centre []float64
	// variance is their mean squared distance from that.
	variance float64
	// mostRank is the dimensions that they would fill if all features that vary were independent.
	mostRank int
}

// gain scales the rows to a mean squared length of 1.
func (c cloud) gain() float64 { return 1 / math.Sqrt(c.variance+floats.Dot(c.centre, c.centre)) }

// fitMoments fits Mean, Scale and Limit, and describes the standardised rows.
func (s *Space) fitMoments(samples source.Samples, fitted []int) (c cloud, err error) {
	spread, err := spreadOf(s.threads, samples, fitted)
	if err != nil {
		return c, err
	}
	s.Deviations = spread.deviation
	if s.ZScore {
		s.Scale, s.Limit = spread.zScores(len(fitted), s.Curves)
	}
	for j, d := range spread.deviation {
		if d == 0 {
			continue
		}
		c.mostRank++
		if s.ZScore {
			d *= s.Scale[j]
		}
		c.variance += d * d
	}
	if c.mostRank == 0 {
		return c, errors.New("all training samples are the same: no feature varies")
	}
	c.mostRank += s.Drifts
	if s.Centred {
		s.Mean = spread.mean
	} else {
		c.centre = spread.mean
		c.mostRank++
	}
	for i := 0; i < s.Drifts && s.ZScore; i++ {
		floats.Mul(s.drifts.Row(i), s.Scale)
	}
	return c, nil
}

// scatter is what a whitening is fitted to, in some coordinates of the standardised features.
type scatter struct {
	// covariance has at least its upper triangle.
	covariance dense.Matrix
	// between has a row for each class: its mean's departure from the centre, times the root of its share. It has
	// no rows unless the whitening is within the classes.
	between dense.Matrix
	drifts  dense.Matrix
}

// classWeights gives the combinations of the centred fitted rows that make a scatter's between.
func (s *Space) classWeights() dense.Matrix {
	if s.classes == nil {
		return dense.Matrix{}
	}
	counts := make([]float64, slices.Max(s.classes)+1)
	for _, class := range s.classes {
		counts[class]++
	}
	weights := dense.New(len(counts), s.Fitted)
	for i, class := range s.classes {
		weights.Row(class)[i] = 1 / math.Sqrt(counts[class]*float64(s.Fitted))
	}
	return weights
}

func squaredSize(m dense.Matrix) (sum float64) {
	for i := range m.Rows {
		sum += floats.Dot(m.Row(i), m.Row(i))
	}
	return sum
}

// fitWhitening turns the scatter of a cloud into A, and describes the whitened cloud. A divides each
// principal direction by √(s² + Ridge·mean s²), up to a rotation.
func (s *Space) fitWhitening(of scatter, c cloud) cloud {
	// Classes whose rows are all alike leave no variance for the ridge to follow.
	const leastWithin = 1e-6
	covariance := of.covariance
	ridge := s.Ridge * max(c.variance-squaredSize(of.between), leastWithin*c.variance) / float64(s.Rank)
	if of.between.Rows > 0 {
		dense.UpdateUpper(s.threads, covariance, of.between, of.between, simd.AtB, simd.Minus)
	}
	if of.drifts.Rows > 0 {
		dense.UpdateUpper(s.threads, covariance, of.drifts, of.drifts, simd.AtB, simd.Plus)
	}
	for i := range covariance.Rows {
		covariance.Row(i)[i] += ridge
	}
	dense.Cholesky(s.threads, covariance)
	dense.InvertUpper(s.threads, covariance)
	s.whiten = dense.NewUpper(covariance)
	s.rest = 1 / math.Sqrt(ridge)
	whitenedSize := func(m dense.Matrix) float64 {
		if m.Rows > 0 {
			s.whiten.Multiply(1, m)
		}
		return squaredSize(m)
	}
	c.variance = float64(covariance.Rows) - ridge*squaredSize(covariance) +
		whitenedSize(of.between) - whitenedSize(of.drifts)
	if c.centre != nil {
		s.whiten.Multiply(1, dense.Of(c.centre, len(c.centre)))
	}
	return c
}

// read fills the rows of dst with the samples, standardised as far as that is fitted.
func (s *Space) read(dst dense.Matrix, rows []int) error {
	for i, row := range rows {
		if row >= s.samples.Count { // the drifts are numbered after the samples
			copy(dst.Row(i), s.drifts.Row(row-s.samples.Count))
			continue
		}
		if err := s.samples.Read(dst.Row(i), row); err != nil {
			return err
		}
		s.standardize(dst.Row(i))
	}
	return nil
}

// standardize is Standardize, with z-scores rounded as the recipe says.
func (s *Space) standardize(x []float64) {
	if s.Unrounded || s.Scale == nil {
		Standardize(x, s.Mean, s.Scale)
	} else {
		mean, scale := s.Mean[:len(x)], s.Scale[:len(x)]
		for j, v := range x {
			x[j] = float64(float32((v - mean[j]) * scale[j]))
		}
	}
	bound(x, s.Limit)
}

func round(x []float64) error {
	for j, v := range x {
		x[j] = float64(float32(v))
	}
	return nil
}
