package spectrum

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Mode says what lies between the points of a spectrum.
type Mode int

const (
	// Unstated is the mode of a format that doesn't say. The points then tell.
	Unstated Mode = iota
	// Curve samples a signal that goes on between its points. Where it has a gap, the signal is not known.
	Curve
	// Counts is a curve whose zeros may be left out, as they are from the profiles of mass spectra.
	Counts
	// Peaks is a list of peaks, between which there is no signal.
	Peaks
)

// sampling is how the points of a spectrum are spaced.
type sampling struct {
	mode Mode
	// sure is set unless the mode is a close call.
	sure bool
	// dropsZeros is set where the signal is 0 in the gaps and beyond the ends.
	dropsZeros bool
	// gaps has the index of each point that follows a gap, and steps the instrument's step that ends at each
	// point but the first. Both are nil where the axis is steady.
	gaps  []int
	steps []float64
}

// sampling finds the gaps of a spectrum, and its mode unless the format has stated that. It unpacks
// it into a spare one.
func (s *Spectrum) sampling(spare *Spectrum) sampling {
	if s.Calibration != nil {
		return sampling{mode: Curve, sure: true}
	}
	s = s.unpack(spare)
	if s.Mode == Peaks || len(s.X) < 4 || seq.SteadySteps(s.X, 1.2) == 1 {
		return sampling{mode: cmp.Or(s.Mode, Curve), sure: s.Mode != Unstated || len(s.X) >= 30}
	}
	found := sampling{mode: s.Mode, sure: true, steps: localSteps(s.X)}
	rounding, even := lastDigit(s.X), 0
	for i, step := range found.steps {
		switch width := s.X[i+1] - s.X[i]; {
		case width <= 1.2*step || width <= 1.001*(step+rounding) && rounding < 1:
			even++
		case width > 1.5*step+rounding:
			found.gaps = append(found.gaps, i+1)
		}
	}
	if s.Mode == Unstated {
		found.mode, found.sure = s.judgeMode(found, float64(even)/float64(len(found.steps)))
	}
	return found
}

// judgeMode goes by the share of steps that are the instrument's. That is near 1 in a curve, whatever was
// cut out of it, and about 0.3 among peaks, which lie anywhere.
func (s *Spectrum) judgeMode(found sampling, evenShare float64) (mode Mode, sure bool) {
	const cut = 0.6
	sure = len(s.X) >= 30 && math.Abs(evenShare-cut) > 0.25
	edges := make([]float64, 0, 2*len(found.gaps))
	missing := 0.0
	for _, i := range found.gaps {
		edges = append(edges, s.Y[i-1], s.Y[i])
		missing += s.X[i] - s.X[i-1]
	}
	mostEdgesAreUnder := func(most float64) bool {
		return 2*seq.Count(edges, func(y float64) bool { return 0 <= y && y <= most }) > len(edges)
	}
	muchIsMissing := len(found.gaps) >= 3 && 5*missing >= s.last()-s.first()
	// Isotopes and nominal masses are evenly spaced too, by 1.
	unitSteps := 2*seq.Count(found.steps, func(step float64) bool { return math.Abs(step-1) < 0.02 }) > len(found.steps)
	isSmooth := seq.IsSmooth(s.Y)
	switch {
	case mostEdgesAreUnder(0):
		return Counts, sure
	case unitSteps && muchIsMissing && !isSmooth:
		return Peaks, sure
	case muchIsMissing && mostEdgesAreUnder(slices.Max(s.Y)/10) && (evenShare >= cut || isSmooth && evenShare >= 0.4):
		return Counts, sure // single counts of noise make runs too short to show the step
	case evenShare >= cut:
		return Curve, sure
	case isSmooth && seq.SteadySteps(s.X, 2.1) >= cut: // its positions jitter, or were rounded
		return Curve, false
	}
	return Peaks, sure
}

// localSteps gives for each step of a rising axis the one that the instrument takes there: the least of those
// before it or the least of those after it, whichever is greater. So a step may change along the axis.
func localSteps(x []float64) []float64 {
	widths := make([]float64, len(x)-1)
	for i := range widths {
		widths[i] = x[i+1] - x[i]
	}
	window := min(9, len(widths))
	leastFrom := make([]float64, len(widths)-window+1)
	for i := range leastFrom {
		leastFrom[i] = slices.Min(widths[i : i+window])
	}
	for i := range widths {
		widths[i] = max(leastFrom[max(i-window+1, 0)], leastFrom[min(i, len(leastFrom)-1)])
	}
	return widths
}

// lastDigit gives the power of ten that positions were rounded to for printing, or 0 if they weren't.
func lastDigit(x []float64) float64 {
	for _, digit := range []float64{1, 0.1, 0.01, 0.001, 0.0001} {
		isFiner := func(v float64) bool { return math.Abs(v/digit-math.Round(v/digit)) > 1e-5 }
		if !slices.ContainsFunc(x, isFiner) {
			return digit
		}
	}
	return 0
}

// stepAt gives the instrument's step at point i of a spectrum with these positions.
func (found sampling) stepAt(x []float64, i int) float64 {
	i = max(i, 1)
	switch {
	case len(x) < 2:
		return 0
	case found.steps == nil:
		return x[i] - x[i-1]
	}
	return found.steps[i-1]
}

// withZeros puts a spectrum of counts onto an axis. It is 0 in its gaps and beyond its ends.
func (s *Spectrum) withZeros(row, axis []float64, found sampling) error {
	clear(row)
	start := 0
	for _, end := range append(slices.Clip(found.gaps), len(s.X)) {
		before := s.X[start] - found.stepAt(s.X, start)
		after := s.X[end-1] + found.stepAt(s.X, end-1)
		x := slices.Concat([]float64{before}, s.X[start:end], []float64{after})
		y := slices.Concat([]float64{0}, s.Y[start:end], []float64{0})
		start = end
		// A point that all but meets the zero beside the run is left to the next run, or stays 0.
		from, to := within(axis, before+(x[1]-before)/20, after-(after-x[len(x)-2])/20)
		if from >= to {
			continue
		}
		resampler, err := dataset.NewResampler(x, axis[from:to])
		if err != nil {
			return err
		}
		resampler.Apply(row[from:to], y)
	}
	return nil
}

// within gives the indices of the points of a rising axis that lie from low to high.
func within(axis []float64, low, high float64) (from, to int) {
	return sort.SearchFloat64s(axis, low), sort.SearchFloat64s(axis, math.Nextafter(high, math.Inf(1)))
}
