package cudac

import (
	"cmp"
	"fmt"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

// side is SIDE of tiled.cuh.
const side = 32

// tiling is the grid of a tiled product.
type tiling struct {
	threads, rows int
	// span is the number of rows that each run adds to the stack, or 0 if runs are not stacked.
	span int
}

// tiledPlan is how a product is cut into tiles. The left operand is the one whose runs may be stacked.
type tiledPlan struct {
	left, right factor
	stacks      bool
	// transposed is set where the operands have changed places for that.
	transposed bool
	// A block sums over chunk terms, and there are chunks of them.
	chunk, chunks int
}

// planTiles reports whether a product gains from tiles. Like all that decides the order of a sum, it
// looks at one run alone.
func (s *stage) planTiles(in *program.Product) (plan tiledPlan, gains bool) {
	a, b := s.factors(in)
	const small, narrow, long = 1 << 17, 16, 8192
	stacks := s.copies == overRuns && a.common() != b.common()
	broad := func(f factor) bool { return f.outer >= narrow || stacks && !f.common() }
	large := a.inner >= long || a.outer*b.outer*a.inner >= small && broad(a) && broad(b)
	if !s.spread || a.inner < 8 || !large {
		return plan, false
	}
	plan = tiledPlan{left: a, right: b, stacks: stacks}
	if stacks && a.common() {
		plan.left, plan.right, plan.transposed = b, a, true
	}

	// A long sum with few results is cut, so that there are blocks for the whole GPU.
	const usualRows, usualCols, mostChunks = 64, 128, 256
	tiles := ceilDiv(plan.left.outer, usualRows) * ceilDiv(plan.right.outer, usualCols)
	shortest := 448
	if tiles == 1 && !stacks {
		shortest = 128
	}
	chunks := clamp(min(a.inner/shortest, cmp.Or(s.ProductBlocks, 528)/tiles), 1, mostChunks)
	plan.chunk = roundUp(ceilDiv(a.inner, chunks), side)
	plan.chunks = ceilDiv(a.inner, plan.chunk)
	return plan, true
}

// tileShape is the results of a block and of a warp, and the number of tiles of each operand.
type tileShape struct{ rows, cols, warpRows, warpCols, stages int }

func (t tileShape) threads() int { return t.rows / t.warpRows * (t.cols / t.warpCols) * warp }

// values is what the tiles take of shared memory.
func (t tileShape) values() int { return t.stages * side * (t.rows + t.cols) }

// shapeTiles suits the tiles to that many results, and to the card. Their shape changes no result.
func (s *stage) shapeTiles(rows, cols int) tileShape {
	most := 512 / s.ValueBytes
	t := tileShape{
		rows:   clamp(powerAbove(rows), side, min(cmp.Or(s.TileRows, most), most)),
		cols:   clamp(powerAbove(cols), side, min(cmp.Or(s.TileCols, most), 2*most)),
		stages: cmp.Or(s.Stages, 3),
	}
	for t.values()*s.ValueBytes > s.SharedBytes && t.stages > 2 {
		t.stages--
	}
	for t.values()*s.ValueBytes > s.SharedBytes && t.cols > side {
		t.cols /= 2
	}
	// A warp with two squares reads one operand once for both. Flat tiles have too few warps for that, and
	// float64 too few registers.
	warpRows, warpCols := side, side
	switch {
	case t.rows == side || s.Float64:
	case s.onTensorCores():
		warpCols *= 2
	default:
		warpRows *= 2 // a thread then has 8 × 8 results
	}
	t.warpRows, t.warpCols = min(cmp.Or(s.WarpRows, warpRows), t.rows), min(cmp.Or(s.WarpCols, warpCols), t.cols)
	return t
}

func (s *stage) onTensorCores() bool { return s.TensorCores && !s.Float64 && !s.PlainProducts }

// tiledProduct adds a product's routines. With a finish, that Map's result is stored in place of the product.
func (s *stage) tiledProduct(in *program.Product, plan tiledPlan, finish *program.Map) {
	a, b, dst := plan.left, plan.right, s.matrix(in.Dst)
	r := &routine{
		what:  fmt.Sprintf("tiled product %d × %d × %d", a.outer, a.inner, b.outer),
		reads: []*Matrix{a.Matrix, b.Matrix},
	}
	down, across := dst.Stride, 1
	if plan.transposed {
		down, across = across, down
	}
	out, function := dst, finishHead+"\nreturn results;\n}"
	partials := s.partialsOf(in.Dst, plan.chunks)
	switch {
	case plan.chunks > 1:
		out = s.matrix(partials)
	case finish != nil:
		out, function = s.finishing(r, in.Dst, finish)
		r.what += " and loop"
	}
	r.writes = []*Matrix{out}

	span, stacked, runStride := a.outer, 1, 0
	if a.innerStride != 1 {
		span = roundUp(span, s.pack())
	}
	if plan.stacks {
		stacked, runStride = s.RunsPerSet, a.Size
	}
	t := s.shapeTiles(span*stacked, b.outer)
	s.largest = max(s.largest, (t.rows/span+2)*runStride) // an index reaches over the runs of one tile
	r.parts, r.work = ceilDiv(b.outer, t.cols)*plan.chunks, t.values()
	r.tiled = &tiling{threads: t.threads(), rows: t.rows, span: span}
	stack := "tilesDown, stacked"
	if !plan.stacks {
		r.tiled.span, r.parts, stack = 0, r.parts*ceilDiv(span, t.rows), fmt.Sprint(ceilDiv(span, t.rows), ", 1")
	}
	r.code = call("multiplyTiled", []any{
		s.onTensorCores(), t.stages, t.rows, t.cols, t.warpRows, t.warpCols,
		a.outer, b.outer, a.inner, plan.chunk, a.outerStride, a.innerStride, runStride,
		b.innerStride, b.outerStride, down, across, out.Size, out.Stride,
	}, "part", stack, out.name, a.name, b.name, function)
	s.routines = append(s.routines, r)

	if plan.chunks > 1 {
		s.addUp(in.Dst, partials)
	}
}
