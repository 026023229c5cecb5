package main

import (
	"bytes"
	"fmt"

	"github.com/mmcloughlin/avo/printer"
)

// neon is the machine for arm64. This file has its control.
//
// The routines are leaves without a frame, so they leave the frame pointer R29 and the link register R30
// alone, and a profile or a traceback finds their caller. Nor do they touch R16 and R17 (the linker's),
// R18 (macOS's and Windows's), R27 (the assembler's) or R28 (the goroutine). Go saves all other registers
// around a call of assembly, and never preempts one.
type neon struct {
	*format
	body         bytes.Buffer
	raggedCopies int // numbers their labels
}

// The machine's own general registers. The descriptions' twelve are R0 to R11.
const (
	loadedDst register = 12 + iota
	loadedSrc
	constantsBase
	raggedLanes // bit 0 says whether a ragged vector has a second lane, and bit 32 whether a third

	laterRowsOfA register = 19 // to R23
	laterRowsOfB register = 24 // to R26
)

// emit adds an instruction in Go's syntax, with its destination last.
func (n *neon) emit(name string, values ...value) {
	n.body.WriteString("\t" + name)
	separator := " "
	for _, v := range values {
		n.body.WriteString(separator + goSyntax(v))
		separator = ", "
	}
	n.body.WriteString("\n")
}

// goSyntax spells a value. A string stays as it is.
func goSyntax(v value) string {
	switch v := v.(type) {
	case register:
		return fmt.Sprintf("R%d", v)
	case immediate:
		return fmt.Sprintf("$%d", v)
	case memory:
		if v.hasIndex() {
			return fmt.Sprintf("(R%d)(R%d)", v.base, v.index)
		}
		return fmt.Sprintf("%d(R%d)", v.offset, v.base)
	}
	return v.(string)
}

// hasIndex tells arm64's two kinds of address apart.
func (m memory) hasIndex() bool {
	if m.scale > 1 || m.scale == 1 && m.offset != 0 {
		panic(fmt.Sprintf("arm64 has no address like %+v", m))
	}
	return m.scale == 1
}

func (n *neon) begin(name string, argumentBytes int) {
	fmt.Fprintf(&n.body, "\nTEXT ·%s(SB), NOSPLIT|NOFRAME, $0-%d\n", name, argumentBytes)
}

func (n *neon) beginRoutine(name string) { n.begin(name, 0) }

func (n *neon) beginFunction(name string, parameters ...parameter) {
	n.begin(name, 8*len(parameters))
	for i, p := range parameters {
		n.emit("MOVD", fmt.Sprintf("%s+%d(FP)", p.name, 8*i), p.to)
	}
}

func (n *neon) ret() { n.emit("RET") }

func (n *neon) tables(function string, routines []string) {
	words := n.constantWords()
	n.body.WriteString("\n")
	for i, word := range words {
		fmt.Fprintf(&n.body, "DATA constants<>+%d(SB)/8, $0x%016x\n", 8*i, word)
	}
	fmt.Fprintf(&n.body, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n\n", 8*len(words))
	for i, name := range routines {
		if name != "" {
			fmt.Fprintf(&n.body, "DATA routines<>+%d(SB)/8, $·%s(SB)\n", 8*i, name)
		}
	}
	fmt.Fprintf(&n.body, "GLOBL routines<>(SB), RODATA|NOPTR, $%d\n", 8*len(routines))
	n.begin(function, 8)
	n.emit("MOVD", "$routines<>(SB)", register(0))
	n.emit("MOVD", register(0), "table+0(FP)")
	n.ret()
}

func (n *neon) text() ([]byte, error) {
	const layout = "// %s\n\n//go:build !purego\n\n#include \"textflag.h\"\n%s"
	return fmt.Appendf(nil, layout, printer.NewGoRunConfig().GeneratedWarning(), n.body.Bytes()), nil
}

func (n *neon) label(name string) { fmt.Fprintf(&n.body, "\n%s:\n", name) }

func (n *neon) loop(name string) {
	n.emit("PCALIGN", immediate(32))
	n.label(name)
}

func (n *neon) jump(when condition, label string) {
	names := [...]string{always: "JMP", ifEqual: "BEQ", ifUnequal: "BNE", ifBelow: "BLO", ifZero: "BEQ", ifNotZero: "BNE"}
	n.emit(names[when], label)
}

func (n *neon) jumpTo(address register) { n.emit("JMP", fmt.Sprintf("(R%d)", address)) }

func (n *neon) integer(op integerOp, dst, src value) {
	if op == move {
		n.emit("MOVD", src, dst)
		return
	}
	load := func(v value, to register) value {
		if _, inMemory := v.(memory); !inMemory {
			return v
		}
		n.emit("MOVD", v, to)
		return to
	}
	names := [...]string{increase: "ADD", multiply: "MUL", keepBits: "AND", decrease: "SUBS", compare: "CMP", test: "TST"}
	result := load(dst, loadedDst)
	n.emit(names[op], load(src, loadedSrc), result)
	if result != dst && op != compare && op != test {
		n.emit("MOVD", result, dst)
	}
}

func (n *neon) eightIfEqual(dst register, a, b value) {
	n.integer(compare, a, b)
	n.emit("CSET", "EQ", dst)
	n.emit("LSL", immediate(3), dst)
}

func (n *neon) prefetch(m memory, cacheLevel int) {
	m.offset &^= 7 // the instruction counts in words
	n.access(opcode{"prfm", 0xf8800000}, 2*(cacheLevel-1), fmt.Sprintf("pldl%dkeep", cacheLevel), m, 8)
}
