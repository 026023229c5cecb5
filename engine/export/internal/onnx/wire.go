package onnx

import "google.golang.org/protobuf/encoding/protowire"

// message is an encoded protocol buffer. Its methods append a field.
type message []byte

func (m message) number(field protowire.Number, v int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(v))
}

func (m message) text(field protowire.Number, v string) message {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), v)
}

func (m message) bytes(field protowire.Number, v []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), v)
}

// The fields of onnx.proto, a paragraph for each message.
const (
	modelIRVersion, modelProducer, modelProducerVersion = 1, 2, 3
	modelDoc, modelGraph, modelOpset, modelMetadata     = 6, 7, 8, 14

	opsetVersion = 2

	entryKey, entryValue = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput = 1, 2, 5, 11, 12

	nodeInput, nodeOutput, nodeOperator, nodeAttribute = 1, 2, 4, 5

	attributeName, attributeInt, attributeString, attributeType = 1, 3, 4, 20

	tensorDims, tensorType, tensorStrings, tensorName, tensorRaw = 1, 2, 6, 8, 9

	valueName, valueType = 1, 2

	typeTensor = 1

	tensorTypeElement, tensorTypeShape = 1, 2

	shapeDim = 1

	dimValue, dimParam = 1, 2
)

// The values of attributeType.
const intAttribute, stringAttribute = 2, 3

// Type is the type of a tensor's elements.
type Type int

// The types in use.
const (
	Int64  Type = 7
	String Type = 8
	Double Type = 11
)

// Attribute is a setting of an operator.
type Attribute message

// Int is an integer attribute.
func Int(name string, v int) Attribute {
	return Attribute(message{}.text(attributeName, name).number(attributeInt, v).number(attributeType, intAttribute))
}

// Text is a string attribute.
func Text(name, v string) Attribute {
	named := message{}.text(attributeName, name)
	return Attribute(named.text(attributeString, v).number(attributeType, stringAttribute))
}

// signature describes an input or output with a row for each sample.
func signature(name string, element Type, rest ...int) message {
	shape := message{}.bytes(shapeDim, message{}.text(dimParam, "samples"))
	for _, n := range rest {
		shape = shape.bytes(shapeDim, message{}.number(dimValue, n))
	}
	tensor := message{}.number(tensorTypeElement, int(element)).bytes(tensorTypeShape, shape)
	return message{}.text(valueName, name).bytes(valueType, message{}.bytes(typeTensor, tensor))
}
