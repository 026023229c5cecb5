// Package warp moves the points of a curve along its axis, so that its peaks lie on those of a reference.
//
// The reference is cut into segments. A curve is correlated with each at every lag, and all segments together vote
// for one straight line of shift against position, which no single peak can decide. Each segment then takes its own
// best lag near that line, and a local regression through those gives a smooth shift. All counts in columns: on a
// mass axis, even or by time of flight, a stretch is a straight line in those.
//
// The ONNX export takes the same steps, from the exported fields.
package warp

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dense"
)

const (
	mostSegments = 16
	// Spans is the number of equal stretches between the knots, at which a shift is given.
	Spans = 16
	// LineShare is the weight that each segment gives to the line, as a share of the weight of all.
	LineShare = 1e-3
	// Tiny keeps a divisor above 0.
	Tiny = 1e-100
)

// Reference is a curve that others are warped to. It is safe for concurrent use.
type Reference struct {
	Columns int
	// There are Lags lags, Stride columns apart. The middle one is no shift.
	Lags, Stride int
	// Climbs is how many lags a segment may stray from the line.
	Climbs int
	// Segments is empty if the curve has no peaks. Nothing is moved then.
	Segments []Segment
	// Lines has, line after line, each segment's lag on it. The nearer a line is to no shift, the earlier it comes.
	Lines []int
	// Nearness has, knot after knot, how much each segment counts there.
	Nearness []float64
}

// Segment is a stretch of the reference with some peaks.
type Segment struct {
	// Template is the peaks without what lies beneath them. At the first lag it starts at the column First.
	Template []float64
	First    int
	// Place is the centre of the peaks, from 0 at the first column to 1 at the last.
	Place float64
}

// NewReference prepares a curve, for others whose points lie up to reach columns from their place.
func NewReference(curve []float64, reach int) (*Reference, error) {
	// Lags cost time, and a stride blurs, so both grow as the root of the reach.
	stride := max(1, int(math.Round(math.Sqrt(float64(reach)/8))))
	farthest := (reach + stride - 1) / stride
	climbs := max(2, farthest/5)
	r := &Reference{Columns: len(curve), Lags: 2*(farthest+climbs+1) + 1, Stride: stride, Climbs: climbs}
	margin := (r.Lags/2 + 1) * stride
	if fewest := 3 * margin; len(curve) < fewest {
		return nil, fmt.Errorf("a reach of %d needs %d or more features, not %d", reach, fewest, len(curve))
	}
	flanks := flanksOf(curve, stride)
	borders := valleys(curve, margin, min(mostSegments, len(curve)/(3*margin)*4))
	for k := range len(borders) - 1 {
		r.addSegment(flanks[borders[k]:borders[k+1]], borders[k])
	}
	r.drawLines(farthest)
	for knot := range Spans + 1 {
		for _, s := range r.Segments {
			const width = 0.2
			away := (s.Place - float64(knot)/Spans) / width
			r.Nearness = append(r.Nearness, math.Exp(-away*away/2))
		}
	}
	return r, nil
}

// flanksOf gives the root of a curve's slope, less the usual slope, which is noise. So small peaks have a say too.
func flanksOf(curve []float64, stride int) []float64 {
	const enough = 256
	flanks, sizes := make([]float64, len(curve)), make([]float64, len(curve))
	for j := stride; j < len(curve)-stride; j++ {
		flanks[j] = curve[j+stride] - curve[j-stride]
		sizes[j] = math.Abs(flanks[j])
	}
	steepest, usual := floats.Max(sizes), dense.Median(dense.Sampled(sizes, enough))
	for j, slope := range flanks {
		flanks[j] = math.Copysign(math.Sqrt(max(sizes[j]-usual, 0)/max(steepest, Tiny)), slope)
	}
	return flanks
}

// valleys gives the borders of so many segments within the margins, where they cut no peak.
func valleys(curve []float64, margin, segments int) (borders []int) {
	inner := curve[margin : len(curve)-margin]
	leeway := len(inner) / segments / 4
	for k := range segments + 1 {
		even := k * len(inner) / segments
		first, end := max(even-leeway, 0), min(even+leeway+1, len(inner))
		if k == 0 || k == segments {
			first, end = min(even, len(inner)-1), min(even+1, len(inner))
		}
		borders = append(borders, margin+first+floats.MinIdx(inner[first:end]))
	}
	return borders
}

// addSegment takes the flanks from a column on. A product with their differences is that of the flanks with a
// curve's slope, so a baseline adds the same at every lag.
func (r *Reference) addSegment(flanks []float64, first int) {
	template := make([]float64, len(flanks)+2*r.Stride)
	copy(template[2*r.Stride:], flanks)
	floats.Sub(template[:len(flanks)], flanks)
	var energy, moment float64
	for j, v := range flanks {
		energy += v * v
		moment += v * v * float64(first+j)
	}
	if energy > 0 {
		place := moment / energy / float64(r.Columns-1)
		r.Segments = append(r.Segments, Segment{template, first - (r.Lags/2+1)*r.Stride, place})
	}
}

// drawLines joins each lag at the first column with each at the last.
func (r *Reference) drawLines(farthest int) {
	type ends struct{ left, right int }
	var lines []ends
	for left := -farthest; left <= farthest; left++ {
		for right := -farthest; right <= farthest; right++ {
			lines = append(lines, ends{left, right})
		}
	}
	size := func(e ends) int { return e.left*e.left + e.right*e.right }
	slices.SortStableFunc(lines, func(a, b ends) int { return cmp.Compare(size(a), size(b)) })
	r.Lines = make([]int, 0, len(lines)*len(r.Segments))
	for _, line := range lines {
		for _, s := range r.Segments {
			lag := float64(r.Lags/2+line.left) + s.Place*float64(line.right-line.left)
			r.Lines = append(r.Lines, int(lag+0.5))
		}
	}
}
