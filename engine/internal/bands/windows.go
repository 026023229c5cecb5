package bands

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// shape is how a window sees its features: as so many bins, each the sum of size neighbours. Few bins suit a noisy
// peak, and many a band that tells by its form.
type shape struct{ bins, size int }

func (s shape) width() int { return s.bins * s.size }

// line is all windows of one shape, from left to right.
type line struct {
	shape
	// ordered says that neighbouring windows see the same peaks.
	ordered bool
	windows []window
}

// window starts at the feature first. The screening fills in the rest.
type window struct {
	first int
	// explained is the share of the labels' variance that it explains beyond chance: over all rows, and then over
	// each fold's training rows.
	explained []float64
	// standing is how far it stands out from its own shuffles, in their standard deviations.
	standing float64
	// difference is the sum of squares between the classes, in the features' own unit.
	difference float64
}

// separation is the variance between the classes over that within them.
func (w window) separation() float64 { return w.explained[0] / max(1-w.explained[0], 1e-9) }

// linesOf gives single features, and if they are ordered, windows of up to a tenth of them.
func linesOf(columns prep.Columns, ordered bool, rows int) (lines []*line) {
	const fewBins, rowsPerBin = 4, 3
	shapes := []shape{{1, 1}}
	manyBins := 16
	for manyBins*rowsPerBin > rows {
		manyBins /= 2
	}
	widest := max(columns.Count/10, fewBins)
	for size := 1; ordered && fewBins*size <= widest && manyBins >= fewBins; size *= 2 {
		shapes = append(shapes, shape{fewBins, size})
		if manyBins > fewBins && manyBins*size <= widest {
			shapes = append(shapes, shape{manyBins, size})
		}
	}
	stretches := []dataset.Span{{0, columns.Count}}
	if ordered && columns.Axis != nil {
		stretches = dataset.Unbroken(columns.Axis)
	}
	for _, s := range shapes {
		l, step := &line{shape: s, ordered: ordered}, s.size*min(max(s.bins/2, 1), 4)
		for _, stretch := range stretches {
			for first, last := stretch[0], stretch[1]-s.width(); first < last+step && last >= stretch[0]; first += step {
				l.windows = append(l.windows, window{first: min(first, last)})
			}
		}
		lines = append(lines, l)
	}
	return lines
}

// centredFeatures gives a row for each feature, less its mean. A constant one is 0.
func centredFeatures(threads parallel.Threads, samples source.Samples, rows []int) (dense.Matrix, error) {
	const atATime = 16
	mean, deviation, err := space.Moments(threads, samples, rows)
	if err != nil {
		return dense.Matrix{}, err
	}
	varies := make([]float64, len(mean))
	for j, d := range deviation {
		if d > 0 {
			varies[j] = 1
		}
	}
	features, buffers := dense.New(samples.Features, len(rows)), make([]dense.Matrix, threads.Count())
	return features, threads.Try((len(rows)+atATime-1)/atATime, func(worker, block int) error {
		if buffers[worker].Data == nil {
			buffers[worker] = dense.New(atATime, samples.Features)
		}
		first := block * atATime
		x := buffers[worker].Block(0, 0, min(atATime, len(rows)-first), samples.Features)
		for i := range x.Rows {
			if err := samples.Read(x.Row(i), rows[first+i]); err != nil {
				return err
			}
			space.Standardize(x.Row(i), mean, varies)
		}
		simd.Transpose(features.Block(0, first, features.Rows, x.Rows), x)
		return nil
	})
}

// bin fills each row of dst with the sum of so many features, from the first on.
func (s *search) bin(dst dense.Matrix, first, size int) {
	for i := range dst.Rows {
		copy(dst.Row(i), s.features.Row(first+i*size))
		for j := 1; j < size; j++ {
			floats.Add(dst.Row(i), s.features.Row(first+i*size+j))
		}
	}
}

// unitScale gives the factor that takes a sum of squares to 1, or 0 if there is none.
func unitScale(squares float64) float64 {
	if scale := 1 / math.Sqrt(squares); source.Finite(scale) {
		return scale
	}
	return 0
}
