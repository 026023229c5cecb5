package program

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// scheduler orders one stage's tasks, and fuses the statements that are ready together.
type scheduler struct {
	pending []*task
	// unwritten holds the Scratch buffers that can't be read yet.
	unwritten map[*Buffer]bool
	// readers counts the pending reads of each buffer.
	readers map[*Buffer]int
}

func schedule(tasks []*task) Stage {
	s := &scheduler{unwritten: map[*Buffer]bool{}, readers: map[*Buffer]int{}}
	for _, t := range tasks {
		s.add(t)
	}
	stage := Stage{s.phase(before), s.phase(sweep), s.phase(after)}
	instrs := stage.Instructions()
	forwardAssignments(instrs)
	markLocals(instrs)
	return stage
}

func (s *scheduler) add(t *task) {
	s.pending = append(s.pending, t)
	s.unwritten[t.dst] = !t.assigns
	for _, b := range t.reads {
		s.readers[b]++
	}
}

func (s *scheduler) retire(t *task) {
	s.pending = slices.DeleteFunc(s.pending, func(u *task) bool { return u == t })
	for _, b := range t.reads {
		s.readers[b]--
	}
}

func (s *scheduler) hasOperands(t *task) bool {
	return !slices.ContainsFunc(t.reads, func(b *Buffer) bool { return s.unwritten[b] })
}

func (s *scheduler) ready(t *task) bool {
	others := s.readers[t.dst]
	for _, b := range t.reads {
		if b == t.dst {
			others--
		}
	}
	return s.hasOperands(t) && (!t.assigns || others == 0)
}

func (s *scheduler) phase(p phase) (instrs []Instr) {
	for slices.ContainsFunc(s.pending, func(t *task) bool { return t.phase == p }) {
		// Large loops wait as long as they can, and so gather the most statements.
		var next *task
		for _, t := range s.pending {
			if t.phase == p && s.ready(t) && (next == nil || bulk(t.domain) < bulk(next.domain)) {
				next = t
			}
		}
		switch {
		case next == nil:
			s.breakCycle()
		case next.instr != nil:
			s.retire(next)
			s.unwritten[next.dst] = false
			instrs = append(instrs, next.instr)
		default:
			instrs = append(instrs, s.fuse(p, next.domain))
		}
	}
	return instrs
}

func (s *scheduler) fuse(p phase, domain op.Shape) *Map {
	m := &Map{Domain: domain}
	for {
		i := slices.IndexFunc(s.pending, func(t *task) bool { return t.phase == p && t.domain == domain && s.ready(t) })
		if i < 0 {
			break
		}
		t := s.pending[i]
		s.retire(t)
		s.unwritten[t.dst] = t.statement.Reduction != Store
		m.Statements = append(m.Statements, t.statement)
	}
	for _, st := range m.Statements {
		s.unwritten[st.Dst] = false
	}
	return m
}

// breakCycle sends through a Scratch buffer one of the assignments that wait for each other's reads.
func (s *scheduler) breakCycle() {
	var blocked *task
	for _, t := range s.pending {
		readsState := slices.ContainsFunc(s.pending, func(u *task) bool {
			return u != t && u.assigns && slices.Contains(t.reads, u.dst)
		})
		// A plain copy is split only as a last resort, since that doubles its cost.
		if s.hasOperands(t) && readsState && (blocked == nil || blocked.statement.Value.Kind == op.Input) {
			blocked = t
		}
	}
	s.retire(blocked)
	held := &Buffer{Shape: blocked.domain, Storage: Scratch}
	s.add(&task{
		phase: blocked.phase, domain: blocked.domain, dst: held, reads: blocked.reads,
		statement: &Statement{Dst: held, Value: blocked.statement.Value},
	})
	s.add(&task{
		phase: blocked.phase, domain: blocked.domain, dst: blocked.dst, reads: []*Buffer{held}, assigns: true,
		statement: &Statement{Dst: blocked.dst, Value: &Term{Kind: op.Input, Buffer: held}},
	})
}

// forwardAssignments has a statement write straight to the buffer that its Map would copy it to.
func forwardAssignments(instrs []Instr) {
	for _, instr := range instrs {
		m, ok := instr.(*Map)
		if !ok {
			continue
		}
		for i := 0; i < len(m.Statements); i++ {
			copying := m.Statements[i]
			src := copying.Value.Buffer
			from := slices.IndexFunc(m.Statements[:i], func(s *Statement) bool { return s.Dst == src })
			if from < 0 || copying.Reduction != Store || src.Storage != Scratch {
				continue
			}
			between, _ := (&Map{Statements: m.Statements[from+1 : i]}).Operands()
			if !slices.ContainsFunc(between, func(b **Buffer) bool { return *b == copying.Dst }) {
				m.Statements = slices.Delete(m.Statements, i, i+1)
				replace(instrs, map[*Buffer]*Buffer{src: copying.Dst})
				i--
			}
		}
	}
}

func operands(instr Instr) []**Buffer {
	reads, writes := instr.Operands()
	return append(reads, writes...)
}

func replace(instrs []Instr, with map[*Buffer]*Buffer) {
	for _, instr := range instrs {
		for _, b := range operands(instr) {
			if other, ok := with[*b]; ok {
				*b = other
			}
		}
	}
}

// markLocals finds the Scratch buffers that only one Map touches.
func markLocals(instrs []Instr) {
	only := map[*Buffer]Instr{}
	for _, instr := range instrs {
		for _, b := range operands(instr) {
			if first, seen := only[*b]; !seen {
				only[*b] = instr
			} else if first != instr {
				only[*b] = nil
			}
		}
	}
	for b, instr := range only {
		if instr != nil && b.Storage == Scratch {
			b.Storage = Local
		}
	}
}
