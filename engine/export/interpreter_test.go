package export

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"google.golang.org/protobuf/encoding/protowire"
)

// This file runs an ONNX file by the specification of its operators, so that exports are tested where
// there is no Python. It shares no code with the writer, and panics on what it doesn't know.

// fields holds a protocol buffer's values by field number: each a []byte or an int.
type fields map[protowire.Number][]any

func parse(encoded any) fields {
	f, rest := fields{}, encoded.([]byte)
	for len(rest) > 0 {
		number, kind, n := protowire.ConsumeTag(rest)
		rest = rest[n:]
		var value any
		if kind == protowire.BytesType {
			value, n = protowire.ConsumeBytes(rest)
		} else {
			var v uint64
			v, n = protowire.ConsumeVarint(rest)
			value = int(v)
		}
		f[number] = append(f[number], value)
		rest = rest[n:]
	}
	return f
}

func (f fields) text(number protowire.Number) string { return string(f[number][0].([]byte)) }

// tensor holds numbers of any type as float64. One of strings holds places in its texts.
type tensor struct {
	shape  []int
	values []float64
	texts  []string
}

func size(shape []int) int {
	n := 1
	for _, side := range shape {
		n *= side
	}
	return n
}

// each visits the indices of a shape, row by row.
func each(shape []int, visit func(index []int)) {
	index := make([]int, len(shape))
	for range size(shape) {
		visit(index)
		for axis := len(shape) - 1; axis >= 0; axis-- {
			index[axis] = (index[axis] + 1) % shape[axis]
			if index[axis] > 0 {
				break
			}
		}
	}
}

func fill(shape []int, value func(index []int) float64) tensor {
	t := tensor{shape: shape, values: make([]float64, 0, size(shape))}
	each(shape, func(index []int) { t.values = append(t.values, value(index)) })
	return t
}

// at finds an entry, and broadcasts as NumPy does.
func (t tensor) at(index ...int) *float64 {
	place := 0
	for axis, i := range index[len(index)-len(t.shape):] {
		if t.shape[axis] > 1 {
			place = place*t.shape[axis] + i
		}
	}
	return &t.values[place]
}

func (t tensor) ints() (list []int) {
	for _, v := range t.values {
		list = append(list, int(v))
	}
	return list
}

