package prep

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
)

// DefaultBins is the feature count of the lung cancer spectra in Mwebaze et al. (2010).
const DefaultBins = 3696

func checkCrop(args []float64) error {
	if args[0] == fromData {
		return errors.New("name the range to keep, or at least its start")
	}
	return nil
}

func checkCutOut(args []float64) error {
	if args[0] == fromData || args[1] == fromData {
		return errors.New("name both ends of the range to leave out")
	}
	return nil
}

// Position gives a column's place on the axis or, without one, its 1-based number.
func (c Columns) Position(j int) float64 {
	if c.Axis == nil {
		return float64(j + 1)
	}
	return c.Axis[j]
}

// between gives the first column in a closed range of positions, and the one after the last.
func (c Columns) between(bounds []float64) (start, end int, err error) {
	first, last := c.Position(0), c.Position(c.Count-1)
	// Wavenumbers are often written falling.
	from, to := slices.Min(bounds), slices.Max(bounds)
	if c.Axis == nil && (from < first || to > last || from != math.Trunc(from) || to != math.Trunc(to)) {
		return 0, 0, fmt.Errorf("the data has no axis, so the bounds must be feature numbers from 1 to %d", c.Count)
	}
	start = sort.Search(c.Count, func(j int) bool { return c.Position(j) >= from })
	end = sort.Search(c.Count, func(j int) bool { return c.Position(j) > to })
	if start == end {
		return 0, 0, fmt.Errorf("no feature lies in that range; the axis runs from %g to %g", first, last)
	}
	return start, end, nil
}

// buildCrop keeps a range.
func buildCrop(s *Stage) error {
	if s.Args[1] == fromData {
		s.Args[1] = min(max(s.In.Position(s.In.Count-1), s.Args[0]), largest)
	}
	start, end, err := s.In.between(s.Args)
	s.keep([2]int{start, end})
	return err
}

// buildCutOut leaves a range out.
func buildCutOut(s *Stage) error {
	start, end, err := s.In.between(s.Args)
	if end-start == s.In.Count {
		return errors.New("every feature lies in that range, so none would be left")
	}
	s.keep([2]int{0, start}, [2]int{end, s.In.Count})
	return err
}

// keep makes the stage copy some rising ranges of columns: each from its first up to, but without, its second.
func (s *Stage) keep(ranges ...[2]int) {
	var columns []int
	for _, r := range ranges {
		for j := r[0]; j < r[1]; j++ {
			columns = append(columns, j)
		}
	}
	s.Out = s.In.pick(columns)
	s.kernel = func(dst, src, _ []float64) error {
		for _, r := range ranges {
			dst = dst[copy(dst, src[r[0]:r[1]]):]
		}
		return nil
	}
	s.Matrix = func() (bands []Band) {
		for _, j := range columns {
			bands = append(bands, Band{j, []float64{1}})
		}
		return bands
	}
}

// buildBin averages runs of neighbouring features. Bins are placed by the mean of their axis
// positions or, without an axis, named after their first and last feature.
func buildBin(s *Stage) error {
	in := s.In
	if s.Args[0] == fromData {
		s.Args[0] = float64(min(DefaultBins, in.Count))
	}
	count := int(s.Args[0])
	if count > in.Count {
		return fmt.Errorf("can't make %d bins of %d features", count, in.Count)
	}
	s.kernel = keepingFlat(func(dst, src, _ []float64) error {
		bin(dst, src)
		return nil
	})
	s.Matrix = func() []Band { return binMatrix(count, in.Count) }
	if count == in.Count {
		return nil
	}
	s.Out = Columns{Count: count}
	if in.Axis != nil {
		s.Out.Axis = make([]float64, count)
		bin(s.Out.Axis, in.Axis)
		for b := 1; b < count; b++ {
			s.Out.Axis[b] = max(s.Out.Axis[b], s.Out.Axis[b-1]) // rounding must not undo the order
		}
	} else if in.Names != nil {
		for b := range count {
			first, last := binEnds(b, count, in.Count)
			s.Out.Names = append(s.Out.Names, in.Names[first]+".."+in.Names[last])
		}
	}
	return s.Out.validate()
}

// binEnds gives the first and the last feature that bin b overlaps.
func binEnds(b, bins, features int) (first, last int) {
	return b * features / bins, ((b+1)*features - 1) / bins
}

// binMatrix weighs each feature by its overlap with a bin, in the units of the function bin.
func binMatrix(bins, features int) []Band {
	bands := make([]Band, bins)
	for b := range bands {
		first, last := binEnds(b, bins, features)
		bands[b].First = first
		for j := first; j <= last; j++ {
			overlap := min((j+1)*bins, (b+1)*features) - max(j*bins, b*features)
			bands[b].Weights = append(bands[b].Weights, float64(overlap)/float64(features))
		}
	}
	return bands
}

// bin gives every bin the same width, len(src)/len(dst) features. A feature on a border is shared
// by its overlap; bins of 6 and of 7 whole features would differ in their noise.
func bin(dst, src []float64) {
	// In these units a feature is len(dst) wide and a bin len(src), so borders are exact.
	feature, width := len(dst), len(src)
	b, room, sum := 0, width, 0.0
	for _, v := range src {
		if room > feature {
			sum += v * float64(feature)
			room -= feature
			continue
		}
		dst[b] = (sum + v*float64(room)) / float64(width)
		over := feature - room
		b++
		room = width - over
		sum = v * float64(over)
	}
}
