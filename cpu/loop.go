package cpu

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// loop runs a Map as a chain.
type loop[T simd.Float] struct {
	*frame[T]
	domain op.Shape
	// flat takes the domain as one long row.
	flat bool
	code []instruction
	// reductions are the statements whose destinations need a first value.
	reductions []*program.Statement
	infinities []T
	chain      *simd.Chain[T]
}

func newLoop[T simd.Float](m *program.Map, f *frame[T], flat bool) *loop[T] {
	l := &loop[T]{frame: f, domain: m.Domain, flat: flat, code: compile(m)}
	for _, s := range m.Statements {
		if s.Reduction != program.Store {
			l.reductions = append(l.reductions, s)
		}
		if s.Reduction == program.Least {
			l.infinities = slices.Repeat([]T{T(math.Inf(1))}, 512)
		}
	}
	return l
}

// axes orders the two loops around the lanes. A run's rows follow each other, since they share operands.
func (l *loop[T]) axes(rows, runs int) (outer, inner int) {
	if l.domain.Rows == 1 {
		return rows, runs
	}
	return runs, rows
}

func (l *loop[T]) extent() simd.Extent {
	size := l.domain.With(l.samples)
	if l.domain.Cols == 1 {
		return simd.Extent{Outer: 1, Inner: size.Rows, Lanes: l.runs}
	}
	if l.flat {
		stride := program.Stride(size.Cols, simd.Lanes[T]())
		return simd.Extent{Outer: 1, Inner: 1, Lanes: (size.Rows-1)*stride + size.Cols}
	}
	outer, inner := l.axes(size.Rows, l.runs)
	return simd.Extent{Outer: outer, Inner: inner, Lanes: size.Cols}
}

func (l *loop[T]) operand(b *program.Buffer) simd.Operand[T] {
	v := &l.views[b.ID]
	o := simd.Operand[T]{Data: v.data}
	if b.Shape.Rows != 1 {
		o.Inner = v.row
	}
	switch {
	case l.domain.Cols == 1:
		if v.run == 0 && l.runs > 1 {
			o.Walk = simd.Scalar
		}
		return o
	case b.Shape.Cols == 1:
		o.Walk = simd.Scalar
	}
	o.Outer, o.Inner = l.axes(o.Inner, v.run)
	return o
}

func (l *loop[T]) follow() {
	if l.chain == nil {
		l.chain = simd.NewChain(l.assemble(), l.extent())
		return
	}
	for i := range l.code {
		for side, s := range l.code[i].sources {
			if b := s.buffer; b != nil && b.Shape.Sampled() && b.Storage != program.Scratch {
				l.chain.Move(i, side == 1, l.operand(b))
			}
		}
	}
	l.chain.Resize(l.extent())
}

func (l *loop[T]) assemble() []simd.Instr[T] {
	strips := map[int][]T{}
	instrs := make([]simd.Instr[T], len(l.code))
	for i, in := range l.code {
		var operands [2]simd.Operand[T]
		for side, s := range in.sources[:in.op.Operands()] {
			switch {
			case s.buffer != nil:
				operands[side] = l.operand(s.buffer)
			case s.strip > 0:
				if strips[s.strip] == nil {
					strips[s.strip] = program.Aligned[T](simd.StripLength)
				}
				operands[side] = simd.Operand[T]{Data: strips[s.strip], Walk: simd.Strip}
			default:
				operands[side] = simd.Operand[T]{Data: []T{T(s.number)}, Walk: simd.Scalar}
			}
		}
		instrs[i] = simd.Instr[T]{Op: in.op, A: operands[0], B: operands[1]}
	}
	return instrs
}

func (l *loop[T]) run() {
	for _, s := range l.reductions {
		data := l.views[s.Dst.ID].data
		switch {
		case s.Reduction == program.Least:
			for rest := data; len(rest) > 0; {
				rest = rest[copy(rest, l.infinities):]
			}
		case s.Dst.Shape.Sampled() || !l.continues:
			clear(data)
		}
	}
	l.chain.Run()
}
