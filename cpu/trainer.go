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
	if t, ok := w.trainer.(*trainer[T]); ok && t.job == j && t.tile.runs == runs {
		return t
	}
	t := &trainer[T]{job: j, tile: newMachine(j.plan, j.shared, runs, w.team)}
	t.sweeper = t.tile
	if j.Batch > 0 {
		t.sweeper = newMachine(j.plan, j.shared, 1, w.team)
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
	w.trainer = t
	return t
}

func (t *trainer[T]) train(ctx context.Context, runs []int) error {
	j := t.job
	t.tile.stop, t.sweeper.stop, t.setup.stop = ctx.Done(), ctx.Done(), ctx.Done()
	for slot, run := range runs {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.load(slot, run); err != nil {
			return err
		}
	}
	first := j.Runs[runs[0]]
	t.tile.place(t.tile.batches[0].set, first.Set)
	t.sweep(t.start, runs)

	results := make([]program.Result, len(runs))
	// Looking up, to report and to see whether to stop, takes as long as a small step.
	const between = 2e7 // operations
	steps := j.Steps(first)
	perEpoch := program.Flops(j.Step.Instructions(), first.Set.Samples) * float64(steps*len(runs))
	stretch := 1 + int(between/(1+perEpoch)) // epochs
	epoch, measured := 0, false
	for _, checkpoint := range j.Checkpoints {
		for epoch < checkpoint {
			if err := ctx.Err(); err != nil {
				return err
			}
			end := min(epoch+stretch, checkpoint)
			for e := epoch; e < end && !t.finished(); e++ {
				t.epoch(runs, e, steps)
				measured = false
			}
			if j.Progress != nil {
				j.Progress((end - epoch) * len(runs))
			}
			epoch = end
		}
		if !measured {
			t.sweep(t.measure, runs)
			measured = true
		}
		for slot := range results {
			results[slot].Traces = append(results[slot].Traces, slices.Concat(t.read(j.Traces, slot)...))
		}
	}
	if err := ctx.Err(); err != nil { // a sweep may have been cut short
		return err
	}
	for slot, run := range runs {
		s := j.sets[j.Runs[run].Set]
		if left := s.users.Add(-1); left == 0 {
			s.views = nil
		}
		results[slot].Outputs = t.read(j.Outputs, slot)
		if err := j.Finish(run, results[slot]); err != nil {
			return err
		}
	}
	return nil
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
		values = append(values, t.tile.views[b.ID].read(b.Shape, slot))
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

// finished reports whether further steps would change none of the tile's runs.
func (t *trainer[T]) finished() bool {
	return t.job.Done != nil && !slices.Contains(t.tile.views[t.job.Done.ID].data[:t.tile.runs], 0)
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
