package program

import (
	"fmt"
	"math"
	"strconv"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// gather is the one operation that lowering adds to those of the graph.
const gather = op.Sloped + 1

// variation says what a value changes with.
type variation uint8

const (
	bySet variation = 1 << iota
	byRun
	byStep
)

// node is a simplified expression. Its shape may be smaller than that of the expression which it
// stands for: broadcasts stay implicit until something needs the whole matrix.
type node struct {
	op.Op
	id     int
	args   []*node
	varies variation
	// home is where the value is kept from stage to stage: it is an input, a constant, or hoisted.
	home *Buffer
}

func (n *node) number() (float64, bool) {
	if n.Kind == op.Constant && len(n.Values) == 1 {
		return n.Values[0], true
	}
	return 0, false
}

func (n *node) is(v float64) bool {
	number, ok := n.number()
	return ok && number == v
}

// bulk orders nodes by size, numbers first.
func (n *node) bulk() int {
	if _, ok := n.number(); ok {
		return 0
	}
	return bulk(n.Shape)
}

func bulk(s op.Shape) int { return s.With(math.MaxInt16).Size() }

// simplifier makes nodes, each once, in their cheapest form.
type simplifier struct{ nodes map[string]*node }

func (s *simplifier) node(o op.Op, args ...*node) *node {
	key := fmt.Sprint(int(o.Kind), o.Shape)
	if o.Kind != gather {
		key = o.Key()
	}
	var varies variation
	for _, a := range args {
		key += " " + strconv.Itoa(a.id)
		varies |= a.varies
	}
	if n, ok := s.nodes[key]; ok {
		return n
	}
	if o.Kind == gather {
		varies = byRun | byStep
	}
	// Only sampled values are kept for a set; what spans the samples otherwise is kept for a run.
	if (varies&bySet != 0) != o.Shape.Sampled() {
		varies |= byRun
	}
	n := &node{Op: o, id: len(s.nodes), args: args, varies: varies}
	s.nodes[key] = n
	return n
}

func (s *simplifier) number(v float64) *node {
	return s.node(op.Op{Kind: op.Constant, Shape: op.Scalar, Values: []float64{v}})
}

func (s *simplifier) expand(n *node, to op.Shape) *node {
	if n.Shape == to {
		return n
	}
	return s.node(op.Op{Kind: op.Broadcast, Shape: to}, n)
}

func (s *simplifier) elementwise(kind op.Kind, args ...*node) *node {
	shape, constant := op.Scalar, true
	var numbers [3]float64
	for i, a := range args {
		v, ok := a.number()
		shape = shape.Join(a.Shape)
		constant = constant && ok
		numbers[i] = v
	}
	switch {
	case constant:
		return s.number(kind.Apply(numbers[0], numbers[1], numbers[2]))
	case kind == op.Add && args[0].is(0):
		return args[1]
	case (kind == op.Add || kind == op.Sub) && args[1].is(0):
		return args[0]
	case kind == op.Div && args[1].bulk() < bulk(shape):
		return s.multiply(args[0], s.elementwise(op.Div, s.number(1), args[1]))
	case kind == op.Mul:
		return s.multiply(args[0], args[1])
	case kind == op.Square:
		if base, factor := factored(args[0]); factor != nil {
			return s.multiply(s.elementwise(op.Square, base), s.elementwise(op.Square, factor))
		}
	}
	return s.node(op.Op{Kind: kind, Shape: shape}, args...)
}

// multiply gathers the small factors of a product, so that the large one is multiplied once.
func (s *simplifier) multiply(large, small *node) *node {
	if large.bulk() < small.bulk() || large.bulk() == small.bulk() && large.id > small.id {
		large, small = small, large
	}
	if small.is(1) {
		return large
	}
	shape := large.Shape.Join(small.Shape)
	if large.Kind == op.Mul {
		inner := large.args[1]
		alike := isFactor(inner) == isFactor(small) || shape.Sampled()
		if inner.bulk()+small.bulk() == 0 || alike && inner.Shape.Join(small.Shape) != shape {
			return s.elementwise(op.Mul, large.args[0], s.elementwise(op.Mul, inner, small))
		}
	}
	if n := s.factorOut(large, small); n != nil {
		return n
	}
	return s.node(op.Op{Kind: op.Mul, Shape: shape}, large, small)
}

// sum adds up n, which stands for a matrix of shape from, over the sides that are 1 in to.
func (s *simplifier) sum(n *node, from, to op.Shape) *node {
	repeats := 1
	side := func(have, from, to int) (before, after int) {
		switch {
		case from == to:
			return have, have
		case have == 1 && from != op.Samples:
			repeats *= from
			return 1, 1
		}
		return from, 1
	}
	var before, after op.Shape
	before.Rows, after.Rows = side(n.Shape.Rows, from.Rows, to.Rows)
	before.Cols, after.Cols = side(n.Shape.Cols, from.Cols, to.Cols)
	if before != after {
		n = s.total(s.expand(n, before), after)
	}
	return s.elementwise(op.Mul, n, s.number(float64(repeats)))
}

// product turns products with a single row or column, which are all that a batch of one sample has,
// into element-wise work that can be fused.
func (s *simplifier) product(o op.Op, a, b *node, shapeA, shapeB op.Shape) *node {
	outer := !o.TransA && !o.TransB && shapeA.Cols == 1
	dots := o.TransB && shapeB.Rows == 1
	combination := o.TransA && shapeA.Cols == 1
	if outer || dots || combination {
		return s.sum(s.elementwise(op.Mul, a, b), shapeA.Join(shapeB), o.Shape)
	}
	return s.productOfBases(o, s.expand(a, shapeA), s.expand(b, shapeB))
}
