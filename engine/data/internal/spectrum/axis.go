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
	"github.com/lvqgpu/lvqgpu/internal/parallel"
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
	units, err := sharedUnits(all, place)
	if err := cmp.Or(err, checkConditions(all, place), checkWindows(all, place)); err != nil {
		return nil, err
	}
	t.Units = units
	var packer Packer
	for _, s := range all {
		packer.Pack(s)
	}
	how, found, err := chooseMethod(all, model, place)
	if err != nil {
		return nil, err
	}
	axis := model
	switch {
	case how == asTheyAre:
		axis = all[0].positions()
	case how == binned:
		if model == nil {
			axis, err = peakBins(all)
		}
		t.Note("peaks summed in bins")
	case model != nil:
		t.Note("resampled onto the model's axis")
	default:
		axis, err = commonAxis(all, found, place)
		t.Note("resampled onto the range that all cover")
	}
	if how == interpolated && slices.ContainsFunc(found, func(f sampling) bool { return f.dropsZeros }) {
		t.Note("dropped zeros put back")
	}
	if err != nil {
		return nil, err
	}
	if err := checkDensity(all, axis); err != nil {
		return nil, err
	}
	width := len(axis)
	if axis == nil {
		width = all[0].count
	}
	return axis, fill(&t.Values, all, width, func(row []float64, s *Spectrum, i int) error {
		err := s.onto(row, axis, how, found[i])
		if err == nil && how == interpolated && !found[i].dropsZeros {
			err = s.checkGaps(axis, found[i], model != nil)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", place(i), err)
		}
		return nil
	})
}

// fill adds a row for each spectrum to a store, and lets go of its values. The rows are written on all cores, a
// batch at a time.
func fill(store *table.Store, all []*Spectrum, width int, write func(row []float64, s *Spectrum, i int) error) error {
	const batchValues = 1 << 20
	var threads parallel.Threads
	spare := make([]Spectrum, threads.Count())
	rows := dataset.NewMatrix[float64](min(max(batchValues/width, len(spare)), len(all)), width)
	for start := 0; start < len(all); start += len(rows) {
		batch := seq.Head(all[start:], len(rows))
		err := threads.Try(len(batch), func(worker, k int) error {
			return write(rows[k], batch[k].unpack(&spare[worker]), start+k)
		})
		if err != nil {
			return err
		}
		for k, s := range batch {
			s.values = numbers{}
			if err := store.Add(rows[k], 1, width); err != nil {
				return err
			}
		}
	}
	return nil
}

// chooseMethod gives the method, and each spectrum's sampling as far as that needs it.
func chooseMethod(all []*Spectrum, model []float64, place func(int) string) (method, []sampling, error) {
	found := make([]sampling, len(all))
	shared := !slices.ContainsFunc(all, func(s *Spectrum) bool {
		return s.count != all[0].count || !s.axis.equal(all[0].axis)
	})
	statesPeaks := slices.ContainsFunc(all, func(s *Spectrum) bool { return s.Mode == Peaks })
	switch {
	case shared && !statesPeaks && (all[0].axis == nil || isAmong(model, all[0].positions())):
		return asTheyAre, found, nil
	case slices.ContainsFunc(all, func(s *Spectrum) bool { return s.axis == nil }):
		return 0, nil, errors.New("the spectra differ in length, and have no axis to match them by")
	}
	var threads parallel.Threads
	spare := make([]Spectrum, threads.Count())
	threads.Blocks(len(all), 1, func(worker, i, _ int) { found[i] = all[i].sampling(&spare[worker]) })
	isPeaks := func(f sampling) bool { return f.mode == Peaks }
	mostArePeaks := 2*seq.Count(found, isPeaks) >= len(all)
	if slices.ContainsFunc(found, func(f sampling) bool { return f.sure && isPeaks(f) != mostArePeaks }) {
		profile := slices.IndexFunc(found, func(f sampling) bool { return !isPeaks(f) })
		return 0, nil, fmt.Errorf("%s is a profile, but %s is a centroided list of peaks; convert all alike",
			place(profile), place(slices.IndexFunc(found, isPeaks)))
	}
	if mostArePeaks && (statesPeaks || !needsCurves(model)) {
		return binned, found, nil
	}
	if !markDroppedZeros(found) && shared {
		return asTheyAre, found, nil
	}
	return interpolated, found, nil
}

