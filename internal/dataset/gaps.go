package dataset

import (
	"fmt"
	"math"
	"slices"
	"sort"
)

// MostBridged is the number of neighbouring points of a model's spectrum that may be filled in. More would
// hide a whole peak.
const MostBridged = 3

// CheckGaps refuses a rising axis that has no points where the model's axis needs some.
func CheckGaps(axis, model []float64) error {
	ahead := model
	for i := 1; i < len(axis); i++ {
		low, high := axis[i-1], axis[i]
		for len(ahead) > 0 && ahead[0] <= low {
			ahead = ahead[1:]
		}
		// This spares an ordinary step the searches.
		if (len(ahead) <= MostBridged || ahead[MostBridged] >= high) && high-low <= MostBridged*stepBeside(axis, i) {
			continue
		}
		// A point this near to one of the axis differs from it by the rounding of a file.
		margin := min(high-low, stepBeside(axis, i)) / 20
		between := pointsBetween(model, low+margin, high-margin)
		if between > MostBridged {
			return fmt.Errorf("the axis has no point between %g and %g, where the model has %d; "+
				"at most %d in a row are interpolated", low, high, between, MostBridged)
		}
		// A model of a few chosen points has no more than one in a wide gap.
		reach := (MostBridged + 1) * stepBeside(axis, i) / 2
		if between > 0 && pointsBetween(model, low+reach, high-reach) > 0 {
			return fmt.Errorf("the axis has a gap from %g to %g, where the model needs values", low, high)
		}
	}
	return nil
}

// stepBeside gives the larger of the steps before and after the one that ends at point i, or infinity for none.
func stepBeside(axis []float64, i int) float64 {
	step := 0.0
	if i > 1 {
		step = axis[i-1] - axis[i-2]
	}
	if i+1 < len(axis) {
		step = max(step, axis[i+1]-axis[i])
	}
	if step == 0 {
		return math.Inf(1)
	}
	return step
}

// pointsBetween counts the points of a rising axis that lie above low and below high.
func pointsBetween(axis []float64, low, high float64) int {
	first := sort.Search(len(axis), func(j int) bool { return axis[j] > low })
	end, _ := slices.BinarySearch(axis, high)
	return max(end-first, 0)
}

// Span is the columns from its first entry up to, but without, its second.
type Span [2]int

// Gaps gives each run of more than MostBridged columns that are missing.
func Gaps(columns int, missing func(j int) bool) (gaps []Span) {
	start := 0
	for j := range columns + 1 {
		if j < columns && missing(j) {
			continue
		}
		if j-start > MostBridged {
			gaps = append(gaps, Span{start, j})
		}
		start = j + 1
	}
	return gaps
}

// IsProfile reports whether an axis samples a curve, so that its steps are mostly like their neighbours. Those
// of a table of peaks are not.
func IsProfile(axis []float64) bool {
	const fewest = 10
	steady := 0
	for j := 2; j < len(axis); j++ {
		before, after := axis[j-1]-axis[j-2], axis[j]-axis[j-1]
		if max(before, after) <= 1.5*min(before, after) {
			steady++
		}
	}
	return len(axis) >= fewest && 3*steady >= 2*(len(axis)-2)
}

// Unbroken cuts a profile's axis where a range has been left out of it.
func Unbroken(axis []float64) (stretches []Span) {
	const gap = 5 // times the step before
	first := 0
	for j := 2; j < len(axis); j++ {
		if axis[j]-axis[j-1] > gap*(axis[j-1]-axis[j-2]) {
			stretches = append(stretches, Span{first, j})
			first = j
		}
	}
	return append(stretches, Span{first, len(axis)})
}
