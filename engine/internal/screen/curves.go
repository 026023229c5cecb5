package screen

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
)

const (
	fewestCurvePoints = 20
	rowsToTellCurves  = 48
	// probePairs is the number of places at which a row keeps the means of two neighbouring windows.
	probePairs = 16
)

// smoothness gives the correlation of standardised values with their next neighbours.
func smoothness(values []float64) float64 {
	// In a table of mixed units, two large columns side by side would pass for a peak.
	if slices.ContainsFunc(values, func(v float64) bool { return v*v > 0.5 }) {
		return 0
	}
	first, last := values[0], values[len(values)-1]
	return floats.Dot(values[:len(values)-1], values[1:]) / math.Sqrt((1-first*first)*(1-last*last))
}

// probe keeps the means of pairs of neighbouring windows, all along a row. Windows average some of the noise out.
func probe(pairs, values []float64) {
	width := min(max(len(values)/(2*probePairs), 1), 4)
	for k := range probePairs {
		border := width + (2*k+1)*(len(values)-2*width+1)/(2*probePairs)
		pairs[2*k] = floats.Sum(values[border-width:border]) / float64(width)
		pairs[2*k+1] = floats.Sum(values[border:border+width]) / float64(width)
	}
}

// Curves reports whether the rows are curves, such as spectra. A typical row must be smooth, and the rows must also
// differ from each other smoothly, which they don't in a table whose columns are merely sorted by size.
func (s *Summary) Curves(rows []int) bool {
	if s.probes == nil {
		return false
	}
	rows = source.Evenly(rows, rowsToTellCurves)
	if !(s.typicalSmoothness(rows) > 0.6) {
		return false
	}
	// What moves a whole row, as dilution does, makes distant columns of a table correlate as much as neighbours.
	near := s.correlation(rows, 0)
	return near > 0.9 || near > 0.3 && near > s.correlation(rows, probePairs/4)+0.15
}

// Filling gives the step that suits the missing values of some training rows. It reads only a few of them.
func Filling(samples source.Samples, rows []int) []prep.Step {
	rows = source.Evenly(rows, rowsToTellCurves)
	some := source.Samples{Count: len(rows), Features: samples.Features, Read: func(dst []float64, k int) error {
		return samples.Read(dst, rows[k])
	}}
	// Whoever fits the step meets a row that can't be read too, and reports it.
	if s, err := Summarise(context.Background(), some, 1); err == nil && s.Curves(source.Every(len(rows))) {
		return []prep.Step{{Name: prep.Interpolate}}
	}
	return []prep.Step{{Name: prep.Impute}}
}

func (s *Summary) typicalSmoothness(rows []int) float64 {
	var all []float64
	for _, row := range rows {
		if !s.Flat(row) {
			all = append(all, s.rows[row].smoothness)
		}
	}
	return quantile(all, 0.5)
}

// correlation is the mean correlation over the rows of windows so many probes apart, which for 0 are neighbours.
// It goes by the signs of the changes from one row to another, as Kendall's τ does, so a wild row can't decide it.
func (s *Summary) correlation(rows []int, apart int) float64 {
	agreement, count := 0.0, 0.0
	for i, row := range rows {
		for _, later := range [...]int{1, len(rows) / 3, len(rows) / 2} {
			a, b := s.probes[row], s.probes[rows[(i+later)%len(rows)]]
			for k := range probePairs - apart {
				left, right := 2*k, 2*(k+apart)+1
				if product := (a[left] - b[left]) * (a[right] - b[right]); math.Abs(product) > 0 {
					agreement += math.Copysign(1, product)
					count++
				}
			}
		}
	}
	return math.Sin(math.Pi / 2 * agreement / max(count, 1))
}
