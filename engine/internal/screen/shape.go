package screen

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// shape is how a curve compares with the typical one.
type shape struct {
	// forwards is their correlation, and backwards that with the typical curve reversed.
	forwards, backwards float64
	// spike is how many times the steps around it the most prominent point stands out.
	spike   float64
	spikeAt int
	// clippedAt is where a clipped top starts, or -1.
	clippedAt int
}

// shapesOf compares all rows with the median of some sound ones.
func (s *Summary) shapesOf(
	ctx context.Context, samples source.Samples, sound []int, threads parallel.Threads,
) ([]shape, error) {
	typical, err := typicalCurve(samples, source.Evenly(sound, sampledRows))
	if err != nil {
		return nil, err
	}
	reversed := slices.Clone(typical)
	slices.Reverse(reversed)
	shapes := make([]shape, samples.Count)
	err = eachRow(ctx, samples, threads, func(row int, values []float64) {
		own := &shapes[row]
		own.clippedAt = clippedTop(values, s.rows[row].most)
		if s.rows[row].present < len(values) {
			values = bridged(values)
		}
		if standardise(values) {
			own.forwards, own.backwards = floats.Dot(values, typical), floats.Dot(values, reversed)
			own.spike, own.spikeAt = spikeOf(values, typical, own.forwards)
		}
	})
	return shapes, err
}

// standardise gives values a mean of 0 and a length of 1, if it can.
func standardise(values []float64) bool {
	floats.AddConst(-floats.Sum(values)/float64(len(values)), values)
	inverse := 1 / math.Sqrt(floats.Dot(values, values))
	if inverse == 0 || isMissing(inverse) {
		clear(values)
		return false
	}
	floats.Scale(inverse, values)
	return true
}

// typicalCurve gives the standardised median of the standardised rows.
func typicalCurve(samples source.Samples, rows []int) ([]float64, error) {
	curves := dataset.NewMatrix[float64](len(rows), samples.Features)
	for k, row := range rows {
		if err := samples.Read(curves[k], row); err != nil {
			return nil, err
		}
		copy(curves[k], bridged(curves[k]))
		standardise(curves[k])
	}
	typical, column := make([]float64, samples.Features), make([]float64, len(rows))
	for j := range typical {
		for k, curve := range curves {
			column[k] = curve[j]
		}
		typical[j] = quantile(column, 0.5)
	}
	standardise(typical)
	return typical, nil
}

// spikeOf looks for one or two points that stand out of a curve, and out of its departure from gain × typical.
// That hides the sharp peaks that all curves have. It tries the sharpest bend of the departure, and the ends.
func spikeOf(curve, typical []float64, gain float64) (spike float64, at int) {
	n := len(curve)
	departure := func(j int) float64 { return curve[j] - gain*typical[j] }
	sharpest, sharpestAt, steps := 0.0, 0, 0.0
	a, b, c, d := departure(0), departure(1), departure(2), departure(3)
	later := typical[4:n]
	for j, v := range curve[4:] {
		e := v - gain*later[j]
		// Squares are cheaper than absolute values.
		if bend := c + c - a - e; bend*bend > sharpest {
			sharpest, sharpestAt = bend*bend, j+2
		}
		steps += math.Abs(e - d)
		a, b, c, d = b, c, d, e
	}
	for _, j := range [...]int{sharpestAt, 0, 1, n - 2, n - 1} {
		// In the curve itself the slopes of real peaks may be all around, so less is asked of it.
		own := prominence(func(j int) float64 { return curve[j] }, j, n, 0)
		if height := prominence(departure, j, n, steps/float64(n-4)); height > spike && own > 4 {
			spike, at = height, j
		}
	}
	return spike, at
}

// prominence gives how far point j of n stands above or below the points two away on both sides, in units of the
// mean step beyond those, or of leastStep if that is more. The curve is mirrored at its ends.
func prominence(curve func(j int) float64, j, n int, leastStep float64) float64 {
	const reach = 4
	at := func(offset int) float64 {
		if j+offset < 0 || j+offset >= n {
			offset = -offset
		}
		return curve(j + offset)
	}
	left, right := at(0)-at(-2), at(0)-at(2)
	// A real peak has a foot: it falls on beyond both points.
	const leastFoot = 0.1
	if left*right <= 0 || min((at(-2)-at(-2-reach))/left, (at(2)-at(2+reach))/right) > leastFoot {
		return 0
	}
	steps := 0.0
	for offset := 2; offset < 2+reach; offset++ {
		steps += math.Abs(at(offset+1)-at(offset)) + math.Abs(at(-offset-1)-at(-offset))
	}
	const rounding = 1e-9 // of a curve whose length is 1
	return min(math.Abs(left), math.Abs(right)) / max(steps/(2*reach), leastStep, rounding)
}

// clippedTop gives the first of three or more neighbours that equal the top value, or -1. A gentle top of
// rounded values has those too, but falls from them by the least step that the values can take.
func clippedTop(values []float64, top float64) int {
	const fewest, leastSteps = 3, 3.5
	first, width, run := -1, 0, 0
	for j, v := range values {
		if v != top {
			run = 0
			continue
		}
		run++
		if run > width {
			first, width = j+1-run, run
		}
	}
	if width < fewest {
		return -1
	}
	leastStep, fall := math.Inf(1), 0.0
	for j := 1; j < len(values); j++ {
		step := math.Abs(values[j] - values[j-1])
		if step > 0 {
			leastStep = min(leastStep, step)
		}
		if step > fall && (j == first || j == first+width) {
			fall = step
		}
	}
	if fall < leastSteps*leastStep {
		return -1
	}
	return first
}
