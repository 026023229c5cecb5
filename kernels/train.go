package kernels

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// train takes the batch from its inputs to its results.
func (b *batch) train(ctx context.Context) error {
	m := measurementOf(ctx)
	if err := m.time(&m.Inputs, func() error { return b.loadInputs(ctx) }); err != nil {
		return err
	}
	if err := m.time(&m.Steps, (&trainer{batch: b, ctx: ctx, window: 4}).allEpochs); err != nil {
		return err
	}
	if err := m.time(&m.Results, func() error { return b.finish(ctx) }); err != nil || !m.Profile {
		return err
	}
	return b.profile(m)
}

func (b *batch) launchOf(k *cudac.Kernel, copies int) driver.Launch {
	return driver.Launch{
		Function: b.module.functions[k], Blocks: k.Blocks(copies, b.args),
		Threads: k.Threads, SharedBytes: k.SharedBytes, Args: b.args.Words(),
	}
}

func (b *batch) launch(kernels []*cudac.Kernel, copies int) error {
	for _, k := range kernels {
		if err := b.api.Launch(b.stream, b.launchOf(k, copies)); err != nil {
			return b.blame(err)
		}
	}
	return nil
}

// repeatable gives a function that launches a stage's kernels. If that is done often they become a graph,
// in which those that don't depend on each other run side by side.
func (b *batch) repeatable(kernels []*cudac.Kernel, times int) (func() error, error) {
	const often = 4
	if times < often || len(kernels) < 2 {
		return func() error { return b.launch(kernels, len(b.runs)) }, nil
	}
	nodes := make([]driver.Node, len(kernels))
	for i, k := range kernels {
		nodes[i].Launch = b.launchOf(k, len(b.runs))
		for _, earlier := range k.After {
			nodes[i].After = append(nodes[i].After, slices.Index(kernels, earlier))
		}
	}
	return b.graph(nodes)
}

// graph gives a function that launches the nodes, for as long as the batch is on the GPU.
func (b *batch) graph(nodes []driver.Node) (func() error, error) {
	graph, err := b.api.NewGraph(nodes)
	if graph != 0 {
		b.owned = append(b.owned, func() error { return b.api.DestroyGraph(graph) })
	}
	return func() error { return b.blame(b.api.Replay(b.stream, graph)) }, b.blame(err)
}

// trainer feeds the stream a window of steps at a time, and between windows sees to progress,
// cancellation and early stopping. Where the windows fall has no effect on a result.
type trainer struct {
	*batch
	ctx           context.Context
	step, measure func() error
	// perEpoch is the most steps that a run has in an epoch. A run with fewer idles at each checkpoint.
	perEpoch, taken int
	// queued counts the steps and checkpoints since the stream was last waited for, at began.
	window, queued int
	began          time.Time
	// reported is the number of epochs that Progress has been told of.
	reported int
	allDone  bool
}

func (t *trainer) allEpochs() error {
	err := cmp.Or(t.launch(t.code.Shared, 1), t.launch(t.code.Sets, len(t.sets)), t.launch(t.code.Start, len(t.runs)))
	if err != nil {
		return err
	}
	for _, run := range t.runs {
		t.perEpoch = max(t.perEpoch, t.Program.Steps(t.Runs[run]))
	}
	if t.step, err = t.repeatable(t.code.Step, t.Epochs*t.perEpoch); err != nil {
		return err
	}
	if t.measure, err = t.repeatable(t.code.Measure, len(t.Checkpoints)); err != nil {
		return err
	}
	t.began = time.Now()
	for i, epochs := range t.Checkpoints {
		t.args.Checkpoint, t.args.Epochs = uint64(i), uint64(epochs)
		for t.taken < epochs*t.perEpoch && !t.allDone {
			if err := t.steps(min(t.window-t.queued, epochs*t.perEpoch-t.taken)); err != nil {
				return err
			}
		}
		if err := t.checkpoint(); err != nil {
			return err
		}
		// Most runs end at a checkpoint, long before the limit, and a window could last far beyond it.
		if t.Program.Done != nil && !t.allDone && epochs > 0 && epochs < t.Epochs {
			if err := cmp.Or(t.catchUp(), t.pollDone()); err != nil {
				return err
			}
		}
	}
	t.taken = t.Epochs * t.perEpoch
	return t.catchUp()
}

func (t *trainer) steps(count int) error {
	launches := count
	if t.code.Schedule == cudac.Resident {
		t.args.Steps, launches = uint64(count), 1
	}
	for range launches {
		if err := t.step(); err != nil {
			return err
		}
	}
	t.taken += count
	return t.pace(count)
}

func (t *trainer) checkpoint() error {
	if err := t.measure(); err != nil {
		return err
	}
	if err := t.launch(t.code.Record, len(t.runs)); err != nil {
		return err
	}
	return t.pace(1)
}

// pace waits at the end of a window, and sizes the next to last long enough that waiting costs
// little, yet far less than a display's watchdog allows or a user notices.
func (t *trainer) pace(queued int) error {
	t.queued += queued
	if t.queued < t.window {
		return nil
	}
	if err := t.catchUp(); err != nil {
		return err
	}
	const shortest, longest = 10 * time.Millisecond, 100 * time.Millisecond
	switch elapsed := time.Since(t.began); {
	case elapsed < shortest:
		t.window *= 4
	case elapsed > longest:
		t.window = max(t.window/2, 1)
	}
	t.queued, t.began = 0, time.Now()
	return t.pollDone()
}

// catchUp waits for the GPU, and tells of the progress.
func (t *trainer) catchUp() error {
	if err := t.wait(); err != nil {
		return err
	}
	if epochs := t.taken / t.perEpoch; epochs > t.reported && t.Progress != nil {
		t.Progress((epochs - t.reported) * len(t.runs))
		t.reported = epochs
	}
	return t.ctx.Err()
}

func (t *trainer) pollDone() error {
	if t.Program.Done == nil || t.allDone {
		return nil
	}
	m := t.code.Matrices[t.Program.Done]
	flags, err := t.fetch(m, t.address(m, 0), len(t.runs))
	t.allDone = !slices.ContainsFunc(flags, func(done []float64) bool { return done[0] == 0 })
	return cmp.Or(err, t.launch(t.code.Retire, len(t.runs)))
}
