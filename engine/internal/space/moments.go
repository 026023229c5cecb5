package space

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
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
	var tallied [tallies][]float64
	for tally := range tallied {
		tallied[tally] = slices.Clone(totals.Row(tally))
	}
	for part := 1; part < parts; part++ {
		floats.Add(tallied[sum], totals.Row(tallies*part+sum))
		floats.Add(tallied[squares], totals.Row(tallies*part+squares))
		for j := range n {
			tallied[least][j] = min(tallied[least][j], totals.Row(tallies*part + least)[j])
			tallied[most][j] = max(tallied[most][j], totals.Row(tallies*part + most)[j])
		}
	}
	return spreadAbout(origin, len(rows), tallied[:])
}

// The tallies of some rows' differences from an origin.
const (
	sum, squares, least, most = graph.MomentSum, graph.MomentSquares, graph.MomentLeast, graph.MomentMost
	tallies                   = 4
)

// spreadAbout takes over the tallies of so many rows.
func spreadAbout(origin []float64, rows int, tallied [][]float64) (spread, error) {
	n, count := len(origin), float64(rows)
	s, lows := spread{tallied[sum][:n], tallied[squares][:n], tallied[most][:n]}, tallied[least][:n]
	if !source.Finite(s.deviation...) {
		return spread{}, errors.New("the values are too large to square: rescale the data")
	}
	for j, start := range origin {
		shift := s.mean[j] / count
		s.mean[j] = start + shift
		s.deviation[j] = math.Sqrt(s.deviation[j]/count - shift*shift)
		if !(s.deviation[j] > 1e-13*math.Abs(s.mean[j])) {
			s.deviation[j] = 0
		}
		s.reach[j] = max(shift-lows[j], s.reach[j]-shift)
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
	lone := math.Sqrt(loneShare * float64(rows))
	for j, deviation := range s.deviation {
		if deviation == 0 {
			continue
		}
		unit := max(deviation, floor)
		if byOneRow := s.reach[j] >= lone*deviation; byOneRow {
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
