package space

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
)

// Located gives samples in the table's coordinates, without the Gain, and with one more column: the length of
// what lies outside their span. Distances are then those of the whitened features. It reports whether the space
// has all the rows, as a reduced one has its List and its Scored until the table is dropped.
func (s *Space) Located(rows []int) (samples source.Samples, ok bool) {
	lacks := func(row int) bool { _, has := s.placeOf[row]; return !has }
	if !s.Reduced() || s.Table == nil || slices.ContainsFunc(rows, lacks) {
		return samples, false
	}
	width := s.Table.Cols
	return source.Samples{Count: s.samples.Count, Features: width + 1, Read: func(dst []float64, row int) error {
		clear(dst)
		if place := s.placeOf[row]; place < s.Fitted {
			s.Table.Row(dst[:width], place)
			floats.Scale(1/s.Gain, dst)
		} else {
			copy(dst, s.others.Row(place-s.Fitted))
			dst[width] = s.outside[place-s.Fitted] * s.rest
		}
		return nil
	}}, true
}

// notePlaces records where the rows are: first the fitted ones, and then the others. It leaves out any whose
// coordinates are not finite.
func (s *Space) notePlaces(rows []int) {
	s.placeOf = make(map[int]int, len(rows))
	for place, row := range slices.Backward(rows) {
		if other := place - s.Fitted; other < 0 || source.Finite(s.outside[other], floats.Sum(s.others.Row(other))) {
			s.placeOf[row] = place
		}
	}
}
