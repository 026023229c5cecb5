package cudac

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// overRows gives the pack's width and the parts for a loop that moves whole rows into dst.
func (s *stage) overRows(dst *Matrix, packed bool) (width, parts int) {
	width = 1
	if packed && dst.Cols >= s.pack() && dst.Shape.Size() >= s.threads*s.pack() {
		width = s.pack()
	}
	return width, s.parts(ceilDiv(dst.Rows*ceilDiv(dst.Cols, width), s.threads))
}

// rowMap treats both kinds as sums, in the order of the index, of the rows that go to each row.
func (s *stage) rowMap(in *program.RowMap) {
	dst, src := s.matrix(in.Dst), s.matrix(in.Src)
	sources := make([][]int, dst.Rows)
	for i, row := range in.Index {
		if in.Kind == op.TakeRows {
			sources[i] = []int{row}
		} else {
			sources[row] = append(sources[row], i)
		}
	}
	starts := []int{0}
	for i, rows := range sources {
		starts = append(starts, starts[i]+len(rows))
	}
	width, parts := s.overRows(dst, true)
	s.routines = append(s.routines, &routine{
		what: "rows", parts: parts, reads: []*Matrix{src}, writes: []*Matrix{dst},
		code: call("sumRows", []any{s.threads, parts, width, dst.Rows, dst.Cols, dst.Stride, src.Stride},
			"part", dst.name, src.name, s.table(starts), s.table(slices.Concat(sources...))),
	})
}

func (s *stage) pick(in *program.Pick) {
	dst, src, rows := s.matrix(in.Dst), s.matrix(in.Src), s.matrix(in.Rows)
	width, parts := s.overRows(dst, true)
	s.routines = append(s.routines, &routine{
		what: "pick", parts: parts, reads: []*Matrix{src, rows}, writes: []*Matrix{dst},
		code: call("pickRows", []any{s.threads, parts, width, dst.Rows, dst.Cols, dst.Stride, src.Rows, src.Stride},
			"part", dst.name, src.name, rows.name),
	})
}

func (g *generator) table(values []int) string {
	name := g.name("table")
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ", ")
	fmt.Fprintf(&g.tables, "static __device__ const int %s[] = {%s};\n", name, list)
	return name
}

func (s *stage) gather(in *program.Gather) {
	dst := s.matrix(in.Dst)
	r := &routine{what: "gather", parts: 1, writes: []*Matrix{dst}}
	r.code = call("shares", []any{s.threads}, dst.name, "run")
	if in.Src != nil {
		src, byRow := s.matrix(in.Src), in.Src.Shape.Rows == op.Samples
		src.gathered = true
		width, parts := s.overRows(dst, byRow)
		r.parts, r.reads = parts, []*Matrix{src}
		r.code = call("gather", []any{s.threads, parts, width, byRow, dst.Rows, dst.Cols, dst.Stride, src.Stride},
			"part", dst.name, src.name, "run", "orders")
	}
	s.routines = append(s.routines, r)
}
