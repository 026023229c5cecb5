package cudac

import (
	"fmt"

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

func (s *stage) factors(in *program.Product) (a, b factor) {
	return newFactor(s.matrix(in.A), !in.TransA), newFactor(s.matrix(in.B), in.TransB)
}

func (s *stage) product(in *program.Product, finish *program.Map) {
	if plan, gains := s.planTiles(in); gains {
		s.tiledProduct(in, plan, finish)
	} else {
		s.directProduct(in)
	}
}

// directProduct reads its operands where they are, without tiles in shared memory.
func (s *stage) directProduct(in *program.Product) {
	dst := s.matrix(in.Dst)
	a, b := s.factors(in)
	// evenly cuts a side into the fewest tiles of at most 4.
	evenly := func(n int) int { return ceilDiv(n, ceilDiv(n, 4)) }
	alongK := in.TransB || a.innerStride == 1 && b.innerStride == 1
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
		what:  fmt.Sprintf("product %d × %d × %d", a.outer, a.inner, b.outer),
		parts: parts, reads: []*Matrix{a.Matrix, b.Matrix}, writes: []*Matrix{dst},
		work: tm * tn * foldWork(s.threads, low, high),
		code: call("multiply", []any{
			s.threads, parts, alongK, width, tm, tn, lanes, a.outer, b.outer, a.inner,
			a.outerStride, a.innerStride, b.innerStride, b.outerStride, dst.Stride,
		}, "part", dst.name, a.name, b.name),
	})
}
