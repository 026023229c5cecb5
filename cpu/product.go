package cpu

import (
	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// product multiplies for all runs at once where they share B, and else for each in turn.
type product[T simd.Float] struct {
	*program.Product
	*frame[T]
	// inBlocks is set for a product that is large, or of which only a triangle is wanted.
	inBlocks *blocks[T]
}

func newProduct[T simd.Float](in *program.Product, f *frame[T]) *product[T] {
	const large = 1 << 20 // values
	p := &product[T]{Product: in, frame: f}
	if in.Upper || f.idle != nil && max(in.B.Shape.With(1).Size(), in.Dst.Shape.With(1).Size()) >= large {
		p.inBlocks = newBlocks[T](in.Upper, f.idle)
	}
	return p
}

func (p *product[T]) multiply(c, a, b simd.Matrix[T], form simd.Form, mode simd.Mode) {
	if p.inBlocks != nil {
		p.inBlocks.multiply(c, a, b, form, mode)
	} else {
		simd.Product(c, a, b, form, mode)
	}
}

func (p *product[T]) run() {
	dst, a, b := &p.views[p.Dst.ID], &p.views[p.A.ID], p.views[p.B.ID]
	sizeDst, sizeA, sizeB := p.Dst.Shape.With(p.samples), p.A.Shape.With(p.samples), p.B.Shape.With(p.samples)
	lanes, transB := simd.Lanes[T](), p.TransB
	// Given both ways round, the lanes should go over the samples, unless the features fill them too.
	if b.flipped != nil && !p.TransA && (transB || sizeB.Cols < 2*lanes) {
		b = view[T]{data: b.flipped, row: b.flippedRow}
		sizeB = sizeB.Flipped(true)
		transB = !transB
	}
	form, mode := simd.AB, simd.Set
	if p.TransA {
		form = simd.AtB
	}
	if transB {
		form = simd.ABt
	} else if p.Dst.Shape.Cols != 1 { // filling the padding is faster than masking it
		sizeDst.Cols = ceilDiv(sizeDst.Cols, lanes) * lanes
		sizeB.Cols = sizeDst.Cols
	}
	if p.continues && !p.Dst.Shape.Sampled() {
		mode = simd.Plus
	}
	if b.run == 0 && a.run > 1 && dst.run > 1 && !p.TransA {
		p.multiply(dst.stacked(sizeDst, p.runs), a.stacked(sizeA, p.runs), b.matrix(sizeB, 0), form, mode)
		return
	}
	for run := range p.runs {
		p.multiply(dst.matrix(sizeDst, run), a.matrix(sizeA, run), b.matrix(sizeB, run), form, mode)
	}
}

// roughProduct multiplies the rows of each chunk with each other in float32, and adds the chunks up in float64.
type roughProduct struct {
	*program.Product
	*frame[float64]
	inBlocks       *blocks[float32]
	rows, products simd.Matrix[float32]
	widened        []float64
}

func (p *roughProduct) run() {
	size := p.A.Shape.With(p.samples)
	if p.rows.Cols < size.Cols {
		p.rows, p.products = dense.Zeros[float32](size.Rows, size.Cols), dense.Zeros[float32](size.Rows, size.Rows)
		p.widened = make([]float64, size.Rows)
	}
	rows := p.rows.Block(0, 0, size.Rows, size.Cols)
	for run := range p.runs {
		dense.Copy(rows, p.views[p.A.ID].matrix(size, run))
		p.inBlocks.multiply(p.products, rows, rows, simd.ABt, simd.Set)
		dst := p.views[p.Dst.ID].matrix(p.Dst.Shape, run)
		for i := range dst.Rows {
			if !p.continues {
				clear(dst.Row(i)[i:])
			}
			simd.Convert(p.widened[i:], p.products.Row(i)[i:])
			floats.Add(dst.Row(i)[i:], p.widened[i:])
		}
	}
}

// blocks shares the blocks of a product's result among a team, if there is one.
type blocks[T simd.Float] struct {
	dense.Blocks[T]
	team *parallel.Team
	// one is made once, since a closure for each step would allocate.
	one func(int)
}

func newBlocks[T simd.Float](upper bool, team *parallel.Team) *blocks[T] {
	b := &blocks[T]{Blocks: dense.Blocks[T]{Upper: upper}, team: team}
	b.one = func(block int) { b.Multiply(block) }
	return b
}

func (p *blocks[T]) multiply(c, a, b simd.Matrix[T], form simd.Form, mode simd.Mode) {
	p.C, p.A, p.B, p.Form, p.Mode = c, a, b, form, mode
	if p.team != nil {
		p.team.Each(p.Count(), p.one)
		return
	}
	for block := range p.Count() {
		p.one(block)
	}
}
