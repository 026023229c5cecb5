package program

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// phase is one of the three parts of a Stage.
type phase uint8

const (
	before phase = iota
	sweep
	after
)

// task writes one buffer: as a statement over a domain, which can be fused, or as an instruction.
type task struct {
	phase     phase
	statement *Statement
	domain    op.Shape
	instr     Instr
	dst       *Buffer
	reads     []*Buffer
	// assigns is set where dst outlives the stage, so that its old value may still have readers.
	assigns bool
}

// splitter cuts one stage's expressions into tasks.
type splitter struct {
	*lowering
	// level is the storage that the stage computes; what can live longer is hoisted.
	level Storage
	// readers lists the domain of each use of a node, and the zero Shape for a use that needs memory.
	readers map[*node][]op.Shape
	early   map[*node]bool
	buffers map[*node]*Buffer
	tasks   []*task
}

// stage compiles the results to instructions.
func (l *lowering) stage(results []result, level Storage) Stage {
	s := &splitter{
		lowering: l, level: level,
		readers: map[*node][]op.Shape{}, early: map[*node]bool{}, buffers: map[*node]*Buffer{},
	}
	for _, r := range results {
		s.read(r.value, r.dst.Shape)
	}
	for _, r := range results {
		if r.dst.Shape.Sampled() {
			s.markEarly(r.value)
		}
	}
	for _, r := range results {
		// A large sum is made where it will stay.
		if n := r.value; l.spec.Chunk > 0 && n.Kind == op.MatMul && n.home == r.dst && len(s.readers[n]) == 1 {
			s.compute(n, r.dst)
			continue
		}
		t := &task{phase: after, domain: r.dst.Shape, dst: r.dst, assigns: true}
		if t.domain.Sampled() {
			t.phase = sweep
		}
		t.statement = &Statement{Dst: r.dst, Value: s.term(r.value, t)}
		s.tasks = append(s.tasks, t)
	}
	return schedule(s.tasks)
}

// given reports whether the stage finds n in memory, and need not compute it.
func (s *splitter) given(n *node) bool {
	return n.Kind == op.Input || n.Kind == op.Constant || n.lifetime() < s.level && !s.tooLargeToKeep(n)
}

func (n *node) fusible() bool { return n.Kind.Elementwise() || n.Kind == op.Broadcast }

func (n *node) reduces() bool { return n.Kind == op.Sum || n.Kind == op.ColumnMin }

// swept reports whether computing n goes over the samples.
func (n *node) swept() bool {
	return n.Kind != gather &&
		(n.Shape.Sampled() || slices.ContainsFunc(n.args, func(a *node) bool { return a.Shape.Sampled() }))
}

func (s *splitter) read(n *node, domain op.Shape) {
	s.readers[n] = append(s.readers[n], domain)
	if len(s.readers[n]) > 1 || s.given(n) {
		return
	}
	for _, a := range n.args {
		switch {
		case n.fusible():
			s.read(a, n.Shape)
		case n.reduces():
			s.read(a, a.Shape)
		default:
			s.read(a, op.Shape{})
		}
		if n.swept() {
			s.markEarly(a)
		}
	}
}

// markEarly notes that the sweep needs n.
func (s *splitter) markEarly(n *node) {
	if s.early[n] || s.given(n) {
		return
	}
	if n.swept() && !n.Shape.Sampled() {
		panic("program: a sampled value depends on a sum over the samples")
	}
	s.early[n] = true
	for _, a := range n.args {
		s.markEarly(a)
	}
}

// inlined reports whether n is computed where it is used. One cheap operation on one full matrix is
// repeated for each of a few readers, which costs less than the trip through memory.
func (s *splitter) inlined(n *node) bool {
	readers := s.readers[n]
	if s.given(n) || !n.fusible() || slices.ContainsFunc(readers, func(d op.Shape) bool { return d != n.Shape }) {
		return false
	}
	if len(readers) == 1 {
		return true
	}
	full := 0
	for _, a := range n.args {
		if s.inlined(a) {
			return false
		}
		if a.Shape == n.Shape {
			full++
		}
	}
	return full <= 1 && len(readers) <= 3 && (n.Kind == op.Broadcast || n.Kind <= op.Equal && n.Kind != op.Div)
}

func (s *splitter) term(n *node, reader *task) *Term {
	if v, ok := n.number(); ok {
		return &Term{Kind: op.Constant, Number: v}
	}
	if s.inlined(n) {
		return s.expression(n, reader)
	}
	return &Term{Kind: op.Input, Buffer: s.operand(n, reader)}
}

func (s *splitter) expression(n *node, reader *task) *Term {
	if n.Kind == op.Broadcast {
		return s.term(n.args[0], reader)
	}
	t := &Term{Kind: n.Kind}
	for _, a := range n.args {
		t.Args = append(t.Args, s.term(a, reader))
	}
	return t
}

// operand gives the buffer that holds n, and makes the task that fills it.
func (s *splitter) operand(n *node, reader *task) *Buffer {
	b := s.buffers[n]
	switch {
	case s.given(n):
		b = s.home(n)
	case b == nil:
		b = &Buffer{Shape: n.Shape, Storage: Scratch}
		s.buffers[n] = b
		s.compute(n, b)
	}
	reader.reads = append(reader.reads, b)
	return b
}

func (s *splitter) compute(n *node, dst *Buffer) {
	t := &task{phase: after, dst: dst}
	if n.swept() {
		t.phase = sweep
	} else if s.early[n] {
		t.phase = before
	}
	switch n.Kind {
	case op.Sum:
		t.domain = n.args[0].Shape
		t.statement = &Statement{dst, Total, s.term(n.args[0], t)}
	case op.ColumnMin:
		t.domain = n.args[0].Shape
		t.statement = &Statement{dst, Least, s.term(n.args[0], t)}
	case op.MatMul:
		t.instr = &Product{dst, s.operand(n.args[0], t), s.operand(n.args[1], t), n.TransA, n.TransB, n.Upper, n.Rough}
	case op.TakeRows, op.AddRows:
		t.instr = &RowMap{n.Kind, dst, s.operand(n.args[0], t), n.Index}
	case op.Pick:
		t.instr = &Pick{dst, s.operand(n.args[0], t), s.operand(n.args[1], t)}
	case op.Solve:
		t.instr = &Solve{dst, s.operand(n.args[0], t), s.operand(n.args[1], t), s.operand(n.args[2], t)}
	case op.LogDet, op.GramSolve:
		t.instr = &Gram{n.Kind, dst, s.operand(n.args[0], t), n.Block}
	case gather:
		g := &Gather{Dst: dst}
		if len(n.args) > 0 {
			g.Src = s.operand(n.args[0], t)
		}
		t.instr = g
	default:
		t.domain = n.Shape
		t.statement = &Statement{dst, Store, s.expression(n, t)}
	}
	s.tasks = append(s.tasks, t)
}
