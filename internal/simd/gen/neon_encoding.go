package main

import "fmt"

// Go's assembler lacks most of NEON's floating-point instructions. So all that touches a vector register
// is written as a word, with Arm's syntax in a comment.

// opcode is an instruction with zeros for its operands.
type opcode struct {
	name string
	bits int
}

// These are for float32, and have a bit that makes them float64's.
var (
	fadd    = opcode{"fadd", 0x4e20d400}
	faddp   = opcode{"faddp", 0x6e20d400}
	fsub    = opcode{"fsub", 0x4ea0d400}
	fmul    = opcode{"fmul", 0x6e20dc00}
	fdiv    = opcode{"fdiv", 0x6e20fc00}
	fmla    = opcode{"fmla", 0x4e20cc00}
	fmls    = opcode{"fmls", 0x4ea0cc00}
	fcmeq   = opcode{"fcmeq", 0x4e20e400}
	fcmge   = opcode{"fcmge", 0x6e20e400}
	fcmgt   = opcode{"fcmgt", 0x6ea0e400}
	addInts = opcode{"add", 0x4ea08400}

	fsqrt         = opcode{"fsqrt", 0x6ea1f800}
	fcmeqZero     = opcode{"fcmeq", 0x4ea0d800}
	fmlaByElement = opcode{"fmla", 0x4f801000}
)

// These work on bits, whatever the precision.
var (
	andBits = opcode{"and", 0x4e201c00}
	orBits  = opcode{"orr", 0x4ea01c00}
	bsl     = opcode{"bsl", 0x6e601c00} // dst = dst ? a : b
	bit     = opcode{"bit", 0x6ea01c00} // dst = b ? a : dst
	bif     = opcode{"bif", 0x6ee01c00} // dst = b ? dst : a
)

// direction says whether memory is read or written, as the bit that tells such instructions apart.
type direction int

const (
	store direction = 0
	load  direction = 1 << 22
)

// word writes an instruction whose destination and sources have these numbers.
func (n *neon) word(o opcode, dst, a, b int, syntax string, args ...any) {
	fmt.Fprintf(&n.body, "\tWORD $0x%08x // %s %s\n", o.bits|b<<16|a<<5|dst, o.name, fmt.Sprintf(syntax, args...))
}

func (o opcode) with(bits int) opcode { return opcode{o.name, o.bits | bits} }

// sized gives the opcode for the file's precision.
func (n *neon) sized(o opcode) opcode { return o.with(n.size / 8 << 22) }

// lanes spells a vector register of the file's precision.
func (n *neon) lanes(v vector) string {
	return fmt.Sprintf("v%d.%d%s", v, 16/n.size, sizeLetters[n.size])
}

var sizeLetters = map[int]string{4: "s", 8: "d", 16: "q"}

func (n *neon) unary(o opcode, dst, a vector, suffix string) {
	n.word(n.sized(o), int(dst), int(a), 0, "%s, %s%s", n.lanes(dst), n.lanes(a), suffix)
}

func (n *neon) binary(o opcode, dst, a, b vector) {
	n.word(n.sized(o), int(dst), int(a), int(b), "%s, %s, %s", n.lanes(dst), n.lanes(a), n.lanes(b))
}

func (n *neon) byElement(o opcode, dst, a vector, b firstLane) {
	n.word(n.sized(o), int(dst), int(a), int(b), "%s, %s, v%d.%s[0]", n.lanes(dst), n.lanes(a), b, sizeLetters[n.size])
}

func (n *neon) bitwise(o opcode, dst, a, b vector) {
	n.word(o, int(dst), int(a), int(b), "v%d.16b, v%d.16b, v%d.16b", dst, a, b)
}

// shift goes left, or right for a negative number of bits. The lanes' size is encoded with that number.
func (n *neon) shift(dst, a vector, by int) {
	o, amount := opcode{"shl", 0x4f005400}, 8*n.size+by
	if by < 0 {
		o, amount = opcode{"ushr", 0x6f000400}, 16*n.size+by
	}
	n.word(o, int(dst), int(a), amount, "%s, %s, #%d", n.lanes(dst), n.lanes(a), max(by, -by))
}

func (n *neon) zero(dst vector) {
	n.word(opcode{"movi", 0x6f00e400}, int(dst), 0, 0, "v%d.2d, #0", dst)
}

// access writes an instruction that addresses memory in units of so many bytes.
func (n *neon) access(o opcode, target int, targetSyntax string, m memory, bytes int) {
	if m.hasIndex() {
		n.word(o.with(0x206800), target, int(m.base), int(m.index), "%s, [x%d, x%d]", targetSyntax, m.base, m.index)
		return
	}
	if m.offset < 0 || m.offset%bytes != 0 || m.offset/bytes >= 1<<12 {
		panic(fmt.Sprintf("%s of %d bytes can't have the offset %d", o.name, bytes, m.offset))
	}
	n.word(o.with(1<<24|m.offset/bytes<<10), target, int(m.base), 0, "%s, [x%d, #%d]", targetSyntax, m.base, m.offset)
}

// transfer moves the lowest 4, 8 or 16 bytes of a register. A load clears the rest.
func (n *neon) transfer(d direction, v vector, m memory, bytes int) {
	name := map[direction]string{load: "ldr", store: "str"}[d]
	bits := map[int]int{4: 0xbc000000, 8: 0xfc000000, 16: 0x3c800000}[bytes]
	n.access(opcode{name, bits | int(d)}, int(v), fmt.Sprint(sizeLetters[bytes], int(v)), m, bytes)
}

// transferLane moves one float32 of a vector, and leaves the other lanes alone.
func (n *neon) transferLane(d direction, v vector, lane int, address register) {
	name := map[direction]string{load: "ld1", store: "st1"}[d]
	o := opcode{name, 0x0d008000 | int(d) | lane/2<<30 | lane%2<<12}
	n.word(o, int(v), int(address), 0, "{v%d.s}[%d], [x%d]", v, lane, address)
}

func (n *neon) loadToAllLanes(dst vector, address register) {
	n.word(opcode{"ld1r", 0x4d40c800 | n.size/8<<10}, int(dst), int(address), 0, "{%s}, [x%d]", n.lanes(dst), address)
}

// convertHalf converts between two float64 and the lower (0) or upper (1) half of a vector of float32.
func (n *neon) convertHalf(single, double vector, half int, narrowing bool) {
	suffix, singles := [...]string{"", "2"}[half], fmt.Sprintf("v%d.%ds", single, 2<<half)
	if narrowing {
		n.word(opcode{"fcvtn" + suffix, 0x0e616800 | half<<30}, int(single), int(double), 0, "%s, v%d.2d", singles, double)
		return
	}
	n.word(opcode{"fcvtl" + suffix, 0x0e617800 | half<<30}, int(double), int(single), 0, "v%d.2d, %s", double, singles)
}
