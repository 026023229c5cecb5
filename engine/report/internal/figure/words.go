package figure

import (
	"math"
	"strconv"
)

// Undefined stands for a number that is NaN.
const Undefined = "–"

// Decimals gives a number to so many places.
func Decimals[F ~float64](v F, places int) string {
	if math.IsNaN(float64(v)) {
		return Undefined
	}
	return strconv.FormatFloat(float64(v), 'f', places, 64)
}

// Percent gives a share to a tenth of a percent.
func Percent[F ~float64](share F) string {
	if math.IsNaN(float64(share)) {
		return Undefined
	}
	return Decimals(100*share, 1) + "%"
}

// Rounded gives three significant digits, and all of a whole part that is not too long.
func Rounded(v float64) string {
	if size := math.Abs(v); size >= 100 && size < 1e6 {
		return Decimals(v, 0)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// ShortNames makes names fit an axis or a legend, and keeps them apart.
func ShortNames(names []string) []string { return Shorten(names, 28) }
