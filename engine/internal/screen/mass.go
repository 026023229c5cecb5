package screen

import (
	"math"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// MassSpectra reports whether some rows of a dataset are raw mass spectra: long curves without negative values, of
// peaks that point upwards, on an axis of m/z.
func (s *Summary) MassSpectra(d *dataset.Dataset, rows []int) bool {
	const fewestPoints, leastTop = 1000, 4
	if len(d.Axis) < fewestPoints || !isMassAxis(d.Axis, d.Units) {
		return false
	}
	some := source.Evenly(rows, rowsToTellCurves)
	top := medianOf(some, func(row int) float64 { return s.rows[row].top })
	negative := medianOf(some, func(row int) float64 { return float64(s.rows[row].negative) })
	return top > leastTop && 100*negative <= float64(s.features) && s.Curves(rows) && dataset.IsProfile(d.Axis)
}

// MassSpectrumSteps gives the usual preprocessing of raw mass spectra of so many points. Bins come first, since all
// later work grows with the points.
func MassSpectrumSteps(points int) string {
	const usual = "clip+sqrt+savgol:5+snip:20+align+tic"
	if points > prep.DefaultBins {
		return prep.Bin + "+" + usual
	}
	return usual
}

// isMassAxis goes by the axis's numbers where its unit is not known.
func isMassAxis(axis []float64, units dataset.Units) bool {
	if units.Axis != "" || units.AxisUnit != "" {
		return units.IsMassSpectrum()
	}
	// Optical spectra that reach so far have broad bands, or fewer points.
	const beyondOptics = 5000
	first, last := axis[0], axis[len(axis)-1]
	return first > 0 && (isByTimeOfFlight(axis) || last > beyondOptics && len(axis) > 2*prep.DefaultBins)
}

// isByTimeOfFlight reports whether the roots of the positions are far more evenly spaced than the positions.
func isByTimeOfFlight(axis []float64) bool {
	half := (len(axis) - 1) / 2
	first, middle, last := axis[0], axis[half], axis[2*half]
	even, root := (first+last)/2, (math.Sqrt(first)+math.Sqrt(last))/2
	return math.Abs(middle-root*root) < (even-root*root)/5
}
