package main

import (
	"unsafe"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// The registers of a running chain. The accumulator is in the lowest vector registers.
const (
	header register = iota
	instr
	pointerA
	variant // 0 in a full strip, 8 in the last
	column  // bytes into the row
	lastVectors
	pointerB
	validLanes
	outerIndex
	innerLeft
	running

	scratch = pointerA // between instructions
)

const instrSize = immediate(unsafe.Sizeof(abi.Instr{}))

var (
	pointers = [2]register{pointerA, pointerB}
	sides    = [2]string{"A", "B"}
)

var opNames = [abi.Ops]string{
	"square", "sqrt", "log", "exp", "expm1", "end", "sum", "store", "load", "add", "sub", "subFrom", "mul", "div",
	"divInto", "max", "min", "less", "greater", "atMost", "atLeast", "equal", "addProduct", "mulAdd",
	"choose", "keepIf", "keepUnless", "dot",
}

func ofChain(name string) memory { return field[abi.Chain](header, name) }

func ofInstr(path ...string) memory { return field[abi.Instr](instr, path...) }

func (t *target) chain() {
	t.routine(abi.Run, "run")
	t.reachConstants()
	t.integer(move, lastVectors, ofChain("LastVectors"))
	t.integer(move, outerIndex, immediate(0))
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
func (t *target) eachOperand(name string, moveRow func(side string)) {
	t.integer(move, instr, ofChain("Code"))
	t.label(name)
	for _, side := range sides {
		moveRow(side)
	}
	t.integer(increase, instr, instrSize)
	t.integer(compare, instr, ofChain("CodeEnd"))
	t.jump(ifBelow, name)
}

func (t *target) beginOuter() {
	t.integer(move, innerLeft, ofChain("Inner"))
	t.eachOperand("seek", func(side string) {
		t.integer(move, scratch, ofInstr(side, "Outer"))
		t.integer(multiply, scratch, outerIndex)
		t.integer(increase, scratch, ofInstr(side, "Base"))
		t.integer(move, ofInstr(side, "Row"), scratch)
	})
}

func (t *target) beginRow() {
	t.integer(move, column, immediate(0))
	t.beginStrip()
}

func (t *target) beginStrip() {
	t.eightIfEqual(variant, column, ofChain("FullBytes"))
	t.integer(move, instr, ofChain("Code"))
	t.dispatch(indexed(instr, variant))
}

func (t *target) dispatch(handler memory) {
	t.integer(move, scratch, handler)
	t.jumpTo(scratch)
}

func (t *target) end(last bool) {
	if !last {
		t.integer(increase, column, immediate(t.StripVectors*t.Width))
		t.beginStrip()
		return
	}
	t.integer(decrease, innerLeft, immediate(1))
	t.jump(ifZero, "outer")
	t.eachOperand("advance", func(side string) {
		t.integer(move, scratch, ofInstr(side, "Inner"))
		t.integer(increase, ofInstr(side, "Row"), scratch)
	})
	t.beginRow()
	t.label("outer")
	t.integer(increase, outerIndex, immediate(1))
	t.integer(compare, outerIndex, ofChain("Outer"))
	t.jump(ifEqual, "finished")
	t.beginOuter()
	t.beginRow()
	t.label("finished")
	t.ret()
}

// handler applies one instruction to the strip, and jumps to the next one's handler.
func (t *target) handler(o abi.Op, scalar [2]bool, last bool) {
	if o == abi.End {
		t.end(last)
		return
	}
	scalars := [2]vector{t.temp(2), t.temp(3)} // no instruction with operands needs these
	for i := range o.Operands() {
		row := ofInstr(sides[i], "Row")
		switch {
		case sums(o) && i == 0:
			t.integer(move, pointers[i], row)
			t.integer(move, running, ofInstr("Running"))
		case scalar[i]:
			t.integer(move, pointers[i], row)
			t.broadcast(scalars[i], at(pointers[i], 0))
		default:
			t.integer(move, pointers[i], ofInstr(sides[i], "LaneMask"))
			t.integer(keepBits, pointers[i], column)
			t.integer(increase, pointers[i], row)
		}
	}
	t.integer(increase, instr, instrSize)
	switch {
	case sums(o) && last:
		t.finishSum(o == abi.Dot)
	case sums(o):
		t.continueSum(o == abi.Dot)
	default:
		t.eachVector(last, func(v vector) {
			operands := [2]value{t.beside(v, pointerA), t.beside(v, pointerB)}
			for i := range operands {
				if scalar[i] {
					operands[i] = scalars[i]
				}
			}
			t.apply(o, v, operands[0], operands[1])
		})
	}
	if last {
		t.dispatch(ofInstr("Last"))
	} else {
		t.dispatch(ofInstr("Full"))
	}
}

// beside addresses the part of a strip in memory that goes with a vector of the accumulator.
func (t *target) beside(v vector, strip register) memory { return at(strip, int(v)*t.Width) }

func (t *target) eachVector(last bool, do func(v vector)) {
	for v := range vector(t.StripVectors) {
		if last && v > 0 {
			t.integer(compare, lastVectors, immediate(v))
			t.jump(ifEqual, "done")
		}
		do(v)
	}
	if last {
		t.label("done")
	}
}

func sums(o abi.Op) bool { return o == abi.Sum || o == abi.Dot }

// continueSum adds a full strip, or its product with B, to the running vector.
func (t *target) continueSum(times bool) {
	total, partials := t.temp(0), vector(min(t.StripVectors/4, 4))
	t.eachVector(false, func(v vector) {
		switch partial := total + v%partials; {
		case times && v < partials:
			t.lanewise(mul, partial, v, t.beside(v, pointerB))
		case times:
			t.lanewise(addProduct, partial, v, t.beside(v, pointerB))
		case v < partials:
			t.lanewise(add, partial, v, v+partials)
		case v >= 2*partials:
			t.lanewise(add, partial, partial, v)
		}
	})
	for partial := total + 1; partial < total+partials; partial++ {
		t.lanewise(add, total, total, partial)
	}
	t.lanewise(add, total, total, at(running, 0))
	t.copy(at(running, 0), total)
}

// finishSum does so for the last strip, and moves the running vector's total to the scalar A.
func (t *target) finishSum(times bool) {
	total, part := t.temp(0), t.temp(1)
	t.copy(total, at(running, 0))
	t.zero(part)
	t.copy(at(running, 0), part)
	t.integer(move, validLanes, ofChain("Mask"))
	t.eachVector(true, func(v vector) {
		term := v
		if times {
			t.lanewise(mul, part, v, t.beside(v, pointerB))
			term = part
		}
		t.lanewise(and, part, term, t.beside(v, validLanes))
		t.lanewise(add, total, total, part)
	})
	t.addLanes(at(pointerA, 0))
}
