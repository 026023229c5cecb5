package program

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// Storage says how many copies of a buffer there are, and how long they live.
type Storage uint8

const (
	// Shared has one copy for the whole job, and is never Sampled.
	Shared Storage = iota
	// PerSet has a copy for each set. It is always Sampled, and holds all the set's samples.
	PerSet
	// PerRun has a copy for each run, kept from stage to stage. If Sampled, it is an input or
	// an output, and holds all the samples of the run's set.
	PerRun
	// Scratch has a copy for each run (in Setup, one), and holds nothing from stage to stage. If
	// Sampled, it lives within a Sweep, and need only hold the samples being swept.
	Scratch
	// Local lives within one entry of one Map: a register.
	Local
)

// Buffer is a matrix that instructions read and write.
type Buffer struct {
	// ID is the position in Program.Buffers.
	ID      int
	Shape   op.Shape
	Storage Storage
	// Name is set for an input, which a Job gives under that name.
	Name string
	// Values is set for a Shared constant.
	Values []float64
}

// Program is a lowered graph. It is never changed, and is safe for concurrent use.
type Program struct {
	Buffers []*Buffer
	// Setup computes the Shared (in Before) and PerSet (in Sweep) buffers.
	Setup Stage
	// Start computes the PerRun buffers that are constant over the steps.
	Start Stage
	// Step is one update of the states. With mini-batches nothing in it is swept: Gather
	// instructions draw the samples, and all else has a concrete shape.
	Step Stage
	// Measure computes Traces and Outputs from the states, on all samples.
	Measure Stage
	// Batch is the size of a mini-batch, or 0 for the full batch.
	Batch int
	// Chunk, if not 0, says that the sweep's sums are too large to have a copy for each thread, and how many
	// samples a CPU should add to them at a time. No sum's order then depends on the other instructions.
	Chunk int
	// Traces are scalars, and Outputs are matrices. Both are PerRun.
	Traces, Outputs []*Buffer
	// Tables are PerSet results, for a program that only evaluates. A Job does not read them.
	Tables []*Buffer
	// Done, if set, is a PerRun scalar that is not 0 once further steps would change neither the
	// Traces nor the Outputs. A back end may then skip that run's steps.
	Done *Buffer
}

// Stage is a list of instructions in three parts. Only those of Sweep touch the sample axis. It may
// be run on any partition of the samples, one part after the other; a result that is not Sampled is
// a sum over the samples, to be added up over the parts, and only After reads it.
type Stage struct{ Before, Sweep, After []Instr }

// Instr is a *Map, *Product, *RowMap, *Pick, *Gram, *Solve or *Gather.
type Instr interface {
	// Operands gives the places where the instruction names the buffers that it reads and writes.
	Operands() (reads, writes []**Buffer)
}

// Map is a fused element-wise loop. For each entry of Domain its statements run in order, and a
// later one sees what an earlier one stored. Buffers broadcast along their sides of length 1.
type Map struct {
	Domain     op.Shape
	Statements []*Statement
}

// Reduction says how a Statement's values reach its destination.
type Reduction uint8

const (
	// Store writes each entry; the destination has the Domain's shape.
	Store Reduction = iota
	// Total sums over the sides that are 1 in the destination.
	Total
	// Least takes the minimum of each column; the destination has one row.
	Least
)

// Statement is one result of a Map. No other statement of that Map touches the destination of a
// Total or Least.
type Statement struct {
	Dst       *Buffer
	Reduction Reduction
	Value     *Term
}

// Term is an expression tree: a Buffer's entry (Kind is op.Input), a Number (op.Constant), or an
// element-wise operation on Args. op.Max and op.Min should keep a NaN; op.Log of a number that is
// not positive may give anything.
type Term struct {
	Kind   op.Kind
	Buffer *Buffer
	Number float64
	Args   []*Term
}

// Product is Dst = A·B, A·Bᵀ or Aᵀ·B.
type Product struct {
	Dst, A, B      *Buffer
	TransA, TransB bool
	// Upper allows anything below the diagonal of Dst. Rough, which comes only with Upper and TransB, is as in an op.Op.
	Upper, Rough bool
}

// RowMap is op.TakeRows or op.AddRows.
type RowMap struct {
	Kind     op.Kind
	Dst, Src *Buffer
	Index    []int
}

