package main

import "reflect"

// machine is the instruction set that routines are described in. The destination comes first. Any
// source may be in memory, which a machine that can't compute from there loads into registers of its own.
type machine interface {
	control
	arithmetic
	matrices
}

// control is the parts of a file, and the work on general registers.
type control interface {
	// beginRoutine starts code that is jumped to, with its argument in register 0.
	beginRoutine(name string)
	// beginFunction starts a Go function, and loads its parameters of 8 bytes each.
	beginFunction(name string, parameters ...parameter)
	ret()
	// tables writes the constants, the routines' addresses, and a Go function that gives those.
	tables(function string, routines []string)
	text() ([]byte, error)

	label(name string)
	// loop is a label that is aligned.
	loop(name string)
	jump(when condition, label string)
	jumpTo(address register)

	integer(op integerOp, dst, src value)
	// eightIfEqual sets dst to 8 or to 0.
	eightIfEqual(dst register, a, b value)
	prefetch(m memory, cacheLevel int)
}

// arithmetic works on vectors.
type arithmetic interface {
	// reachConstants must have run before a constant is used.
	reachConstants()
	// copy moves a whole vector.
	copy(dst, src value)
	zero(dst vector)
	broadcast(dst value, m memory)
	// lanewise may overwrite the first temporary, if a is not a register.
	lanewise(op laneOp, dst vector, a, b value)
	sqrt(x vector)
	// mulAdd gives x·a + b, in x or in spare, and may overwrite both. Only b may be the same as spare.
	mulAdd(x vector, a, b value, spare vector) vector
	// choose sets dst, which is one of the others, to yes where the condition is not 0, and else to no.
	// It may overwrite the first two temporaries.
	choose(dst vector, condition, yes, no value)
	// addLanes adds all lanes of the first temporary to an element. It may overwrite all temporaries.
	addLanes(dst memory)
	// convert changes the precision of some elements, to float32 if narrowing.
	convert(dst, src memory, elements int, narrowing bool)
}

// matrices is what only products need.
type matrices interface {
	loadRows(r rows, start, stride memory)
	row(r rows, i int) memory
	// beyond addresses what lies some bytes after the first row's place, for the next instruction.
	beyond(r rows, bytes register) memory
	advance(r rows, bytes value)

	// factor loads an element into a register, and gives what multiplies all lanes by it in addProduct.
	factor(dst vector, m memory) value
	// loadMask says which lanes a ragged vector has: at least the first, and never the last. It may
	// take the register raggedMask.
	loadMask(m memory)
	// copyRagged touches only those lanes in memory. A load clears the others.
	copyRagged(dst, src value)
	// totals fills 16 bytes of register 0 with the totals of as many sums, each added up in the same
	// order. It may overwrite registers 1 and 2.
	totals(sum func(j int) vector)
	// storeTotals stores the first of them, or adds their product with sign to what is there.
	storeTotals(dst memory, count int, sign short, accumulate bool)
}

// value is an operand, of one of the following types.
type value any

type (
	// register numbers the twelve general registers.
	register int
	// vector numbers the vector registers.
	vector int
	// short is a vector register of which at most 32 bytes are needed.
	short vector
	// immediate is an integer within an instruction.
	immediate int
	// constant is a vector with these bits in each lane.
	constant uint64
	// memory is at base + scale·index + offset. A scale of 0 means that there is no index.
	memory struct {
		base, index   register
		scale, offset int
	}
)

func at(base register, offset int) memory { return memory{base: base, offset: offset} }

func indexed(base, index register) memory { return memory{base: base, index: index, scale: 1} }

func (m memory) plus(bytes int) memory {
	m.offset += bytes
	return m
}

// field addresses a field of the structure S that base points to.
func field[S any](base register, path ...string) memory {
	m, structure := at(base, 0), reflect.TypeFor[S]()
	for _, name := range path {
		f, _ := structure.FieldByName(name)
		m, structure = m.plus(int(f.Offset)), f.Type
	}
	return m
}

// parameter is one of a Go function, and where it is loaded to.
type parameter struct {
	name string
	to   register
}

// rows walks along up to six rows of a matrix. The first is loaded into first, and what the machine keeps
// in second is its own affair.
type rows struct {
	first, second, stride register
	count                 int
	ofB                   bool
}

type integerOp int

// Each sets dst to dst op src. Only the last three are sure to set the condition, and only compare and
// test to leave dst alone.
const (
	move integerOp = iota
	increase
	multiply
	keepBits
	decrease
	compare
	test // of the bits that both have
)

type condition int

const (
	always condition = iota
	ifEqual
	ifUnequal
	ifBelow
	ifZero
	ifNotZero
)

type laneOp int

const (
	add laneOp = iota
	sub
	mul
	div
	larger          // a > b ? a : b, and so b if either is NaN
	smaller         // a < b ? a : b
	addProduct      // dst + a·b, rounded once
	subtractProduct // dst - a·b, rounded once

	// These give 1 or 0, and 0 for a NaN.
	less
	greater
	atMost
	atLeast
	equal

	// These take the lanes as unsigned integers. A shift's b is an immediate.
	and
	or
	addBits
	shiftLeft
	shiftRight
)
