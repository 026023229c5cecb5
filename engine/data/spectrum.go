package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// spectrum is a sample on an axis of its own.
type spectrum struct {
	x, y []float64
	// peaks is set for a list of centroids, between which there is no signal to interpolate.
	peaks            bool
	id, label, group string
	// place names it in messages, and aliases are what a sample sheet may call it.
	place   string
	aliases []string
}

// stem gives a file's name without folder and extension.
func stem(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// isSpectrum reports whether a grid is a column of values, with or without one of positions before it.
func (g *grid) isSpectrum() bool {
	key := g.keyColumn()
	return g.numeric[key] && (g.width == 1 || key+1 < g.width && g.numeric[key+1] && !slices.Contains(g.numeric[key+2:], true))
}

// spectrum reads the run of rows that start with a number. Instruments write text above and below it.
func (g *grid) spectrum(all records, n notation) (*spectrum, error) {
	s, key, first := &spectrum{}, g.keyColumn(), g.records[g.start].line
	valueAt := min(key+1, g.width-1)
	var broken error // by the first row after the run, which is a fault if the run resumes
	err := all(func(r record) error {
		if r.line < first || isComment(r.cells, g.width) && !slices.ContainsFunc(r.cells[:1], isUnknown) {
			return nil
		}
		x, ok := n.value(r.cells[min(key, len(r.cells)-1)])
		if !ok || math.IsNaN(x) && valueAt > key {
			broken = cmp.Or(broken, fmt.Errorf("%s %d: %s", g.unit, r.line, whyNotNumber(r.cells[min(key, len(r.cells)-1)], n.point)))
			return nil
		}
		if len(r.cells) <= valueAt {
			return cmp.Or(broken, fmt.Errorf("%s %d is cut short: it ends in column %d of %d", g.unit, r.line, len(r.cells), valueAt+1))
		}
		y, ok := n.value(r.cells[valueAt])
		switch {
		case broken != nil:
			return broken
		case !ok:
			return fmt.Errorf("%s %d, column %d: %s", g.unit, r.line, valueAt+1, whyNotNumber(r.cells[valueAt], n.point))
		case len(filled(r.cells)) > g.width:
			return fmt.Errorf("%s %d runs on to column %d, but the table has %d", g.unit, r.line, len(filled(r.cells)), g.width)
		case len(s.y) == maxColumns:
			return errManyColumns
		}
		s.x, s.y = append(s.x, x), append(s.y, y)
		return nil
	})
	if err != nil || len(s.y) == 0 {
		return nil, cmp.Or(err, broken, errNoNumbers)
	}
	if valueAt == key {
		s.x = nil
		return s, nil
	}
	return s, s.order()
}

// order makes the axis rise, and averages points that rounding has put at one position.
func (s *spectrum) order() error {
	if len(s.x) > 1 && s.x[0] > s.x[len(s.x)-1] {
		slices.Reverse(s.x)
		slices.Reverse(s.y)
	}
	n, run := 0, 0
	for i, x := range s.x {
		switch {
		case i > 0 && x < s.x[n-1]:
			return fmt.Errorf("the axis turns back at %g; a file must hold one spectrum, with its positions in order", x)
		case i > 0 && x == s.x[n-1]:
			run++
			s.y[n-1] += (s.y[i] - s.y[n-1]) / float64(run)
		default:
			s.x[n], s.y[n] = x, s.y[i]
			n, run = n+1, 1
		}
	}
	s.x, s.y = slices.Clone(s.x[:n]), slices.Clone(s.y[:n])
	return nil
}

// spectra delivers spectra on one axis. The table brings the words for the summary.
func (r *reading) spectra(all []*spectrum, t *table) error {
	d := &Dataset{}
	dataset.OriginOf(d).Paths = make([]string, len(all))
	for i, s := range all {
		d.IDs, d.Labels, d.Groups = append(d.IDs, s.id), append(d.Labels, s.label), append(d.Groups, s.group)
		if dataset.OriginOf(d).Paths[i] = s.place; s.place == "" {
			dataset.OriginOf(d).Paths[i] = r.source
			if len(all) > 1 {
				dataset.OriginOf(d).Paths[i] += ", spectrum " + phrase.Quote(s.id)
			}
		}
	}
	if distinct(d.Groups) == 0 {
		d.Groups = nil
	}
	for i, group := range d.Groups {
		d.Groups[i] = cmp.Or(group, d.IDs[i]) // a spectrum without replicates
	}
	var err error
	if distinct(d.Labels) == 0 || r.sheet != nil {
		d.Labels = nil
	} else if d.Labels, err = r.speller.clean(d.Labels, d.Place); err != nil {
		return err
	}
	if err := r.joinSheet(d, func(i int) []string { return all[i].aliases }); err != nil {
		return err
	}
	if d.Labels == nil && !r.o.Unlabelled {
		return fmt.Errorf("found %s but no labels; put each class in a subfolder, or give a sample sheet with --labels", strings.Replace(phrase.Count(len(all), "spectrum"), "spectrums", "spectra", 1))
	}
	t.values.exact = r.o.Float64
	if d.Axis, err = ontoOneAxis(all, r.o.Axis, t, d.Place); err != nil {
		return err
	}
	if err := r.finish(d, t); err != nil {
		return err
	}
	return r.deliver(d)
}

// ontoOneAxis adds the spectra to a table: on their own axis if they share one, else on the
// model's, if there is one, else on one that suits them all.
func ontoOneAxis(all []*spectrum, model []float64, t *table, place func(int) string) (axis []float64, err error) {
	shared := !slices.ContainsFunc(all, func(s *spectrum) bool { return !slices.Equal(s.x, all[0].x) || len(s.y) != len(all[0].y) })
	// Text doesn't say that it lists peaks, but their uneven spacing does.
	peaks := countFunc(all, func(s *spectrum) bool {
		return s.peaks || len(s.x) >= 10 && steadySteps(s.x, 2.1) < 0.6 && (!shared || len(all) == 1 && model != nil && !slices.Equal(s.x, model))
	})
	switch {
	case peaks > 0 && 2*peaks < len(all) && slices.ContainsFunc(all, func(s *spectrum) bool { return s.peaks }):
		return nil, errors.New("some spectra are profiles and some are centroided; convert all alike")
	case 2*peaks >= len(all):
		if axis = model; axis == nil {
			axis, err = peakBins(all)
		}
		t.note("peaks summed in bins")
	case shared:
		axis = all[0].x
	case slices.ContainsFunc(all, func(s *spectrum) bool { return s.x == nil }):
		return nil, errors.New("the spectra differ in length, and have no axis to match them by")
	case model != nil:
		axis = model
		t.note("resampled onto the model's axis")
	default:
		axis, err = commonAxis(all, place)
		t.note("resampled onto the range that all cover")
	}
	if err != nil {
		return nil, err
	}
	points := 0
	for _, s := range all {
		points += len(s.y)
	}
	if cells := len(axis) * len(all); unpacksTooFar(uint64(64*points), uint64(4*cells)) {
		return nil, fmt.Errorf("on one axis, %s would make a nearly empty table of %d values", phrase.Count(points, "point"), cells)
	}
	row := make([]float64, len(axis))
	for i, s := range all {
		switch {
		case 2*peaks >= len(all):
			s.bin(row, axis)
		case shared:
			row = s.y
		default:
			onto, err := dataset.NewResampler(s.x, axis)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", place(i), err)
			}
			onto.Apply(row, s.y)
		}
		if slices.ContainsFunc(row, func(v float64) bool { return math.IsInf(v, 0) }) {
			return nil, fmt.Errorf("%s: a value is infinite", place(i))
		}
		if err := t.values.add(row, 1, len(row)); err != nil {
			return nil, err
		}
		s.y = nil
	}
	return axis, nil
}

