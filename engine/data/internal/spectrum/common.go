package spectrum

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Range is a stretch of an axis. The zero value stands for one that is not known.
type Range struct{ Low, High float64 }

// measured gives the range in which the signal is known. Without its zeros, a spectrum may end long before that.
func (s *Spectrum) measured(zerosDropped bool) Range {
	switch {
	case !zerosDropped:
		return Range{s.first(), s.last()}
	case s.Window != Range{}:
		return s.Window
	}
	return Range{-math.MaxFloat64 / 2, math.MaxFloat64 / 2}
}

// sharedRange gives what all ranges cover. One file that was cut short must not crop all the others.
func sharedRange(ranges []Range, place func(int) string) (Range, error) {
	shared := ranges[0]
	spans := make([]float64, len(ranges))
	for i, r := range ranges {
		shared = Range{max(shared.Low, r.Low), min(shared.High, r.High)}
		spans[i] = r.High - r.Low
	}
	usual := slices.Sorted(slices.Values(spans))[len(ranges)/2]
	if shared.High-shared.Low >= 0.8*usual {
		return shared, nil
	}
	odd := oddOne(ranges, spans, usual)
	return shared, usage.Errorf("%s runs from %g to %g, which leaves too little range that all spectra share; "+
		"leave such a file out with {ignore}, or join a file's scan windows into one spectrum",
		place(odd), ranges[odd].Low, ranges[odd].High)
}

// oddOne finds the range that spans much less than usual, or else the one that starts last.
func oddOne(ranges []Range, spans []float64, usual float64) int {
	shortest := slices.Index(spans, slices.Min(spans))
	if spans[shortest] <= 0.9*usual {
		return shortest
	}
	return slices.MaxFunc(seq.From(0, len(ranges)), func(a, b int) int {
		return cmp.Compare(ranges[a].Low, ranges[b].Low)
	})
}

// checkWindows refuses spectra that state scan windows which hardly overlap.
func checkWindows(all []*Spectrum, place func(int) string) error {
	windows := make([]Range, len(all))
	for i, s := range all {
		if s.Window == (Range{}) {
			return nil
		}
		windows[i] = s.Window
	}
	_, err := sharedRange(windows, place)
	return err
}

// commonAxis gives the points of the densest spectrum that lie in the range of all, and where that has gaps
// those of the others.
func commonAxis(all []*Spectrum, found []sampling, place func(int) string) ([]float64, error) {
	ranges := make([]Range, len(all))
	for i, s := range all {
		ranges[i] = s.measured(found[i].dropsZeros)
	}
	shared, err := sharedRange(ranges, place)
	if err != nil {
		return nil, err
	}
	densest, most := 0, 0
	for i, s := range all {
		from := sort.Search(s.count, func(k int) bool { return s.axis.at(k) >= shared.Low })
		to := sort.Search(s.count, func(k int) bool { return s.axis.at(k) > shared.High })
		if to-from > most {
			densest, most = i, to-from
		}
	}
	axis := all[densest].positions()
	from, to := within(axis, shared.Low, shared.High)
	axis = axis[from:max(from, to)]
	if found[densest].gaps != nil || found[densest].dropsZeros {
		var spare Spectrum
		for i, s := range all {
			axis = s.unpack(&spare).fillHoles(axis, found[i], shared)
			if len(axis) > limit.Columns {
				return nil, limit.ErrManyColumns
			}
		}
	}
	if len(axis) < 2 {
		return nil, errors.New("the range that all spectra share has fewer than 2 points")
	}
	return axis, nil
}

// fillHoles adds to an axis those points of the spectrum, within a range, that have none of it near them.
func (s *Spectrum) fillHoles(axis []float64, found sampling, in Range) []float64 {
	var added []float64
	from, to := within(s.X, in.Low, in.High)
	next := 0
	for i := from; i < to; i++ {
		reach := 0.75 * found.stepAt(s.X, i)
		for next < len(axis) && axis[next] < s.X[i]-reach {
			next++
		}
		if next == len(axis) || axis[next] > s.X[i]+reach {
			added = append(added, s.X[i])
		}
	}
	if added == nil {
		return axis
	}
	added = append(added, axis...)
	slices.Sort(added)
	return added
}

// checkConditions refuses spectra whose values don't mean the same.
func checkConditions(all []*Spectrum, place func(int) string) error {
	firstWith := map[string]int{}
	for i, s := range all {
		for _, kind := range slices.Sorted(maps.Keys(s.Conditions)) {
			first, seen := firstWith[kind]
			if !seen {
				firstWith[kind] = i
			} else if one, other := all[first].Conditions[kind], s.Conditions[kind]; one != other {
				return fmt.Errorf("the %s is %s in %s, but %s in %s; such spectra can't share an axis, so read them apart",
					kind, phrase.Printable(one), place(first), phrase.Printable(other), place(i))
			}
		}
	}
	return nil
}

// sharedUnits gives what any of the spectra states of its units, unless two disagree.
func sharedUnits(all []*Spectrum, place func(int) string) (shared dataset.Units, err error) {
	var distinct []int
	for i, s := range all {
		if slices.ContainsFunc(distinct, func(k int) bool { return all[k].Units == s.Units }) {
			continue
		}
		for _, k := range distinct {
			if err := dataset.CheckUnits(all[k].Units, place(k), s.Units, place(i)); err != nil {
				return shared, fmt.Errorf("%w; convert all alike, or read them apart", err)
			}
		}
		distinct = append(distinct, i)
		shared = shared.Or(s.Units)
	}
	return shared, nil
}
