package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// x86 is the machine for AVX2 and AVX-512. It writes through avo. This file has its control.
type x86 struct {
	*format
	avo    *build.Context
	avx512 bool
}

func newX86(f *format) *x86 {
	x := &x86{f, build.NewContext(), f.Set == abi.AVX512}
	x.avo.ConstraintExpr("!purego")
	return x
}

// x86Registers leaves out the stack and frame pointers, and Go's R14 and R15.
var x86Registers = [...]reg.GPPhysical{
	reg.RDI, reg.RSI, reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13,
}

// operand translates a value. One of avo's own stays as it is.
func (x *x86) operand(v value) operand.Op {
	switch v := v.(type) {
	case register:
		return x86Registers[v]
	case vector:
		return narrow(v, x.Width)
	case short:
		return narrow(vector(v), 32)
	case immediate:
		if v > 127 {
			return operand.U32(v)
		}
		return operand.U8(v)
	case constant:
		return operand.NewDataAddr(operand.NewStaticSymbol("constants"), x.offsetOf(v))
	case memory:
		m := operand.Mem{Base: x86Registers[v.base], Disp: v.offset}
		if v.scale > 0 {
			m.Index, m.Scale = x86Registers[v.index], uint8(v.scale)
		}
		return m
	}
	return v.(operand.Op)
}

// narrow gives the lowest 16, 32 or 64 bytes of a vector register.
func narrow(v vector, bytes int) reg.Register {
	return reg.Vector.Lookup(reg.Index(v), map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[bytes])
}

// emit adds an instruction, with its destination last. In its name, @ stands for S or D and # for D or Q,
// by the precision.
func (x *x86) emit(name string, values ...value) {
	names := strings.NewReplacer("@", "S", "#", "D")
	if x.size == 8 {
		names = strings.NewReplacer("@", "D", "#", "Q")
	}
	instruction := &ir.Instruction{Opcode: names.Replace(name)}
	for _, v := range values {
		instruction.Operands = append(instruction.Operands, x.operand(v))
	}
	x.avo.Instruction(instruction)
}

func (x *x86) beginRoutine(name string) {
	x.avo.Function(name)
	x.avo.Attributes(build.NOSPLIT | build.NOFRAME)
}

func (x *x86) beginFunction(name string, parameters ...parameter) {
	x.avo.Function(name)
	x.avo.Attributes(build.NOSPLIT)
	var names []string
	for _, p := range parameters {
		names = append(names, p.name)
	}
	x.avo.SignatureExpr(fmt.Sprintf("func(%s uintptr)", strings.Join(names, ", ")))
	for _, p := range parameters {
		x.avo.Load(x.avo.Param(p.name), x86Registers[p.to])
	}
}

func (x *x86) ret() {
	x.avo.VZEROUPPER()
	x.avo.RET()
}

// address is a routine's address as a datum.
type address struct {
	operand.U64
	name string
}

func (a address) Asm() string { return "$·" + a.name + "(SB)" }

func (x *x86) tables(function string, routines []string) {
	x.avo.StaticGlobal("constants")
	x.avo.DataAttributes(build.RODATA | build.NOPTR)
	for i, word := range x.constantWords() {
		x.avo.AddDatum(8*i, operand.U64(word))
	}
	table := x.avo.StaticGlobal("routines")
	x.avo.DataAttributes(build.RODATA | build.NOPTR)
	for i, name := range routines {
		if name != "" {
			x.avo.AddDatum(8*i, address{name: name})
		}
	}
	x.avo.Function(function)
	x.avo.Attributes(build.NOSPLIT)
	x.avo.SignatureExpr("func() (table *uintptr)")
	x.avo.LEAQ(table, reg.RAX)
	x.avo.Store(reg.RAX, x.avo.ReturnIndex(0))
	x.avo.RET()
}

func (x *x86) text() ([]byte, error) {
	file, err := x.avo.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(printer.NewGoRunConfig()).Print(file)
}

func (x *x86) label(name string) { x.avo.Label(name) }

func (x *x86) loop(name string) {
	x.emit("PCALIGN", immediate(32))
	x.label(name)
}

func (x *x86) jump(when condition, label string) {
	[...]func(operand.Op){
		always: x.avo.JMP, ifEqual: x.avo.JEQ, ifUnequal: x.avo.JNE, ifBelow: x.avo.JB,
		ifZero: x.avo.JZ, ifNotZero: x.avo.JNZ,
	}[when](operand.LabelRef(label))
}

func (x *x86) jumpTo(address register) { x.emit("JMP", address) }

func (x *x86) integer(op integerOp, dst, src value) {
	d, s := x.operand(dst), x.operand(src)
	n, isImmediate := src.(immediate)
	switch {
	case op == move && src == immediate(0):
		x.avo.XORQ(d, d)
	case op == increase && n == 1:
		x.avo.INCQ(d)
	case op == decrease && n == 1:
		x.avo.DECQ(d)
	case op == multiply:
		x.avo.IMULQ(s, d)
	case op == compare:
		x.avo.CMPQ(d, s)
	case op == test && isImmediate:
		x.avo.TESTQ(operand.U32(n), d)
	default:
		[...]func(src, dst operand.Op){
			move: x.avo.MOVQ, increase: x.avo.ADDQ, keepBits: x.avo.ANDQ, decrease: x.avo.SUBQ, test: x.avo.TESTQ,
		}[op](s, d)
	}
}

func (x *x86) eightIfEqual(dst register, a, b value) {
	x.integer(move, dst, immediate(0))
	x.integer(compare, a, b)
	x.avo.SETEQ(x86Registers[dst].As8())
	x.avo.SHLQ(operand.U8(3), x86Registers[dst])
}

func (x *x86) prefetch(m memory, cacheLevel int) {
	[...]func(operand.Op){1: x.avo.PREFETCHT0, 2: x.avo.PREFETCHT1}[cacheLevel](x.operand(m))
}
