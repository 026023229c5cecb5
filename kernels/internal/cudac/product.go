package cudac

import (
	"fmt"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// factor is an operand of a product. Its outer side is the one that the result keeps.
type factor struct {
	*Matrix
	outer, inner             int
	outerStride, innerStride int
}

func newFactor(m *Matrix, rowsAreOuter bool) factor {
	if rowsAreOuter {
		return factor{m, m.Rows, m.Cols, m.Stride, 1}
	}
	return factor{m, m.Cols, m.Rows, 1, m.Stride}
}

// common reports whether all runs of a set have the same.
func (f factor) common() bool { return f.Region == SharedRegion || f.Region == SetRegion }

func (s *stage) product(in *program.Product) {
	a, b := newFactor(s.matrix(in.A), !in.TransA), newFactor(s.matrix(in.B), in.TransB)
	const small, narrow, long = 1 << 17, 16, 8192
	stacks := s.copies == overRuns && a.common() != b.common()
	broad := func(f factor) bool { return f.outer >= narrow || stacks && !f.common() }
	if s.spread && a.inner >= 8 && (a.inner >= long || a.outer*b.outer*a.inner >= small && broad(a) && broad(b)) {
		s.tiledProduct(in.Dst, a, b, stacks)
	} else {
		s.directProduct(s.matrix(in.Dst), a, b, in.TransB)
	}
}

// directProduct reads its operands where they are, without tiles in shared memory.
func (s *stage) directProduct(dst *Matrix, a, b factor, transB bool) {
	// evenly cuts a side into the fewest tiles of at most 4.
	evenly := func(n int) int { return ceilDiv(n, ceilDiv(n, 4)) }
	alongK := transB || a.innerStride == 1 && b.innerStride == 1
	width, tm, tn := 1, evenly(a.outer), 1
	switch {
	case alongK && a.inner > 1:
		width, tn = s.pack(), evenly(b.outer)
	case alongK:
		tn = evenly(b.outer)
	case b.outer > 1:
		tn = s.pack()
	}
	tiles, pieces := ceilDiv(a.outer, tm)*ceilDiv(b.outer, tn), ceilDiv(a.inner, width)
	// Threads without a tile share the sums. Along k, at least four do, to read whole sectors.
	lanes := powerBelow(s.threads / tiles)
	if alongK {
		lanes = max(lanes, 4)
	}
	lanes = min(lanes, powerBelow(pieces/2))
	low, high := s.threads/lanes, s.threads
	if alongK {
		low, high = 1, lanes
	}
	rounds := ceilDiv(tiles*lanes, s.threads)
	parts := min(s.parts(rounds*ceilDiv(pieces, 8*lanes)), rounds)
	s.routines = append(s.routines, &routine{
		parts: parts, reads: []*Matrix{a.Matrix, b.Matrix}, writes: []*Matrix{dst},
		work: tm * tn * foldWork(s.threads, low, high),
		code: call("multiply", []any{
			s.threads, parts, alongK, width, tm, tn, lanes, a.outer, b.outer, a.inner,
			a.outerStride, a.innerStride, b.innerStride, b.outerStride, dst.Stride,
		}, "part", dst.name, a.name, b.name),
	})
}

// tiling is the grid of a tiled product.
type tiling struct {
	threads, rows int
	// span is the number of rows that each run adds to the stack, or 0 if runs are not stacked.
	span int
}

// chunkLength cuts a long sum with few results into pieces for separate blocks.
func chunkLength(terms, results int, stacks bool) int {
	const fewResults, mostPartials, mostChunks, depth = 1 << 12, 1 << 23, 256, 16
	shortest := 512
	if results <= fewResults && !stacks {
		shortest = 128 // there is only a tile or two to give the GPU
	}
	chunks := clamp(min(terms/shortest, mostPartials/results), 1, mostChunks)
	return roundUp(ceilDiv(terms, chunks), depth)
}

func (s *stage) tiledProduct(result *program.Buffer, a, b factor, stacks bool) {
	dst := s.matrix(result)
	down, across := dst.Stride, 1
	if stacks && a.common() {
		a, b, down, across = b, a, across, down
	}
	chunk := chunkLength(a.inner, dst.Shape.Size(), stacks)
	chunks := ceilDiv(a.inner, chunk)
	out, flat := dst, op.Shape{Rows: 1, Cols: dst.Rows * dst.Stride}
	partials := temporary(chunks, flat.Cols)
	if chunks > 1 {
		out = s.matrix(partials)
	}

	v, span, stacked := s.pack(), a.outer, 1
	if a.innerStride != 1 {
		span = roundUp(span, v)
	}
	if stacks {
		stacked = s.RunsPerSet
	}
	bm, bn, tm, tn := clamp(powerAbove(span*stacked), 4*v, 32*v), clamp(powerAbove(b.outer), 8*v, 32*v), v, v
	if bm >= 8*v {
		tm = 2 * v
	}
	if bm >= 16*v && bn == 32*v {
		tn = 2 * v
	}
	r := &routine{
		parts: ceilDiv(b.outer, bn) * chunks, reads: []*Matrix{a.Matrix, b.Matrix}, writes: []*Matrix{out},
		work: 2 * 4 * v * (bm + bn + 2*v), tiled: &tiling{threads: bm / tm * (bn / tn), rows: bm, span: span},
	}
	stack := "tilesDown, stacked"
	if !stacks {
		r.tiled.span, r.parts, stack = 0, r.parts*ceilDiv(span, bm), fmt.Sprint(ceilDiv(span, bm), ", 1")
	}
	r.code = call("multiplyTiled", []any{
		bm, bn, tm, tn, a.outer, b.outer, a.inner, chunk, a.outerStride, a.innerStride, a.Size,
		b.innerStride, b.outerStride, down, across, out.Size, out.Stride,
	}, "part", stack, out.name, a.name, b.name)
	s.routines = append(s.routines, r)

	if chunks > 1 {
		// The chunks are the rows of a matrix whose column sums are the result, padding and all.
		sum := temporary(flat.Rows, flat.Cols)
		s.scratch[sum] = &Matrix{Shape: flat, Stride: flat.Cols, name: dst.name, of: dst}
		total := reducing(&program.Statement{Dst: sum, Reduction: program.Total}, partials)
		s.loop(&program.Map{Domain: partials.Shape, Statements: []*program.Statement{total}})
	}
}
