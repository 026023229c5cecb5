package space

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dense"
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

// fitMoments fits Mean and Scale, and describes the standardised rows.
func (s *Space) fitMoments(samples source.Samples, fitted []int) (c cloud, err error) {
	mean, deviation, err := Moments(s.threads, samples, fitted)
	if err != nil {
		return c, err
	}
	if s.ZScore {
		s.Scale = make([]float64, len(mean))
	}
	for j, d := range deviation {
		if d == 0 {
			continue
		}
		c.mostRank++
		if s.ZScore {
			s.Scale[j] = 1 / d
			c.variance++
		} else {
			c.variance += d * d
		}
	}
	if c.mostRank == 0 {
		return c, errors.New("all training samples are the same: no feature varies")
	}
	if s.Centred {
		s.Mean = mean
	} else {
		c.centre = mean
		c.mostRank++
	}
	return c, nil
}

// fitWhitening turns the covariance of a cloud into A, and describes the whitened cloud. A divides each
// principal direction by √(s² + 0.3·mean s²), up to a rotation.
func (s *Space) fitWhitening(covariance dense.Matrix, c cloud) cloud {
	ridge := 0.3 * c.variance / float64(s.Rank)
	for i := range covariance.Rows {
		covariance.Row(i)[i] += ridge
	}
	dense.Cholesky(s.threads, covariance)
	dense.InvertUpper(s.threads, covariance)
	s.whiten = dense.NewUpper(covariance)
	s.rest = 1 / math.Sqrt(ridge)
	c.variance = float64(covariance.Rows)
	for i := range covariance.Rows {
		c.variance -= ridge * floats.Dot(covariance.Row(i), covariance.Row(i))
	}
	if c.centre != nil {
		s.whiten.Multiply(1, dense.Of(c.centre, len(c.centre)))
	}
	return c
}

// read fills the rows of dst with the samples, standardised as far as that is fitted.
func (s *Space) read(dst dense.Matrix, rows []int) error {
	for i, row := range rows {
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
		return
	}
	mean, scale := s.Mean[:len(x)], s.Scale[:len(x)]
	for j, v := range x {
		x[j] = float64(float32((v - mean[j]) * scale[j]))
	}
}

func round(x []float64) error {
	for j, v := range x {
		x[j] = float64(float32(v))
	}
	return nil
}
