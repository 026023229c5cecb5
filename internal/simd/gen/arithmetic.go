package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// Predicates of VCMPPS. Only notEqual holds for a NaN.
const (
	equal    = 0x00
	notEqual = 0x04
	less     = 0x11
	atMost   = 0x12
	atLeast  = 0x1d
	greater  = 0x1e
)

var (
	direct      = map[abi.Op]string{abi.Add: "VADDP@", abi.Sub: "VSUBP@", abi.Mul: "VMULP@", abi.Div: "VDIVP@"}
	comparisons = map[abi.Op]int{
		abi.Less: less, abi.Greater: greater, abi.AtMost: atMost, abi.AtLeast: atLeast, abi.Equal: equal,
	}
	// Max and Min give their second source if either is NaN: the accumulator, in this order.
	reversed = map[abi.Op]string{abi.SubFrom: "VSUBP@", abi.DivInto: "VDIVP@", abi.Max: "VMAXP@", abi.Min: "VMINP@"}
)

// apply emits one instruction for one vector of the accumulator.
func (t *target) apply(o abi.Op, acc reg.Register, a, b operand.Op) {
	if name, ok := direct[o]; ok {
		t.emit(name, a, acc, acc)
	} else if name, ok := reversed[o]; ok {
		t.emit(name, acc, t.inRegister(a), acc)
	} else if predicate, ok := comparisons[o]; ok && t.avx512 {
		t.emit("VCMPP@", imm(predicate), a, acc, reg.K1)
		t.emit("VMOVUP@.Z", t.number(1), reg.K1, acc)
	} else if ok {
		t.emit("VCMPP@", imm(predicate), a, acc, acc)
		t.emit("VANDP@", t.number(1), acc, acc)
	}
	switch o {
	case abi.Load:
		t.emit("VMOVUP@", a, acc)
	case abi.Store:
		t.emit("VMOVUP@", acc, a)
	case abi.Square:
		t.emit("VMULP@", acc, acc, acc)
	case abi.Sqrt:
		t.emit("VSQRTP@", acc, acc)
	case abi.Log:
		t.log(acc)
	case abi.Exp, abi.Expm1:
		t.exp(acc, o == abi.Expm1)
	case abi.AddProduct:
		t.emit("VFMADD231P@", a, t.inRegister(b), acc)
	case abi.MulAdd:
		t.emit("VFMADD213P@", b, t.inRegister(a), acc)
	case abi.Choose:
		t.blend(acc, acc, a, b)
	case abi.KeepIf:
		t.blend(acc, a, acc, b)
	case abi.KeepUnless:
		t.blend(acc, a, b, acc)
	}
}

func (t *target) inRegister(o operand.Op) operand.Op {
	if operand.IsMem(o) {
		t.emit("VMOVUP@", o, t.vector(temp0))
		return t.vector(temp0)
	}
	return o
}

// blend sets dst to yes where the condition is not 0, and else to no.
func (t *target) blend(dst reg.Register, condition, yes, no operand.Op) {
	mask := t.vector(temp1)
	t.zero(mask)
	if t.avx512 {
		t.emit("VCMPP@", imm(notEqual), condition, mask, reg.K1)
		t.emit("VBLENDMP@", yes, t.inRegister(no), reg.K1, dst)
		return
	}
	t.emit("VCMPP@", imm(notEqual), condition, mask, mask)
	t.emit("VBLENDVP@", mask, yes, t.inRegister(no), dst)
}

// format describes the floating-point format.
func (t *target) format() (mantissaBits, bias int) {
	if t.size == 4 {
		return 23, 127
	}
	return 52, 1023
}

// polynomial evaluates Σ coefficient(i)·xⁱ, for i below n, by Horner's rule.
func (t *target) polynomial(dst, x reg.Register, n int, coefficient func(int) float64) {
	t.emit("VMOVUP@", t.number(coefficient(n-1)), dst)
	for i := n - 2; i >= 0; i-- {
		t.emit("VFMADD213P@", t.number(coefficient(i)), x, dst)
	}
}

