package cpu

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// source is an operand that has no address yet: a buffer, a numbered strip, or else a number.
type source struct {
	buffer *program.Buffer
	strip  int
	number float64
}

type instruction struct {
	op      simd.Op
	sources [2]source
}

// compiler turns expression trees into code for a chain's one accumulator.
type compiler struct {
	code   []instruction
	locals map[*program.Buffer]source
	strips int
	// holds lists the operands that equal the accumulator.
	holds []source
}

func compile(m *program.Map) []instruction {
	c := &compiler{locals: map[*program.Buffer]source{}}
	for _, s := range m.Statements {
		dst := c.buffer(s.Dst)
		if s.Reduction == program.Total && s.Dst.Shape.Cols != m.Domain.Cols {
			c.sumRows(s.Value, dst)
			continue
		}
		c.evaluate(s.Value)
		switch s.Reduction {
		case program.Total:
			c.emit(simd.Add, dst)
		case program.Least:
			c.emit(simd.Min, dst)
		}
		c.emit(simd.Store, dst)
	}
	return c.withoutUnreadStores()
}

func (c *compiler) emit(o simd.Op, sources ...source) {
	in := instruction{op: o}
	copy(in.sources[:], sources)
	c.code = append(c.code, in)
	switch o {
	case simd.Sum, simd.Dot:
	case simd.Store:
		c.holds = append(c.holds, sources[0])
	case simd.Load:
		c.holds = []source{sources[0]}
	default:
		c.holds = nil
	}
}

// sumRows adds each row of t to dst. The sum of a product takes one instruction, and leaves the other
// factor in the accumulator.
func (c *compiler) sumRows(t *program.Term, dst source) {
	if t.Kind == op.Mul || t.Kind == op.Square {
		kept, factor := t.Args[0], t.Args[len(t.Args)-1]
		if c.held(factor) || !isLeaf(factor) {
			kept, factor = factor, kept
		}
		if factor.Kind == op.Input && factor.Buffer.Shape.Cols != 1 {
			c.evaluate(kept)
			c.emit(simd.Dot, dst, c.operand(factor))
			return
		}
	}
	c.evaluate(t)
	c.emit(simd.Sum, dst)
}

func (c *compiler) newStrip() source {
	c.strips++
	return source{strip: c.strips}
}

func (c *compiler) buffer(b *program.Buffer) source {
	if b.Storage != program.Local {
		return source{buffer: b}
	}
	if _, ok := c.locals[b]; !ok {
		c.locals[b] = c.newStrip()
	}
	return c.locals[b]
}

func isLeaf(t *program.Term) bool { return len(t.Args) == 0 }

// operand gives t as an operand, by way of a strip if it must be computed.
func (c *compiler) operand(t *program.Term) source {
	switch t.Kind {
	case op.Input:
		return c.buffer(t.Buffer)
	case op.Constant:
		return source{number: t.Number}
	}
	c.evaluate(t)
	strip := c.newStrip()
	c.emit(simd.Store, strip)
	return strip
}

// held reports whether the accumulator holds the leaf t.
func (c *compiler) held(t *program.Term) bool {
	return t.Kind == op.Input && slices.Contains(c.holds, c.buffer(t.Buffer))
}

// forms gives, for each argument that may be in the accumulator, the instruction for an operation.
var forms = map[op.Kind][]simd.Op{
	op.Add: {simd.Add, simd.Add}, op.Sub: {simd.Sub, simd.SubFrom},
	op.Mul: {simd.Mul, simd.Mul}, op.Div: {simd.Div, simd.DivInto},
	op.Max: {simd.Max, simd.Max}, op.Min: {simd.Min, simd.Min},
	op.Less: {simd.Less, simd.Greater}, op.AtMost: {simd.AtMost, simd.AtLeast}, op.Equal: {simd.Equal, simd.Equal},
	op.Select: {simd.Choose, simd.KeepIf, simd.KeepUnless},
	op.Square: {simd.Square}, op.Sqrt: {simd.Sqrt}, op.Log: {simd.Log}, op.Exp: {simd.Exp}, op.Expm1: {simd.Expm1},
}

// evaluate leaves t in the accumulator.
func (c *compiler) evaluate(t *program.Term) {
	if isLeaf(t) {
		if !c.held(t) {
			c.emit(simd.Load, c.operand(t))
		}
		return
	}
	args, choices := t.Args, forms[t.Kind]
	if t.Kind == op.Add {
		if product, addend := fusible(args); product != nil {
			args = []*program.Term{addend, product.Args[0], product.Args[1]}
			choices = []simd.Op{simd.AddProduct, simd.MulAdd, simd.MulAdd}
		}
	}
	// The accumulator takes an argument that needs computing, or else one that it already holds.
	kept, best := 0, -1
	for i, a := range args {
		merit := 0
		switch {
		case !isLeaf(a):
			merit = 3
		case c.held(a):
			merit = 2
		case a.Kind == op.Input:
			merit = 1
		}
		if merit > best {
			kept, best = i, merit
		}
	}
	var others []source
	for i, a := range args {
		if i != kept {
			others = append(others, c.operand(a))
		}
	}
	if choices[kept] == simd.MulAdd {
		others[0], others[1] = others[1], others[0]
	}
	c.evaluate(args[kept])
	c.emit(choices[kept], others...)
}

// fusible finds a product among two addends, by preference one of leaves.
func fusible(args []*program.Term) (product, addend *program.Term) {
	for i, a := range args {
		if a.Kind == op.Mul && (product == nil || isLeaf(a.Args[0]) && isLeaf(a.Args[1])) {
			product, addend = a, args[1-i]
		}
	}
	return product, addend
}

// withoutUnreadStores drops the stores of strips whose value was used straight from the accumulator.
func (c *compiler) withoutUnreadStores() (code []instruction) {
	read := map[int]bool{0: true}
	for _, in := range c.code {
		if in.op != simd.Store {
			read[in.sources[0].strip], read[in.sources[1].strip] = true, true
		}
	}
	for _, in := range c.code {
		if read[in.sources[0].strip] {
			code = append(code, in)
		}
	}
	return code
}
