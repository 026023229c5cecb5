package warp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Shift says, at each knot, how many columns to the right of the reference's point a curve's own lies.
type Shift [Spans + 1]float64

// Work is the length of the scratch space that Measure needs.
func (r *Reference) Work() int { return len(r.Segments) * r.Lags }

// Measure finds a curve's shift against the reference.
func (r *Reference) Measure(curve, work []float64) (shift Shift) {
	if r.Segments == nil {
		return shift
	}
	matches := simd.Matrix[float64]{Data: work, Rows: len(r.Segments), Cols: r.Lags, Stride: r.Lags}
	for k, s := range r.Segments {
		r.correlate(matches.Row(k), curve, s)
	}
	line := r.bestLine(matches)
	var lags, weights [mostSegments]float64
	total := 0.0
	for k, lag := range line {
		lags[k], weights[k] = r.climb(matches.Row(k), lag)
		total += weights[k]
	}
	// A little weight on the line decides where there are no peaks.
	trace := max(LineShare*total, Tiny)
	for k, lag := range line {
		lags[k] = (weights[k]*lags[k] + trace*float64(lag)) / (weights[k] + trace)
		weights[k] += trace
	}
	middle := float64(r.Lags / 2)
	for knot := range shift {
		lag := r.regress(knot, lags[:], weights[:]) - middle
		shift[knot] = min(max(lag, -middle), middle) * float64(r.Stride)
	}
	return shift
}

// correlate gives a segment's match at each lag, scaled so that a strong segment counts by its root.
func (r *Reference) correlate(matches, curve []float64, s Segment) {
	width := len(s.Template)
	simd.Product(
		simd.Matrix[float64]{Data: matches, Rows: r.Lags, Cols: 1, Stride: 1},
		simd.Matrix[float64]{Data: curve[s.First:], Rows: r.Lags, Cols: width, Stride: r.Stride},
		simd.Matrix[float64]{Data: s.Template, Rows: 1, Cols: width, Stride: width},
		simd.ABt, simd.Set)
	least := floats.Min(matches)
	floats.AddConst(-least, matches)
	floats.Scale(1/math.Sqrt(max(floats.Max(matches), Tiny)), matches)
}

// bestLine gives the segments' lags on the first line that has the greatest sum of matches.
func (r *Reference) bestLine(matches simd.Matrix[float64]) []int {
	count := len(r.Segments)
	best, most := 0, 0.0
	for first := 0; first < len(r.Lines); first += count {
		sum := 0.0
		for k, lag := range r.Lines[first:][:count] {
			sum += matches.Data[k*matches.Stride+lag]
		}
		if sum > most {
			best, most = first, sum
		}
	}
	return r.Lines[best:][:count]
}

// climb finds the top of the matches near a lag, by a parabola. Its curvature says how sure that is.
func (r *Reference) climb(matches []float64, lag int) (top, curvature float64) {
	for range r.Climbs {
		left, here, right := matches[lag-1], matches[lag], matches[lag+1]
		if right > max(left, here) {
			lag++
		} else if left > here {
			lag--
		}
	}
	left, here, right := matches[lag-1], matches[lag], matches[lag+1]
	curvature = max(2*here-left-right, 0)
	return float64(lag) + min(max((right-left)/max(2*curvature, Tiny), -1), 1), curvature
}

// SlopeRidge is added to the variance of the places in a regression, which is 0 if one segment has all the weight.
const SlopeRidge = 1e-4

// regress gives the value at a knot of the straight line through the segments near it.
func (r *Reference) regress(knot int, lags, weights []float64) float64 {
	var total, x, xx, y, xy float64
	for k, s := range r.Segments {
		w, away := weights[k]*r.Nearness[knot*len(r.Segments)+k], s.Place-float64(knot)/Spans
		total += w
		x, xx = x+w*away, xx+w*away*away
		y, xy = y+w*lags[k], xy+w*away*lags[k]
	}
	x, xx, y, xy = x/total, xx/total, y/total, xy/total
	return y - x*(xy-x*y)/(xx-x*x+SlopeRidge)
}

// Undo writes the curve with its points moved back to dst, which may not overlap it. Beyond its ends a curve is flat.
func (shift *Shift) Undo(dst, curve []float64) {
	last := len(curve) - 1
	perColumn := Spans / float64(last)
	for span, j := 0, 0; span < Spans; span++ {
		rise := shift[span+1] - shift[span]
		start, step := shift[span]-rise*float64(span), 1+rise*perColumn
		for end := (span + 1) * last / Spans; j <= end; j++ {
			at := start + step*float64(j)
			if i := int(at); i >= 1 && i < last-1 {
				near := curve[i-1 : i+3]
				dst[j] = between(near[0], near[1], near[2], near[3], at-float64(i))
			} else {
				dst[j] = nearEnd(curve, at)
			}
		}
	}
}

func nearEnd(curve []float64, at float64) float64 {
	last := len(curve) - 1
	at = min(max(at, 0), float64(last))
	i := min(max(int(at), 0), last) // even if at is NaN
	return between(curve[max(i-1, 0)], curve[i], curve[min(i+1, last)], curve[min(i+2, last)], at-float64(i))
}

// between gives the value a share u of the way from b to c. A straight line would flatten narrow peaks, so it is
// the Catmull-Rom cubic, but never below both: a curve without negative values must get none.
func between(a, b, c, d, u float64) float64 {
	rise := c - b
	bend := (1-u)*(b-a-rise) + u*(rise-d+c)
	cubic := b + u*(rise+(1-u)*bend/2)
	// This is max(cubic, min(b, c)) by a branch that is seldom taken.
	if (cubic-b)*(cubic-c) >= 0 && cubic < b && cubic < c {
		return min(b, c)
	}
	return cubic
}
