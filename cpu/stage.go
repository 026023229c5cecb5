package cpu

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// stage is a program's stage, bound to a machine.
type stage[T simd.Float] struct {
	*machine[T]
	before, after []step
	sweeps        []sweep[T] // by part
	// windows are the buffers that hold all samples, of which a sweep sees a chunk.
	windows []*program.Buffer
	// sums are the buffers that a sweep adds up over the samples.
	sums   []*program.Buffer
	adders []*adder[T]
	// learntOnly leaves out the samples that follow the learnt ones.
	learntOnly bool
	// placed is the machine's count of placements when the stage last swept.
	placed int
	// sweepPart and addSum are made once, since a closure for each step would allocate.
	sweepPart, addSum func(int)
}

func (m *machine[T]) bind(s program.Stage) *stage[T] {
	bound := &stage[T]{machine: m}
	bound.before = m.bindAll(s.Before)
	bound.after = m.bindAll(s.After)
	for _, instr := range s.Sweep {
		_, writes := instr.Operands()
		for _, b := range writes {
			if !(*b).Shape.Sampled() {
				bound.sums = append(bound.sums, *b)
			}
		}
	}
	touched := program.Touched(s.Sweep)
	for _, b := range touched {
		if b.Shape.Sampled() && b.Storage != program.Scratch {
			bound.windows = append(bound.windows, b)
		}
	}
	for part := range m.parts {
		own := sweep[T]{frame: bound.frameOf(part, touched)}
		for _, instr := range s.Sweep {
			own.steps = append(own.steps, m.bindOne(instr, own.frame))
		}
		bound.sweeps = append(bound.sweeps, own)
	}
	bound.adders = newAdders(bound)
	bound.sweepPart = bound.sweep
	bound.addSum = func(i int) { bound.adders[i].run(bound.partsOf(m.learnt)) }
	return bound
}

// frameOf gives a part of the sweep its views of some buffers: its own where parts would collide.
func (s *stage[T]) frameOf(part int, buffers []*program.Buffer) *frame[T] {
	f, own := &frame[T]{views: make([]view[T], len(s.views)), runs: s.runs}, s.parts[part]
	if s.Chunk > 0 {
		f.idle = s.team
	}
	for _, b := range buffers {
		private := b.Storage == program.Scratch && b.Shape.Sampled() || part > 0 && slices.Contains(s.sums, b)
		if !private {
			f.views[b.ID] = *s.need(b)
			continue
		}
		if own[b.ID].data == nil {
			own[b.ID] = newView[T](b.Shape, s.runs, min(s.chunk, s.mostSamples))
		}
		f.views[b.ID] = own[b.ID]
	}
	return f
}

// sweep is one part's copy of the instructions that touch the samples.
type sweep[T simd.Float] struct {
	frame *frame[T]
	steps []step
}

func (s *stage[T]) run() {
	for _, step := range s.before {
		step.run()
	}
	if len(s.sweeps[0].steps) > 0 {
		if parts := s.partsOf(s.learnt); parts == 1 {
			s.sweep(0)
		} else {
			s.team.Each(parts, s.sweepPart)
			s.team.Each(len(s.adders), s.addSum)
		}
		s.placed = s.placements
	}
	for _, step := range s.after {
		step.run()
	}
}

// sweep takes one part's samples, a chunk at a time. Those that are not learnt get chunks of their own at
// the very end, where they add only zeros to a sum that gives them no weight.
func (s *stage[T]) sweep(part int) {
	size, first, end := s.chunksOf(s.learnt, part)
	goesOn := end == s.learnt && s.learnt < s.setSize && !s.learntOnly
	moves := end-first > size || goesOn || s.placed != s.placements
	for sample := first; sample < end; sample += size {
		if sample > first && s.stopped() {
			return
		}
		s.sweepChunk(part, sample, min(size, end-sample), sample > first, moves)
	}
	if !goesOn {
		return
	}
	for sample := program.AfterLearnt(s.learnt); sample < s.setSize && !s.stopped(); sample += s.chunk {
		s.sweepChunk(part, sample, min(s.chunk, s.setSize-sample), true, true)
	}
}

// sweepChunk goes forward and backward over some samples, while they are in the cache.
func (s *stage[T]) sweepChunk(part, first, samples int, continues, moves bool) {
	f, steps := s.sweeps[part].frame, s.sweeps[part].steps
	f.samples = samples
	f.continues = continues
	if moves {
		for _, b := range s.windows {
			whole := s.views[b.ID]
			if b.Storage == program.PerSet {
				whole = s.set[b.ID]
			}
			f.views[b.ID] = whole.from(b.Shape, first)
		}
		for _, step := range steps {
			if f, ok := step.(follower); ok {
				f.follow()
			}
		}
	}
	for _, step := range steps {
		step.run()
	}
}

// adder adds up a slice of one sum over the parts, in their order.
type adder[T simd.Float] struct {
	chains []*simd.Chain[T] // for each part but the first
}

func newAdders[T simd.Float](s *stage[T]) (adders []*adder[T]) {
	const slice = 4096
	for _, b := range s.sums {
		total := s.views[b.ID].data
		for from := 0; from < len(total) && len(s.parts) > 1; from += slice {
			a, dst := &adder[T]{}, simd.Operand[T]{Data: total[from:]}
			for _, part := range s.parts[1:] {
				a.chains = append(a.chains, simd.NewChain([]simd.Instr[T]{
					{Op: simd.Load, A: dst},
					{Op: simd.Add, A: simd.Operand[T]{Data: part[b.ID].data[from:]}},
					{Op: simd.Store, A: dst},
				}, simd.Extent{Outer: 1, Inner: 1, Lanes: min(slice, len(total)-from)}))
			}
			adders = append(adders, a)
		}
	}
	return adders
}

func (a *adder[T]) run(parts int) {
	for _, chain := range a.chains[:parts-1] {
		chain.Run()
	}
}
