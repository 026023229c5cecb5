package prep

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Negligible is the share of a row's magnitude below which a divisor is taken for rounding error.
const Negligible = 1e-12

var (
	errAllZero      = errors.New("all values are zero, so the row can't be normalised")
	errFlat         = errors.New("all values are equal, so the row has no spread to divide by")
	errUncorrelated = errors.New(
		"the row is uncorrelated with the mean of the training rows, so it has no scale to correct")
)

// buildTIC divides by the total ion current, the row's sum.
func buildTIC(s *Stage) error {
	s.kernel = func(dst, src, _ []float64) error {
		sum, magnitude := floats.Sum(src), floats.Norm(src, 1)
		switch {
		case !finite(sum) || !finite(magnitude):
			return cmp.Or(s.In.requireFinite(src), errTooLarge)
		case magnitude == 0:
			return errAllZero
		case sum <= Negligible*magnitude:
			return errors.New("the values sum to 0 or less; area normalises rows of either sign, such as derivatives")
		case !finite(1 / sum):
			return errTooLarge
		}
		floats.ScaleTo(dst, 1/sum, src)
		return nil
	}
	return nil
}

// buildArea divides by the area under |x| by the trapezoid rule, over the axis if there is one.
func buildArea(s *Stage) error {
	axis := s.In.Axis
	if s.In.Count < 2 || axis != nil && axis[0] == axis[len(axis)-1] {
		return errors.New("an area needs features at 2 or more positions")
	}
	s.kernel = func(dst, src, _ []float64) error {
		area := 0.0
		for j := 1; j < len(src); j++ {
			height := math.Abs(src[j-1]) + math.Abs(src[j])
			if axis != nil {
				height *= axis[j] - axis[j-1]
			}
			area += height
		}
		switch {
		case area == 0:
			return errAllZero
		case !finite(area):
			return errTooLarge
		}
		floats.ScaleTo(dst, 2/area, src)
		return nil
	}
	return nil
}

// centre writes src less its mean to dst, and returns that mean and the length of dst.
func centre(dst, src []float64) (mean, length float64, err error) {
	n := float64(len(src))
	// Measured from its first value, a flat row has exactly its value as its mean.
	first := src[0]
	copy(dst, src)
	floats.AddConst(-first, dst)
	shift := floats.Sum(dst) / n
	floats.AddConst(-shift, dst)
	mean = first + shift
	length = math.Sqrt(floats.Dot(dst, dst))
	switch {
	case !finite(length):
		err = errTooLarge
	case length <= Negligible*math.Abs(mean)*math.Sqrt(n):
		err = errFlat
	}
	return mean, length, err
}

// buildSNV gives the standard normal variate: (x - mean) / sd, with n - 1 in the sd.
func buildSNV(s *Stage) error {
	if s.In.Count < 2 {
		return errors.New("a spread needs 2 or more features")
	}
	s.kernel = func(dst, src, _ []float64) error {
		_, length, err := centre(dst, src)
		if err != nil {
			return err
		}
		floats.Scale(math.Sqrt(float64(len(dst)-1))/length, dst)
		return nil
	}
	return nil
}

// buildMSC gives multiplicative scatter correction: (x - a) / b, where a + b·reference is the
// least-squares fit to x.
func buildMSC(s *Stage) error {
	reference := make([]float64, len(s.Fitted))
	level, referenceLength, err := centre(reference, s.Fitted)
	if errors.Is(err, errFlat) {
		return errors.New("the mean of the training rows is flat, so it can't serve as the reference")
	}
	if err != nil {
		return err
	}
	floats.Scale(1/referenceLength, reference)
	s.kernel = func(dst, src, _ []float64) error {
		_, length, err := centre(dst, src)
		if err != nil {
			return err
		}
		along := floats.Dot(dst, reference)
		if math.Abs(along) <= Negligible*length {
			return errUncorrelated
		}
		floats.Scale(referenceLength/along, dst)
		floats.AddConst(level, dst)
		return nil
	}
	return nil
}
