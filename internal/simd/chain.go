package simd

import (
	"unsafe"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// Op is an instruction of a Chain. Each changes the accumulator x, given the operands a and b.
type Op = abi.Op

// The instructions.
const (
	Square     = abi.Square     // x = x²
	Sqrt       = abi.Sqrt       // x = √x
	Log        = abi.Log        // x = ln x, for a normal x > 0; not finite if x isn't
	Exp        = abi.Exp        // x = exp x
	Expm1      = abi.Expm1      // x = exp x - 1
	Store      = abi.Store      // a = x
	Load       = abi.Load       // x = a
	Add        = abi.Add        // x = x + a
	Sub        = abi.Sub        // x = x - a
	SubFrom    = abi.SubFrom    // x = a - x
	Mul        = abi.Mul        // x = x·a
	Div        = abi.Div        // x = x/a
	DivInto    = abi.DivInto    // x = a/x
	Max        = abi.Max        // x = a > x ? a : x
	Min        = abi.Min        // x = a < x ? a : x
	Less       = abi.Less       // x = x < a ? 1 : 0
	Greater    = abi.Greater    // x = x > a ? 1 : 0
	AtMost     = abi.AtMost     // x = x ≤ a ? 1 : 0
	AtLeast    = abi.AtLeast    // x = x ≥ a ? 1 : 0
	Equal      = abi.Equal      // x = x = a ? 1 : 0
	AddProduct = abi.AddProduct // x = x + a·b
	MulAdd     = abi.MulAdd     // x = x·a + b
	Choose     = abi.Choose     // x = x ≠ 0 ? a : b
	KeepIf     = abi.KeepIf     // x = a ≠ 0 ? x : b
	KeepUnless = abi.KeepUnless // x = a ≠ 0 ? b : x
	Sum        = abi.Sum        // a += the sum of x over a row, where a is Scalar
	Dot        = abi.Dot        // a += the sum of x·b over a row, where a is Scalar and b is not
)

// Walk says how an operand follows the lanes of a row.
type Walk uint8

const (
	// Vector has an element for each lane. Rows are padded to whole vectors, which Store may fill.
	Vector Walk = iota
	// Scalar has one element for a row.
	Scalar
	// Strip is temporary memory of StripLength elements, for the lanes being worked on.
	Strip
)

// StripLength is the most lanes that a Chain works on at a time.
const StripLength = abi.MaxStripBytes / 4

// Operand is a matrix whose row (i, j) starts at Data[i·Outer + j·Inner].
type Operand[T Float] struct {
	Data         []T
	Outer, Inner int
	Walk         Walk
}

// Instr is an instruction with its operands.
type Instr[T Float] struct {
	Op   Op
	A, B Operand[T]
}

// Extent is the size of a Chain's loop.
type Extent struct{ Outer, Inner, Lanes int }

// Chain is a fused element-wise loop. It takes a strip of lanes through all its instructions with
// the intermediate value in registers, and so costs little more than a loop compiled for the purpose:
//
//	for i := range Outer { for j := range Inner { for lane := range Lanes { for _, instr := range instrs {
type Chain[T Float] struct {
	instrs []Instr[T]
	extent Extent
	code   []abi.Instr
	header abi.Chain
	run    uintptr
	// running keeps alive what the code's sums point to.
	running []*[64]byte
}

// NewChain prepares a loop for the current instruction set. It keeps instrs.
func NewChain[T Float](instrs []Instr[T], extent Extent) *Chain[T] {
	c := &Chain[T]{instrs: instrs}
	if table := routines[T](); table != nil {
		c.run = table[abi.Run]
		c.code = make([]abi.Instr, len(instrs)+1)
		for i, in := range append(instrs[:len(instrs):len(instrs)], Instr[T]{Op: abi.End}) {
			handler := abi.Handler(in.Op, in.A.Walk == Scalar, in.B.Walk == Scalar)
			c.code[i] = abi.Instr{Full: table[handler], Last: table[handler+1], A: in.A.encode(), B: in.B.encode()}
			if in.Op == Sum || in.Op == Dot {
				c.running = append(c.running, new([64]byte))
				c.code[i].Running = address(c.running[len(c.running)-1])
			}
		}
		c.header.Code, c.header.CodeEnd = address(&c.code[0]), address(&c.code[len(instrs)])
	}
	c.Resize(extent)
	return c
}

func (o Operand[T]) encode() abi.Operand {
	encoded := abi.Operand{
		Outer: o.Outer * SizeOf[T](), Inner: o.Inner * SizeOf[T](), Base: address(unsafe.SliceData(o.Data)),
	}
	if o.Walk == Vector {
		encoded.LaneMask = -1
	}
	return encoded
}

// Move replaces an instruction's operand A, or B if second is set, by one with the same Walk.
// Resize must follow.
func (c *Chain[T]) Move(instr int, second bool, to Operand[T]) {
	in := &c.instrs[instr]
	if second {
		in.B = to
	} else {
		in.A = to
	}
	if c.code != nil {
		c.code[instr].A, c.code[instr].B = in.A.encode(), in.B.encode()
	}
}

// Resize sets the size of the loop, none of which may be 0. It panics if an operand is too short.
func (c *Chain[T]) Resize(e Extent) {
	lanes := Lanes[T]()
	vectors := (e.Lanes + lanes - 1) / lanes
	span := [...]int{Vector: vectors * lanes, Scalar: 1, Strip: StripLength}
	for i := range c.instrs {
		in := &c.instrs[i]
		operands := [2]*Operand[T]{&in.A, &in.B}
		for _, o := range operands[:in.Op.Operands()] {
			_ = o.Data[(e.Outer-1)*o.Outer+(e.Inner-1)*o.Inner+span[o.Walk]-1]
		}
	}
	full := (vectors - 1) / current.StripVectors * current.StripVectors
	c.extent = e
	c.header.Outer, c.header.Inner = e.Outer, e.Inner
	c.header.FullBytes, c.header.LastVectors = full*current.Width, vectors-full
	c.header.Mask = mask((e.Lanes - full*lanes) * SizeOf[T]())
}

// Run runs the loop.
func (c *Chain[T]) Run() {
	if c.code == nil {
		c.runInGo()
		return
	}
	call(c.run, unsafe.Pointer(&c.header))
}
