package program

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// The rules here use linearity to save passes over matrices of a parameter's size. A factor is a
// scalar or a column, which is constant along each row.

func isFactor(n *node) bool { return n.Shape.Cols == 1 && !n.Shape.Sampled() }

func isMatrix(n *node) bool { return n.Shape.Cols > 1 && !n.Shape.Sampled() }

// factored splits a matrix times a factor. For any other node the factor is nil.
func factored(n *node) (base, factor *node) {
	if n.Kind == op.Mul && isMatrix(n) {
		for i, a := range n.args {
			if isFactor(a) {
				return n.args[1-i], a
			}
		}
	}
	return n, nil
}

// addends splits a sum of at most three terms, each a factor, or a matrix in memory that may have
// one. Such a sum costs no more to work out again than to read. For any other node it gives nil,
// as it does for a plain difference, which may cancel.
func (s *simplifier) addends(n *node) (terms []*node) {
	var collect func(n *node, sign float64) bool
	scaled := false
	collect = func(n *node, sign float64) bool {
		if isMatrix(n) && (n.Kind == op.Add || n.Kind == op.Sub) {
			secondSign := sign
			if n.Kind == op.Sub {
				secondSign = -sign
			}
			return collect(n.args[0], sign) && collect(n.args[1], secondSign)
		}
		base, factor := factored(n)
		if len(terms) == 3 || isMatrix(n) && base.fusible() {
			return false
		}
		scaled = scaled || factor != nil
		terms = append(terms, s.elementwise(op.Mul, n, s.number(sign)))
		return true
	}
	if !isMatrix(n) || n.Kind != op.Add && n.Kind != op.Sub || !collect(n, 1) || !scaled {
		return nil
	}
	return terms
}

// add sums terms from the smallest up, so that a constant is the start of a chain of multiply-adds.
func (s *simplifier) add(terms []*node) *node {
	slices.SortStableFunc(terms, func(a, b *node) int { return a.bulk() - b.bulk() })
	sum := s.number(0)
	for _, t := range terms {
		sum = s.elementwise(op.Add, sum, t)
	}
	return sum
}

// factorOut gives a·b with the factors outermost, or spread over a sum. It gives nil if it has none.
func (s *simplifier) factorOut(a, b *node) *node {
	if isFactor(b) {
		terms := s.addends(a)
		for i, t := range terms {
			terms[i] = s.elementwise(op.Mul, t, b)
		}
		if terms != nil {
			return s.add(terms)
		}
	} else if isMatrix(a) && isMatrix(b) {
		for range 2 {
			if base, factor := factored(a); factor != nil {
				return s.multiply(s.multiply(base, b), factor)
			}
			a, b = b, a
		}
	}
	return nil
}

// total sums n to the given shape.
func (s *simplifier) total(n *node, to op.Shape) *node {
	if base, factor := factored(n); factor != nil && factor.Shape.Join(to) == to {
		return s.elementwise(op.Mul, s.sum(base, n.Shape, to), factor)
	}
	if terms := s.addends(n); terms != nil {
		for i, t := range terms {
			terms[i] = s.sum(t, n.Shape, to)
		}
		return s.add(terms)
	}
	// The row sums of a combination of samples are that combination of the samples' own sums.
	combinesSamples := n.Kind == op.MatMul && !n.TransA && !n.TransB && n.args[1].varies == bySet
	if combinesSamples && isMatrix(n) && to.Rows == n.Shape.Rows {
		return s.total(s.multiply(n.args[0], s.sampleSums(n.args[1])), to)
	}
	drawsSamples := n.Kind == gather && len(n.args) > 0 && n.args[0].varies == bySet && n.args[0].Shape.Rows == op.Samples
	if drawsSamples && n.Shape.Rows == 1 {
		return s.node(op.Op{Kind: gather, Shape: op.Scalar}, s.sampleSums(n.args[0]))
	}
	return s.node(op.Op{Kind: op.Sum, Shape: to}, n)
}

// sampleSums gives the row of each sample's sum over its features.
func (s *simplifier) sampleSums(samples *node) *node {
	ones := s.expand(s.number(1), op.Shape{Rows: 1, Cols: samples.Shape.Cols})
	return s.node(op.Op{Kind: op.MatMul, Shape: op.Shape{Rows: 1, Cols: op.Samples}, TransB: true}, ones, samples)
}

// productOfBases multiplies first, and applies the operands' factors afterwards, where that is the same.
func (s *simplifier) productOfBases(o op.Op, a, b *node) *node {
	if n := s.aroundSamples(o, a, b); n != nil {
		return n
	}
	if base, factor := factored(a); factor != nil && base.Shape == a.Shape && (!o.TransA || factor.Shape == op.Scalar) {
		return s.multiply(s.productOfBases(o, base, b), factor)
	}
	if base, factor := factored(b); factor != nil && base.Shape == b.Shape && factor.Shape == op.Scalar {
		return s.multiply(s.productOfBases(o, a, base), factor)
	}
	return s.node(o, a, b)
}

// aroundSamples applies a linear map of the samples, X·M, to the few rows that they are multiplied by. It gives nil
// unless b is such a map.
func (s *simplifier) aroundSamples(o op.Op, a, b *node) *node {
	isMap := b.Kind == op.MatMul && !b.TransA && !b.TransB && b.varies == bySet && b.Shape.Rows == op.Samples
	if !isMap || o.TransA || a.Shape.Rows == op.Samples {
		return nil
	}
	times := func(a, b *node, transB bool) *node {
		shape := op.Shape{Rows: a.Shape.Rows, Cols: b.Shape.Flipped(transB).Cols}
		return s.productOfBases(op.Op{Kind: op.MatMul, Shape: shape, TransB: transB}, a, b)
	}
	samples, linear := b.args[0], b.args[1]
	if o.TransB {
		return times(times(a, linear, true), samples, true)
	}
	return times(times(a, samples, false), linear, false)
}
