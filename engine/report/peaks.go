package report

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/report/figure"
)

const mostPeaks = 10

// peak is a column, and the run of columns around it that have at least two thirds of its weight.
type peak struct{ top, first, last int }

// peaks gives the highest peaks of the weights along a line, or else the weightiest columns. A top
// is a peak of its own only if a dip by a third, and a few columns, part it from higher ones.
func (f features) peaks(weights []float64) (peaks []peak) {
	near, least := len(weights)/500, 0.0
	if f.alongLine() {
		least = 0.02 * floats.Max(weights)
	}
	for _, j := range falling(weights) {
		if len(peaks) == mostPeaks || !(weights[j] > least) {
			break
		}
		p := peak{j, j, j}
		if f.alongLine() {
			for p.first > 0 && weights[p.first-1] >= weights[j]*2/3 && weights[p.first-1] < weights[j] {
				p.first--
			}
			for p.last+1 < len(weights) && weights[p.last+1] >= weights[j]*2/3 && weights[p.last+1] <= weights[j] {
				p.last++
			}
			from, to := max(min(p.first-1, j-near), 0), min(max(p.last+1, j+near)+1, len(weights))
			if from+floats.MaxIdx(weights[from:to]) != j {
				continue
			}
		}
		peaks = append(peaks, p)
	}
	return peaks
}

// markPeaks writes each peak's position above it, unless that of a higher one is in the way.
func (f features) markPeaks(fig *figure.Figure, weights []float64) {
	if !f.alongLine() {
		return
	}
	var notes []figure.Note
	for _, p := range f.peaks(weights) {
		notes = append(notes, figure.Note{X: f.positions[p.top], Y: weights[p.top], Text: figure.Short(f.name(p.top), 10)})
	}
	fig.Notes = apart(notes, 0.06*(f.positions[f.Count-1]-f.positions[0]), math.Inf(1))
}

// apart keeps the notes that have no earlier one within the given distances.
func apart(notes []figure.Note, dx, dy float64) (kept []figure.Note) {
next:
	for _, note := range notes {
		for _, other := range kept {
			if math.Abs(note.X-other.X) < dx && math.Abs(note.Y-other.Y) < dy {
				continue next
			}
		}
		kept = append(kept, note)
	}
	return kept
}
