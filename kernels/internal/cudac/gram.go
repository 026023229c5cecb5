package cudac

import (
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// gram forms the Gram matrices, factors them, and then uses the factors.
func (s *stage) gram(in *program.Gram) {
	dst, src := s.matrix(in.Dst), s.matrix(in.Src)
	rows, cols, blocks := src.Rows, src.Cols, src.Rows/in.Block
	factors := s.doubles(rows * in.Block)
	add := func(parts int, reads, writes []*Matrix, code string) {
		s.routines = append(s.routines, &routine{what: "Gram", code: code, parts: parts, reads: reads, writes: writes})
	}

	warps := s.threads / warp
	parts := min(s.parts(ceilDiv(rows*in.Block, warps)*ceilDiv(cols, 8*warp)), ceilDiv(rows*in.Block, warps))
	add(parts, []*Matrix{src}, []*Matrix{factors},
		call("gramProducts", []any{s.threads, parts, rows, cols, in.Block, src.Stride}, "part", factors.name, src.name))

	parts = min(s.parts(rows), blocks)
	add(parts, nil, []*Matrix{factors}, call("gramFactor", []any{s.threads, parts, rows, in.Block}, "part", factors.name))

	if in.Kind == op.LogDet {
		add(1, []*Matrix{factors}, []*Matrix{dst},
			call("gramLogDet", []any{s.threads, rows, in.Block}, dst.name, factors.name))
		return
	}
	work, rounds := s.doubles(rows*cols), ceilDiv(blocks*cols, s.threads)
	parts = min(s.parts(rounds*in.Block), rounds)
	add(parts, []*Matrix{src, factors}, []*Matrix{dst, work},
		call("gramSolve", []any{s.threads, parts, rows, cols, in.Block, dst.Stride, 1, src.Stride, 1},
			"part", dst.name, work.name, src.name, factors.name))
}

// solve gives a run's whole work to one block, so it suits many small matrices.
func (s *stage) solve(in *program.Solve) {
	dst, src, matrix := s.matrix(in.Dst), s.matrix(in.Src), s.matrix(in.Matrix)
	n, ridge := matrix.Rows, s.matrix(in.Ridge)
	factor, work := s.doubles(n*n), s.doubles(n*src.Rows)
	add := func(reads, writes []*Matrix, code string) {
		s.routines = append(s.routines, &routine{what: "solve", code: code, parts: 1, reads: reads, writes: writes})
	}
	add([]*Matrix{matrix, ridge}, []*Matrix{factor},
		call("gramFromUpper", []any{s.threads, n, matrix.Stride}, factor.name, matrix.name, ridge.name))
	add(nil, []*Matrix{factor}, call("gramFactor", []any{s.threads, 1, n, n}, "part", factor.name))
	add([]*Matrix{src, factor}, []*Matrix{dst, work},
		call("gramSolve", []any{s.threads, 1, n, src.Rows, n, 1, dst.Stride, 1, src.Stride},
			"part", dst.name, work.name, src.name, factor.name))
}

// doubles gives room for that many float64.
func (s *stage) doubles(n int) *Matrix {
	m := s.matrix(temporary(1, n*8/s.ValueBytes))
	m.doubles = true
	return m
}
