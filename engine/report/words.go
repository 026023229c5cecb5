package report

import (
	"math"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// undefined stands for a number that is NaN.
const undefined = "–"

func decimals[F ~float64](v F, places int) string {
	if math.IsNaN(float64(v)) {
		return undefined
	}
	return strconv.FormatFloat(float64(v), 'f', places, 64)
}

func percent[F ~float64](share F) string {
	if math.IsNaN(float64(share)) {
		return undefined
	}
	return decimals(100*share, 1) + "%"
}

// rounded gives three significant digits, and all of a whole part that is not too long.
func rounded(v float64) string {
	if size := math.Abs(v); size >= 100 && size < 1e6 {
		return decimals(v, 0)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}

// short makes names fit an axis or a legend, and keeps them apart.
func short(names ...string) []string { return figure.Shorten(names, 28) }

func withSD(mean, sd string) string {
	if sd == undefined {
		return mean
	}
	return mean + "\u00a0±\u00a0" + sd
}

func percentSpread(s metrics.Spread) string {
	if sd := percent(s.SD); sd != undefined {
		return withSD(decimals(100*s.Mean, 1), sd)
	}
	return percent(s.Mean)
}
