package report

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

const mostPeaks = 10

// peak is a column, and the band of columns around it that have at least two thirds of its weight.
type peak struct{ top, first, last int }

// peaks gives the highest peaks along a line, or else the weightiest columns. Among thousands of
// columns a height is the mean over a few, so that a spike of noise ranks low.
func (f features) peaks(weights []float64) []peak {
	var peaks []peak
	var heights []float64
	least, reach := 0.0, 0
	if f.alongLine() {
		least, reach = 0.02*floats.Max(weights), len(weights)/2000
	}
	for j, weight := range weights {
		p, stands := peak{j, j, j}, true
		if f.alongLine() {
			p, stands = peakAt(weights, j)
		}
		if stands && weight > least {
			near := around(weights, j, reach)
			peaks = append(peaks, p)
			heights = append(heights, floats.Sum(near)/float64(len(near)))
		}
	}
	return figure.Pick(peaks, falling(heights)[:min(len(heights), mostPeaks)])
}

func around(weights []float64, j, reach int) []float64 {
	return weights[max(j-reach, 0):min(j+reach+1, len(weights))]
}

// peakAt says whether a dip by a third parts a column from all higher ones. Of equal ones the first stands.
func peakAt(weights []float64, j int) (p peak, stands bool) {
	p = peak{j, j, j}
	// Both sides grow in step, so that a column on a slope is refused at once.
	for grew := true; grew; {
		left := p.first > 0 && weights[p.first-1] >= weights[j]*2/3
		right := p.last+1 < len(weights) && weights[p.last+1] >= weights[j]*2/3
		if left && weights[p.first-1] >= weights[j] || right && weights[p.last+1] > weights[j] {
			return p, false
		}
		if left {
			p.first--
		}
		if right {
			p.last++
		}
		grew = left || right
	}
	return p, true
}

// markPeaks writes each peak's position above it, unless the line or a higher label is in the way.
func (f features) markPeaks(fig *figure.Figure, weights []float64) {
	if !f.alongLine() {
		return
	}
	span := f.positions[f.Count-1] - f.positions[0]
	places := 0
	if f.Axis != nil && span > 0 {
		places = max(3-int(math.Floor(math.Log10(span))), 0)
	}
	var notes []figure.Note
	for _, p := range f.peaks(weights) {
		if floats.Max(around(weights, p.top, len(weights)/60)) > weights[p.top]+0.05*floats.Max(weights) {
			continue
		}
		x := f.positions[p.top]
		notes = append(notes, figure.Note{X: x, Y: weights[p.top], Text: decimals(x, places)})
	}
	fig.Notes = unhidden(notes, 0.04*span, math.Inf(1))
}

// unhidden keeps the notes that have no other's point above them within the given distances.
func unhidden(notes []figure.Note, dx, dy float64) []figure.Note {
	return slices.DeleteFunc(slices.Clone(notes), func(note figure.Note) bool {
		return slices.ContainsFunc(notes, func(other figure.Note) bool {
			return other != note && math.Abs(other.X-note.X) < dx && other.Y >= note.Y && other.Y-note.Y < dy
		})
	})
}