// exp splits x into n·ln 2 + r, and takes 2ⁿ times the Taylor series in r. The limits on x make 2ⁿ
// end at exactly 0 and infinity.
func (t *target) exp(x reg.Register, minusOne bool) {
	mantissaBits, bias := t.format()
	n, scale, series := t.vector(temp0), t.vector(temp1), t.vector(temp2)
	t.emit("VMAXP@", x, t.inRegister(t.number(-float64(bias)*math.Ln2)), x)
	t.emit("VMINP@", x, t.inRegister(t.number((float64(bias)+1.25)*math.Ln2)), x)

	// Adding this number rounds to an integer, and leaves n + bias in the lowest bits.
	rounder := t.number(math.Ldexp(1.5, mantissaBits) + float64(bias))
	t.emit("VMOVUP@", rounder, scale)
	t.emit("VFMADD231P@", t.number(math.Log2E), x, scale)
	t.emit("VSUBP@", rounder, scale, n)
	t.emit("VPSLL#", imm(mantissaBits), scale, scale)
	const ln2High = 0.693359375 // few enough bits for its product with n to be exact
	t.emit("VFNMADD231P@", t.number(ln2High), n, x)
	t.emit("VFNMADD231P@", t.number(math.Ln2-ln2High), n, x)

	terms := map[int]int{4: 7, 8: 13}[t.size]
	t.polynomial(series, x, terms, func(i int) float64 { return 1 / math.Gamma(float64(i+2)) })
	if minusOne {
		t.emit("VMULP@", series, x, x)
		t.emit("VSUBP@", t.number(1), scale, n)
		t.emit("VFMADD213P@", n, scale, x)
		return
	}
	t.emit("VFMADD213P@", t.number(1), series, x)
	t.emit("VMULP@", scale, x, x)
}

// log splits x into 2ⁿ·m with m within a factor of √2 from 1, and takes ln m = 2 artanh((m-1)/(m+1)).
func (t *target) log(x reg.Register) {
	mantissaBits, bias := t.format()
	n, s, square, series := t.vector(temp0), t.vector(temp1), t.vector(temp2), t.vector(temp3)
	least := t.bits(math.Sqrt2 / 2)
	t.emit("VPADD#", t.constant(t.bits(1)-least), x, s)
	t.emit("VPSRL#", imm(mantissaBits), s, n)
	t.emit("VORP@", t.number(math.Ldexp(1, mantissaBits)), n, n)
	t.emit("VSUBP@", t.number(math.Ldexp(1, mantissaBits)+float64(bias)), n, n)
	t.emit("VANDP@", t.constant(1<<mantissaBits-1), s, s)
	t.emit("VPADD#", t.constant(least), s, s)

	t.emit("VADDP@", t.number(1), s, square)
	t.emit("VSUBP@", t.number(1), s, s)
	t.emit("VDIVP@", square, s, s)
	t.emit("VMULP@", s, s, square)
	terms := map[int]int{4: 5, 8: 11}[t.size]
	t.polynomial(series, square, terms, func(i int) float64 { return 2 / float64(2*i+1) })

	t.emit("VSUBP@", x, x, x) // 0, or NaN if x is not finite
	t.emit("VFMADD231P@", t.number(math.Ln2), n, x)
	t.emit("VFMADD231P@", series, s, x)
}

func (t *target) bits(v float64) uint64 {
	if t.size == 4 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

func (t *target) number(v float64) operand.Mem { return t.constant(t.bits(v)) }

// constant addresses a vector with the given bits in each lane.
func (t *target) constant(bits uint64) operand.Mem {
	if t.size == 4 {
		bits |= bits << 32
	}
	if !slices.Contains(t.constants, bits) {
		t.constants = append(t.constants, bits)
	}
	return operand.NewDataAddr(operand.NewStaticSymbol("constants"), slices.Index(t.constants, bits)*t.width)
}

func (t *target) writeConstants() {
	build.GLOBL("constants", build.RODATA|build.NOPTR)
	for offset := 0; offset < len(t.constants)*t.width; offset += 8 {
		build.DATA(offset, operand.U64(t.constants[offset/t.width]))
	}
}
