package cudac

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

// The assembler keeps something of each instruction and each buffer in registers all through a kernel.
const manyBuffers = 90

// step writes the step in the module's schedule.
func (g *generator) step() []*Kernel {
	instrs := g.program.Step.Instructions()
	if g.Schedule == Resident {
		// A long step needs the 255 registers that a thread of the smaller block may have.
		const long = 30
		limit := 2 * usualThreads
		if len(instrs) > long || len(program.Touched(instrs)) > manyBuffers {
			limit = usualThreads
		}
		s := &stage{generator: g, title: "resident", copies: overRuns}
		return []*Kernel{s.add(instrs, cmp.Or(g.Threads, limit)).resident()}
	}
	s := g.stage("step", overRuns, instrs)
	s.skipsRetired = g.program.Done != nil
	if g.program.Batch == 0 {
		return s.wide()
	}
	next := s.emit(&Kernel{What: "next mini-batch", Threads: warp, parts: 1}, `if (threadIdx.x != 0) return;
Run run = runs[blockIdx.x];
if (advance(run)) shuffle(run, orders);
runs[blockIdx.x] = run;
`)
	kernels := s.wide()
	for _, k := range kernels {
		if k.After == nil {
			k.After = []*Kernel{next}
		}
	}
	return append([]*Kernel{next}, kernels...)
}

func (g *generator) record() []*Kernel {
	s := &stage{generator: g, title: "record", copies: overRuns, threads: warp}
	for i, b := range g.program.Traces {
		m := g.Matrices[b]
		code := fmt.Sprintf("if (threadIdx.x == 0) traces[(checkpoint * runCount + copy) * %d + %d] = *%s;\n",
			len(g.program.Traces), i, m.name)
		s.routines = append(s.routines, &routine{what: "trace", parts: 1, reads: []*Matrix{m}, code: code})
	}
	return s.wide()
}

// retire copies the flag to where a step doesn't change it: the step that sets it must still be finished.
func (g *generator) retire() []*Kernel {
	if g.Schedule != Wide || g.program.Done == nil {
		return nil
	}
	s, done := &stage{generator: g, title: "retire", copies: overRuns, threads: warp}, g.Matrices[g.program.Done]
	s.routines = []*routine{{
		what: "flag", parts: 1, reads: []*Matrix{done},
		code: fmt.Sprintf("if (threadIdx.x == 0) runs[copy].retired = *%s != 0;\n", done.name),
	}}
	return s.wide()
}

// wide gives a kernel to each routine of several parts, and one to each series of the others, as long as its
// registers last.
func (s *stage) wide() (kernels []*Kernel) {
	s.reserve(touched(s.routines))
	whole := func(r *routine) bool { return r.parts == 1 && r.tiled == nil }
	for rest := s.routines; len(rest) > 0; {
		n := 1
		for whole(rest[0]) && n < len(rest) && whole(rest[n]) && len(touched(rest[:n+1])) <= manyBuffers {
			n++
		}
		kernels, rest = append(kernels, s.wideKernel(rest[:n])), rest[n:]
	}
	s.order(kernels)
	return kernels
}

// order has each kernel wait for the earlier ones that it depends on, and for no others.
func (s *stage) order(kernels []*Kernel) {
	precedes := map[*Kernel]map[*Kernel]bool{}
	for i, k := range kernels {
		precedes[k] = map[*Kernel]bool{}
		for _, earlier := range slices.Backward(kernels[:i]) {
			depends := s.Serial || overlap(earlier.writes, slices.Concat(k.reads, k.writes)...) ||
				overlap(earlier.reads, k.writes...)
			if depends && !precedes[k][earlier] {
				k.After = append(k.After, earlier)
				precedes[k][earlier] = true
				maps.Copy(precedes[k], precedes[earlier])
			}
		}
	}
}

