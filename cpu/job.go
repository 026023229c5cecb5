package cpu

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// job is a program.Job with what its tiles share.
type job[T simd.Float] struct {
	*program.Job
	*plan
	setup  *plan
	shared []view[T]
	sets   map[*program.Set]*set[T]
}

// set holds a set's buffers from its first run to its last.
type set[T simd.Float] struct {
	once  sync.Once
	views []view[T]
	users atomic.Int64
}

func newJob[T simd.Float](given *program.Job) (j *job[T], err error) {
	j = &job[T]{Job: given, sets: map[*program.Set]*set[T]{}}
	mostSamples := 0
	for _, r := range given.Runs {
		if j.sets[r.Set] == nil {
			j.sets[r.Set] = &set[T]{}
		}
		j.sets[r.Set].users.Add(1)
		mostSamples = max(mostSamples, r.Set.Samples)
	}
	p, sweep := given.Program, given.Program.Step.Sweep
	if len(sweep) == 0 {
		sweep = slices.Concat(p.Start.Sweep, p.Measure.Sweep)
	}
	j.plan = newPlan(p, sweep, simd.SizeOf[T](), mostSamples)
	if j.trainsAlone() {
		j.flat = flatLoops(p)
	}
	j.setup = newPlan(p, p.Setup.Sweep, simd.SizeOf[T](), mostSamples)
	j.shared = make([]view[T], len(p.Buffers))
	return j, loadShared(j.plan, j.shared, given.Shared, given.SharedTables)
}

func (j *job[T]) progress(epochs int) {
	if j.Progress != nil && epochs > 0 {
		j.Progress(epochs)
	}
}

// loadShared loads the Shared inputs, and computes the other Shared buffers. It allocates the views that are empty.
func loadShared[T simd.Float](
	p *plan, views []view[T], inputs map[string][]float64, tables map[string]*program.Table,
) error {
	for _, b := range p.Buffers {
		if b.Storage != program.Shared {
			continue
		}
		if table := tables[b.Name]; table != nil {
			views[b.ID] = viewOfTable[T](table)
			continue
		}
		values := b.Values
		if b.Name != "" {
			values = inputs[b.Name]
			if len(values) != b.Shape.Size() {
				return fmt.Errorf("input %s has %d values, expected %d", b.Name, len(values), b.Shape.Size())
			}
		}
		if views[b.ID].data == nil {
			views[b.ID] = viewOfTable[T](newTable[T](b.Shape))
		}
		views[b.ID].write(b.Shape, 0, values)
	}
	newMachine(p, views, 1, nil).bind(program.Stage{Before: p.Setup.Before}).run()
	return nil
}

// setViews gives a set's PerSet buffers, by running the bound Setup.Sweep.
func setViews[T simd.Float](setup *stage[T], s *program.Set) ([]view[T], []*program.Table) {
	views, tables := make([]view[T], len(setup.Buffers)), make([]*program.Table, len(setup.Buffers))
	for _, b := range setup.Buffers {
		if b.Storage == program.PerSet {
			tables[b.ID] = s.Inputs[b.Name]
			if b.Name == "" {
				tables[b.ID] = newTable[T](b.Shape.With(s.Samples))
			}
			views[b.ID] = viewOfTable[T](tables[b.ID])
		}
	}
	setup.place(views, s)
	setup.run()
	for _, b := range setup.Buffers {
		if b.Storage == program.PerSet && setup.flips(b, setup.learnt) {
			v, size := &views[b.ID], b.Shape.With(s.Samples)
			flipped := viewOfTable[T](newTable[T](size.Flipped(true)))
			simd.Transpose(flipped.matrix(size.Flipped(true), 0), v.matrix(size, 0))
			v.flipped, v.flippedRow = flipped.data, flipped.row
		}
	}
	return views, tables
}
