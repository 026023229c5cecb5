package cudac

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// copies says what a stage is repeated for.
type copies uint8

const (
	overOne copies = iota
	overSets
	overRuns
)

// stage holds the routines of a list of instructions.
type stage struct {
	*generator
	title  string
	copies copies
	// Samples is the length of the sample axis: that of the sets, or of the strip if there is one.
	Samples int
	strip   *strip
	threads int
	// skipsRetired has the blocks of a run that is done return at once.
	skipsRetired bool
	// spread allows a routine more parts than one.
	spread   bool
	scratch  map[*program.Buffer]*Matrix
	routines []*routine
	// used is what a copy takes of the scratch so far.
	used int
}

// routine is the code with which a block does one of the parts of some work on one copy. It names
// its matrices, and the number of its part as part.
type routine struct {
	// what describes the work to someone who reads a profile.
	what, code    string
	parts         int
	reads, writes []*Matrix
	// work is the number of values that it needs at the start of shared memory.
	work int
	// tiled is set for a tiled product, which brings its own kind of grid.
	tiled *tiling
}

const (
	warp         = 32
	usualThreads = 256
)

func (g *generator) stage(title string, over copies, instrs []program.Instr) *stage {
	return (&stage{generator: g, title: title, copies: over, spread: true}).add(instrs, cmp.Or(g.Threads, usualThreads))
}

// add sizes the block by the work, from a warp for tiny runs up to the limit, and writes the routines.
func (s *stage) add(instrs []program.Instr, limit int) *stage {
	s.Samples, s.scratch = s.Options.Samples, map[*program.Buffer]*Matrix{}
	wanted := int(min(program.Flops(instrs, s.Samples)/1024, float64(limit)))
	for _, instr := range instrs {
		if m, ok := instr.(*program.Map); ok {
			wanted = max(wanted, m.Domain.With(s.Samples).Size()/8)
		}
	}
	if s.program.Chunk > 0 && len(instrs) > 0 {
		wanted = limit
	}
	s.threads = clamp(powerAbove(wanted), warp, limit)
	s.write(s.groupSeries(instrs))
	return s
}

func (s *stage) write(instrs []program.Instr) {
	waiting := map[program.Instr]*program.Product{} // by the Map that finishes each
	for i, instr := range instrs {
		switch in := instr.(type) {
		case *program.Map:
			if product := waiting[in]; product != nil {
				s.product(product, in)
			} else {
				s.loop(in)
			}
		case *program.Product:
			if later := s.finisher(instrs[i:]); later > 0 && waiting[instrs[i+later]] == nil {
				waiting[instrs[i+later]] = in
			} else {
				s.product(in, nil)
			}
		case *series:
			s.strips(*in, instrs[i+1:])
		case *program.RowMap:
			s.rowMap(in)
		case *program.Pick:
			s.pick(in)
		case *program.Gram:
			s.gram(in)
		case *program.Solve:
			s.solve(in)
		case *program.Gather:
			s.gather(in)
		default:
			panic(fmt.Sprintf("cudac: unknown instruction %T", instr))
		}
	}
}

// matrix gives the place of a buffer that is not Local.
func (s *stage) matrix(b *program.Buffer) *Matrix {
	if s.strip != nil {
		return s.strip.view(b, s.Samples)
	}
	if m := s.Matrices[b]; m != nil {
		return m
	}
	if s.scratch[b] == nil {
		s.scratch[b] = s.newMatrix(b, ScratchRegion)
	}
	return s.scratch[b]
}

// temporary gives a buffer for what passes between the routines of one instruction.
func temporary(rows, cols int) *program.Buffer {
	return &program.Buffer{Shape: op.Shape{Rows: rows, Cols: cols}, Storage: program.Scratch}
}

// partialsOf gives a buffer with a row for each of n terms of a sum, which holds a copy of its memory.
func (s *stage) partialsOf(sum *program.Buffer, n int) *program.Buffer {
	m := s.matrix(sum)
	return temporary(n, m.Rows*m.Stride)
}

// addUp adds the routines that sum the rows of partialsOf, padding and all.
func (s *stage) addUp(sum, partials *program.Buffer) {
	dst, flat := s.matrix(sum), temporary(1, partials.Shape.Cols)
	s.scratch[flat] = &Matrix{Shape: flat.Shape, Stride: flat.Shape.Cols, name: dst.name, of: dst}
	total := reducing(&program.Statement{Dst: flat, Reduction: program.Total}, partials)
	s.loop(&program.Map{Domain: partials.Shape, Statements: []*program.Statement{total}})
}

