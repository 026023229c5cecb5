package export

import (
	"math"

	"github.com/lvqgpu/lvqgpu/engine/export/internal/onnx"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// interpolated is the step interpolate, with the mean training row.
func interpolated(x onnx.Value, means []float64) onnx.Value {
	zero, mean := x.Number(0), x.Doubles(means, 1, len(means))
	hasMean := mean.Apply("Abs").Above(zero)
	known := present(x).Apply("And", hasMean)
	scaled := mean.Mul(gainOf(known.Choose(x, zero), mean, known.Count()))
	filled := scaled.Add(bridged(known.Choose(x.Sub(scaled), zero), known, len(means)))
	least := present(x).Choose(x, x.Number(math.Inf(1))).Least(1)
	floor := zero.Above(least).Choose(x.Number(math.Inf(-1)), least.Scale(0.5))
	return present(x).Choose(x, hasMean.Choose(filled.Apply("Max", floor), zero))
}

// gainOf gives the slope of each row against the mean, where known is 1, or else 1 if the mean doesn't vary there.
func gainOf(x, mean, known onnx.Value) onnx.Value {
	count := known.Sum(1)
	level := known.Mul(mean).Sum(1).Div(count.Apply("Max", x.Number(1)))
	centred := mean.Sub(level).Mul(known)
	variance := centred.Mul(centred).Sum(1)
	varies := variance.Above(count.Mul(level).Mul(level).Scale(prep.Negligible))
	return varies.Choose(centred.Mul(x).Sum(1).Div(variance), x.Number(1))
}

// bridged fills in the values of x that are not known, and are 0: by a cubic across a short run, by a straight
// line across a long one, and by the last value at an end.
func bridged(x, known onnx.Value, n int) onnx.Value {
	positions := make([]float64, n)
	for j := range positions {
		positions[j] = float64(j)
	}
	here, zero, one, last := x.Doubles(positions, 1, n), x.Number(0), x.Number(1), x.Number(float64(n-1))
	// left and right become the nearest known places, or -1 and n, by looking twice as far each time.
	left, right := known.Choose(here, x.Number(-1)), known.Choose(here, x.Number(float64(n)))
	for reach := 1; reach < n; reach *= 2 {
		left = left.Apply("Max", left.Columns(0, reach).Join(1, left.Columns(0, n-reach)))
		right = right.Apply("Min", right.Columns(reach, n).Join(1, right.Columns(n-reach, n)))
	}
	at := func(values, place onnx.Value) onnx.Value {
		inside := place.Apply("Max", zero).Apply("Min", last).Whole()
		return x.Op("GatherElements", []onnx.Value{values, inside}, onnx.Int("axis", 1))
	}
	from := at(x, zero.Above(left).Choose(right, left))
	to := at(x, right.Above(last).Choose(left, right))
	u, v := here.Sub(left), right.Sub(here)
	width := u.Add(v).Apply("Max", one)
	slope := to.Sub(from).Div(width)
	straight := from.Add(slope.Mul(u))

	before := at(straight, left.Sub(one)).Sub(from.Sub(slope))
	after := at(straight, right.Add(one)).Sub(to.Add(slope))
	bend := u.Mul(v).Mul(before.Mul(v.Add(one)).Add(after.Mul(u.Add(one)))).Div(width.Add(one).Mul(width.Add(x.Number(2))))
	bends := left.Above(zero).Apply("And", last.Above(right)).Apply("And", x.Number(dataset.MostBridged+2).Above(width))
	return straight.Sub(bends.Choose(bend, zero))
}
