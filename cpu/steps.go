package cpu

import (
	"math"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// pick copies the rows that each run names.
type pick[T simd.Float] struct {
	*program.Pick
	*frame[T]
}

func (p *pick[T]) run() {
	for run := range p.runs {
		dst := p.views[p.Dst.ID].matrix(p.Dst.Shape.With(p.samples), run)
		src := p.views[p.Src.ID].matrix(p.Src.Shape.With(p.samples), run)
		rows := p.views[p.Rows.ID].matrix(p.Rows.Shape, run)
		for i := range dst.Rows {
			copy(dst.Row(i), src.Row(min(max(int(rows.Row(i)[0]), 0), src.Rows-1)))
		}
	}
}

// rowMap copies or adds rows. A row of all runs is one stretch of memory.
type rowMap[T simd.Float] struct {
	*program.RowMap
	*frame[T]
	add *simd.Chain[T]
}

func newRowMap[T simd.Float](in *program.RowMap, f *frame[T]) *rowMap[T] {
	unset := simd.Operand[T]{Data: make([]T, simd.StripLength)}
	instrs := []simd.Instr[T]{{Op: simd.Load, A: unset}, {Op: simd.Add, A: unset}, {Op: simd.Store, A: unset}}
	return &rowMap[T]{in, f, simd.NewChain(instrs, simd.Extent{Outer: 1, Inner: 1, Lanes: 1})}
}

func (r *rowMap[T]) run() {
	dst, src := &r.views[r.Dst.ID], &r.views[r.Src.ID]
	length := (r.runs-1)*dst.run + r.Dst.Shape.With(r.samples).Cols
	if r.Kind == op.TakeRows {
		for i, from := range r.Index {
			copy(dst.data[i*dst.row:][:length], src.data[from*src.row:])
		}
		return
	}
	for i := range r.Dst.Shape.Rows {
		clear(dst.data[i*dst.row:][:length])
	}
	// Neighbouring rows mostly go to one row, or to neighbouring ones: such a stretch is one loop.
	for first := 0; first < len(r.Index); {
		slope, end := 0, first+1
		if end < len(r.Index) && r.Index[end] == r.Index[first]+1 {
			slope = 1
		}
		for end < len(r.Index) && r.Index[end] == r.Index[end-1]+slope {
			end++
		}
		to := simd.Operand[T]{Data: dst.data[r.Index[first]*dst.row:], Inner: slope * dst.row}
		r.add.Move(0, false, to)
		r.add.Move(1, false, simd.Operand[T]{Data: src.data[first*src.row:], Inner: src.row})
		r.add.Move(2, false, to)
		r.add.Resize(simd.Extent{Outer: 1, Inner: end - first, Lanes: length})
		r.add.Run()
		first = end
	}
}

// gram works in float64, on one block of one run at a time.
type gram[T simd.Float] struct {
	*program.Gram
	*frame[T]
	block, solved, factor dense.Matrix
}

func newGram[T simd.Float](in *program.Gram, f *frame[T]) *gram[T] {
	cols := in.Src.Shape.Cols
	return &gram[T]{
		Gram: in, frame: f,
		block:  dense.New(in.Block, cols),
		solved: dense.New(in.Block, max(cols, in.Block)),
		factor: dense.New(in.Block, in.Block),
	}
}

func (g *gram[T]) run() {
	for run := range g.runs {
		src, dst := g.views[g.Src.ID].matrix(g.Src.Shape, run), g.views[g.Dst.ID].matrix(g.Dst.Shape, run)
		var logDet float64
		for top := 0; top < src.Rows; top += g.Block {
			for i := range g.Block {
				simd.Convert(g.block.Row(i), src.Row(top+i))
			}
			simd.Product(g.factor, g.block, g.block, simd.ABt, simd.Set)
			dense.Cholesky(1, g.factor)
			if g.Kind == op.LogDet {
				for i := range g.Block {
					logDet += 2 * math.Log(g.factor.Row(i)[i])
				}
				continue
			}
			dense.InvertSmallUpper(g.factor, g.solved)
			half := g.solved.Block(0, 0, g.Block, src.Cols)
			simd.Product(half, g.factor, g.block, simd.AtB, simd.Set)
			simd.Product(g.block, g.factor, half, simd.AB, simd.Set)
			for i := range g.Block {
				simd.Convert(dst.Row(top+i), g.block.Row(i))
			}
		}
		if g.Kind == op.LogDet {
			dst.Data[0] = T(logDet)
		}
	}
}

// solve works in float64, on one run at a time.
type solve[T simd.Float] struct {
	*program.Solve
	*frame[T]
	rows, factor dense.Matrix
}

func newSolve[T simd.Float](in *program.Solve, m *machine[T], f *frame[T]) *solve[T] {
	size := in.Src.Shape
	if m.factor.Rows != size.Cols {
		m.factor = dense.New(size.Cols, size.Cols)
	}
	return &solve[T]{in, f, dense.New(size.Rows, size.Cols), m.factor}
}

func (s *solve[T]) run() {
	for run := range s.runs {
		of := func(b *program.Buffer) simd.Matrix[T] { return s.views[b.ID].matrix(b.Shape, run) }
		dense.Copy(s.factor, of(s.Matrix))
		ridge := float64(of(s.Ridge).Data[0])
		for j := range s.factor.Rows {
			s.factor.Row(j)[j] += ridge
		}
		dense.Copy(s.rows, of(s.Src))
		dense.Solve(1, s.factor, s.rows)
		dense.Copy(of(s.Dst), s.rows)
	}
}

// batch is where one run draws its mini-batch from.
type batch[T simd.Float] struct {
	set   []view[T]
	order []int32
	// drawn is the part of order that the current step takes.
	drawn []int32
}

// gather copies each run's mini-batch out of its set.
type gather[T simd.Float] struct {
	*program.Gather
	*machine[T]
}

func (g *gather[T]) run() {
	dst, size := &g.views[g.Dst.ID], g.Dst.Shape
	for run := range g.batches {
		b, out := &g.batches[run], dst.data[run*dst.run:]
		last := len(b.drawn) - 1
		if g.Src == nil {
			clear(out[:size.Cols])
			for position := range b.drawn {
				out[position] = T(len(b.order)) / T(len(b.drawn))
			}
			continue
		}
		src := &b.set[g.Src.ID]
		if g.Src.Storage == program.PerRun {
			src = &g.views[g.Src.ID]
		}
		for position := range g.Batch {
			sample := int(b.drawn[min(position, last)])
			if g.Src.Shape.Rows == op.Samples {
				copy(out[position*dst.row:][:size.Cols], src.data[sample*src.row:])
				continue
			}
			for i := range size.Rows {
				out[i*dst.row+position] = src.data[i*src.row+run*src.run+sample]
			}
		}
	}
}
