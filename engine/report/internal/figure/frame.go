package figure

import (
	"math"
)

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Extent gives the least and the greatest finite number, or two zeros if there is none.
func Extent(lists ...Numbers) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, list := range lists {
		for _, v := range list {
			if finite(v) {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	if low > high {
		return 0, 0
	}
	return low, high
}

func (f *Figure) sideways() bool { return f.Y.Names != nil }

// Framed gives the figure with a Range on both axes, so that every drawing of it has the same.
func (f Figure) Framed() Figure {
	x, y := f.seriesRanges()
	if f.sideways() {
		x, y = y, x
	}
	if f.Grid != nil {
		x, y = padded([]Numbers{f.Grid.X}, 0, 0), padded([]Numbers{f.Grid.Y}, 0, 0)
	}
	if n := len(f.X.Names); n > 0 {
		x = []float64{-0.5, float64(n) - 0.5}
	}
	if n := len(f.Y.Names); n > 0 {
		y = []float64{float64(n) - 0.5, -0.5}
	}
	if f.X.Range == nil {
		f.X.Range = x
	}
	if f.Y.Range == nil {
		f.Y.Range = y
	}
	return f
}

// seriesRanges gives the ranges, with margins, of the places along the series and of their values.
func (f Figure) seriesRanges() (placeRange, valueRange []float64) {
	var places, values []Numbers
	margin, headroom := 0.0, 0.04
	onZero := f.X.Zero || f.Y.Zero
	for _, s := range f.Series {
		if f.sideways() {
			s.X, s.Y = s.Y, s.X
		}
		places = append(places, s.X)
		values = append(values, s.Y, s.Low, s.High)
		switch s.Kind {
		case Bars:
			low, high := Extent(s.X)
			places = append(places, Numbers{low - s.Size, high + s.Size})
			onZero = true
		case Points:
			margin = 0.05
		}
	}
	if f.Notes != nil || f.Shades != nil {
		headroom = 0.12
	}
	if onZero {
		values = append(values, Numbers{0})
	}
	valueRange = padded(values, 0.04, headroom)
	if low, high := Extent(values...); onZero && low == 0 && high > 0 {
		valueRange[0] = 0
	}
	return padded(places, margin, margin), valueRange
}

// padded gives the extent of some lists, widened by shares of itself.
func padded(lists []Numbers, below, above float64) []float64 {
	low, high := Extent(lists...)
	if span := high - low; span > 1e-9*math.Abs(high) {
		return []float64{low - below*span, high + above*span}
	}
	pad := 0.1 * math.Abs(high)
	if pad == 0 {
		pad = 1
	}
	return []float64{low - pad, high + pad}
}

// HeightOfRows gives a figure's height that leaves each row its own, as far as a page allows.
func HeightOfRows(rows int, each float64) float64 { return min(55+each*float64(rows), 680) }
