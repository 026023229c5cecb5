package dataset

import (
	"errors"
	"fmt"
	"sync"
)

// Resampler interpolates spectra linearly from one rising axis onto another.
type Resampler struct {
	// Point j lies weight[j] of the way from source point left[j] to the next.
	left   []int
	weight []float64
}

// NewResampler prepares the interpolation from one axis to another, which it must cover. An end may
// fall short by a twentieth of a step, as it does when positions were rounded for printing.
func NewResampler(from, to []float64) (*Resampler, error) { return Units{}.Resampler(from, to) }

// Resampler is NewResampler for spectra in these units. The ends of a mass spectrum move with each calibration, so
// they may fall short by 3000 ppm. The value at the end then goes on.
func (u Units) Resampler(from, to []float64) (*Resampler, error) {
	const massDrift = 3000e-6
	if len(from) == 0 || len(to) == 0 {
		return nil, errors.New("an axis is empty")
	}
	last := len(from) - 1
	low, high := from[0], from[last]
	if n := len(to) - 1; last > 0 && n > 0 {
		low -= min(from[1]-from[0], to[1]-to[0]) / 20
		high += min(from[last]-from[last-1], to[n]-to[n-1]) / 20
	}
	if u.IsMassSpectrum() {
		low, high = min(low, from[0]*(1-massDrift)), max(high, from[last]*(1+massDrift))
	}
	if to[0] < low || to[len(to)-1] > high {
		return nil, fmt.Errorf("the axis runs from %g to %g, which doesn't cover the %g to %g that is needed",
			from[0], from[last], to[0], to[len(to)-1])
	}
	r := &Resampler{left: make([]int, len(to)), weight: make([]float64, len(to))}
	i := 0
	for j, at := range to {
		for i < last && from[i+1] <= at {
			i++
		}
		r.left[j] = i
		if i < last && at > from[i] {
			r.weight[j] = (at - from[i]) / (from[i+1] - from[i])
		}
	}
	return r, nil
}

// Apply writes the spectrum src, on the first axis, into dst on the second.
func (r *Resampler) Apply(dst, src []float64) {
	for j, i := range r.left {
		dst[j] = src[i]
		if w := r.weight[j]; w != 0 { // a missing neighbour must not spoil an exact hit
			dst[j] += w * (src[i+1] - src[i])
		}
	}
}

// resampled is a lazy view of rows on other columns.
type resampled struct {
	source Rows
	onto   *Resampler
	rows   *sync.Pool
}

func (r *Resampler) view(source Rows) resampled {
	_, cols := source.Dims()
	return resampled{source, r, &sync.Pool{New: func() any { return new(make([]float64, cols)) }}}
}

func (v resampled) Dims() (rows, cols int) {
	rows, _ = v.source.Dims()
	return rows, len(v.onto.left)
}

func (v resampled) Row(dst []float64, i int) {
	row := v.rows.Get().(*[]float64)
	v.source.Row(*row, i)
	v.onto.Apply(dst, *row)
	v.rows.Put(row)
}
