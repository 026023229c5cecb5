package prep

import (
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// buildAsinh gives asinh(x/c), which is linear below a feature's fitted c and logarithmic above.
func buildAsinh(s *Stage) error {
	n := s.In.Count
	inverse := padded(n)
	for j, c := range s.Fitted {
		if c <= 0 || !finite(1/c) {
			return fmt.Errorf("the fitted value of %s is %g, which can't be divided by", s.In.describe(j), c)
		}
		inverse[j] = 1 / c
	}
	// asinh y = sign y · ln(|y| + √(y² + 1))
	chains := poolOfChains(n, n, func(row []float64) []instr {
		x, sign, size, one := vector(row), temporary(), temporary(), scalar(1)
		return []instr{
			{Op: simd.Load, A: x}, {Op: simd.Less, A: scalar(0)}, {Op: simd.MulAdd, A: scalar(-2), B: one},
			{Op: simd.Store, A: sign},
			{Op: simd.Mul, A: x}, {Op: simd.Mul, A: vector(inverse)},
			{Op: simd.Store, A: size},
			{Op: simd.MulAdd, A: size, B: one}, {Op: simd.Sqrt}, {Op: simd.Add, A: size}, {Op: simd.Log},
			{Op: simd.Mul, A: sign},
			{Op: simd.Store, A: x},
		}
	})
	s.kernel = func(dst, src, _ []float64) error {
		c := chains.Get().(*chained)
		defer chains.Put(c)
		copy(c.row, src)
		c.Run()
		copy(dst, c.row)
		return nil
	}
	return nil
}

// fitAsinh gives a fifth of each feature's positive median. A feature with few positive values takes the median
// of the features' medians instead, since its own would be one sample's value, and might be tiny.
func fitAsinh(t training) ([]float64, error) {
	const mostRows, fewestPositive, share, least = 1024, 5, 0.2, 1e-300
	t.rows = dataset.Evenly(t.rows, mostRows)
	medians, counts, err := positiveMedians(t)
	if err != nil {
		return nil, err
	}
	usual := 1.0
	if slices.Min(counts) < fewestPositive {
		usual = roughMedian(medians)
	}
	for j, median := range medians {
		if counts[j] < fewestPositive {
			median = usual
		}
		medians[j] = max(share*median, least)
	}
	return medians, nil
}

// positiveMedians gives the median of each column's positive values, and their count. It rounds each to a grade of
// the column's mean size, whatever its unit: exact medians of nearly parallel spectra are one sample's spectrum.
func positiveMedians(t training) (medians []float64, counts []int, err error) {
	n := t.columns().Count
	sizes, perRow := make([]float64, n), 1/float64(len(t.rows))
	err = t.eachComplete(func(row []float64) {
		for j, v := range row[:len(sizes)] {
			sizes[j] += math.Abs(v) * perRow
		}
	})
	if err != nil {
		return nil, nil, err
	}
	inverse := make([]float64, n)
	for j, size := range sizes {
		inverse[j] = min(1/size, math.MaxFloat64)
	}
	table := make([]grade, len(t.rows)*n)
	rest := table
	err = t.eachComplete(func(row []float64) {
		grades, inverse := rest[:len(row)], inverse[:len(row)]
		for j, v := range row {
			grades[j] = gradeOf(v * inverse[j])
		}
		rest = rest[n:]
	})
	medians, counts = make([]float64, n), make([]int, n)
	column, tally := make([]grade, len(t.rows)), new(gradeTally)
	for j := range n {
		// Zeros come at random, so this keeps the positive grades without a branch.
		count := 0
		for at := j; at < len(table); at += n {
			g := table[at]
			column[count] = g
			count += int(uint32(-int32(g)) >> 31)
		}
		if count > 0 {
			medians[j], counts[j] = tally.median(column[:count]).value()*sizes[j], count
		}
	}
	return medians, counts, err
}

// roughMedian gives the median of the positive values to the nearest grade of their mean, or 1 if there are none.
func roughMedian(values []float64) float64 {
	mean := 0.0
	for _, v := range values {
		mean += v / float64(len(values))
	}
	var grades []grade
	for _, v := range values {
		if v > 0 && gradeOf(v/mean) > 0 {
			grades = append(grades, gradeOf(v/mean))
		}
	}
	if grades == nil {
		return 1
	}
	return new(gradeTally).median(grades).value() * mean
}

// grade is a float64 rounded to its sign, its exponent and three more bits, which is within 6%. A positive number
// has a positive grade, and those are in the order of the numbers.
type grade int16

const gradeShift = 49

func gradeOf(v float64) grade {
	return grade((int64(math.Float64bits(v)) + 1<<(gradeShift-1)) >> gradeShift)
}

func (g grade) value() float64 { return math.Float64frombits(uint64(g) << gradeShift) }

// gradeTally has a count for each positive grade. They are all 0 between calls.
type gradeTally [1 << (63 - gradeShift)]int32

// median gives the lower median of some positive grades, by counting them.
func (t *gradeTally) median(grades []grade) grade {
	least, most := grades[0], grades[0]
	for _, g := range grades {
		t[g]++
		least, most = min(least, g), max(most, g)
	}
	median := most
	for above := int(t[median]); above <= len(grades)/2; above += int(t[median]) {
		median--
	}
	clear(t[least : most+1])
	return median
}
