package cpu

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// flatLoops finds the loops of a step that may take a run's matrix as one long row, padding and all. They then
// fill every strip, and fold a sum's lanes once, not for each row. That needs a tile of one run.
func flatLoops(p *program.Program) map[*program.Map]bool {
	spoilt := widthsWithSpoiltPadding(p)
	flat := map[*program.Map]bool{}
	for _, instr := range p.Step.Instructions() {
		m, ok := instr.(*program.Map)
		if !ok || m.Domain.Sampled() || m.Domain.Cols == 1 || spoilt[m.Domain.Cols] {
			continue
		}
		flat[m] = !slices.ContainsFunc(program.Touched([]program.Instr{m}), func(b *program.Buffer) bool {
			return b.Shape != op.Scalar && (b.Shape != m.Domain || b.Storage == program.Shared)
		})
	}
	return flat
}

// widthsWithSpoiltPadding gives the numbers of columns at which a loop may leave something other than 0 in the
// padding of a row. At any other width it stays 0, since a product only combines the padding of such rows.
func widthsWithSpoiltPadding(p *program.Program) map[int]bool {
	spoilt := map[int]bool{}
	for _, stage := range []program.Stage{p.Setup, p.Start, p.Step, p.Measure} {
		for _, instr := range stage.Instructions() {
			m, ok := instr.(*program.Map)
			if ok && slices.ContainsFunc(m.Statements, func(s *program.Statement) bool { return !vanishes(s.Value) }) {
				spoilt[m.Domain.Cols] = true
			}
		}
	}
	return spoilt
}

// vanishes reports whether t is 0 wherever all the buffers that vary along a row are.
func vanishes(t *program.Term) bool {
	switch t.Kind {
	case op.Input:
		return t.Buffer.Shape.Cols != 1
	case op.Constant:
		return t.Number == 0
	case op.Add, op.Sub:
		return vanishes(t.Args[0]) && vanishes(t.Args[1])
	case op.Mul:
		a, b := vanishes(t.Args[0]), vanishes(t.Args[1])
		return a && (b || isLeaf(t.Args[1])) || b && isLeaf(t.Args[0])
	case op.Select:
		return vanishes(t.Args[1]) && vanishes(t.Args[2])
	case op.Square:
		return vanishes(t.Args[0])
	}
	return false
}

// zeroPadded is a step that may not write its result's padding, where a run that was not finite may have left NaN.
type zeroPadded[T simd.Float] struct {
	step
	*frame[T]
	dst *program.Buffer
}

func (z *zeroPadded[T]) run() {
	z.step.run()
	v, size := &z.views[z.dst.ID], z.dst.Shape.With(z.samples)
	for i := range size.Rows {
		clear(v.data[i*v.row:][size.Cols:v.row])
	}
}

// keepingPadding makes sure of the padding that a step leaves, if any loop is flat.
func (m *machine[T]) keepingPadding(s step, instr program.Instr, f *frame[T]) step {
	_, writes := instr.Operands()
	cols := (*writes[0]).Shape.Cols
	if len(m.flat) == 0 || cols <= 1 || program.Stride(cols, simd.Lanes[T]()) == cols {
		return s
	}
	return &zeroPadded[T]{s, f, *writes[0]}
}
