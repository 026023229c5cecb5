package cudac

import (
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

// A gradient is often as large as the parameters, and is read once, by their update. A tiled product can
// do that Map while it has its results in registers, which saves them the trip through memory.

// finishHead begins the function that multiplyTiled passes each pack of its results through.
const finishHead = "[&](u64 stackedRun, Count row, Count pack, Pack<V> results) {"

// finisher gives the position of the Map that the product at instrs[0] can wait for and then do itself,
// or 0 if there is none.
func (s *stage) finisher(instrs []program.Instr) int {
	in := instrs[0].(*program.Product)
	plan, tiled := s.planTiles(in)
	if s.Unfused || !tiled || plan.chunks > 1 || plan.transposed || plan.right.outer == 1 ||
		in.Dst.Storage != program.Scratch {
		return 0
	}
	if plan.stacks && s.program.Done != nil {
		return 0 // a stack has retired runs among the others, and must leave their states alone
	}
	for i := 1; i < len(instrs); i++ {
		reads, writes := operands(instrs[i])
		if slices.Contains(writes, in.A) || slices.Contains(writes, in.B) {
			return 0
		}
		if !slices.Contains(reads, in.Dst) && !slices.Contains(writes, in.Dst) {
			continue
		}
		m, isMap := instrs[i].(*program.Map)
		if !isMap || m.Domain != in.Dst.Shape || !storesOnlyItsLast(m) {
			return 0
		}
		if !slices.Contains(writes, in.Dst) && isNeeded(in.Dst, instrs[i+1:]) {
			return 0
		}
		return i
	}
	return 0
}

func operands(instr program.Instr) (reads, writes []*program.Buffer) {
	readPlaces, writePlaces := instr.Operands()
	for _, b := range readPlaces {
		reads = append(reads, *b)
	}
	for _, b := range writePlaces {
		writes = append(writes, *b)
	}
	return reads, writes
}

// storesOnlyItsLast reports whether a Map reduces nothing, and only its last result outlives it.
func storesOnlyItsLast(m *program.Map) bool {
	for i, st := range m.Statements {
		isLast, isKept := i == len(m.Statements)-1, st.Dst.Storage != program.Local
		if st.Reduction != program.Store || isKept != isLast {
			return false
		}
	}
	return true
}

// isNeeded reports whether the instructions read a buffer before they write it.
func isNeeded(b *program.Buffer, instrs []program.Instr) bool {
	for _, instr := range inSteps(instrs) {
		reads, writes := operands(instr)
		if slices.Contains(reads, b) || slices.Contains(writes, b) {
			return slices.Contains(reads, b)
		}
	}
	return false
}

// inSteps takes series and Maps apart, so that each instruction reads before it writes.
func inSteps(instrs []program.Instr) (steps []program.Instr) {
	for _, instr := range instrs {
		switch in := instr.(type) {
		case *series:
			steps = append(steps, inSteps(*in)...)
		case *program.Map:
			for i := range in.Statements {
				steps = append(steps, &program.Map{Statements: in.Statements[i : i+1]})
			}
		default:
			steps = append(steps, in)
		}
	}
	return steps
}

// finishing gives the Map's destination, and the function that turns a pack of the product into one of
// that. It adds what the function reads to r.
func (s *stage) finishing(r *routine, product *program.Buffer, m *program.Map) (dst *Matrix, function string) {
	l := &loop{stage: s, domain: m.Domain.With(s.Samples), width: s.pack()}
	b := &body{loop: l, values: map[*program.Buffer]string{product: "results.at[e]"}, stacked: true}
	last := len(m.Statements) - 1
	for _, st := range m.Statements[:last] {
		b.assign(st.Dst, b.term(st.Value))
	}
	value := b.term(m.Statements[last].Value)
	fmt.Fprintf(&b.statements, "results.at[e] = %s;\n", value)
	r.reads = append(r.reads, l.reads...)
	return s.matrix(m.Statements[last].Dst), finishHead + "\n" + b.code() + "return results;\n}"
}
