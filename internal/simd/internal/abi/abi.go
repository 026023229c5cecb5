// Package abi is what package simd and the generator of its assembly agree on: the routines' numbers,
// and the structures that they read. Addresses and strides are in bytes.
package abi

// Op is an instruction of a chain. See package simd for what each does.
type Op uint8

// The instructions, in the order of how many operands they take.
const (
	Square Op = iota
	Sqrt
	Log
	Exp
	Expm1
	End

	Sum
	Store
	Load
	Add
	Sub
	SubFrom
	Mul
	Div
	DivInto
	Max
	Min
	Less
	Greater
	AtMost
	AtLeast
	Equal

	AddProduct
	MulAdd
	Choose
	KeepIf
	KeepUnless
	Dot

	Ops
)

// Operands gives the number of operands that the instruction takes.
func (o Op) Operands() int {
	switch {
	case o <= End:
		return 0
	case o <= Equal:
		return 1
	}
	return 2
}

// Set is an instruction set, and how it spends its vector registers.
type Set struct {
	Name  string
	Width int // bytes of a vector
	// StripVectors make up a chain's accumulator.
	StripVectors int
	// A tile of a product has at most so many Sums, and is at most Widest vectors wide.
	Sums, Widest int
}

// The instruction sets. NEON's vectors are short, so it takes more of them at a time.
var (
	AVX2   = Set{Name: "avx2", Width: 32, StripVectors: 12, Sums: 12, Widest: 4}
	AVX512 = Set{Name: "avx512", Width: 64, StripVectors: 12, Sums: 24, Widest: 4}
	NEON   = Set{Name: "neon", Width: 16, StripVectors: 24, Sums: 24, Widest: MaxVectors}
)

// MaxStripBytes is the size of the largest accumulator.
const MaxStripBytes = 12 * 64

// Operand walks over a matrix.
type Operand struct {
	Row          uintptr // the current row
	LaneMask     int     // all ones, or 0 for an operand that holds one strip
	Inner, Outer int
	Base         uintptr
}

// Instr has one routine for a row's full strips, and one for its last, which may be shorter.
type Instr struct {
	Full, Last uintptr
	A, B       Operand
	// Running is a vector of zeros, in which Sum and Dot keep a row's partial sums.
	Running uintptr
}

// Chain is the argument of the routine Run.
type Chain struct {
	Code, CodeEnd uintptr
	Outer, Inner  int
	FullBytes     int     // of a row, before its last strip
	LastVectors   int     // in the last strip
	Mask          uintptr // all ones in the last strip's valid lanes
}

// Tile is the argument of the product routines, which compute Count tiles, each Step further on.
type Tile struct {
	A, B, C             uintptr
	ARow, ACol          int
	BRow, CRow          int
	K                   int // Outer: elements; Dots: bytes of whole vectors
	Count               int
	AStep, BStep, CStep int
	Sign                uintptr // the factor of the product, 1 or -1
	Accumulate          int
	Mask                uintptr // of a ragged vector; for Dots 0 if there is none
}

// Limits of a tile.
const (
	MaxRows    = 6
	MaxVectors = 8
	MaxDots    = 4
)

// The routines are numbered in one table for each instruction set and precision.
const (
	Run       = 0
	handlers  = 1
	outers    = handlers + int(Ops)*8
	dots      = outers + MaxRows*(MaxVectors+1)
	TableSize = dots + MaxRows*MaxDots
)

// Handler numbers the routine for full strips. The one for last strips follows it.
func Handler(o Op, scalarA, scalarB bool) int {
	n := handlers + int(o)*8
	if scalarA {
		n += 2
	}
	if scalarB {
		n += 4
	}
	return n
}

// Outer numbers the routine that sums outer products. 0 vectors stands for a ragged one.
func Outer(rows, vectors int) int { return outers + (rows-1)*(MaxVectors+1) + vectors }

// Dots numbers the routine that takes inner products.
func Dots(rows, cols int) int { return dots + (rows-1)*MaxDots + cols - 1 }

// OuterVectors gives the widest tile of that many rows that fits the registers.
func (s Set) OuterVectors(rows int) int { return min(s.Sums/rows, s.Widest) }

// DotRows gives the highest tile of inner products that fits the registers.
func (s Set) DotRows() int { return min(s.Sums/MaxDots, MaxRows) }
