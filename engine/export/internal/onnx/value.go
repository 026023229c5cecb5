package onnx

// Apply applies an operator without attributes to v and any further inputs.
func (v Value) Apply(operator string, others ...Value) Value {
	return v.Op(operator, append([]Value{v}, others...))
}

// Add is v + u. Like all element-wise operators, it broadcasts as NumPy does.
func (v Value) Add(u Value) Value { return v.Apply("Add", u) }

// Sub is v - u.
func (v Value) Sub(u Value) Value { return v.Apply("Sub", u) }

// Mul is v∘u.
func (v Value) Mul(u Value) Value { return v.Apply("Mul", u) }

// Div is v/u.
func (v Value) Div(u Value) Value { return v.Apply("Div", u) }

// Scale is factor·v.
func (v Value) Scale(factor float64) Value { return v.Mul(v.Number(factor)) }

// Is tests v = number.
func (v Value) Is(number float64) Value { return v.Apply("Equal", v.Number(number)) }

// Above tests v > u.
func (v Value) Above(u Value) Value { return v.Apply("Greater", u) }

// Choose is yes where the test v holds, and else no.
func (v Value) Choose(yes, no Value) Value { return v.Apply("Where", yes, no) }

// Count is 1 where the test v holds, and else 0.
func (v Value) Count() Value { return v.Op("Cast", []Value{v}, Int("to", int(Double))) }

// Whole turns doubles that are whole numbers into integers.
func (v Value) Whole() Value { return v.Op("Cast", []Value{v}, Int("to", int(Int64))) }

// Sum sums over an axis, which stays with length 1.
func (v Value) Sum(axis int) Value { return v.Apply("ReduceSum", v.Ints([]int{axis})) }

// Least is the minimum over an axis, which stays with length 1.
func (v Value) Least(axis int) Value { return v.Apply("ReduceMin", v.Ints([]int{axis})) }

// Drop removes an axis of length 1.
func (v Value) Drop(axis int) Value { return v.Apply("Squeeze", v.Ints([]int{axis})) }

// Take picks entries along an axis, which gives way to the axes of index.
func (v Value) Take(axis int, index Value) Value {
	return v.Op("Gather", []Value{v, index}, Int("axis", axis))
}

// Columns is v[:, from:to].
func (v Value) Columns(from, to int) Value {
	return v.Apply("Slice", v.Ints([]int{from}), v.Ints([]int{to}), v.Ints([]int{1}))
}

// Join puts the others after v along an axis.
func (v Value) Join(axis int, others ...Value) Value {
	return v.Op("Concat", append([]Value{v}, others...), Int("axis", axis))
}

// Times is the matrix product, with either side transposed if asked. It is a Gemm, because runtimes
// fold a factor next to a MatMul into an attribute that has only single precision.
func (v Value) Times(u Value, transposeV, transposeU bool) Value {
	var attributes []Attribute
	if transposeV {
		attributes = append(attributes, Int("transA", 1))
	}
	if transposeU {
		attributes = append(attributes, Int("transB", 1))
	}
	return v.Op("Gemm", []Value{v, u}, attributes...)
}
