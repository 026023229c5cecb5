package prep

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A step that subtracts a row from itself leaves rounding errors, which a later step or a distance would scale
// up to a spectrum. So such a step refuses the row, and one that averages keeps a flat row exactly flat.

var errOnlyBaseline = errors.New("the row is flat or a bare baseline, so nothing is left of it")

type kernel = func(dst, src, work []float64) error

func isFlat(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return v != x[0] })
}

// refuseBareBaselines makes a stage refuse a row of which it leaves no more than rounding could. That is the
// given share of the row's magnitude.
func (s *Stage) refuseBareBaselines(rounding float64) {
	s.Rounding = rounding
	subtract := s.kernel
	s.kernel = func(dst, src, work []float64) error {
		if isFlat(src) {
			return errOnlyBaseline
		}
		magnitude := floats.Norm(src, 1)
		if err := subtract(dst, src, work); err != nil {
			return err
		}
		if finite(magnitude) && floats.Norm(dst, 1) <= rounding*magnitude {
			return errOnlyBaseline
		}
		return nil
	}
}

// keepingFlat spares a flat row the rounding errors of a kernel that averages.
func keepingFlat(average kernel) kernel {
	return func(dst, src, work []float64) error {
		if !isFlat(src) {
			return average(dst, src, work)
		}
		copy(dst, src)
		return nil
	}
}
