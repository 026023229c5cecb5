package main

import "github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"

// The registers of a product. The sums take the highest vector registers, and all else the lowest.
const (
	tile register = iota
	rowOfC
	firstOfA
	firstOfB
	remaining
	spare
	secondOfA
	strideOfA
	secondOfB
	strideOfB
	ahead
	tilesDone

	raggedMask vector = 3
)

const cacheLine = 64

func ofTile(name string) memory { return field[abi.Tile](tile, name) }

// grid gives the register of each sum of a tile.
type grid func(i, j int) vector

func (t *target) products() {
	for height := 1; height <= abi.MaxRows; height++ {
		for vectors := 0; vectors <= t.OuterVectors(height); vectors++ {
			t.routine(abi.Outer(height, vectors), "outer%dx%d", height, vectors)
			t.outer(height, max(vectors, 1), vectors == 0)
		}
		for cols := 1; cols <= abi.MaxDots && height <= t.DotRows(); cols++ {
			t.routine(abi.Dots(height, cols), "dots%dx%d", height, cols)
			t.dots(height, cols)
		}
	}
}

// eachTile repeats a tile's code.
func (t *target) eachTile(height, width int, body func(a rows, sum grid)) {
	sum := func(i, j int) vector { return vector(t.vectors - 1 - i*width - j) }
	a := rows{first: firstOfA, second: secondOfA, stride: strideOfA, count: height}
	t.integer(move, tilesDone, immediate(0))
	t.label("tile")
	t.loadRows(a, ofTile("A"), ofTile("ARow"))
	t.integer(move, rowOfC, ofTile("C"))
	t.integer(move, remaining, ofTile("K"))
	for n := range height * width {
		t.zero(sum(0, n))
	}
	body(a, sum)
	for _, name := range []string{"A", "B", "C"} {
		t.integer(move, spare, ofTile(name+"Step"))
		t.integer(increase, ofTile(name), spare)
	}
	t.integer(increase, tilesDone, immediate(1))
	t.integer(compare, tilesDone, ofTile("Count"))
	t.jump(ifBelow, "tile")
	t.ret()
}

// multiply adds each product of a value from A and one from B to its sum. The shorter side is held
// in registers while the other passes by.
func (t *target) multiply(height, width int, sum grid, fromA, fromB func(int, vector) value) {
	if width > height {
		t.multiply(width, height, func(j, i int) vector { return sum(i, j) }, fromB, fromA)
		return
	}
	held := make([]value, width)
	for j := range held {
		held[j] = fromB(j, vector(j))
	}
	for i := range height {
		passing := fromA(i, vector(width))
		for j := range held {
			t.lanewise(addProduct, sum(i, j), passing, held[j])
		}
	}
}

// writeBack calls store for each row of C, once for each of setting it and adding to it.
func (t *target) writeBack(height int, sign value, store func(i int, accumulate bool)) {
	t.integer(move, spare, ofTile("Sign"))
	t.broadcast(sign, at(spare, 0))
	t.integer(compare, ofTile("Accumulate"), immediate(0))
	t.jump(ifUnequal, "accumulate")
	for _, accumulate := range []bool{false, true} {
		for i := range height {
			store(i, accumulate)
			t.integer(increase, rowOfC, ofTile("CRow"))
		}
		if !accumulate {
			t.jump(always, "written")
			t.label("accumulate")
		}
	}
	t.label("written")
}

func (t *target) loadTileMask() {
	t.integer(move, spare, ofTile("Mask"))
	t.loadMask(at(spare, 0))
}