// Pick is op.Pick. A number that is no row of Src stands for the nearest that is.
type Pick struct{ Dst, Src, Rows *Buffer }

// Gram is op.LogDet or op.GramSolve, worked in float64 whatever the precision. A singular block
// gives a result that is not finite.
type Gram struct {
	Kind     op.Kind
	Dst, Src *Buffer
	Block    int
}

// Solve is op.Solve, worked in float64 whatever the precision. A Matrix that is not positive definite gives a result
// that is not finite.
type Solve struct{ Dst, Src, Matrix, Ridge *Buffer }

// Gather draws a run's mini-batch. Src is Sampled, and Dst has its shape with Program.Batch samples.
// Mini-batch s has count = min(Batch, len(order) - s·Batch) samples, and its position b holds sample
// order[s·Batch + min(b, count-1)]: a short one repeats its last sample. See Run.Shuffle for order.
//
// Without Src, Dst is the row of shares: len(order)/count at b < count, and else 0.
type Gather struct{ Dst, Src *Buffer }

// Operands implements Instr.
func (m *Map) Operands() (reads, writes []**Buffer) {
	for _, s := range m.Statements {
		s.Value.Walk(func(t *Term) {
			if t.Buffer != nil {
				reads = append(reads, &t.Buffer)
			}
		})
		writes = append(writes, &s.Dst)
	}
	return reads, writes
}

// Operands implements Instr.
func (p *Product) Operands() (reads, writes []**Buffer) {
	return []**Buffer{&p.A, &p.B}, []**Buffer{&p.Dst}
}

// Operands implements Instr.
func (r *RowMap) Operands() (reads, writes []**Buffer) { return []**Buffer{&r.Src}, []**Buffer{&r.Dst} }

// Operands implements Instr.
func (p *Pick) Operands() (reads, writes []**Buffer) {
	return []**Buffer{&p.Src, &p.Rows}, []**Buffer{&p.Dst}
}

// Operands implements Instr.
func (g *Gram) Operands() (reads, writes []**Buffer) { return []**Buffer{&g.Src}, []**Buffer{&g.Dst} }

// Operands implements Instr.
func (s *Solve) Operands() (reads, writes []**Buffer) {
	return []**Buffer{&s.Src, &s.Matrix, &s.Ridge}, []**Buffer{&s.Dst}
}

// Operands implements Instr.
func (g *Gather) Operands() (reads, writes []**Buffer) {
	if g.Src != nil {
		reads = []**Buffer{&g.Src}
	}
	return reads, []**Buffer{&g.Dst}
}

// Walk visits t and every term below it.
func (t *Term) Walk(visit func(*Term)) {
	visit(t)
	for _, a := range t.Args {
		a.Walk(visit)
	}
}

// Instructions gives the three parts as one list.
func (s Stage) Instructions() []Instr {
	return slices.Concat(s.Before, s.Sweep, s.After)
}

// Touched lists the buffers that some instructions read or write, each once, but for the Local ones.
func Touched(instrs []Instr) (buffers []*Buffer) {
	seen := map[*Buffer]bool{}
	for _, instr := range instrs {
		for _, b := range operands(instr) {
			if !seen[*b] && (*b).Storage != Local {
				seen[*b] = true
				buffers = append(buffers, *b)
			}
		}
	}
	return buffers
}

// Flops estimates the arithmetic of some instructions for one run with that many samples.
func Flops(instrs []Instr, samples int) float64 {
	var flops float64
	for _, instr := range instrs {
		switch in := instr.(type) {
		case *Product:
			inner := in.A.Shape.With(samples).Flipped(in.TransA).Cols
			flops += 2 * float64(in.Dst.Shape.With(samples).Size()) * float64(inner)
		case *Map:
			entries := float64(in.Domain.With(samples).Size())
			for _, s := range in.Statements {
				flops += entries
				s.Value.Walk(func(t *Term) {
					if t.Kind.Elementwise() {
						flops += entries
					}
				})
			}
		case *Solve:
			flops += float64(in.Matrix.Shape.Size()) * (float64(in.Src.Shape.Cols)/3 + 2*float64(in.Src.Shape.Rows))
		case *Gram:
			flops += 4 * float64(in.Src.Shape.Size()) * float64(in.Block)
		default:
			_, writes := in.Operands()
			flops += float64((*writes[0]).Shape.With(samples).Size())
		}
	}
	return flops
}