// parts gives the number of blocks for a loop that one block would go round that many times. A short
// one stays whole, to share a kernel with its neighbours.
func (s *stage) parts(rounds int) int {
	const short, mostParts = 8, 1 << 14
	if !s.spread || rounds <= short {
		return 1
	}
	return min(ceilDiv(rounds, 2), mostParts)
}

// call writes a call of a template of the device code.
func call(function string, constants []any, args ...string) string {
	texts := make([]string, len(constants))
	for i, c := range constants {
		texts[i] = fmt.Sprint(c)
	}
	return fmt.Sprintf("%s<%s>(%s);\n", function, strings.Join(texts, ", "), strings.Join(args, ", "))
}

// foldWork is the shared memory that fold takes for each value.
func foldWork(threads, low, high int) int {
	step := max(low, warp)
	if high <= step {
		return 0
	}
	return threads / step * low
}

// touched lists each matrix of the routines once, in the order of their first use.
func touched(routines []*routine) (matrices []*Matrix) {
	for _, r := range routines {
		for _, m := range slices.Concat(r.reads, r.writes) {
			if !overlap(matrices, m) {
				matrices = append(matrices, m.whole())
			}
		}
	}
	return matrices
}

func overlap(matrices []*Matrix, others ...*Matrix) bool {
	return slices.ContainsFunc(matrices, func(m *Matrix) bool {
		return slices.ContainsFunc(others, func(o *Matrix) bool { return o.whole() == m.whole() })
	})
}

// chain joins routines of one part, with a barrier wherever one depends on another since the last.
// It starts from the matrices that the block has read before.
func chain(routines []*routine, reads ...*Matrix) (code string, work int) {
	var out strings.Builder
	var writes []*Matrix
	for _, r := range routines {
		if overlap(writes, slices.Concat(r.reads, r.writes)...) || overlap(reads, r.writes...) {
			out.WriteString("__syncthreads();\n")
			reads, writes = nil, nil
		}
		out.WriteString(r.code)
		reads, writes, work = append(reads, r.reads...), append(writes, r.writes...), max(work, r.work)
	}
	return out.String(), work
}

// reserve gives scratch matrices their room in global memory.
func (s *stage) reserve(matrices []*Matrix) {
	for _, m := range matrices {
		if m.Region == ScratchRegion {
			place(m, &s.used)
		}
	}
	if s.copies == overRuns {
		s.sizes[ScratchRegion] = max(s.sizes[ScratchRegion], s.used)
	} else {
		s.setupScratch = max(s.setupScratch, s.used)
	}
}

// address gives the pointer to a copy's matrix in global memory.
func (s *stage) address(m *Matrix) string {
	count := [...]string{overOne: "1", overSets: "setCount", overRuns: "runCount"}[s.copies]
	switch m.Region {
	case SharedRegion:
		return fmt.Sprintf("shared + %d", m.before)
	case SetRegion:
		return fmt.Sprintf("sets + %d * setCount + %d * set", m.before, m.Size)
	case StateRegion:
		return fmt.Sprintf("states + %d * runCount + %d * copy", m.before, m.Size)
	}
	return fmt.Sprintf("scratch + %d * %s + %d * copy", m.before, count, m.Size)
}

func declare(m *Matrix, address string) string {
	if m.doubles {
		return fmt.Sprintf("double* const %s = (double*)(%s);\n", m.name, address)
	}
	return fmt.Sprintf("T* const %s = %s;\n", m.name, address)
}

// locate declares the set and the run, once copy is known.
func (s *stage) locate() string {
	if s.copies == overRuns {
		return "Run run = runs[copy];\nconst i64 set = run.set;\n"
	}
	return "const i64 set = copy;\n"
}

// emit writes a kernel's source, indented by its braces.
func (s *stage) emit(k *Kernel, body string) *Kernel {
	k.Name = s.name(s.title)
	// By default the bounds leave the compiler as many registers as one block can have.
	const registerFile = 64 << 10
	blocks := 1
	if s.Registers > 0 {
		blocks = clamp(registerFile/s.Registers/k.Threads, 1, 16)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "// %s\nextern \"C\" __global__ void __launch_bounds__(%d, %d) %s(\n    %s) {\n",
		k.What, k.Threads, blocks, k.Name, parameters)
	depth := 1
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, "}") {
			depth--
		}
		out.WriteString(strings.Repeat("  ", depth) + line)
		if strings.HasSuffix(line, "{\n") {
			depth++
		}
	}
	k.Source = out.String() + "}\n\n"
	return k
}
