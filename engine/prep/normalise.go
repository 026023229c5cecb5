package prep

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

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
// least-squares fit to x. In its extended form a is a polynomial over the axis.
func buildMSC(s *Stage) (err error) {
	if len(s.Args) > 0 {
		if s.Trends, err = trendsOf(s.In, int(s.Args[0])); err != nil {
			return err
		}
	}
	reference := make([]float64, len(s.Fitted))
	level, whole, err := centre(reference, s.Fitted)
	baseline := slices.Clone(reference)
	referenceLength := detrend(reference, s.Trends)
	if errors.Is(err, errFlat) || err == nil && referenceLength <= BareTrend*whole {
		return errors.New("the mean of the training rows is flat or a bare baseline, so it can't serve as the reference")
	}
	if err != nil {
		return err
	}
	floats.Sub(baseline, reference)
	floats.AddConst(level, baseline)
	floats.Scale(1/referenceLength, reference)
	s.kernel = func(dst, src, _ []float64) error {
		_, length, err := centre(dst, src)
		if err != nil {
			return err
		}
		if s.Trends != nil && detrend(dst, s.Trends) <= BareTrend*length {
			return errOnlyBaseline
		}
		along := floats.Dot(dst, reference)
		if math.Abs(along) <= Negligible*length {
			return errUncorrelated
		}
		floats.Scale(referenceLength/along, dst)
		floats.Add(dst, baseline)
		return nil
	}
	return nil
}

// BareTrend is the share of a centred row's length below which what emsc's polynomial leaves is rounding error.
const BareTrend = 1e-9

// detrend takes a row's part along some orthonormal trends away, and gives the length of the rest.
func detrend(row []float64, trends [][]float64) float64 {
	for _, trend := range trends {
		floats.AddScaled(row, -floats.Dot(row, trend), trend)
	}
	return math.Sqrt(floats.Dot(row, row))
}

// trendsOf gives the orthonormal polynomials of the columns' positions, from the first order up.
func trendsOf(in Columns, order int) ([][]float64, error) {
	first, width := in.Position(0), in.Position(in.Count-1)-in.Position(0)
	trends := [][]float64{slices.Repeat([]float64{1 / math.Sqrt(float64(in.Count))}, in.Count)}
	for k := range order {
		next := make([]float64, in.Count)
		for j := range next {
			next[j] = trends[k][j] * (2*(in.Position(j)-first)/width - 1)
		}
		detrend(next, trends) // once more below, for what rounding has left
		length := detrend(next, trends)
		if !(length > BareTrend) {
			return nil, fmt.Errorf("the features lie at too few positions for a polynomial of order %d", order)
		}
		floats.Scale(1/length, next)
		trends = append(trends, next)
	}
	return trends[1:], nil
}
