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

// spread is how each feature varies over some rows.
type spread struct {
	// The deviation of a feature that is constant but for rounding is 0.
	mean, deviation []float64
	// reach is the farthest that a row lies from the mean.
	reach []float64
}

// Moments gives each feature's mean and standard deviation over the rows.
func Moments(threads parallel.Threads, samples source.Samples, rows []int) (mean, deviation []float64, err error) {
	s, err := spreadOf(threads, samples, rows)
	return s.mean, s.deviation, err
}

func spreadOf(threads parallel.Threads, samples source.Samples, rows []int) (spread, error) {
	// Differences from the first sample keep the squares from cancelling.
	n := samples.Features
	origin := make([]float64, n)
	if err := samples.Read(origin, rows[0]); err != nil {
		return spread{}, err
	}
	const sum, squares, least, most, tallies = 0, 1, 2, 3, 4
	parts := min((len(rows)+511)/512, 16)
	totals := dense.New(tallies*parts, n)
	err := threads.Try(parts, func(_, part int) error {
		row := simd.Operand[float64]{Data: program.Aligned[float64](totals.Stride)}
		total := func(tally int) simd.Operand[float64] {
			return simd.Operand[float64]{Data: totals.Data[(tallies*part+tally)*totals.Stride:]}
		}
		add := simd.NewChain([]simd.Instr[float64]{
			{Op: simd.Load, A: row},
			{Op: simd.Sub, A: simd.Operand[float64]{Data: padded(origin)}},
			{Op: simd.Store, A: row},
			{Op: simd.Add, A: total(sum)},
			{Op: simd.Store, A: total(sum)},
			{Op: simd.Load, A: total(squares)},
			{Op: simd.AddProduct, A: row, B: row},
			{Op: simd.Store, A: total(squares)},
			{Op: simd.Load, A: row},
			{Op: simd.Min, A: total(least)},
			{Op: simd.Store, A: total(least)},
			{Op: simd.Load, A: row},
			{Op: simd.Max, A: total(most)},
			{Op: simd.Store, A: total(most)},
		}, simd.Extent{Outer: 1, Inner: 1, Lanes: n})
		for _, sample := range rows[len(rows)*part/parts : len(rows)*(part+1)/parts] {
			if err := samples.Read(row.Data[:n], sample); err != nil {
				return err
			}
			add.Run()
		}
		return nil
	})
	if err != nil {
		return spread{}, err
	}
	s := spread{make([]float64, n), make([]float64, n), make([]float64, n)}
	for part := range parts {
		floats.Add(s.mean, totals.Row(tallies*part+sum))
		floats.Add(s.deviation, totals.Row(tallies*part+squares))
	}
	count := float64(len(rows))
	for j := range n {
		shift := s.mean[j] / count
		s.mean[j] = origin[j] + shift
		s.deviation[j] = math.Sqrt(max(s.deviation[j]/count-shift*shift, 0))
		if math.IsNaN(s.deviation[j]) || math.IsInf(s.deviation[j], 0) {
			return spread{}, errors.New("the values are too large to square: rescale the data")
		}
		if s.deviation[j] <= 1e-13*math.Abs(s.mean[j]) {
			s.deviation[j] = 0
		}
		for part := range parts {
			s.reach[j] = max(s.reach[j], shift-totals.Row(tallies*part + least)[j], totals.Row(tallies*part + most)[j]-shift)
		}
	}
	return s, nil
}

// zScores gives a Scaling's Scale and Limit, such that a feature that hardly varied in so many rows can't outweigh
// the others in a new sample. The points of a curve share a unit, so their deviations get a floor. Any other feature
// is held to about the range that it had.
func (s spread) zScores(rows int, curves bool) (scale, limit []float64) {
	const floorShare, leastLimit, loneShare = 0.01, 4, 0.9
	floor := 0.0
	if curves {
		floor = floorShare * floats.Sum(s.deviation) / float64(len(s.deviation))
	} else {
		limit = make([]float64, len(s.deviation))
	}
	scale = make([]float64, len(s.deviation))
	for j, deviation := range s.deviation {
		if deviation == 0 {
			continue
		}
		unit := max(deviation, floor)
		if byOneRow := s.reach[j]/deviation >= math.Sqrt(loneShare*float64(rows)); byOneRow {
			unit = max(unit, s.reach[j]/leastLimit)
		}
		scale[j] = 1 / unit
		if limit != nil {
			const rounding = 1e-9
			limit[j] = max(math.Ceil(s.reach[j]/unit-rounding), leastLimit)
		}
	}
	return scale, limit
}

func padded(values []float64) []float64 {
	out := program.Aligned[float64](program.Stride(len(values), 8))
	copy(out, values)
	return out
}
