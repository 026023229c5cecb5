package spectrum

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// method is how spectra get onto one axis.
type method int

const (
	asTheyAre method = iota
	interpolated
	binned
)

// OntoOneAxis moves the values of spectra into a table: on their own axis if they share one, else
// on the model's, if there is one, else on one that suits them all. place names a spectrum for an error.
func OntoOneAxis(all []*Spectrum, model []float64, t *table.Table, place func(int) string) ([]float64, error) {
	how, err := chooseMethod(all, model)
	if err != nil {
		return nil, err
	}
	axis := model
	switch {
	case how == asTheyAre:
		axis = all[0].X
	case how == binned:
		if model == nil {
			axis, err = peakBins(all)
		}
		t.Note("peaks summed in bins")
	case model != nil:
		t.Note("resampled onto the model's axis")
	default:
		axis, err = commonAxis(all, place)
		t.Note("resampled onto the range that all cover")
	}
	if err != nil {
		return nil, err
	}
	if err := checkDensity(all, axis); err != nil {
		return nil, err
	}
	buffer := make([]float64, len(axis))
	for i, s := range all {
		row, err := s.onto(axis, how, buffer)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place(i), err)
		}
		if err := t.Values.Add(row, 1, len(row)); err != nil {
			return nil, err
		}
		s.Y = nil
	}
	return axis, nil
}

func chooseMethod(all []*Spectrum, model []float64) (method, error) {
	shared := !slices.ContainsFunc(all, func(s *Spectrum) bool {
		return !slices.Equal(s.X, all[0].X) || len(s.Y) != len(all[0].Y)
	})
	// Text doesn't say that it lists peaks, but their uneven spacing does.
	peakLists := seq.Count(all, func(s *Spectrum) bool {
		mustMove := !shared || len(all) == 1 && model != nil && !slices.Equal(s.X, model)
		return s.Centroided || mustMove && len(s.X) >= 10 && seq.SteadySteps(s.X, 2.1) < 0.6
	})
	switch {
	case 2*peakLists >= len(all):
		return binned, nil
	case slices.ContainsFunc(all, func(s *Spectrum) bool { return s.Centroided }):
		return 0, errors.New("some spectra are profiles and some are centroided; convert all alike")
	case shared:
		return asTheyAre, nil
	case slices.ContainsFunc(all, func(s *Spectrum) bool { return s.X == nil }):
		return 0, errors.New("the spectra differ in length, and have no axis to match them by")
	}
	return interpolated, nil
}

// checkDensity refuses an axis on which a few points would make a huge table.
func checkDensity(all []*Spectrum, axis []float64) error {
	points := 0
	for _, s := range all {
		points += len(s.Y)
	}
	if cells := len(axis) * len(all); limit.UnpacksTooFar(uint64(64*points), uint64(4*cells)) {
		return fmt.Errorf("on one axis, %s would make a nearly empty table of %d values",
			phrase.Count(points, "point"), cells)
	}
	return nil
}

// onto gives the spectrum's values on an axis, in buffer unless they are there already.
func (s *Spectrum) onto(axis []float64, how method, buffer []float64) ([]float64, error) {
	row := buffer
	switch how {
	case asTheyAre:
		row = s.Y
	case binned:
		s.bin(row, axis)
	case interpolated:
		resampler, err := dataset.NewResampler(s.X, axis)
		if err != nil {
			return nil, err
		}
		resampler.Apply(row, s.Y)
	}
	if slices.ContainsFunc(row, func(v float64) bool { return math.IsInf(v, 0) }) {
		return nil, errors.New("a value is infinite")
	}
	return row, nil
}

// commonAxis gives the points of the densest spectrum that lie in the range of all.
func commonAxis(all []*Spectrum, place func(int) string) ([]float64, error) {
	low, high := math.Inf(-1), math.Inf(1)
	spans := make([]float64, len(all))
	for i, s := range all {
		low, high = max(low, s.first()), min(high, s.last())
		spans[i] = s.last() - s.first()
	}
	var axis []float64
	for _, s := range all {
		from, to := sort.SearchFloat64s(s.X, low), sort.SearchFloat64s(s.X, math.Nextafter(high, math.Inf(1)))
		if to-from > len(axis) {
			axis = s.X[from:to]
		}
	}
	// One file that was cut short must not crop all the others.
	usual := slices.Sorted(slices.Values(spans))[len(all)/2]
	if len(axis) < 2 || high-low < 0.8*usual {
		odd := oddOne(all, spans, usual)
		return nil, usage.Errorf("%s runs from %g to %g, which leaves too little range that all spectra share; "+
			"leave it out with {ignore}", place(odd), all[odd].first(), all[odd].last())
	}
	return axis, nil
}

// oddOne finds the spectrum that spans much less than usual, or else the one that starts last.
func oddOne(all []*Spectrum, spans []float64, usual float64) int {
	shortest := slices.Index(spans, slices.Min(spans))
	if spans[shortest] <= 0.9*usual {
		return shortest
	}
	byStart := seq.From(0, len(all))
	slices.SortFunc(byStart, func(a, b int) int { return cmp.Compare(all[a].first(), all[b].first()) })
	return byStart[len(all)-1]
}

// peakBins gives bins 0.1 wide over the range of all peaks.
func peakBins(all []*Spectrum) ([]float64, error) {
	const perUnit = 10
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range all {
		for _, x := range s.X {
			bin := math.Round(x * perUnit)
			low, high = min(low, bin), max(high, bin)
		}
	}
	if low > high {
		return nil, errors.New("there are no peaks")
	}
	if high-low >= limit.Columns || max(-low, high) > 1e15 {
		return nil, limit.ErrManyColumns
	}
	axis := make([]float64, int(high-low)+1)
	for j := range axis {
		axis[j] = (low + float64(j)) / perUnit
	}
	return axis, nil
}

// bin adds each peak to the nearest point of an axis, if it is within half a step of its range.
func (s *Spectrum) bin(row, axis []float64) {
	clear(row)
	last := len(axis) - 1
	for i, x := range s.X {
		j := min(sort.SearchFloat64s(axis, x), last)
		if j > 0 && x-axis[j-1] < axis[j]-x {
			j--
		}
		if last == 0 || x >= axis[0]-0.501*(axis[1]-axis[0]) && x <= axis[last]+0.501*(axis[last]-axis[last-1]) {
			row[j] += s.Y[i]
		}
	}
}
