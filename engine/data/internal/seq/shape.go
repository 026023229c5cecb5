package seq

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// AllWhole reports whether no value has a fraction.
func AllWhole(values []float64) bool { return Count(values, decimal.IsWhole) == len(values) }

// AllFinite reports whether no value is missing or infinite.
func AllFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}

// Turns counts how often a sequence changes direction or stands still.
func Turns(values []float64) int {
	n := 0
	for i := 1; i < len(values); i++ {
		rises := values[i] > values[i-1]
		if values[i] == values[i-1] || i > 1 && rises != (values[i-1] > values[i-2]) {
			n++
		}
	}
	return n
}

// IsOrdered reports whether a sequence rises or falls at every step.
func IsOrdered(values []float64) bool { return Turns(values) == 0 }

// IsRegular reports whether values, once sorted, are spaced like the points of an instrument's axis.
func IsRegular(values []float64) bool {
	return len(values) >= 5 && SteadySteps(slices.Sorted(slices.Values(values)), 1.15) >= 0.9
}

// SteadySteps gives the share of the steps of a rising sequence that are within a factor of the one before.
func SteadySteps(rising []float64, factor float64) float64 {
	steady := 0
	for i := 2; i < len(rising); i++ {
		a, b := rising[i-1]-rising[i-2], rising[i]-rising[i-1]
		if min(a, b) > 0 && max(a, b) <= factor*min(a, b) {
			steady++
		}
	}
	return float64(steady) / float64(max(len(rising)-2, 1))
}

// IsCounter reports whether values count up from 0 or 1.
func IsCounter(values []float64) bool {
	for i, v := range values {
		if v != values[0]+float64(i) {
			return false
		}
	}
	return len(values) > 1 && (values[0] == 0 || values[0] == 1)
}

// IsSmooth reports whether neighbours differ far less than independent values would, as in a spectrum.
func IsSmooth(values []float64) bool {
	var near, far float64
	for i := 1; i < len(values); i++ {
		near += math.Abs(values[i] - values[i-1])
		far += math.Abs(values[i] - values[(i+len(values)/3)%len(values)])
	}
	return near < 0.3*far
}
