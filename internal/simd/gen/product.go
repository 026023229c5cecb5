package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// The registers of a product. The sums take the highest vector registers, and all else the lowest.
var (
	tile       = reg.RDI
	rowsOfA    = rows{[2]reg.Register{reg.RAX, reg.R8}, reg.R9}
	rowsOfB    = rows{[2]reg.Register{reg.RBX, reg.R10}, reg.R11}
	remaining  = reg.RCX
	rowOfC     = reg.RSI
	spare      = reg.RDX
	ahead      = reg.R12
	tilesDone  = reg.R13
	raggedMask = 3 // AVX2's mask register; AVX-512 has K1
)

// rows addresses up to six rows from two pointers and the stride.
type rows struct {
	base   [2]reg.Register
	stride reg.Register
}

func (r rows) load(start, stride string) {
	build.MOVQ(field[abi.Tile](tile, start), r.base[0])
	build.MOVQ(field[abi.Tile](tile, stride), r.stride)
	build.LEAQ(operand.Mem{Base: r.base[0], Index: r.stride, Scale: 2}, r.base[1])
	build.ADDQ(r.stride, r.base[1])
}

func (r rows) at(i int) operand.Mem {
	if i%3 == 0 {
		return at(r.base[i/3], 0)
	}
	return operand.Mem{Base: r.base[i/3], Index: r.stride, Scale: uint8(i % 3)}
}

func (r rows) advance(count int, by operand.Op) {
	for _, base := range r.base[:(count+2)/3] {
		build.ADDQ(by, base)
	}
}

func (t *target) products() {
	for height := 1; height <= abi.MaxRows; height++ {
		for vectors := 0; vectors <= abi.OuterVectors(t.registers, height); vectors++ {
			t.routine(abi.Outer(height, vectors), "outer%dx%d", height, vectors)
			t.outer(height, max(vectors, 1), vectors == 0)
		}
		for cols := 1; cols <= abi.MaxDots && height <= abi.DotRows(t.registers); cols++ {
			t.routine(abi.Dots(height, cols), "dots%dx%d", height, cols)
			t.dots(height, cols)
		}
	}
}

// eachTile repeats a tile's code, which gets the number of the register of each of its sums.
func (t *target) eachTile(height, width int, body func(sum func(i, j int) int)) {
	sum := func(i, j int) int { return t.registers - 1 - i*width - j }
	build.XORQ(tilesDone, tilesDone)
	build.Label("tile")
	rowsOfA.load("A", "ARow")
	build.MOVQ(field[abi.Tile](tile, "C"), rowOfC)
	build.MOVQ(field[abi.Tile](tile, "K"), remaining)
	for n := range height * width {
		t.zero(t.vector(sum(0, n)))
	}
	body(sum)
	for _, name := range []string{"A", "B", "C"} {
		build.MOVQ(field[abi.Tile](tile, name+"Step"), spare)
		build.ADDQ(spare, field[abi.Tile](tile, name))
	}
	build.INCQ(tilesDone)
	build.CMPQ(tilesDone, field[abi.Tile](tile, "Count"))
	build.JB(label("tile"))
	build.VZEROUPPER()
	build.RET()
}

// multiply adds each product of a value from A and one from B to its sum. The shorter side is held
// in registers while the other passes by.
func (t *target) multiply(height, width int, sum func(i, j int) int, fromA, fromB func(int, reg.Register)) {
	if width > height {
		t.multiply(width, height, func(j, i int) int { return sum(i, j) }, fromB, fromA)
		return
	}
	for j := range width {
		fromB(j, t.vector(j))
	}
	for i := range height {
		fromA(i, t.vector(width))
		for j := range width {
			t.emit("VFMADD231P@", t.vector(j), t.vector(width), t.vector(sum(i, j)))
		}
	}
}

// writeBack calls store for each row of C, once for each of setting it and adding to it.
func (t *target) writeBack(height int, sign reg.Register, store func(i int, accumulate bool)) {
	build.MOVQ(field[abi.Tile](tile, "Sign"), spare)
	t.emit("VBROADCASTS@", at(spare, 0), sign)
	build.CMPQ(field[abi.Tile](tile, "Accumulate"), imm(0))
	build.JNE(label("accumulate"))
	for _, accumulate := range []bool{false, true} {
		for i := range height {
			store(i, accumulate)
			build.ADDQ(field[abi.Tile](tile, "CRow"), rowOfC)
		}
		if !accumulate {
			build.JMP(label("written"))
			build.Label("accumulate")
		}
	}
	build.Label("written")
}

func (t *target) loadMask() {
	build.MOVQ(field[abi.Tile](tile, "Mask"), spare)
	t.emit("VMOVUP@", at(spare, 0), t.vector(raggedMask))
	if t.avx512 {
		t.emit("VPMOV#2M", t.vector(raggedMask), reg.K1)
	}
}

// move loads or stores a vector. Of a ragged one it touches only the lanes of the mask.
func (t *target) move(from, to operand.Op, ragged bool) {
	switch {
	case !ragged:
		t.emit("VMOVUP@", from, to)
	case !t.avx512:
		t.emit("VMASKMOVP@", from, t.vector(raggedMask), to)
	case operand.IsMem(from):
		t.emit("VMOVUP@.Z", from, reg.K1, to)
	default:
		t.emit("VMOVUP@", from, reg.K1, to)
	}
}

