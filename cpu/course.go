package cpu

import (
	"context"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// course is a tile's way through the epochs. A run that is done leaves, and the others go on in a smaller tile.
type course[T simd.Float] struct {
	*trainer[T]
	worker *worker
	// runs and traces have an entry for each slot of the tile.
	runs   []int
	traces [][][]float64
	// epochs counts those that are done, and reported those that Progress has been told of.
	epochs, reported int
	// stretch is the number of epochs between two reports.
	stretch int
}

// train takes a tile of runs from their inputs to their results.
func (j *job[T]) train(ctx context.Context, w *worker, runs []int) error {
	c := &course[T]{trainer: j.trainerOn(w, len(runs)), worker: w, runs: runs, traces: make([][][]float64, len(runs))}
	if err := c.begin(ctx, runs); err != nil {
		return err
	}
	// Looking up, to report and to see whether to stop, takes as long as a small step.
	const between = 2e7 // operations
	first := j.Runs[runs[0]]
	perEpoch := program.Flops(j.Step.Instructions(), first.Set.Samples) * float64(j.Steps(first)*len(runs))
	c.stretch = 1 + int(between/(1+perEpoch))
	for len(c.runs) > 0 {
		checkpoint := j.Checkpoints[len(c.traces[0])]
		c.stepTo(checkpoint)
		c.sweep(c.measure, c.runs)
		if err := ctx.Err(); err != nil { // the steps or the sweep may have been cut short
			return err
		}
		if c.epochs == checkpoint {
			for slot := range c.runs {
				c.record(slot)
			}
		}
		if err := c.dismiss(); err != nil {
			return err
		}
	}
	return nil
}

// stepTo goes on to the checkpoint, unless a run is done or the work is stopped before.
func (c *course[T]) stepTo(checkpoint int) {
	steps := c.job.Steps(c.job.Runs[c.runs[0]])
	isSet := func(flag T) bool { return flag != 0 }
	for c.epochs < checkpoint && !slices.ContainsFunc(c.done(), isSet) {
		c.epoch(c.runs, c.epochs, steps)
		c.epochs++
		if c.epochs-c.reported < c.stretch {
			continue
		}
		c.report()
		if c.tile.stopped() {
			return
		}
	}
	c.report()
}

func (c *course[T]) report() {
	c.job.progress((c.epochs - c.reported) * len(c.runs))
	c.reported = c.epochs
}

func (c *course[T]) record(slot int) {
	c.traces[slot] = append(c.traces[slot], slices.Concat(c.read(c.job.Traces, slot)...))
}

// dismiss hands over the results of the runs that have ended, which must just have been measured.
func (c *course[T]) dismiss() error {
	var slots, runs []int
	var traces [][][]float64
	for slot, run := range c.runs {
		isDone := c.job.Done != nil && c.done()[slot] != 0
		if !isDone && len(c.traces[slot]) < len(c.job.Checkpoints) {
			slots, runs, traces = append(slots, slot), append(runs, run), append(traces, c.traces[slot])
		} else if err := c.finish(slot); err != nil {
			return err
		}
	}
	if len(runs) > 0 && len(runs) < len(c.runs) {
		smaller := c.job.trainerOn(c.worker, len(runs))
		smaller.takeOver(c.trainer, slots, runs)
		c.trainer = smaller
	}
	c.runs, c.traces = runs, traces
	return nil
}

func (c *course[T]) finish(slot int) error {
	j, run := c.job, c.runs[slot]
	for len(c.traces[slot]) < len(j.Checkpoints) {
		c.record(slot)
	}
	defer j.progress(j.Epochs - c.epochs) // after Finish, so that skipped epochs are not taken for those of other runs
	s := j.sets[j.Runs[run].Set]
	if left := s.users.Add(-1); left == 0 {
		s.views = nil
	}
	return j.Finish(run, program.Result{Traces: c.traces[slot], Outputs: c.read(j.Outputs, slot)})
}