func broadcast(shapes ...[]int) (joint []int) {
	for _, shape := range shapes {
		for len(joint) < len(shape) {
			joint = slices.Insert(joint, 0, 1)
		}
		for axis, side := range shape {
			known := &joint[len(joint)-len(shape)+axis]
			if *known != 1 && side != 1 && side != *known {
				panic("shapes that don't broadcast")
			}
			*known = max(*known, side)
		}
	}
	return joint
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var pointwise = map[string]func(v []float64) float64{
	"Add":            func(v []float64) float64 { return v[0] + v[1] },
	"Sub":            func(v []float64) float64 { return v[0] - v[1] },
	"Mul":            func(v []float64) float64 { return v[0] * v[1] },
	"Div":            func(v []float64) float64 { return v[0] / v[1] },
	"Max":            func(v []float64) float64 { return max(v[0], v[1]) },
	"Min":            func(v []float64) float64 { return min(v[0], v[1]) },
	"Abs":            func(v []float64) float64 { return math.Abs(v[0]) },
	"Sqrt":           func(v []float64) float64 { return math.Sqrt(v[0]) },
	"Log":            func(v []float64) float64 { return math.Log(v[0]) },
	"Exp":            func(v []float64) float64 { return math.Exp(v[0]) },
	"Floor":          func(v []float64) float64 { return math.Floor(v[0]) },
	"Less":           func(v []float64) float64 { return truth(v[0] < v[1]) },
	"LessOrEqual":    func(v []float64) float64 { return truth(v[0] <= v[1]) },
	"Equal":          func(v []float64) float64 { return truth(v[0] == v[1]) },
	"Greater":        func(v []float64) float64 { return truth(v[0] > v[1]) },
	"GreaterOrEqual": func(v []float64) float64 { return truth(v[0] >= v[1]) },
	"And":            func(v []float64) float64 { return v[0] * v[1] },
	"Where":          func(v []float64) float64 { return v[2-int(v[0])] },
	"Cast":           func(v []float64) float64 { return math.Trunc(v[0]) }, // of truths and whole numbers alone
}

func applyPointwise(f func([]float64) float64, in []tensor) tensor {
	var shape []int
	for _, t := range in {
		shape = broadcast(shape, t.shape)
	}
	args := make([]float64, len(in))
	return fill(shape, func(index []int) float64 {
		for i, t := range in {
			args[i] = *t.at(index...)
		}
		return f(args)
	})
}

func with(list []int, place, value int) []int {
	list = slices.Clone(list)
	list[place] = value
	return list
}

func reduce(x tensor, axis int, start float64, combine func(a, b float64) float64) tensor {
	out := fill(with(x.shape, axis, 1), func([]int) float64 { return start })
	each(x.shape, func(index []int) { *out.at(index...) = combine(*out.at(index...), *x.at(index...)) })
	return out
}

func transpose(x tensor) tensor {
	return fill([]int{x.shape[1], x.shape[0]}, func(i []int) float64 { return *x.at(i[1], i[0]) })
}

func gemm(a, b tensor, attributes map[string]int) tensor {
	if attributes["transA"] == 1 {
		a = transpose(a)
	}
	if attributes["transB"] == 1 {
		b = transpose(b)
	}
	if a.shape[1] != b.shape[0] {
		panic("a product of sizes that don't match")
	}
	return fill([]int{a.shape[0], b.shape[1]}, func(i []int) (sum float64) {
		for k := range a.shape[1] {
			sum += a.values[i[0]*a.shape[1]+k] * b.values[k*b.shape[1]+i[1]]
		}
		return sum
	})
}

func gather(x, indices tensor, axis int) tensor {
	end := axis + len(indices.shape)
	out := fill(slices.Concat(x.shape[:axis], indices.shape, x.shape[axis+1:]), func(i []int) float64 {
		picked := int(*indices.at(i[axis:end]...))
		if picked < 0 {
			picked += x.shape[axis]
		}
		return *x.at(slices.Concat(i[:axis], []int{picked}, i[end:])...)
	})
	out.texts = x.texts
	return out
}

func concat(parts []tensor, axis int) tensor {
	var partOf, placeOf []int
	for part, t := range parts {
		for place := range t.shape[axis] {
			partOf = append(partOf, part)
			placeOf = append(placeOf, place)
		}
	}
	return fill(with(parts[0].shape, axis, len(partOf)), func(i []int) float64 {
		return *parts[partOf[i[axis]]].at(with(i, axis, placeOf[i[axis]])...)
	})
}

func apply(operator string, in []tensor, attributes map[string]int) tensor {
	if f, ok := pointwise[operator]; ok {
		return applyPointwise(f, in)
	}
	switch x := in[0]; operator {
	case "Identity":
		return x
	case "Transpose":
		return transpose(x)
	case "Gemm":
		return gemm(x, in[1], attributes)
	case "Gather":
		return gather(x, in[1], attributes["axis"])
	case "GatherElements": // along the rows
		return fill(in[1].shape, func(i []int) float64 { return *x.at(i[0], int(*in[1].at(i...))) })
	case "Concat":
		return concat(in, attributes["axis"])
	case "ReduceSum":
		return reduce(x, in[1].ints()[0], 0, func(a, b float64) float64 { return a + b })
	case "ReduceMin":
		return reduce(x, in[1].ints()[0], math.Inf(1), math.Min)
	case "Shape":
		return fill([]int{len(x.shape)}, func(i []int) float64 { return float64(x.shape[i[0]]) })
	case "Expand":
		return fill(broadcast(x.shape, in[1].ints()), func(i []int) float64 { return *x.at(i...) })
	case "Reshape": // to a vector alone
		return tensor{shape: []int{len(x.values)}, values: x.values}
	case "Squeeze":
		axis := in[1].ints()[0]
		return tensor{shape: slices.Concat(x.shape[:axis], x.shape[axis+1:]), values: x.values}
	case "Slice":
		from, to, axis := in[1].ints()[0], in[2].ints()[0], in[3].ints()[0]
		return fill(with(x.shape, axis, to-from), func(i []int) float64 { return *x.at(with(i, axis, from+i[axis])...) })
	case "ScatterElements": // by addition, along the rows
		out := tensor{shape: x.shape, values: slices.Clone(x.values)}
		each(in[1].shape, func(i []int) { *out.at(int(*in[1].at(i...)), i[1]) += *in[2].at(i...) })
		return out
	}
	panic("the interpreter lacks the operator " + operator)
}

func constant(f fields) (t tensor) {
	const dims, elementType, strings, raw, int64s = 1, 2, 6, 9, 7
	for _, side := range f[dims] {
		t.shape = append(t.shape, side.(int))
	}
	for i, text := range f[strings] {
		t.values = append(t.values, float64(i))
		t.texts = append(t.texts, string(text.([]byte)))
	}
	if t.texts != nil {
		return t
	}
	for word := range slices.Chunk(f[raw][0].([]byte), 8) {
		bits := binary.LittleEndian.Uint64(word)
		if f[elementType][0] == int64s {
			t.values = append(t.values, float64(int64(bits)))
		} else {
			t.values = append(t.values, math.Float64frombits(bits))
		}
	}
	return t
}

// interpret gives a file's outputs for the samples.
func interpret(file []byte, x *mat.Dense) map[string]opened {
	const modelGraph, graphNodes, graphConstants, graphOutputs = 7, 1, 5, 12
	const nodeInputs, nodeOutput, nodeOperator, nodeAttributes = 1, 2, 4, 5
	const name, constantName, attributeInt = 1, 8, 3
	graph := parse(parse(file)[modelGraph][0])
	rows, cols := x.Dims()
	known := map[string]tensor{"features": {shape: []int{rows, cols}, values: x.RawMatrix().Data}}
	for _, encoded := range graph[graphConstants] {
		f := parse(encoded)
		known[f.text(constantName)] = constant(f)
	}
	for _, encoded := range graph[graphNodes] {
		node, attributes := parse(encoded), map[string]int{}
		var in []tensor
		for _, input := range node[nodeInputs] {
			in = append(in, known[string(input.([]byte))])
		}
		for _, encoded := range node[nodeAttributes] {
			if a := parse(encoded); a[attributeInt] != nil {
				attributes[a.text(name)] = a[attributeInt][0].(int)
			}
		}
		known[node.text(nodeOutput)] = apply(node.text(nodeOperator), in, attributes)
	}
	outputs := map[string]opened{}
	for _, encoded := range graph[graphOutputs] {
		output := parse(encoded).text(name)
		outputs[output] = known[output].opened()
	}
	return outputs
}

func (t tensor) opened() opened {
	o := opened{Shape: t.shape}
	for _, v := range t.values {
		if t.texts != nil {
			o.Values = append(o.Values, t.texts[int(v)])
		} else {
			o.Values = append(o.Values, strconv.FormatFloat(v, 'g', -1, 64))
		}
	}
	return o
}
