package export

import (
	"github.com/lvqgpu/lvqgpu/engine/export/internal/onnx"
	"github.com/lvqgpu/lvqgpu/engine/internal/warp"
	"github.com/lvqgpu/lvqgpu/engine/prep"
)

// aligned is the step align. Its parts are named as in package warp, which explains them.
func aligned(x onnx.Value, s prep.Stage) (onnx.Value, error) {
	r, err := warp.NewReference(s.Fitted, int(s.Args[0]))
	if err != nil || r.Segments == nil {
		return x, err
	}
	matches := correlate(x, r)
	firsts := x.Doubles(tabulate(len(r.Segments), func(k int) float64 { return float64(k * r.Lags) }))
	line := bestLine(matches, r)
	top, curvature := climb(matches, line.Add(firsts), r.Climbs)
	trace := aboveZero(curvature.Sum(1).Scale(warp.LineShare))
	weights := curvature.Add(trace)
	lags := curvature.Mul(top.Sub(firsts)).Add(trace.Mul(line)).Div(weights)
	middle := float64(r.Lags / 2)
	shift := within(regress(lags, weights, r).Sub(x.Number(middle)), -middle, middle).Scale(float64(r.Stride))
	return undo(x, shift, r.Columns), nil
}

func tabulate[T any](count int, entry func(i int) T) []T {
	entries := make([]T, count)
	for i := range entries {
		entries[i] = entry(i)
	}
	return entries
}

func within(x onnx.Value, least, most float64) onnx.Value {
	return x.Apply("Max", x.Number(least)).Apply("Min", x.Number(most))
}

// aboveZero is no sum, since onnxruntime drops a term that is 0 in single precision.
func aboveZero(x onnx.Value) onnx.Value { return x.Apply("Max", x.Number(warp.Tiny)) }

// asIndex holds places within some columns. Those of a row that is refused may be NaN, which would stop the runtime.
func asIndex(places onnx.Value, columns int) onnx.Value {
	return within(present(places).Choose(places, places.Number(0)), 0, float64(columns-1)).Whole()
}

// pick gives each row's own columns.
func pick(x, index onnx.Value) onnx.Value {
	return x.Op("GatherElements", []onnx.Value{x, index}, onnx.Int("axis", 1))
}

// correlate gives, segment after segment, the match at each lag.
func correlate(x onnx.Value, r *warp.Reference) onnx.Value {
	var parts []onnx.Value
	for _, s := range r.Segments {
		width := len(s.Template)
		template := x.Doubles(s.Template, 1, width)
		atLags := tabulate(r.Lags, func(lag int) onnx.Value {
			first := s.First + lag*r.Stride
			return x.Columns(first, first+width).Times(template, false, true)
		})
		matches := atLags[0].Join(1, atLags[1:]...)
		matches = matches.Sub(matches.Least(1))
		parts = append(parts, matches.Div(aboveZero(greatest(matches, 1)).Apply("Sqrt")))
	}
	return parts[0].Join(1, parts[1:]...)
}

func bestLine(matches onnx.Value, r *warp.Reference) onnx.Value {
	segments := len(r.Segments)
	lines := len(r.Lines) / segments
	var sums onnx.Value
	for k := range segments {
		part := matches.Take(1, matches.Ints(tabulate(lines, func(i int) int { return k*r.Lags + r.Lines[i*segments+k] })))
		if k > 0 {
			part = sums.Add(part)
		}
		sums = part
	}
	numbers := matches.Doubles(tabulate(lines, func(i int) float64 { return float64(i) }))
	best := greatest(sums, 1).Above(sums).Choose(matches.Number(float64(lines)), numbers).Least(1)
	lags := matches.Doubles(tabulate(len(r.Lines), func(i int) float64 { return float64(r.Lines[i]) }), lines, segments)
	return lags.Take(0, asIndex(best, lines).Drop(1))
}

// climb takes and gives places among all segments' matches.
func climb(matches, place onnx.Value, climbs int) (top, curvature onnx.Value) {
	one := place.Number(1)
	around := func() (left, here, right onnx.Value) {
		return pick(matches, place.Sub(one).Whole()), pick(matches, place.Whole()), pick(matches, place.Add(one).Whole())
	}
	for range climbs {
		left, here, right := around()
		place = right.Above(left.Apply("Max", here)).Choose(place.Add(one), place.Sub(left.Above(here).Count()))
	}
	left, here, right := around()
	curvature = here.Scale(2).Sub(left).Sub(right).Apply("Max", place.Number(0))
	return place.Add(within(right.Sub(left).Div(aboveZero(curvature.Scale(2))), -1, 1)), curvature
}

// regress gives the lag at each knot.
func regress(lags, weights onnx.Value, r *warp.Reference) onnx.Value {
	segments := len(r.Segments)
	near := lags.Doubles(r.Nearness, warp.Spans+1, segments)
	away := lags.Doubles(tabulate(len(r.Nearness), func(i int) float64 {
		return r.Segments[i%segments].Place - float64(i/segments)/warp.Spans
	}), warp.Spans+1, segments)
	total := weights.Times(near, false, true)
	mean := func(weighted, by onnx.Value) onnx.Value { return weighted.Times(by, false, true).Div(total) }
	x, xx := mean(weights, near.Mul(away)), mean(weights, near.Mul(away).Mul(away))
	y, xy := mean(weights.Mul(lags), near), mean(weights.Mul(lags), near.Mul(away))
	return y.Sub(x.Mul(xy.Sub(x.Mul(y))).Div(xx.Sub(x.Mul(x)).Add(lags.Number(warp.SlopeRidge))))
}

func undo(x, shift onnx.Value, columns int) onnx.Value {
	last, one := columns-1, x.Number(1)
	span := func(j int) int { return min(j*warp.Spans/last, warp.Spans-1) }
	from := shift.Take(1, x.Ints(tabulate(columns, span)))
	to := shift.Take(1, x.Ints(tabulate(columns, func(j int) int { return span(j) + 1 })))
	share := x.Doubles(tabulate(columns, func(j int) float64 {
		return float64(j*warp.Spans)/float64(last) - float64(span(j))
	}))
	here := x.Doubles(tabulate(columns, func(j int) float64 { return float64(j) }))
	at := within(here.Add(from).Add(to.Sub(from).Mul(share)), 0, float64(last))
	before := at.Apply("Floor")
	near := func(offset float64) onnx.Value { return pick(x, asIndex(before.Add(x.Number(offset)), columns)) }
	a, b, c, d, u := near(-1), near(0), near(1), near(2), at.Sub(before)
	rise, rest := c.Sub(b), one.Sub(u)
	bend := rest.Mul(b.Sub(a).Sub(rise)).Add(u.Mul(rise.Sub(d).Add(c)))
	return b.Add(u.Mul(rise.Add(rest.Mul(bend).Scale(0.5)))).Apply("Max", b.Apply("Min", c))
}
