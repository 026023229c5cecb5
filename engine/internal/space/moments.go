package space

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Moments gives each feature's mean and standard deviation over the rows. The deviation of a
// feature that is constant but for rounding is 0.
func Moments(threads parallel.Threads, samples source.Samples, rows []int) (mean, deviation []float64, err error) {
	// Differences from the first sample keep the squares from cancelling.
	n := samples.Features
	origin := make([]float64, n)
	if err := samples.Read(origin, rows[0]); err != nil {
		return nil, nil, err
	}
	parts := min((len(rows)+511)/512, 16)
	sums := dense.New(2*parts, n)
	err = threads.Try(parts, func(_, part int) error {
		row := program.Aligned[float64](sums.Stride)
		vector := func(data []float64) simd.Operand[float64] { return simd.Operand[float64]{Data: data} }
		sum, squares := vector(sums.Data[2*part*sums.Stride:]), vector(sums.Data[(2*part+1)*sums.Stride:])
		add := simd.NewChain([]simd.Instr[float64]{
			{Op: simd.Load, A: vector(row)},
			{Op: simd.Sub, A: vector(padded(origin))},
			{Op: simd.Store, A: vector(row)},
			{Op: simd.Add, A: sum},
			{Op: simd.Store, A: sum},
			{Op: simd.Load, A: squares},
			{Op: simd.AddProduct, A: vector(row), B: vector(row)},
			{Op: simd.Store, A: squares},
		}, simd.Extent{Outer: 1, Inner: 1, Lanes: n})
		for _, sample := range rows[len(rows)*part/parts : len(rows)*(part+1)/parts] {
			if err := samples.Read(row[:n], sample); err != nil {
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
	count := float64(len(rows))
	for j := range n {
		shift := mean[j] / count
		mean[j] = origin[j] + shift
		deviation[j] = math.Sqrt(max(deviation[j]/count-shift*shift, 0))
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
