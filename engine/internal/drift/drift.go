// Package drift gives the ways in which an instrument's spectra change from one day to the next. A whitening
// amplifies whatever never varied in training, so it must be told of them.
package drift

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// The size of each drift, as its standard deviation.
const (
	shift      = 0.5  // sampling steps
	broadening = 0.25 // times the second difference
	offset     = 0.02 // of the spectrum's range, which is also the rise of a slope
	gain       = 0.05
)

// TakenAway reports whether some steps undo a shift, a baseline and a gain, so that no drift is worth looking for.
func TakenAway(steps []prep.Step) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(steps, func(s prep.Step) bool { return s.Name == name })
	}
	return has(prep.Align) && has("snip") && has(prep.TIC)
}

// Of gives a row for each drift of some rows' mean spectrum, as that shows after the steps and in the geometry.
// It leaves out one that they take away, as snv does an offset.
func Of(raw source.Prepared, steps []prep.Step, geometry space.Geometry, rows []int) (dense.Matrix, error) {
	mean, err := meanSpectrum(raw, steps, rows)
	if err != nil {
		return dense.Matrix{}, err
	}
	pipeline, err := prep.New(steps, raw.Columns)
	if err != nil {
		return dense.Matrix{}, err
	}
	drifts := ofSpectrum(mean)
	// after gives the mean with a share of a drift after the steps, or nil if they refuse it.
	after := func(drift []float64, share float64) []float64 {
		spectrum := floats.AddScaledTo(make([]float64, len(mean)), mean, share, drift)
		disturbed := source.Prepared{Samples: source.InMemory(dense.Of(spectrum, len(mean))), Columns: raw.Columns}
		values := make([]float64, pipeline.Out().Count)
		if geometry.Admit(disturbed.Through(pipeline).Samples).Read(values, 0) != nil {
			return nil
		}
		return values
	}
	const little, negligible = 0.1, 1e-9
	centre := after(drifts[0], 0)
	var kept []float64
	for _, drift := range drifts {
		for _, share := range []float64{little, -little} {
			change := after(drift, share)
			if centre == nil || change == nil {
				continue
			}
			floats.Sub(change, centre)
			if floats.Norm(change, 2) > negligible*floats.Norm(centre, 2) {
				floats.Scale(1/share, change)
				kept = append(kept, change...)
			}
			break
		}
	}
	return dense.Of(kept, pipeline.Out().Count), nil
}

// meanSpectrum averages the raw rows, with any missing values filled in by the first of the steps.
func meanSpectrum(raw source.Prepared, steps []prep.Step, rows []int) ([]float64, error) {
	filling, err := prep.New(steps[:min(len(steps), 1)], raw.Columns)
	if err != nil {
		return nil, err
	}
	if stages := filling.Stages(); len(stages) > 0 && stages[0].TakesMissing && stages[0].Fitted != nil {
		raw = raw.Through(filling)
	}
	mean, row := make([]float64, raw.Features), make([]float64, raw.Features)
	const enough, long, few = 512, 16384, 16
	rows = source.Evenly(rows, enough)
	if raw.Features > long && len(rows) >= 2*few {
		rows = source.Evenly(rows, few)
	}
	for _, i := range rows {
		if err := raw.Read(row, i); err != nil {
			return nil, err
		}
		floats.AddScaled(mean, 1/float64(len(rows)), row)
	}
	return mean, nil
}

// ofSpectrum gives the changes of a spectrum by a shift, a broadening, an offset, a slope and a gain.
func ofSpectrum(m []float64) [][]float64 {
	last, height := len(m)-1, offset*(floats.Max(m)-floats.Min(m))
	each := func(change func(j int) float64) []float64 {
		values := make([]float64, len(m))
		for j := range values {
			values[j] = change(j)
		}
		return values
	}
	before := func(j int) float64 { return m[max(j-1, 0)] }
	next := func(j int) float64 { return m[min(j+1, last)] }
	return [][]float64{
		each(func(j int) float64 { return shift * (next(j) - before(j)) / 2 }),
		each(func(j int) float64 { return broadening * (next(j) - 2*m[j] + before(j)) }),
		each(func(int) float64 { return height }),
		each(func(j int) float64 { return height * (2*float64(j)/float64(max(last, 1)) - 1) }),
		each(func(j int) float64 { return gain * m[j] }),
	}
}
