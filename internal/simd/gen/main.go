// Command gen writes package simd's assembly for one instruction set and precision.
//
// The routines pass control to each other with their values in registers, so registers are chosen
// here and not by avo. They keep to AX to R13, and have no frame.
package main

import (
	"flag"
	"fmt"
	"reflect"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// target is the instruction set and precision being written.
type target struct {
	avx512    bool
	size      int // bytes of an element
	width     int // bytes of a vector
	registers int
	table     [abi.TableSize]string
	constants []uint64
}

func main() {
	isa, bits := flag.String("isa", "avx2", "avx2 or avx512"), flag.Int("bits", 32, "32 or 64")
	flag.Parse()
	t := &target{size: *bits / 8, width: 32, registers: 16}
	if *isa == "avx512" {
		t.avx512 = true
		t.width, t.registers = 64, 32
	}
	build.ConstraintExpr("!purego")
	t.chain()
	t.products()
	t.writeConstants()

	table := build.GLOBL("routines", build.RODATA|build.NOPTR)
	for i, name := range t.table {
		if name != "" {
			build.DATA(8*i, address{name: name})
		}
	}
	build.TEXT(fmt.Sprintf("%sFloat%d", *isa, *bits), build.NOSPLIT, "func() (table *uintptr)")
	build.LEAQ(table, reg.RAX)
	build.Store(reg.RAX, build.ReturnIndex(0))
	build.RET()
	build.Generate()
}

// address is a routine's address as a datum.
type address struct {
	operand.U64
	name string
}

func (a address) Asm() string { return "$·" + a.name + "(SB)" }

// routine starts a file-local routine, and enters it in the table.
func (t *target) routine(number int, format string, args ...any) {
	t.table[number] = fmt.Sprintf(format, args...) + "<>"
	build.TEXT(t.table[number], build.NOSPLIT|build.NOFRAME, "func()")
}

// emit adds an instruction. In its name, @ stands for S or D and # for D or Q, by the precision.
func (t *target) emit(name string, operands ...operand.Op) {
	names := strings.NewReplacer("@", "S", "#", "D")
	if t.size == 8 {
		names = strings.NewReplacer("@", "D", "#", "Q")
	}
	build.Instruction(&ir.Instruction{Opcode: names.Replace(name), Operands: operands})
}

// vector gives a vector register, and narrow its lower 16 or 32 bytes.
func (t *target) vector(i int) reg.Register { return narrow(i, t.width) }

func narrow(i, bytes int) reg.Register {
	return reg.Vector.Lookup(reg.Index(i), map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[bytes])
}

// field addresses a field of the structure S that base points to.
func field[S any](base reg.Register, path ...string) operand.Mem {
	m, structure := operand.Mem{Base: base}, reflect.TypeFor[S]()
	for _, name := range path {
		f, _ := structure.FieldByName(name)
		m, structure = m.Offset(int(f.Offset)), f.Type
	}
	return m
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func imm(v int) operand.Constant { return operand.Imm(uint64(v)) }

func label(name string) operand.LabelRef { return operand.LabelRef(name) }

func (t *target) zero(v reg.Register) { t.emit("VXORP@", v, v, v) }

// fold adds the upper half of a 512-bit register to its lower one, in the 256-bit register to.
func (t *target) fold(from, to int) reg.Register {
	if !t.avx512 {
		return t.vector(from)
	}
	t.emit("VEXTRACTF64X4", imm(1), t.vector(from), narrow(to, 32))
	t.emit("VADDP@", narrow(from, 32), narrow(to, 32), narrow(to, 32))
	return narrow(to, 32)
}