// outer computes a tile of C as the sum, over k, of a column of A times a row of B.
func (t *target) outer(height, vectors int, ragged bool) {
	copyVector := t.copy
	if ragged {
		t.loadTileMask()
		copyVector = t.copyRagged
	}
	t.eachTile(height, vectors, func(a rows, sum grid) {
		const rowOfB = firstOfB
		t.integer(move, rowOfB, ofTile("B"))
		t.integer(move, strideOfB, ofTile("BRow"))
		t.integer(move, spare, ofTile("ACol"))
		t.loop("k")
		// The next panel of B: too many streams for the hardware to prefetch.
		for line := 0; line < vectors*t.Width; line += cacheLine {
			t.prefetch(at(rowOfB, 2*vectors*t.Width-1-line), 1)
		}
		t.multiply(height, vectors, sum,
			func(i int, to vector) value { return t.factor(to, t.row(a, i)) },
			func(j int, to vector) value {
				copyVector(to, at(rowOfB, j*t.Width))
				return to
			})
		t.advance(a, spare)
		t.integer(increase, rowOfB, strideOfB)
		t.integer(decrease, remaining, immediate(1))
		t.jump(ifNotZero, "k")

		const sign, old vector = 0, 1
		t.writeBack(height, sign, func(i int, accumulate bool) {
			for j := range vectors {
				c, result := at(rowOfC, j*t.Width), sum(i, j)
				if accumulate {
					copyVector(old, c)
					result = t.mulAdd(result, sign, old, old)
				}
				copyVector(c, result)
			}
		})
	})
}

// dots computes a tile of C as inner products of rows of A and rows of B.
func (t *target) dots(height, cols int) {
	t.eachTile(height, cols, func(a rows, sum grid) {
		b := rows{first: firstOfB, second: secondOfB, stride: strideOfB, count: cols, ofB: true}
		t.loadRows(b, ofTile("B"), ofTile("BRow"))
		// Each tile prefetches one of the rows of B that the next call will take.
		t.integer(move, ahead, tilesDone)
		t.integer(keepBits, ahead, immediate(abi.MaxDots-1))
		t.integer(increase, ahead, immediate(abi.MaxDots))
		t.integer(multiply, ahead, strideOfB)
		if t.unroll == 2 {
			t.integer(test, remaining, immediate(t.Width))
			t.jump(ifZero, "lines")
			t.dotVectors(a, b, sum, 1)
			t.label("lines")
		}
		t.integer(test, remaining, remaining)
		t.jump(ifZero, "ragged")
		t.loop("k")
		t.dotVectors(a, b, sum, t.unroll)
		t.jump(ifNotZero, "k")

		t.label("ragged")
		t.integer(compare, ofTile("Mask"), immediate(0))
		t.jump(ifEqual, "reduce")
		t.loadTileMask()
		const ofA, ofB vector = 0, 1
		for i := range height {
			t.copyRagged(ofA, t.row(a, i))
			for j := range cols {
				t.copyRagged(ofB, t.row(b, j))
				t.lanewise(addProduct, sum(i, j), ofB, ofA)
			}
		}

		t.label("reduce")
		const sign short = 3
		t.writeBack(height, sign, func(i int, accumulate bool) {
			perRegister := 16 / t.size
			for first := 0; first < cols; first += perRegister {
				t.totals(func(j int) vector { return sum(i, min(first+j, cols-1)) })
				t.storeTotals(at(rowOfC, first*t.size), min(perRegister, cols-first), sign, accumulate)
			}
		})
	})
}

// dotVectors takes the inner products some vectors further. The condition is then that of what remains.
func (t *target) dotVectors(a, b rows, sum grid, count int) {
	for offset := 0; offset < count*t.Width; offset += t.Width {
		if offset%cacheLine == 0 {
			t.prefetch(t.beyond(b, ahead).plus(offset), 2)
		}
		from := func(r rows) func(int, vector) value {
			return func(i int, to vector) value {
				t.copy(to, t.row(r, i).plus(offset))
				return to
			}
		}
		t.multiply(a.count, b.count, sum, from(a), from(b))
	}
	bytes := immediate(count * t.Width)
	t.advance(a, bytes)
	t.advance(b, bytes)
	t.integer(decrease, remaining, bytes)
}
