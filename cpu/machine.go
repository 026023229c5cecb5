package cpu

import (
	"cmp"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// frame is what instructions work on: a tile of runs, and in a sweep a chunk of their samples.
type frame[T simd.Float] struct {
	views         []view[T] // by buffer
	runs, samples int
	// continues is set where sums over the samples have a first chunk to add to.
	continues bool
	// idle is the machine's team, unless the frame's instructions may themselves run on that.
	idle *parallel.Team
}

// step is an instruction, bound to a frame. A step that keeps addresses has a follow method.
type step interface{ run() }

// follower is a step that must be told when its frame has moved to other samples.
type follower interface{ follow() }

// machine runs some stages of a program for a tile of runs, without allocating.
type machine[T simd.Float] struct {
	frame[T]
	*plan
	team *parallel.Team
	// parts holds the memory of the parts of a sweep, which may run at the same time. Each has its
	// own sampled scratch buffers, and all but the first their own sums.
	parts [][]view[T]
	// set holds the PerSet buffers, and setSize their number of samples. The first learnt of those decide
	// how a sweep is cut up.
	set             []view[T]
	setSize, learnt int
	// stop, if it is closed, cuts the machine's work short, and leaves its results undefined.
	stop <-chan struct{}
	// placements counts the changes of set, for a stage to tell whether its frames are up to date.
	placements int
	batches    []batch[T]
	// factor is room for the solves, which run one after the other.
	factor dense.Matrix
}

// newMachine makes a machine around the Shared buffers.
func newMachine[T simd.Float](p *plan, shared []view[T], runs int, team *parallel.Team) *machine[T] {
	m := &machine[T]{frame: frame[T]{views: slices.Clone(shared), runs: runs, idle: team}, plan: p, team: team}
	m.batches = make([]batch[T], runs)
	for range p.partsOf(p.mostSamples) {
		m.parts = append(m.parts, make([]view[T], len(shared)))
	}
	return m
}

// need gives a buffer's view, which is allocated at its first use.
func (m *machine[T]) need(b *program.Buffer) *view[T] {
	v := &m.views[b.ID]
	if v.data == nil && (b.Storage == program.PerRun || b.Storage == program.Scratch) {
		*v = newView[T](b.Shape, m.runs, m.mostSamples)
	}
	return v
}

// place gives the machine the set that its sweeps go over.
func (m *machine[T]) place(set []view[T], of *program.Set) {
	m.set, m.setSize = set, of.Samples
	m.learnt = cmp.Or(of.Learnt, of.Samples)
	m.placements++
}

func (m *machine[T]) stopped() bool {
	select {
	case <-m.stop:
		return true
	default:
		return false
	}
}

func (m *machine[T]) bindAll(instrs []program.Instr) (steps []step) {
	for _, instr := range instrs {
		reads, writes := instr.Operands()
		if _, draws := instr.(*program.Gather); !draws {
			writes = append(writes, reads...)
		}
		for _, b := range writes {
			m.need(*b)
		}
		s := m.bindOne(instr, &m.frame)
		if f, ok := s.(follower); ok {
			f.follow()
		}
		steps = append(steps, s)
	}
	return steps
}

func (m *machine[T]) bindOne(instr program.Instr, f *frame[T]) step {
	var s step
	switch in := instr.(type) {
	case *program.Map:
		return newLoop(in, f, m.flat[in])
	case *program.Product:
		s = newProduct(in, f)
		if doubles, ok := any(f).(*frame[float64]); ok && in.Rough {
			s = &roughProduct{Product: in, frame: doubles, inBlocks: newBlocks[float32](true, f.idle)}
		}
	case *program.RowMap:
		s = newRowMap(in, f)
	case *program.Pick:
		s = &pick[T]{in, f}
	case *program.Gram:
		s = newGram(in, f)
	case *program.Solve:
		s = newSolve(in, m, f)
	case *program.Gather:
		s = &gather[T]{in, m}
	}
	return m.keepingPadding(s, instr, f)
}