// outer computes a tile of C as the sum, over k, of a column of A times a row of B.
func (t *target) outer(height, vectors int, ragged bool) {
	if ragged {
		t.loadMask()
	}
	t.eachTile(height, vectors, func(sum func(i, j int) int) {
		rowOfB := rowsOfB.base[0]
		build.MOVQ(field[abi.Tile](tile, "B"), rowOfB)
		build.MOVQ(field[abi.Tile](tile, "BRow"), rowsOfB.stride)
		build.MOVQ(field[abi.Tile](tile, "ACol"), spare)
		t.emit("PCALIGN", imm(32))
		build.Label("k")
		// The next panel of B: too many streams for the hardware to prefetch.
		for line := 0; line < vectors*t.width; line += 64 {
			build.PREFETCHT0(at(rowOfB, 2*vectors*t.width-1-line))
		}
		t.multiply(height, vectors, sum,
			func(i int, to reg.Register) { t.emit("VBROADCASTS@", rowsOfA.at(i), to) },
			func(j int, to reg.Register) { t.move(at(rowOfB, j*t.width), to, ragged) })
		rowsOfA.advance(height, spare)
		build.ADDQ(rowsOfB.stride, rowOfB)
		build.DECQ(remaining)
		build.JNZ(label("k"))

		sign, old := t.vector(0), t.vector(1)
		t.writeBack(height, sign, func(i int, accumulate bool) {
			for j := range vectors {
				c, value := at(rowOfC, j*t.width), t.vector(sum(i, j))
				if accumulate {
					t.move(c, old, ragged)
					t.emit("VFMADD213P@", old, sign, value)
				}
				t.move(value, c, ragged)
			}
		})
	})
}

// dots computes a tile of C as inner products of rows of A and rows of B.
func (t *target) dots(height, cols int) {
	t.eachTile(height, cols, func(sum func(i, j int) int) {
		rowsOfB.load("B", "BRow")
		// Each tile prefetches one of the rows of B that the next call will take.
		build.MOVQ(tilesDone, ahead)
		build.ANDQ(imm(abi.MaxDots-1), ahead)
		build.ADDQ(imm(abi.MaxDots), ahead)
		build.IMULQ(rowsOfB.stride, ahead)
		vectors := func(count int) {
			for v := range count {
				if v*t.width%64 == 0 {
					build.PREFETCHT1(operand.Mem{Base: rowsOfB.base[0], Index: ahead, Scale: 1, Disp: v * t.width})
				}
				t.multiply(height, cols, sum,
					func(i int, to reg.Register) { t.move(rowsOfA.at(i).Offset(v*t.width), to, false) },
					func(j int, to reg.Register) { t.move(rowsOfB.at(j).Offset(v*t.width), to, false) })
			}
			rowsOfA.advance(height, imm(count*t.width))
			rowsOfB.advance(cols, imm(count*t.width))
			build.SUBQ(imm(count*t.width), remaining)
		}
		perLine := 64 / t.width
		if perLine > 1 {
			build.TESTQ(operand.U32(t.width), remaining)
			build.JZ(label("lines"))
			vectors(1)
			build.Label("lines")
		}
		build.TESTQ(remaining, remaining)
		build.JZ(label("ragged"))
		t.emit("PCALIGN", imm(32))
		build.Label("k")
		vectors(perLine)
		build.JNZ(label("k"))

		build.Label("ragged")
		build.CMPQ(field[abi.Tile](tile, "Mask"), imm(0))
		build.JEQ(label("reduce"))
		t.loadMask()
		for i := range height {
			t.move(rowsOfA.at(i), t.vector(0), true)
			for j := range cols {
				t.move(rowsOfB.at(j), t.vector(1), true)
				t.emit("VFMADD231P@", t.vector(0), t.vector(1), t.vector(sum(i, j)))
			}
		}

		build.Label("reduce")
		const sign = 3
		t.writeBack(height, narrow(sign, 32), func(i int, accumulate bool) {
			perRegister := 16 / t.size
			for first := 0; first < cols; first += perRegister {
				t.totals(func(j int) int { return sum(i, min(first+j, cols-1)) })
				t.storeTotals(at(rowOfC, first*t.size), min(perRegister, cols-first), narrow(sign, 16), accumulate)
			}
		})
	})
}

// totals fills X0 with the totals of as many sums as it holds. Each is added up in the same order.
func (t *target) totals(sum func(j int) int) {
	pair := func(j, to int) {
		left, right := t.fold(sum(j), to), t.fold(sum(j+1), to+1)
		t.emit("VHADDP@", right, left, narrow(to, 32))
	}
	pair(0, 0)
	if t.size == 4 {
		pair(2, 1)
		t.emit("VHADDP@", reg.Y1, reg.Y0, reg.Y0)
	}
	t.emit("VEXTRACTF128", imm(1), reg.Y0, reg.X1)
	t.emit("VADDP@", reg.X1, reg.X0, reg.X0)
}

func (t *target) storeTotals(c operand.Mem, count int, sign reg.Register, accumulate bool) {
	add, store, stores := "VFMADD213S@", "VMOVS@", count
	if count*t.size == 16 {
		add, store, stores = "VFMADD213P@", "VMOVUP@", 1
	}
	for j := range stores {
		if j > 0 {
			t.emit("VPSRLDQ", imm(t.size), reg.X0, reg.X0)
		}
		if accumulate {
			t.emit(add, c.Offset(j*t.size), sign, reg.X0)
		}
		t.emit(store, reg.X0, c.Offset(j*t.size))
	}
}