func (s *stage) wideKernel(routines []*routine) *Kernel {
	code, work := chain(routines)
	k := &Kernel{Threads: s.threads, SharedBytes: work * s.ValueBytes, parts: routines[0].parts}
	for _, r := range routines {
		k.reads, k.writes = append(k.reads, r.reads...), append(k.writes, r.writes...)
	}
	k.What = routines[0].what
	if len(routines) > 1 {
		k.What += fmt.Sprintf(" and %d more", len(routines)-1)
	}
	head := fmt.Sprintf("const i64 copy = blockIdx.x / %d;\nconst int part = blockIdx.x %% %[1]d;\n", k.parts)
	if t := routines[0].tiled; t != nil {
		k.Threads = t.threads
		if t.span > 0 {
			k.span, k.tileRows = t.span, t.rows
			head = fmt.Sprintf(`const int tilesDown = (runsPerSet * %d + %d) / %d;
const int parts = tilesDown * %d, part = blockIdx.x %% parts;
const i64 copy = firstRuns[blockIdx.x / parts];
const int stacked = firstRuns[blockIdx.x / parts + 1] - copy;
`, t.span, t.rows-1, t.rows, k.parts)
		}
	}
	head += s.locate()
	if s.skipsRetired && k.span == 0 {
		head += "if (run.retired) return;\n"
	}
	for _, m := range touched(routines) {
		head += declare(m, s.address(m))
	}
	return s.emit(k, head+code)
}

// resident joins the step's routines in a loop over the steps.
func (s *stage) resident() *Kernel {
	var done []*Matrix
	going := "steps > 0 && (run.epochs < epochs || run.step + 1 < run.steps)"
	if s.program.Done != nil {
		done = append(done, s.Matrices[s.program.Done])
		going += fmt.Sprintf(" && *%s == 0", done[0].name)
	}
	code, work := chain(s.routines, done...)
	matrices := touched(append(slices.Clone(s.routines), &routine{reads: done}))
	offsets, used := s.fitOnChip(matrices, roundUp(work, s.pack()))
	s.reserve(slices.DeleteFunc(slices.Clone(matrices), func(m *Matrix) bool { _, ok := offsets[m]; return ok }))

	var head, tail strings.Builder
	head.WriteString("const i64 copy = blockIdx.x;\nconstexpr int part = 0;\n" + s.locate())
	for _, m := range matrices {
		offset, ok := offsets[m]
		if !ok {
			head.WriteString(declare(m, s.address(m)))
			continue
		}
		head.WriteString(declare(m, fmt.Sprint("onChip() + ", offset)))
		if m.Region == StateRegion {
			constants := []any{s.threads, s.packed(m)}
			head.WriteString(call("copyMatrix", constants, m.name, s.address(m)))
			if slices.ContainsFunc(s.routines, func(r *routine) bool { return overlap(r.writes, m) }) {
				tail.WriteString(call("copyMatrix", constants, s.address(m), m.name))
			}
		}
	}
	body := fmt.Sprintf(`%s__syncthreads();
for (; %s; steps--) {
if (advance(run) && BATCH > 0) {
if (threadIdx.x == 0) shuffle(run, orders);
__syncthreads();
}
%s__syncthreads();
}
if (threadIdx.x == 0) runs[copy] = run;
// This is 0, but the compiler can't know, and so doesn't keep each state's address in registers all along.
const i64 late = run.epochs < 0, sameCopy = copy + late, sameCount = runCount + late;
{
const i64 copy = sameCopy, runCount = sameCount;
%s}
`, &head, going, code, &tail)
	k := &Kernel{What: "resident steps", Threads: s.threads, SharedBytes: used * s.ValueBytes, parts: 1}
	return s.emit(k, body)
}

// packed is a matrix's size in shared memory.
func (s *stage) packed(m *Matrix) int { return roundUp(m.Rows*m.Stride, s.pack()) }

// fitOnChip fills shared memory with a run's own matrices, those first that are used most for their
// size. What runs share is left to the L1 cache, where one copy serves all blocks.
func (s *stage) fitOnChip(matrices []*Matrix, used int) (offsets map[*Matrix]int, total int) {
	uses := map[*Matrix]int{}
	for _, r := range s.routines {
		for _, m := range slices.Concat(r.reads, r.writes) {
			uses[m]++
		}
	}
	ranked := slices.SortedStableFunc(slices.Values(matrices), func(a, b *Matrix) int {
		return cmp.Compare(uses[b]*s.packed(a), uses[a]*s.packed(b))
	})
	offsets = map[*Matrix]int{}
	for _, m := range ranked {
		own := m.Region == StateRegion || m.Region == ScratchRegion
		if own && !m.gathered && (used+s.packed(m))*s.ValueBytes <= s.SharedBytes {
			offsets[m] = used
			used += s.packed(m)
		}
	}
	return offsets, used
}
