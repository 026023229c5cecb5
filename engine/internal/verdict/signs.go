package verdict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// Extreme is the size from which a table's z-score is extreme, and to which the outline clips it. It is just
// within the least of a Scaling's limits.
const Extreme = 3.9

// signs has a value for each graph.Sign.
type signs [graph.SignCount]float64

// Reader reads a sample's signs, as far as they need no products. The ONNX export has a twin of each method.
type Reader struct {
	model *model.Model
	// Span is the Input columns that the model looks at.
	Span dataset.Span
	// Shape is the mean training row there, centred and of length 1, and Backwards is that in reverse.
	Shape, Backwards []float64
}

// NewReader takes the training rows' mean of each Input column.
func NewReader(m *model.Model, mean []float64) *Reader {
	span := m.Span()
	shape := slices.Clone(mean[span[0]:span[1]])
	floats.AddConst(-floats.Sum(shape)/float64(len(shape)), shape)
	if length := floats.Norm(shape, 2); length > 0 {
		floats.Scale(1/length, shape)
	}
	backwards := slices.Clone(shape)
	slices.Reverse(backwards)
	return &Reader{m, span, shape, backwards}
}

// readRaw reads what preprocessing would hide. It overwrites the row.
func (r *Reader) readRaw(s *signs, row []float64) {
	row = row[r.Span[0]:r.Span[1]]
	missing := fillWithLevel(row)
	s[graph.SignMissing] = float64(missing) / float64(len(row))
	if !slices.ContainsFunc(row, func(v float64) bool { return v != 0 }) {
		s[graph.SignZeros] = 1
	}
	level := floats.Sum(row) / float64(len(row))
	floats.AddConst(-level, row)
	squares := floats.Dot(row, row)
	if squares <= prep.Negligible*prep.Negligible*level*level*float64(len(row)) {
		s[graph.SignFlat] = 1
		return
	}
	if missing == 0 { // a filled cell would look like a spike
		s[graph.SignNoisy] = 1 - floats.Dot(row[1:], row[:len(row)-1])/squares
	}
	length := math.Sqrt(squares)
	forwards, backwards := floats.Dot(row, r.Shape)/length, floats.Dot(row, r.Backwards)/length
	s[graph.SignReversed] = backwards - forwards
	s[graph.SignShapeless] = 1 - math.Abs(forwards)
	s[graph.SignInverted] = -forwards
	if backwards > -forwards { // a slope that is reversed is upside down too
		s[graph.SignInverted] = min(-forwards, 0)
	}
}

// fillWithLevel replaces missing values by the mean of the others, and counts them.
func fillWithLevel(row []float64) (missing int) {
	if source.Finite(row...) {
		return 0
	}
	sum := 0.0
	for _, v := range row {
		if math.IsNaN(v) {
			missing++
		} else {
			sum += v
		}
	}
	for j, v := range row {
		if math.IsNaN(v) {
			row[j] = sum / float64(max(len(row)-missing, 1))
		}
	}
	return missing
}

// standardise turns an admitted row into z-scores. In a table it clips them, and gives the feature that is
// farthest beyond its limit.
func (r *Reader) standardise(s *signs, z []float64) (farthest int) {
	scaling := r.model.Scaling
	space.Standardize(z, scaling.Mean, scaling.Scale)
	for j, limit := range scaling.Limit {
		size := math.Abs(z[j])
		if size <= Extreme {
			continue
		}
		z[j] = math.Copysign(Extreme, z[j])
		s[graph.SignExtremes]++
		if size/limit > s[graph.SignOvershoot] {
			s[graph.SignOvershoot], farthest = size/limit, j
		}
	}
	return farthest
}

// bin adds up neighbouring columns.
func (r *Reader) bin(sums, z []float64) {
	width := model.BinWidth(len(z))
	if width == 1 {
		copy(sums, z)
		return
	}
	for k := range sums {
		sum := 0.0
		for _, v := range z[k*width : min((k+1)*width, len(z))] {
			sum += v
		}
		sums[k] = sum
	}
}
