package space

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Moments gives each feature's mean and standard deviation over the samples. The deviation of a
// feature that is constant but for rounding is 0.
func Moments(threads parallel.Threads, source Source, samples []int) (mean, deviation []float64, err error) {
	// Differences from the first sample keep the squares from cancelling.
	n := source.Features
	origin := make([]float64, n)
	if err := source.Row(origin, samples[0]); err != nil {
		return nil, nil, err
	}
	parts := min((len(samples)+511)/512, 16)
	sums := dense.New(2*parts, n)
	err = threads.Try(parts, func(_, part int) error {
		row := program.Aligned[float64](sums.Stride)
		vector := func(data []float64) simd.Operand[float64] { return simd.Operand[float64]{Data: data} }
		sum, squares := vector(sums.Data[2*part*sums.Stride:]), vector(sums.Data[(2*part+1)*sums.Stride:])
		add := simd.NewChain([]simd.Instr[float64]{
			{Op: simd.Load, A: vector(row)}, {Op: simd.Sub, A: vector(padded(origin))}, {Op: simd.Store, A: vector(row)},
			{Op: simd.Add, A: sum}, {Op: simd.Store, A: sum},
			{Op: simd.Load, A: squares}, {Op: simd.AddProduct, A: vector(row), B: vector(row)}, {Op: simd.Store, A: squares},
		}, simd.Extent{Outer: 1, Inner: 1, Lanes: n})
		for _, sample := range samples[len(samples)*part/parts : len(samples)*(part+1)/parts] {
			if err := source.Row(row[:n], sample); err != nil {
				return err
			}
			add.Run()
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	mean, deviation = make([]float64, n), make([]float64, n)
	for part := range parts {
		floats.Add(mean, sums.Row(2*part))
		floats.Add(deviation, sums.Row(2*part+1))
	}
	for j, count := 0, float64(len(samples)); j < n; j++ {
		shift := mean[j] / count
		mean[j], deviation[j] = origin[j]+shift, math.Sqrt(max(deviation[j]/count-shift*shift, 0))
		if math.IsNaN(deviation[j]) || math.IsInf(deviation[j], 0) {
			return nil, nil, errors.New("the values are too large to square: rescale the data")
		}
		if deviation[j] <= 1e-13*math.Abs(mean[j]) {
			deviation[j] = 0
		}
	}
	return mean, deviation, nil
}

func padded(values []float64) []float64 {
	out := program.Aligned[float64](program.Stride(len(values), 8))
	copy(out, values)
	return out
}

// Standardize replaces x by (x - mean)∘scale. Either may be nil.
func Standardize(x, mean, scale []float64) {
	switch {
	case scale != nil:
		mean, scale = mean[:len(x)], scale[:len(x)]
		for j, v := range x {
			x[j] = (v - mean[j]) * scale[j]
		}
	case mean != nil:
		floats.Sub(x, mean)
	}
}

// Evenly picks at most n of the samples, spread over their order.
func Evenly(samples []int, n int) []int {
	if len(samples) <= n {
		return samples
	}
	picked := make([]int, n)
	for i := range picked {
		picked[i] = samples[i*len(samples)/n]
	}
	return picked
}

// fitMoments fits Mean and Scale, and gives the mean squared length of the standardised rows.
func (s *Space) fitMoments(source Source, fitted []int) (variance float64, err error) {
	mean, deviation, err := Moments(s.threads, source, fitted)
	if err != nil {
		return 0, err
	}
	if s.Mean = mean; s.ZScore {
		s.Scale = make([]float64, len(mean))
	}
	varying := 0
	for j, d := range deviation {
		if d == 0 {
			continue
		}
		if varying++; s.ZScore {
			s.Scale[j], d = 1/d, 1
		}
		variance += d * d
	}
	if varying == 0 {
		return 0, errNoVariation
	}
	s.Rank = min(s.Rank, varying)
	return variance, nil
}

var errNoVariation = errors.New("all training samples are the same: no feature varies")

// read fills the rows of dst with the samples, standardised.
func (s *Space) read(dst dense.Matrix, samples []int) error {
	for i, sample := range samples {
		if err := s.source.Row(dst.Row(i), sample); err != nil {
			return err
		}
		s.standardize(dst.Row(i))
	}
	return nil
}

// standardize rounds z-scores to the training's precision at once. The last digits, which depend on
// the data's unit, then can't reach the whitening, and a long training can't blow them up.
func (s *Space) standardize(x []float64) {
	if s.Float64 || s.Scale == nil {
		Standardize(x, s.Mean, s.Scale)
		return
	}
	mean, scale := s.Mean[:len(x)], s.Scale[:len(x)]
	for j, v := range x {
		x[j] = float64(float32((v - mean[j]) * scale[j]))
	}
}
