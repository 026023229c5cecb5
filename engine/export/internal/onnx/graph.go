// Package onnx builds an ONNX graph of opset 18, and encodes it. It knows no LVQ.
package onnx

import (
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
)

const irVersion, opset = 8, 18

// Graph is a graph being built. The zero value is an empty one.
type Graph struct {
	encoded message
	values  int
}

// Value is a tensor of a Graph.
type Value struct {
	*Graph
	name string
}

func (g *Graph) newValue() Value {
	g.values++
	return Value{g, "v" + strconv.Itoa(g.values)}
}

// Input declares a matrix of doubles with a row for each sample.
func (g *Graph) Input(name string, cols int) Value {
	g.encoded = g.encoded.bytes(graphInput, signature(name, Double, cols))
	return Value{g, name}
}

// Output names a result. Its first side is the samples, and rest gives the others.
func (g *Graph) Output(name string, v Value, element Type, rest ...int) {
	g.node("Identity", name, []Value{v})
	g.encoded = g.encoded.bytes(graphOutput, signature(name, element, rest...))
}

// Op applies an operator that has one result.
func (g *Graph) Op(operator string, inputs []Value, attributes ...Attribute) Value {
	v := g.newValue()
	g.node(operator, v.name, inputs, attributes...)
	return v
}

func (g *Graph) node(operator, output string, inputs []Value, attributes ...Attribute) {
	var node message
	for _, input := range inputs {
		node = node.text(nodeInput, input.name)
	}
	node = node.text(nodeOutput, output).text(nodeOperator, operator)
	for _, a := range attributes {
		node = node.bytes(nodeAttribute, a)
	}
	g.encoded = g.encoded.bytes(graphNode, node)
}

// constant adds a tensor whose contents are encoded already. Without dims it is a vector.
func (g *Graph) constant(element Type, contents message, length int, dims []int) Value {
	if dims == nil {
		dims = []int{length}
	}
	for _, n := range dims {
		contents = contents.number(tensorDims, n)
	}
	v := g.newValue()
	g.encoded = g.encoded.bytes(graphInitializer, contents.number(tensorType, int(element)).text(tensorName, v.name))
	return v
}

// Doubles is a constant, given row by row. Without dims it is a vector.
func (g *Graph) Doubles(values []float64, dims ...int) Value {
	raw := make([]byte, 0, 8*len(values))
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(v))
	}
	return g.constant(Double, message{}.bytes(tensorRaw, raw), len(values), dims)
}

// Ints is a constant, as for Doubles.
func (g *Graph) Ints(values []int, dims ...int) Value {
	raw := make([]byte, 0, 8*len(values))
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(v))
	}
	return g.constant(Int64, message{}.bytes(tensorRaw, raw), len(values), dims)
}

// Strings is a constant vector.
func (g *Graph) Strings(values []string) Value {
	var contents message
	for _, v := range values {
		contents = contents.text(tensorStrings, v)
	}
	return g.constant(String, contents, len(values), nil)
}

// Number is a constant 1 × 1 matrix.
func (g *Graph) Number(v float64) Value { return g.Doubles([]float64{v}, 1, 1) }

// About is what a file says of itself.
type About struct {
	Producer, Version, Doc string
	Metadata               map[string]string
}

// Write writes the graph as a model file. The same graph gives the same bytes.
func (g *Graph) Write(w io.Writer, about About) error {
	model := message{}.number(modelIRVersion, irVersion).bytes(modelOpset, message{}.number(opsetVersion, opset)).
		text(modelProducer, about.Producer).text(modelProducerVersion, about.Version).text(modelDoc, about.Doc)
	for _, key := range slices.Sorted(maps.Keys(about.Metadata)) {
		model = model.bytes(modelMetadata, message{}.text(entryKey, key).text(entryValue, about.Metadata[key]))
	}
	model = model.bytes(modelGraph, g.encoded.text(graphName, about.Producer))
	if len(model) > math.MaxInt32 {
		return fmt.Errorf("the model takes %.1f GiB, but an ONNX file holds at most 2", float64(len(model))/(1<<30))
	}
	_, err := w.Write(model)
	return err
}
