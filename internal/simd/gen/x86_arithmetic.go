package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var x86Names = map[laneOp]string{
	add: "VADDP@", sub: "VSUBP@", mul: "VMULP@", div: "VDIVP@", larger: "VMAXP@", smaller: "VMINP@",
	addProduct: "VFMADD231P@", subtractProduct: "VFNMADD231P@",
	and: "VANDP@", or: "VORP@", addBits: "VPADD#", shiftLeft: "VPSLL#", shiftRight: "VPSRL#",
}

// Predicates of VCMPPS. Only notEqual holds for a NaN.
var predicates = map[laneOp]immediate{equal: 0x00, less: 0x11, atMost: 0x12, atLeast: 0x1d, greater: 0x1e}

const notEqual immediate = 0x04

func (x *x86) reachConstants() {} // an instruction addresses them from its own place

func (x *x86) copy(dst, src value) {
	if dst != src {
		x.emit("VMOVUP@", src, dst)
	}
}

func (x *x86) zero(dst vector) { x.emit("VXORP@", dst, dst, dst) }

func (x *x86) broadcast(dst value, m memory) { x.emit("VBROADCASTS@", m, dst) }

// inRegister is for the second source, since only the first may be in memory.
func (x *x86) inRegister(v value) value {
	if operand.IsMem(x.operand(v)) {
		x.copy(x.temp(0), v)
		return x.temp(0)
	}
	return v
}

func (x *x86) lanewise(op laneOp, dst vector, a, b value) {
	a = x.inRegister(a)
	switch predicate, compares := predicates[op]; {
	case !compares:
		x.emit(x86Names[op], b, a, dst)
	case x.avx512:
		x.emit("VCMPP@", predicate, b, a, reg.K1)
		x.emit("VMOVUP@.Z", x.number(1), reg.K1, dst)
	default:
		x.emit("VCMPP@", predicate, b, a, dst)
		x.lanewise(and, dst, dst, x.number(1))
	}
}

func (x *x86) sqrt(v vector) { x.emit("VSQRTP@", v, v) }

func (x *x86) mulAdd(v vector, a, b value, _ vector) vector {
	x.emit("VFMADD213P@", b, x.inRegister(a), v)
	return v
}

func (x *x86) choose(dst vector, condition, yes, no value) {
	mask := x.temp(1)
	x.zero(mask)
	if x.avx512 {
		x.emit("VCMPP@", notEqual, condition, mask, reg.K1)
		x.emit("VBLENDMP@", yes, x.inRegister(no), reg.K1, dst)
		return
	}
	x.emit("VCMPP@", notEqual, condition, mask, mask)
	x.emit("VBLENDVP@", mask, yes, x.inRegister(no), dst)
}

// fold adds the upper half of a 512-bit register to its lower one, in the register to.
func (x *x86) fold(from, to vector) short {
	if !x.avx512 {
		return short(from)
	}
	x.emit("VEXTRACTF64X4", immediate(1), from, short(to))
	x.emit("VADDP@", short(from), short(to), short(to))
	return short(to)
}

func (x *x86) addLanes(dst memory) {
	low, high := narrow(x.temp(2), 16), narrow(x.temp(3), 16)
	folded := x.fold(x.temp(0), x.temp(1))
	x.emit("VEXTRACTF128", immediate(1), folded, high)
	x.emit("VADDP@", narrow(vector(folded), 16), high, low)
	for shift := 8; shift >= x.size; shift /= 2 {
		x.emit("VPSRLDQ", immediate(shift), low, high)
		x.emit("VADDP@", high, low, low)
	}
	x.emit("VADDS@", dst, low, low)
	x.emit("VMOVS@", low, dst)
}

func (x *x86) convert(dst, src memory, elements int, narrowing bool) {
	name, result := "VCVTPS2PD", narrow(0, 8*elements)
	if narrowing {
		name, result = map[int]string{4: "VCVTPD2PSY", 8: "VCVTPD2PS"}[elements], narrow(0, 4*elements)
	}
	x.emit(name, src, result)
	x.emit("VMOVUPS", result, dst)
}
