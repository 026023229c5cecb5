package cpu

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// plan says how a program's work is cut up. What decides the order of a sum, which is the chunks and
// the parts, depends on the program and a set's size alone.
type plan struct {
	*program.Program
	elementSize int
	mostSamples int // in any set
	// chunk is the most samples that are swept at a time.
	chunk int
	// leastInPart is the fewest samples that are worth a thread, and mostParts limits their memory.
	leastInPart, mostParts int
	// flat marks the loops that take a matrix as one long row.
	flat map[*program.Map]bool
}

const (
	// cacheBytes is how much of a core's second cache a tile may count on.
	cacheBytes = 384 << 10
	// alignment is what chunks start at multiples of, in samples.
	alignment = program.SampleAlignment
)

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// newPlan cuts up the samples to suit one sweep, which is the one that takes the time.
func newPlan(p *program.Program, sweep []program.Instr, elementSize, mostSamples int) *plan {
	if p.Chunk > 0 {
		return &plan{
			Program: p, elementSize: elementSize, mostSamples: mostSamples, chunk: p.Chunk, leastInPart: 1, mostParts: 1,
		}
	}
	scratch, shared, sums := 1, 1, 0 // bytes: the first two for each sample
	for _, b := range program.Touched(sweep) {
		bytes := elementSize * b.Shape.With(1).Size()
		switch {
		case b.Storage == program.PerSet:
			shared += bytes
		case b.Storage == program.Scratch && b.Shape.Sampled():
			scratch += bytes
		case b.Storage == program.Scratch:
			sums += bytes
		}
	}
	inCache := min(cacheBytes/scratch, 8*cacheBytes/shared) // samples
	chunk := min(max(inCache/128*128, 128), 1024)
	const worthAThread, partsMemory = 16e6, 16 << 20 // operations, and bytes
	return &plan{
		Program: p, elementSize: elementSize, mostSamples: mostSamples, chunk: chunk,
		leastInPart: max(chunk, int(worthAThread/(1+program.Flops(sweep, 1)))),
		mostParts:   min(max(partsMemory/(sums+chunk*scratch), 4), 32),
	}
}

func (p *plan) partsOf(samples int) int { return min(max(samples/p.leastInPart, 1), p.mostParts) }

// chunksOf gives a part's range of samples, and the size of its chunks, which are about equal.
func (p *plan) chunksOf(samples, part int) (size, first, end int) {
	units, parts := ceilDiv(samples, alignment), p.partsOf(samples)
	first = units * part / parts * alignment
	end = min(units*(part+1)/parts*alignment, samples)
	size = ceilDiv(end-first, ceilDiv(end-first, p.chunk))
	return ceilDiv(size, alignment) * alignment, first, end
}

// sharedRows gives the most rows that a run has in a step's product with shared samples.
func (p *plan) sharedRows() (rows int) {
	for _, instr := range p.Step.Sweep {
		if product, ok := instr.(*program.Product); ok && product.B.Storage == program.PerSet {
			rows = max(rows, product.Dst.Shape.Rows)
		}
	}
	return rows
}

// trainsAlone reports whether a run is large enough to gain nothing from a tile, whatever its set.
func (p *plan) trainsAlone() bool { return p.sharedRows() >= 32 }

// tileSize gives the number of runs that a core takes through their epochs together: as many as stay
// in its cache, and enough for a product with shared samples to repay reading them.
func (p *plan) tileSize() int {
	if p.trainsAlone() || p.Chunk > 0 || len(p.Step.Instructions()) == 0 {
		return 1
	}
	bytes := 1
	for _, b := range program.Touched(p.Step.Instructions()) {
		if b.Storage == program.PerRun || b.Storage == program.Scratch {
			bytes += p.elementSize * b.Shape.With(min(p.chunk, p.mostSamples)).Size()
		}
	}
	runs := min(max(cacheBytes/2/bytes, 1), 32)
	if rows := p.sharedRows(); rows > 0 {
		runs = max(runs, ceilDiv(48, rows))
	}
	if p.Done != nil {
		runs = min(runs, 4) // a tile shrinks as its runs end, and each size has its own memory
	}
	return runs
}

// flips reports whether a set should keep the transpose of a buffer too. Inner products of short
// rows spend too long adding up their lanes.
func (p *plan) flips(b *program.Buffer, samples int) bool {
	if b.Shape.Rows != op.Samples || b.Shape.Cols > 400 || samples*b.Shape.Cols > 4<<20 {
		return false
	}
	return slices.ContainsFunc(p.Step.Sweep, func(instr program.Instr) bool {
		product, ok := instr.(*program.Product)
		return ok && product.TransB && product.B == b
	})
}
