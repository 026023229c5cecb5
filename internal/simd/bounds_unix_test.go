//go:build unix

package simd

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// beforeAHole gives matrices of ones whose last entry is the last that may be read. A fence of NaN would
// miss a load whose extra lanes are thrown away. Each matrix takes the place of the one before.
func beforeAHole[T Float](t *testing.T) func(rows, cols int) Matrix[T] {
	const usable = 64 << 10 // a whole number of pages, of any size
	memory, err := unix.Mmap(-1, 0, usable+os.Getpagesize(),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	if err := unix.Mprotect(memory[usable:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	all := unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), usable/SizeOf[T]())
	return func(rows, cols int) Matrix[T] {
		data := all[len(all)-rows*cols:]
		for i := range data {
			data[i] = 1
		}
		return Matrix[T]{data, rows, cols, cols}
	}
}

func TestProductStaysInItsMemory(t *testing.T) {
	eachLevel(t, testProductBounds[float32], testProductBounds[float64])
}

func testProductBounds[T Float](t *testing.T) {
	newA, newB, newC := beforeAHole[T](t), beforeAHole[T](t), beforeAHole[T](t)
	for rows := 1; rows <= 7; rows++ {
		for cols := 1; cols <= 36; cols++ {
			depth := 1 + (rows+cols)%19
			check := func(a, b Matrix[T], form Form) {
				c := newC(rows, cols)
				Product(c, a, b, form, Plus)
				for i, got := range c.Data {
					if got != T(1+depth) {
						t.Fatalf("%d × %d × %d, form %d: entry %d is %v", rows, depth, cols, form, i, got)
					}
				}
			}
			check(newA(rows, depth), newB(depth, cols), AB)
			check(newA(depth, rows), newB(depth, cols), AtB)
			check(newA(rows, depth), newB(cols, depth), ABt)
		}
	}
}

func TestChainStaysInItsMemory(t *testing.T) {
	eachLevel(t, testChainBounds[float32], testChainBounds[float64])
}

func testChainBounds[T Float](t *testing.T) {
	newRow, newSum := beforeAHole[T](t), beforeAHole[T](t)
	for lanes := 1; lanes <= 2*StripLength+1; lanes++ {
		padded := (lanes + Lanes[T]() - 1) / Lanes[T]() * Lanes[T]()
		row, sum := Operand[T]{Data: newRow(1, padded).Data}, Operand[T]{Data: newSum(1, 1).Data, Walk: Scalar}
		NewChain([]Instr[T]{
			{Op: Load, A: row}, {Op: Add, A: row}, {Op: Store, A: row}, {Op: Sum, A: sum}, {Op: Dot, A: sum, B: row},
		}, Extent{1, 1, lanes}).Run()
		if got, want := sum.Data[0], T(1+(2+4)*lanes); got != want {
			t.Fatalf("%d lanes: the sum is %v, want %v", lanes, got, want)
		}
	}
}
