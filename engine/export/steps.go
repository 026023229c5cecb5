package export

import (
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/export/internal/onnx"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// rows is the samples on their way through the preprocessing. An ONNX graph can't fail, so valid
// is a column that says which rows Predict would take.
type rows struct{ x, valid onnx.Value }

func newRows(x onnx.Value, features int) *rows {
	r := &rows{x, x.Apply("Abs").Is(math.Inf(1)).Count().Sum(1).Is(0)}
	if features > 1 {
		r.require(present(x).Count().Sum(1).Above(x.Number(0)))
	}
	return r
}

// present tests that a value is not NaN.
func present(x onnx.Value) onnx.Value { return x.Apply("Equal", x) }

func (r *rows) require(test onnx.Value) { r.valid = r.valid.Apply("And", test) }

func (r *rows) requireFinite(v onnx.Value) { r.require(v.Sub(v).Sum(1).Is(0)) }

func (r *rows) requireNotNegative() { r.require(r.x.Least(1).Apply("GreaterOrEqual", r.x.Number(0))) }

// requireMoreThanBaseline tests that the rows before a step were not flat, and that it left more than rounding.
func (r *rows) requireMoreThanBaseline(before onnx.Value, rounding float64) {
	magnitude := func(x onnx.Value) onnx.Value { return x.Apply("Abs").Sum(1) }
	r.require(magnitude(before.Sub(before.Columns(0, 1))).Above(before.Number(0)))
	r.require(magnitude(r.x).Above(magnitude(before).Scale(rounding)))
}

// requireNoGap tests that no long run of the needed columns is missing.
func (r *rows) requireNoGap(needed []bool) {
	if needed == nil {
		return
	}
	weights := make([]float64, len(needed))
	for j, is := range needed {
		if is {
			weights[j] = 1
		}
	}
	missing := r.x.Number(1).Sub(present(r.x).Count()).Mul(r.x.Doubles(weights))
	starts := len(needed) - dataset.MostBridged
	inGap := missing.Columns(0, starts)
	for shift := 1; shift <= dataset.MostBridged; shift++ {
		inGap = inGap.Mul(missing.Columns(shift, starts+shift))
	}
	r.require(inGap.Sum(1).Is(0))
}

func (r *rows) preprocess(m *model.Model) error {
	pipeline, err := prep.New(m.Steps, m.Input)
	if err != nil {
		return err
	}
	r.requireNoGap(m.Needed())
	for _, s := range pipeline.Stages() {
		if !s.TakesMissing {
			r.requireFinite(r.x)
		}
		before := r.x
		r.x, err = r.step(s)
		if err != nil {
			return err
		}
		if s.Rounding > 0 {
			r.requireMoreThanBaseline(before, s.Rounding)
		}
	}
	return nil
}

func (r *rows) step(s prep.Stage) (onnx.Value, error) {
	x := r.x
	switch s.Name {
	case prep.Impute:
		return present(x).Choose(x, x.Doubles(s.Fitted)), nil
	case prep.Interpolate:
		return interpolated(x, s.Fitted), nil
	case "clip":
		return x.Apply("Max", x.Number(0)), nil
	case "sqrt":
		return x.Apply("Sqrt"), nil
	case "log":
		r.requireNotNegative()
		return x.Add(x.Number(s.Args[0])).Apply("Log"), nil
	case prep.Asinh:
		// Runtimes have the operator Asinh only in single precision.
		size := x.Apply("Abs").Div(x.Doubles(s.Fitted))
		return size.Mul(size).Add(x.Number(1)).Apply("Sqrt").Add(size).Apply("Log").Mul(
			x.Above(x.Number(0)).Choose(x.Number(1), x.Number(-1))), nil
	case prep.TIC:
		sum := x.Sum(1)
		r.require(sum.Above(x.Apply("Abs").Sum(1).Scale(prep.Negligible)))
		return x.Div(sum), nil
	case "area":
		return r.area(s.In), nil
	case "snv":
		centred, length := r.centre(x, s.In.Count)
		return centred.Div(length).Scale(math.Sqrt(float64(s.In.Count - 1))), nil
	case "msc", "emsc":
		return r.scatterCorrected(s), nil
	case prep.Align:
		return aligned(x, s)
	case prep.Peaks:
		return heights(x, s.Windows), nil
	case "snip":
		return x.Sub(snipBaseline(x, s.In.Count, int(s.Args[0]))), nil
	}
	if s.Matrix != nil {
		return banded(x, s.In.Count, s.Matrix()), nil
	}
	return x, fmt.Errorf("the preprocessing step %s can't be exported to ONNX: "+
		"train without it (snip also removes a baseline, and can be)", s.Name)
}

// banded multiplies rows of so many features by a banded matrix, as weighted sums of gathered columns.
func banded(x onnx.Value, features int, bands []prep.Band) onnx.Value {
	width := 1
	for _, band := range bands {
		width = max(width, len(band.Weights))
	}
	// So many weights of each band at a time take no more memory than x does.
	atATime := min(width, features/len(bands))
	var total onnx.Value
	for done := 0; done < width; done += atATime {
		columns, weights := make([]int, len(bands)*atATime), make([]float64, len(bands)*atATime)
		for i, band := range bands {
			for k := range min(atATime, len(band.Weights)-done) {
				columns[i*atATime+k] = band.First + done + k
				weights[i*atATime+k] = band.Weights[done+k]
			}
		}
		gathered := x.Take(1, x.Ints(columns, len(bands), atATime))
		part := gathered.Mul(x.Doubles(weights, len(bands), atATime)).Sum(2).Drop(2)
		if done > 0 {
			part = total.Add(part)
		}
		total = part
	}
	return total
}

func (r *rows) area(in prep.Columns) onnx.Value {
	weights := make([]float64, in.Count)
	for j := 1; j < in.Count; j++ {
		half := 0.5
		if in.Axis != nil {
			half *= in.Axis[j] - in.Axis[j-1]
		}
		weights[j-1] += half
		weights[j] += half
	}
	area := r.x.Apply("Abs").Mul(r.x.Doubles(weights)).Sum(1)
	r.requireFinite(area)
	return r.x.Div(area)
}

func (r *rows) scatterCorrected(s prep.Stage) onnx.Value {
	n, mean := s.In.Count, r.x.Doubles(s.Fitted, 1, s.In.Count)
	centred, length := r.centre(r.x, n)
	reference, referenceLength := r.centre(mean, n)
	if len(s.Trends) > 0 {
		trends := r.x.Doubles(slices.Concat(s.Trends...), len(s.Trends), n)
		detrend := func(x onnx.Value) onnx.Value { return x.Sub(x.Times(trends, false, true).Times(trends, false, false)) }
		centred, reference = detrend(centred), detrend(reference)
		referenceLength = lengthOf(reference)
		r.require(lengthOf(centred).Above(length.Scale(prep.BareTrend)))
	}
	along := centred.Times(reference.Div(referenceLength), false, true)
	r.require(along.Apply("Abs").Above(length.Scale(prep.Negligible)))
	return centred.Mul(referenceLength.Div(along)).Add(mean.Sub(reference))
}

func lengthOf(x onnx.Value) onnx.Value { return x.Mul(x).Sum(1).Apply("Sqrt") }

// greatest is the maximum over an axis, which stays with length 1.
func greatest(x onnx.Value, axis int) onnx.Value { return x.Scale(-1).Least(axis).Scale(-1) }

// heights gives the highest value in each window of columns.
func heights(x onnx.Value, windows [][2]int) onnx.Value {
	width := 1
	for _, window := range windows {
		width = max(width, window[1]-window[0])
	}
	var columns []int
	for _, window := range windows {
		for k := range width {
			columns = append(columns, min(window[0]+k, window[1]-1))
		}
	}
	return greatest(x.Take(1, x.Ints(columns, len(windows), width)), 2).Drop(2)
}

// centre gives each row less its mean, and the centred row's length. It refuses a flat row.
func (r *rows) centre(x onnx.Value, features int) (centred, length onnx.Value) {
	n, first := float64(features), x.Columns(0, 1)
	fromFirst := x.Sub(first)
	shift := fromFirst.Sum(1).Div(x.Number(n))
	centred = fromFirst.Sub(shift)
	mean := first.Add(shift)
	length = lengthOf(centred)
	r.requireFinite(length)
	r.require(length.Above(mean.Apply("Abs").Scale(prep.Negligible * math.Sqrt(n))))
	return centred, length
}

func snipBaseline(x onnx.Value, n, iterations int) onnx.Value {
	for reach := min(iterations, (n-1)/2); reach > 0; reach-- {
		between := x.Columns(0, n-2*reach).Add(x.Columns(2*reach, n)).Scale(0.5)
		x = x.Columns(0, reach).Join(1, x.Columns(reach, n-reach).Apply("Min", between), x.Columns(n-reach, n))
	}
	return x
}
