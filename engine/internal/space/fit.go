package space

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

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

// fitMoments fits Mean, Scale and Limit, and describes the standardised rows.
func (s *Space) fitMoments(fitted []int) (cloud, error) {
	spread, err := spreadOf(s.threads, s.samples, fitted)
	if err != nil {
		return cloud{}, err
	}
	return s.fitSpread(spread, len(fitted))
}

// fitSpread is fitMoments, given the spread of so many rows.
func (s *Space) fitSpread(spread spread, rows int) (c cloud, err error) {
	s.Deviations = spread.deviation
	if s.ZScore {
		s.Scale, s.Limit = spread.zScores(rows, s.Curves)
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
	if s.Drifts > 0 {
		s.drifts = dense.Clone(s.given.Drifts)
	}
	for i := 0; i < s.Drifts && s.ZScore; i++ {
		floats.Mul(s.drifts.Row(i), s.Scale)
	}
	return c, nil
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
