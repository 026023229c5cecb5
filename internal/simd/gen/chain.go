package main

import (
	"unsafe"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// The registers of a running chain. The accumulator is in vector registers 0 to 11.
var (
	header      = reg.RDI
	instr       = reg.RSI
	column      = reg.RCX // bytes into the row
	variant     = reg.RBX // 0 in a full strip, 8 in the last
	lastVectors = reg.RDX
	outerIndex  = reg.R10
	innerLeft   = reg.R11
	running     = reg.R12
	pointers    = [2]reg.Register{reg.RAX, reg.R8}
	sides       = [2]string{"A", "B"}
	instrSize   = imm(int(unsafe.Sizeof(abi.Instr{})))
)

// Vector registers beside the accumulator. No instruction with operands needs the last two temporaries.
const (
	temp0 = abi.StripVectors + iota
	temp1
	temp2
	temp3
	scalarA = temp2
)

var opNames = [abi.Ops]string{
	"square", "sqrt", "log", "exp", "expm1", "end", "sum", "store", "load", "add", "sub", "subFrom", "mul", "div",
	"divInto", "max", "min", "less", "greater", "atMost", "atLeast", "equal", "addProduct", "mulAdd",
	"choose", "keepIf", "keepUnless", "dot",
}

func (t *target) chain() {
	t.routine(abi.Run, "run")
	build.MOVQ(field[abi.Chain](header, "LastVectors"), lastVectors)
	build.XORQ(outerIndex, outerIndex)
	t.beginOuter()
	t.beginRow()

	for o := range abi.Ops {
		for form := range 1 << o.Operands() {
			scalar := [2]bool{form&1 != 0, form&2 != 0}
			if o == abi.Store && form != 0 || sums(o) && form != 1 {
				continue
			}
			for last, strip := range []string{"Full", "Last"} {
				kinds := []string{"VV", "SV", "VS", "SS"}[form][:o.Operands()]
				t.routine(abi.Handler(o, scalar[0], scalar[1])+last, "%s%s%s", opNames[o], kinds, strip)
				t.handler(o, scalar, last == 1)
			}
		}
	}
}

// eachOperand moves the rows of all instructions' operands.
func (t *target) eachOperand(name string, move func(of func(string) operand.Mem)) {
	build.MOVQ(field[abi.Chain](header, "Code"), instr)
	build.Label(name)
	for _, side := range sides {
		move(func(f string) operand.Mem { return field[abi.Instr](instr, side, f) })
	}
	build.ADDQ(instrSize, instr)
	build.CMPQ(instr, field[abi.Chain](header, "CodeEnd"))
	build.JB(label(name))
}

func (t *target) beginOuter() {
	build.MOVQ(field[abi.Chain](header, "Inner"), innerLeft)
	t.eachOperand("seek", func(of func(string) operand.Mem) {
		build.MOVQ(of("Outer"), reg.RAX)
		build.IMULQ(outerIndex, reg.RAX)
		build.ADDQ(of("Base"), reg.RAX)
		build.MOVQ(reg.RAX, of("Row"))
	})
}

func (t *target) beginRow() {
	build.XORQ(column, column)
	t.beginStrip()
}

func (t *target) beginStrip() {
	build.XORQ(variant, variant)
	build.CMPQ(column, field[abi.Chain](header, "FullBytes"))
	build.SETEQ(reg.BL)
	build.SHLQ(imm(3), variant)
	build.MOVQ(field[abi.Chain](header, "Code"), instr)
	build.MOVQ(operand.Mem{Base: instr, Index: variant, Scale: 1}, reg.RAX)
	t.emit("JMP", reg.RAX)
}

func (t *target) end(last bool) {
	if !last {
		build.ADDQ(operand.U32(abi.StripVectors*t.width), column)
		t.beginStrip()
		return
	}
	build.DECQ(innerLeft)
	build.JZ(label("outer"))
	t.eachOperand("advance", func(of func(string) operand.Mem) {
		build.MOVQ(of("Inner"), reg.RAX)
		build.ADDQ(reg.RAX, of("Row"))
	})
	t.beginRow()
	build.Label("outer")
	build.INCQ(outerIndex)
	build.CMPQ(outerIndex, field[abi.Chain](header, "Outer"))
	build.JEQ(label("finished"))
	t.beginOuter()
	t.beginRow()
	build.Label("finished")
	build.VZEROUPPER()
	build.RET()
}

// handler applies one instruction to the strip, and jumps to the next one's handler.
func (t *target) handler(o abi.Op, scalar [2]bool, last bool) {
	if o == abi.End {
		t.end(last)
		return
	}
	for i := range o.Operands() {
		row := field[abi.Instr](instr, sides[i], "Row")
		switch {
		case sums(o) && i == 0:
			build.MOVQ(row, pointers[i])
			build.MOVQ(field[abi.Instr](instr, "Running"), running)
		case scalar[i]:
			build.MOVQ(row, pointers[i])
			t.emit("VBROADCASTS@", at(pointers[i], 0), t.vector(scalarA+i))
		default:
			build.MOVQ(field[abi.Instr](instr, sides[i], "LaneMask"), pointers[i])
			build.ANDQ(column, pointers[i])
			build.ADDQ(row, pointers[i])
		}
	}
	build.ADDQ(instrSize, instr)
	if sums(o) {
		t.sum(o == abi.Dot, last)
	} else {
		t.eachVector(last, func(v int) {
			operands := [2]operand.Op{at(pointers[0], v*t.width), at(pointers[1], v*t.width)}
			for i := range operands {
				if scalar[i] {
					operands[i] = t.vector(scalarA + i)
				}
			}
			t.apply(o, t.vector(v), operands[0], operands[1])
		})
	}
	next := at(instr, 0)
	if last {
		next = field[abi.Instr](instr, "Last")
	}
	build.MOVQ(next, reg.RAX)
	t.emit("JMP", reg.RAX)
}

func (t *target) eachVector(last bool, do func(v int)) {
	for v := range abi.StripVectors {
		if last && v > 0 {
			build.CMPQ(lastVectors, imm(v))
			build.JEQ(label("done"))
		}
		do(v)
	}
	if last {
		build.Label("done")
	}
}

func sums(o abi.Op) bool { return o == abi.Sum || o == abi.Dot }

// sum adds the strip, or its product with B, to the running vector. The last strip moves that
// vector's total to the scalar A.
func (t *target) sum(times, last bool) {
	total, factor := t.vector(temp0), func(v int) operand.Mem { return at(pointers[1], v*t.width) }
	if !last {
		const chains = 3
		for v := range abi.StripVectors {
			switch partial := t.vector(temp0 + v%chains); {
			case times && v < chains:
				t.emit("VMULP@", factor(v), t.vector(v), partial)
			case times:
				t.emit("VFMADD231P@", factor(v), t.vector(v), partial)
			case v < chains:
				t.emit("VADDP@", t.vector(v+chains), t.vector(v), partial)
			case v >= 2*chains:
				t.emit("VADDP@", t.vector(v), partial, partial)
			}
		}
		t.emit("VADDP@", t.vector(temp1), total, total)
		t.emit("VADDP@", t.vector(temp2), total, total)
		t.emit("VADDP@", at(running, 0), total, total)
		t.emit("VMOVUP@", total, at(running, 0))
		return
	}
	part := t.vector(temp1)
	t.emit("VMOVUP@", at(running, 0), total)
	t.zero(part)
	t.emit("VMOVUP@", part, at(running, 0))
	build.MOVQ(field[abi.Chain](header, "Mask"), reg.R9)
	t.eachVector(true, func(v int) {
		value := t.vector(v)
		if times {
			t.emit("VMULP@", factor(v), value, part)
			value = part
		}
		t.emit("VANDP@", at(reg.R9, v*t.width), value, part)
		t.emit("VADDP@", part, total, total)
	})
	low, high := narrow(temp2, 16), narrow(temp3, 16)
	folded := t.fold(temp0, temp1)
	t.emit("VEXTRACTF128", imm(1), folded, high)
	t.emit("VADDP@", narrow(int(folded.ID().Index()), 16), high, low)
	for shift := 8; shift >= t.size; shift /= 2 {
		t.emit("VPSRLDQ", imm(shift), low, high)
		t.emit("VADDP@", high, low, low)
	}
	t.emit("VADDS@", at(pointers[0], 0), low, low)
	t.emit("VMOVS@", low, at(pointers[0], 0))
}