// needsCurves reports whether a model's axis is an instrument's, and not bins of 1, ½, ⅓ … or a table of peaks.
// A few scattered points are then a curve with gaps, however much they look like peaks.
func needsCurves(model []float64) bool {
	if !dataset.IsProfile(model) {
		return false
	}
	perUnit := float64(len(model)-1) / (model[len(model)-1] - model[0])
	areBins := seq.IsRegular(model) && math.Abs(perUnit-math.Round(perUnit)) < 1e-6
	return !areBins
}

// isAmong reports whether all points of a model's axis are points of another. That holds where there is no model.
func isAmong(model, axis []float64) bool {
	return !slices.ContainsFunc(model, func(x float64) bool {
		_, is := slices.BinarySearch(axis, x)
		return !is
	})
}

// markDroppedZeros marks the spectra whose zeros were dropped, and reports whether there are any. Where that
// was done to most, it was done to one of a single peak too, which shows no gap.
func markDroppedZeros(found []sampling) bool {
	showsIt := func(f sampling) bool { return f.mode == Counts && f.gaps != nil }
	count := seq.Count(found, showsIt)
	for i, f := range found {
		found[i].dropsZeros = showsIt(f) || 2*count >= len(found)
	}
	return count > 0
}

// checkDensity refuses an axis on which a few points would make a huge table.
func checkDensity(all []*Spectrum, axis []float64) error {
	points := 0
	for _, s := range all {
		points += s.count
	}
	if cells := len(axis) * len(all); limit.UnpacksTooFar(uint64(64*points), uint64(4*cells)) {
		return fmt.Errorf("on one axis, %s would make a nearly empty table of %d values",
			phrase.Count(points, "point"), cells)
	}
	return limit.Afford(len(axis)*len(all), 4)
}

// checkGaps refuses a curve that lacks a stretch of an axis. A coarser curve passes unless the axis is a model's.
func (s *Spectrum) checkGaps(axis []float64, found sampling, ofModel bool) error {
	if ofModel {
		return dataset.CheckGaps(s.X, axis)
	}
	for _, i := range found.gaps {
		step := found.stepAt(s.X, i)
		from, to := within(axis, s.X[i-1]+step/2, s.X[i]-step/2)
		if to-from > dataset.MostBridged && s.X[i]-s.X[i-1] > (dataset.MostBridged+1.5)*step {
			return usage.Errorf("it has no point between %g and %g, where other spectra have; leave it out with {ignore}",
				s.X[i-1], s.X[i])
		}
	}
	return nil
}

// onto writes the spectrum's values on an axis into a row.
func (s *Spectrum) onto(row, axis []float64, how method, found sampling) error {
	switch {
	case how == asTheyAre:
		copy(row, s.Y)
	case how == binned:
		s.bin(row, axis)
	case found.dropsZeros:
		if err := s.withZeros(row, axis, found); err != nil {
			return err
		}
	default:
		resampler, err := s.Units.Resampler(s.X, axis)
		if err != nil {
			return err
		}
		resampler.Apply(row, s.Y)
	}
	if slices.ContainsFunc(row, func(v float64) bool { return math.IsInf(v, 0) }) {
		return errors.New("a value is infinite")
	}
	return nil
}

// peakBins gives bins 0.1 wide over the range of all peaks.
func peakBins(all []*Spectrum) ([]float64, error) {
	const perUnit = 10
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range all {
		for i := range s.count {
			bin := math.Round(s.axis.at(i) * perUnit)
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
