package prep

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// buildInterpolate fills in a curve's missing points. The mean training curve, times the row's gain, lends them
// its fine shape, and the row's departure from that is interpolated.
//
// A column whose mean is 0 never had a value, or only zeros. It gets 0, and counts for nothing in the others.
// A row without negative values gets none, and a positive row no zeros, so that later steps still take it.
func buildInterpolate(s *Stage) error {
	s.work = 2 * s.In.Count
	s.kernel = func(dst, src, work []float64) error {
		copy(dst, src)
		if firstNotFinite(dst) >= 0 {
			interpolate(dst, s.Fitted, work)
		}
		return s.In.requireFinite(dst)
	}
	return nil
}

// interpolate works in place, and leaves a row that has an infinite value with that as its only fault.
func interpolate(row, mean, work []float64) {
	least, infinite := math.Inf(1), false
	for _, v := range row {
		if v < least {
			least = v
		}
		infinite = infinite || math.IsInf(v, 0)
	}
	floor := math.Inf(-1)
	if least >= 0 && finite(least) {
		floor = least / 2
	}
	gain, departure := gainOf(row, mean), work[:len(row)]
	for j, v := range row {
		departure[j] = v - gain*mean[j]
		if mean[j] == 0 {
			departure[j] = math.NaN()
		}
	}
	bridge(departure, work[len(row):])
	for j, v := range row {
		switch {
		case !math.IsNaN(v):
		case mean[j] == 0 || infinite:
			row[j] = 0
		default:
			row[j] = max(gain*mean[j]+departure[j], floor)
		}
	}
}

// gainOf gives the slope of a row's values against the mean's, or 1 if those don't vary.
func gainOf(row, mean []float64) float64 {
	var count, level, covariance, variance float64
	for j, m := range mean {
		if m != 0 && !math.IsNaN(row[j]) {
			count++
			level += m
		}
	}
	level /= max(count, 1)
	for j, m := range mean {
		if m != 0 && !math.IsNaN(row[j]) {
			covariance += (m - level) * row[j]
			variance += (m - level) * (m - level)
		}
	}
	if variance <= Negligible*count*level*level {
		return 1
	}
	return covariance / variance
}

// bridge fills each run of NaN. A short one gets the cubic through two points on each side, and a long one, where
// that would swing out, a straight line. At an end the last value holds.
func bridge(x, straight []float64) {
	n := len(x)
	copy(straight, x)
	eachRun(x, func(left, right int) {
		from, to := 0.0, 0.0
		switch {
		case left >= 0 && right < n:
			from, to = x[left], x[right]
		case left >= 0:
			from, to = x[left], x[left]
		case right < n:
			from, to = x[right], x[right]
		}
		for j := left + 1; j < right; j++ {
			straight[j] = from + (to-from)*float64(j-left)/float64(right-left)
		}
	})
	eachRun(x, func(left, right int) {
		copy(x[left+1:right], straight[left+1:right])
		if left < 1 || right > n-2 || right-left-1 > dataset.MostBridged {
			return
		}
		width := float64(right - left)
		slope := (x[right] - x[left]) / width
		// How far the two outer points lie above the line.
		before, after := straight[left-1]-(x[left]-slope), straight[right+1]-(x[right]+slope)
		for j := left + 1; j < right; j++ {
			u, v := float64(j-left), float64(right-j)
			x[j] -= u * v * (before*(v+1) + after*(u+1)) / ((width + 1) * (width + 2))
		}
	})
}

// eachRun calls do with the places on either side of each run of NaN. They are -1 and len(x) at the ends.
func eachRun(x []float64, do func(left, right int)) {
	left := -1
	for right := 0; right <= len(x); right++ {
		if right < len(x) && math.IsNaN(x[right]) {
			continue
		}
		if right > left+1 {
			do(left, right)
		}
		left = right
	}
}

// fitInterpolate gives the mean of the rows once they are interpolated with it. Columns' means over the differing
// rows that have a value are jagged, and would lend that shape to each point that is filled in.
func fitInterpolate(t training) ([]float64, error) {
	const mostPasses, enough = 8, 1e-3
	mean, lacking, err := meansOfPresent(t)
	if err != nil || slices.Max(lacking) == 0 {
		return mean, err
	}
	// A few dead points, which no row has, are interpolated in the mean too. More of them keep a mean of 0.
	work, mostLacking := make([]float64, 2*len(mean)), 0
	for j, count := range lacking {
		if count == len(t.rows) {
			mean[j] = math.NaN()
		} else {
			mostLacking = max(mostLacking, count)
		}
	}
	bridge(mean, work[:len(mean)])
	for _, gap := range dataset.Gaps(len(mean), func(j int) bool { return lacking[j] == len(t.rows) }) {
		clear(mean[gap[0]:gap[1]])
	}
	// Each pass leaves about the share of a column's error that its rows lack.
	for pass, left := 0, 1.0; pass < mostPasses && left > enough; pass++ {
		next := make([]float64, len(mean))
		err := t.each(func(row []float64) error {
			if firstNotFinite(row) >= 0 {
				interpolate(row, mean, work)
			}
			floats.AddScaled(next, 1/float64(len(t.rows)), row)
			return nil
		})
		if err != nil {
			return nil, err
		}
		mean = next
		left *= float64(mostLacking) / float64(len(t.rows))
	}
	return mean, nil
}