// commonAxis gives the points of the densest spectrum that lie in the range of all.
func commonAxis(all []*spectrum, place func(int) string) ([]float64, error) {
	low, high := math.Inf(-1), math.Inf(1)
	spans := make([]float64, len(all))
	for i, s := range all {
		low, high, spans[i] = max(low, s.x[0]), min(high, s.x[len(s.x)-1]), s.x[len(s.x)-1]-s.x[0]
	}
	var axis []float64
	for _, s := range all {
		from, to := sort.SearchFloat64s(s.x, low), sort.SearchFloat64s(s.x, math.Nextafter(high, math.Inf(1)))
		if to-from > len(axis) {
			axis = s.x[from:to]
		}
	}
	// One file that was cut short must not crop all the others.
	byStart := slices.SortedFunc(slices.Values(indices(len(all))), func(a, b int) int { return cmp.Compare(all[a].x[0], all[b].x[0]) })
	if usual := slices.Sorted(slices.Values(spans))[len(all)/2]; len(axis) < 2 || high-low < 0.8*usual {
		odd := slices.Index(spans, slices.Min(spans))
		if spans[odd] > 0.9*usual {
			odd = byStart[len(all)-1]
		}
		x := all[odd].x
		return nil, fmt.Errorf("%s runs from %g to %g, which leaves too little range that all spectra share; leave it out with --ignore", place(odd), x[0], x[len(x)-1])
	}
	return axis, nil
}

// peakBins gives bins 0.1 wide over the range of all peaks.
func peakBins(all []*spectrum) ([]float64, error) {
	const perUnit = 10
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range all {
		for _, x := range s.x {
			low, high = min(low, math.Round(x*perUnit)), max(high, math.Round(x*perUnit))
		}
	}
	if low > high {
		return nil, errors.New("there are no peaks")
	}
	if high-low >= maxColumns || max(-low, high) > 1e15 {
		return nil, errManyColumns
	}
	axis := make([]float64, int(high-low)+1)
	for j := range axis {
		axis[j] = (low + float64(j)) / perUnit
	}
	return axis, nil
}

// bin adds each peak to the nearest point of an axis, if it is within half a step of its range.
func (s *spectrum) bin(row, axis []float64) {
	clear(row)
	last := len(axis) - 1
	for i, x := range s.x {
		j := min(sort.SearchFloat64s(axis, x), last)
		if j > 0 && x-axis[j-1] < axis[j]-x {
			j--
		}
		if last == 0 || x >= axis[0]-0.501*(axis[1]-axis[0]) && x <= axis[last]+0.501*(axis[last]-axis[last-1]) {
			row[j] += s.y[i]
		}
	}
}
