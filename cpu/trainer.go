package cpu

import (
	"context"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// trainer takes tiles of one size through a job.
type trainer[T simd.Float] struct {
	job                         *job[T]
	setup, start, step, measure *stage[T]
	// With mini-batches a tile's runs may have different sets. Start and Measure, which sweep over a
	// set, then take one run at a time on a machine of their own.
	tile, sweeper *machine[T]
}

// trainerOn gives a worker's trainer for a tile of so many runs.
func (j *job[T]) trainerOn(w *worker, runs int) *trainer[T] {
	if w.job != j.Job {
		w.job, w.trainers = j.Job, map[int]any{}
	}
	if t, ok := w.trainers[runs].(*trainer[T]); ok {
		return t
	}
	t := &trainer[T]{job: j, tile: newMachine(j.plan, j.shared, runs, w.team)}
	t.sweeper = t.tile
	if j.Batch > 0 {
		t.sweeper = newMachine(j.plan, j.shared, 1, w.team)
	}
	if j.Into != nil {
		into := viewOfTable[T](j.Into)
		into.run = into.row
		t.tile.views[j.Outputs[0].ID] = into
	}
	for _, b := range j.Buffers {
		if b.Storage == program.PerRun {
			t.tile.need(b)
			t.sweeper.need(b)
		}
	}
	t.setup = newMachine(j.setup, j.shared, 1, w.team).bind(program.Stage{Sweep: j.Setup.Sweep})
	t.start = t.sweeper.bind(j.Start)
	t.step = t.tile.bind(j.Step)
	t.step.learntOnly = true
	t.measure = t.sweeper.bind(j.Measure)
	w.trainers[runs] = t
	return t
}

// begin loads a tile's runs, and takes them through Start.
func (t *trainer[T]) begin(ctx context.Context, runs []int) error {
	t.tile.stop, t.sweeper.stop, t.setup.stop = ctx.Done(), ctx.Done(), ctx.Done()
	for slot, run := range runs {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.load(slot, run); err != nil {
			return err
		}
	}
	t.tile.place(t.tile.batches[0].set, t.job.Runs[runs[0]].Set)
	t.sweep(t.start, runs)
	return nil
}

// takeOver goes on with the runs that are in some slots of a larger tile.
func (t *trainer[T]) takeOver(from *trainer[T], slots, runs []int) {
	t.tile.stop, t.sweeper.stop = from.tile.stop, from.tile.stop
	for slot, run := range runs {
		t.tile.batches[slot] = from.tile.batches[slots[slot]]
		t.tile.copyRun(slot, from.tile, slots[slot], t.job.Runs[run].Set.Samples)
	}
	t.tile.place(t.tile.batches[0].set, t.job.Runs[runs[0]].Set)
}

func (t *trainer[T]) load(slot, run int) error {
	r := t.job.Runs[run]
	s := t.job.sets[r.Set]
	s.once.Do(func() { s.views, _ = setViews(t.setup, r.Set) })
	t.tile.batches[slot] = batch[T]{set: s.views, order: slices.Clone(r.Train)}
	inputs, err := t.job.Load(run)
	if err != nil {
		return err
	}
	for _, b := range t.job.Buffers {
		if b.Storage != program.PerRun || b.Name == "" {
			continue
		}
		size, values := b.Shape.With(r.Set.Samples), inputs[b.Name]
		if values != nil && len(values) != size.Size() {
			return fmt.Errorf("input %s has %d values, expected %d", b.Name, len(values), size.Size())
		}
		t.tile.views[b.ID].write(size, slot, values)
	}
	return nil
}

func (t *trainer[T]) read(buffers []*program.Buffer, slot int) (values [][]float64) {
	for _, b := range buffers {
		if t.job.Into != nil && b == t.job.Outputs[0] {
			values = append(values, nil)
			continue
		}
		values = append(values, t.tile.views[b.ID].read(b.Shape.With(t.sweeper.setSize), slot))
	}
	return values
}

func (t *trainer[T]) epoch(runs []int, epoch, steps int) {
	size, batches := t.job.Batch, t.tile.batches
	if size == 0 {
		t.step.run()
		return
	}
	for slot, run := range runs {
		t.job.Runs[run].Shuffle(batches[slot].order, epoch)
	}
	for step := range steps {
		if t.tile.stopped() {
			return
		}
		for slot := range batches {
			b := &batches[slot]
			b.drawn = b.order[step*size : min((step+1)*size, len(b.order))]
		}
		t.step.run()
	}
}

// done gives a value for each slot, which is not 0 once further steps would not change its run. It is empty
// for a program that can't tell.
func (t *trainer[T]) done() []T {
	if t.job.Done == nil {
		return nil
	}
	return t.tile.views[t.job.Done.ID].data[:t.tile.runs]
}

// sweep runs Start or Measure.
func (t *trainer[T]) sweep(s *stage[T], runs []int) {
	if t.sweeper == t.tile {
		s.run()
		return
	}
	for slot, run := range runs {
		samples := t.job.Runs[run].Set.Samples
		t.sweeper.place(t.tile.batches[slot].set, t.job.Runs[run].Set)
		t.sweeper.copyRun(0, t.tile, slot, samples)
		s.run()
		t.tile.copyRun(slot, t.sweeper, 0, samples)
	}
}

// copyRun copies all that a run keeps, from a slot of another machine.
func (m *machine[T]) copyRun(slot int, from *machine[T], fromSlot, samples int) {
	for _, b := range m.Buffers {
		if b.Storage == program.PerRun {
			size := b.Shape.With(samples)
			dst, src := m.views[b.ID].matrix(size, slot), from.views[b.ID].matrix(size, fromSlot)
			for i := range size.Rows {
				copy(dst.Row(i), src.Row(i))
			}
		}
	}
}
