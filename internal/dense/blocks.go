package dense

import (
	"bytes"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Blocks is a simd.Product, cut into blocks of C that threads can take in any order.
type Blocks[T simd.Float] struct {
	C, A, B simd.Matrix[T]
	Form    simd.Form
	Mode    simd.Mode
	// Upper may leave out anything below the diagonal.
	Upper bool
	// sparse leaves out the first and last terms of a block's sums, where a factor is all 0.
	sparse bool
}

const narrow = 192

// size gives that of a block. Few rows, and factors with zeros, are cut into narrower ones.
func (p *Blocks[T]) size() (rows, cols int) {
	if p.sparse || p.C.Rows < 48 {
		return 96, narrow
	}
	return 96, 960
}

// Count gives the number of blocks.
func (p *Blocks[T]) Count() int {
	rows, cols := p.size()
	return (p.C.Rows + rows - 1) / rows * ((p.C.Cols + cols - 1) / cols)
}

// Multiply works out one block.
func (p *Blocks[T]) Multiply(block int) {
	rows, cols := p.size()
	across := (p.C.Cols + cols - 1) / cols
	top, left := block/across*rows, block%across*cols
	bottom, right := min(top+rows, p.C.Rows), min(left+cols, p.C.Cols)
	if !p.Upper || left >= bottom {
		p.part(top, bottom, left, right)
		return
	}
	// The diagonal is followed in steps. Inner products have no vectors of results to keep whole.
	step := 48
	if p.Form == simd.ABt {
		step = 12
	}
	corner := min(bottom, right)
	if p.Form != simd.ABt {
		corner = min((corner+step-1)/step*step, right)
	}
	for first := top; first < bottom; first += step {
		p.part(first, min(first+step, bottom), max(left, first), corner)
	}
	p.part(top, bottom, corner, right)
}

func (p *Blocks[T]) part(top, bottom, left, right int) {
	if left >= right {
		return
	}
	c := p.C.Block(top, left, bottom-top, right-left)
	a := factor[T]{p.A, top, c.Rows, p.Form == simd.AtB}
	b := factor[T]{p.B, left, c.Cols, p.Form != simd.ABt}
	from, to := 0, a.depth()
	if p.sparse {
		from, to = a.trim(from, to)
		from, to = b.trim(from, to)
	}
	simd.Product(c, a.terms(from, to), b.terms(from, to), p.Form, p.Mode)
}

// factor is the count rows, or columns, of a matrix that go into a block of a product.
type factor[T simd.Float] struct {
	simd.Matrix[T]
	first, count int
	byColumns    bool
}

func (f factor[T]) depth() int {
	if f.byColumns {
		return f.Rows
	}
	return f.Cols
}

func (f factor[T]) terms(from, to int) simd.Matrix[T] {
	if f.byColumns {
		return f.Block(from, f.first, to-from, f.count)
	}
	return f.Block(f.first, from, f.count, to-from)
}

// trim narrows a range of terms, by whole steps, to those that are not 0. It leaves at least one.
func (f factor[T]) trim(from, to int) (int, int) {
	const step = 32
	for to-from > step && isZero(f.terms(from, from+step)) {
		from += step
	}
	for last := (to - 1) / step * step; last > from && isZero(f.terms(last, to)); last -= step {
		to = last
	}
	return from, to
}

// zeros is as long as a row of a sparse block.
var zeros [8 * narrow]byte

func isZero[T simd.Float](m simd.Matrix[T]) bool {
	size := m.Cols * simd.SizeOf[T]()
	for i := range m.Rows {
		if !bytes.Equal(unsafe.Slice((*byte)(unsafe.Pointer(&m.Row(i)[0])), size), zeros[:size]) {
			return false
		}
	}
	return true
}

func (p *Blocks[T]) run(threads parallel.Threads) {
	if p.C.Rows*p.A.Rows*p.A.Cols < 1<<16 && p.C.Cols <= 960 {
		threads = 1
	}
	threads.Blocks(p.Count(), 1, func(_, block, _ int) { p.Multiply(block) })
}

// Update is simd.Product on several threads.
func Update[T simd.Float](threads parallel.Threads, c, a, b simd.Matrix[T], form simd.Form, mode simd.Mode) {
	(&Blocks[T]{C: c, A: a, B: b, Form: form, Mode: mode}).run(threads)
}

// UpdateUpper is Update for a symmetric result. It may leave out anything below the diagonal.
func UpdateUpper[T simd.Float](threads parallel.Threads, c, a, b simd.Matrix[T], form simd.Form, mode simd.Mode) {
	(&Blocks[T]{C: c, A: a, B: b, Form: form, Mode: mode, Upper: true}).run(threads)
}

// UpdateSparse is Update that saves the work on the zeros of triangular factors.
func UpdateSparse[T simd.Float](threads parallel.Threads, c, a, b simd.Matrix[T], form simd.Form, mode simd.Mode) {
	(&Blocks[T]{C: c, A: a, B: b, Form: form, Mode: mode, sparse: true}).run(threads)
}

// Scatter gives the upper triangle of mᵀ·m, with less work if m is triangular.
func Scatter[T simd.Float](threads parallel.Threads, m simd.Matrix[T]) simd.Matrix[T] {
	sums := Zeros[T](m.Cols, m.Cols)
	(&Blocks[T]{C: sums, A: m, B: m, Form: simd.AtB, Upper: true, sparse: true}).run(threads)
	return sums
}
