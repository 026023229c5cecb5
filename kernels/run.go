package kernels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// task is some runs of a job that one module can train. Those of one set are neighbours.
type task struct {
	*program.Job
	options cudac.Options
	runs    []int
}

// Run implements program.Backend. The GPUs share the runs of each job.
func (b *Backend) Run(ctx context.Context, jobs ...*program.Job) error {
	m := measurementOf(ctx)
	var tasks []task
	for _, job := range jobs {
		if err := checkRuns(job); err != nil {
			return err
		}
		tasks = append(tasks, b.cut(job, m.Tuning)...)
	}
	err := m.time(&m.Compile, func() error { return b.buildAll(ctx, tasks) })
	for gpus := b.gpus; err == nil && len(tasks) > 0; {
		gpus, tasks, err = b.share(ctx, gpus, tasks)
	}
	if _, ofDriver := errors.AsType[driver.Code](err); ofDriver {
		b.failed.Store(true)
	}
	return err
}

// checkRuns refuses what would have a kernel read outside its set.
func checkRuns(job *program.Job) error {
	for i, r := range job.Runs {
		switch {
		case r.Set.Samples < 1:
			return fmt.Errorf("run %d has no samples", i)
		case job.Program.Batch == 0:
		case len(r.Train) == 0:
			return fmt.Errorf("run %d has no samples to draw mini-batches from", i)
		case slices.Min(r.Train) < 0 || int(slices.Max(r.Train)) >= r.Set.Samples:
			return fmt.Errorf("run %d draws from samples that its set of %d does not have", i, r.Set.Samples)
		}
	}
	return nil
}

// groupBy keeps the order of the runs within each group, and of the groups' first runs.
func groupBy[Key comparable](runs []int, key func(run int) Key) (groups [][]int) {
	numbers := map[Key]int{}
	for _, run := range runs {
		k := key(run)
		if _, ok := numbers[k]; !ok {
			numbers[k], groups = len(groups), append(groups, nil)
		}
		groups[numbers[k]] = append(groups[numbers[k]], run)
	}
	return groups
}

// cut gives a task for each GPU and each kind of run. A module is for one number of samples, and
// the runs of a wide batch go through their epochs in step.
func (b *Backend) cut(job *program.Job, tuning Tuning) (tasks []task) {
	all := make([]int, len(job.Runs))
	for i := range all {
		all[i] = i
	}
	for _, alike := range groupBy(all, func(run int) int { return job.Runs[run].Set.Samples }) {
		o := cudac.Options{Samples: job.Runs[alike[0]].Set.Samples, Float64: job.Float64, Tuning: tuning}
		o.Schedule = cmp.Or(o.Schedule, cudac.Choose(job.Program, o.Samples))
		sets := groupBy(alike, func(run int) *program.Set { return job.Runs[run].Set })
		o.RunsPerSet = (len(alike) + len(sets) - 1) / len(sets)
		groups := [][]int{slices.Concat(sets...)}
		if o.Schedule == cudac.Wide {
			groups = groupBy(groups[0], func(run int) int { return job.Program.Steps(job.Runs[run]) })
		}
		for _, group := range groups {
			for runs := range slices.Chunk(group, (len(group)+len(b.gpus)-1)/len(b.gpus)) {
				tasks = append(tasks, task{job, o, runs})
			}
		}
	}
	return tasks
}

// share has each lane of each GPU take tasks until none is left. A GPU that lacks the memory for a single
// run drops out; share then gives the other GPUs, and what remains for them.
func (b *Backend) share(ctx context.Context, gpus []*gpu, tasks []task) (able []*gpu, remaining []task, err error) {
	// Each lane starts with a task of its own, however late its goroutine does.
	lanes := min(len(gpus)*lanesPerGPU, len(tasks))
	queue := make(chan task, len(tasks))
	for _, t := range tasks[lanes:] {
		queue <- t
	}
	close(queue)
	var mutex sync.Mutex
	refusals := make([]error, len(gpus))
	group, ctx := errgroup.WithContext(ctx)
	for i, t := range tasks[:lanes] {
		group.Go(func() error {
			for more := true; more; t, more = <-queue {
				err := b.work(ctx, gpus[i%len(gpus)], &t)
				if _, ok := errors.AsType[*MemoryError](err); ok {
					mutex.Lock()
					defer mutex.Unlock()
					remaining, refusals[i%len(gpus)] = append(remaining, t), err
					return nil
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	for i, g := range gpus {
		if refusals[i] == nil {
			able = append(able, g)
		}
	}
	if len(able) == 0 {
		return nil, nil, errors.Join(refusals...)
	}
	for t := range queue {
		remaining = append(remaining, t)
	}
	return able, remaining, nil
}

// work trains a task, and removes from it the runs that are done. A small one is a single batch beside
// other lanes' batches. A large one has the GPU to itself, batch by batch.
func (b *Backend) work(ctx context.Context, g *gpu, t *task) (err error) {
	defer parallel.Recover(&err)
	built, err := b.build(ctx, *t, g, 1)
	if err = cmp.Or(err, g.limitModules()); err != nil {
		return err
	}
	inBatches := func(lock sync.Locker, allocate func(*batch, []int) error) error {
		return g.inLane(lock, func(l *lane) error {
			loaded, err := g.load(built)
			for err == nil && len(t.runs) > 0 {
				next := &batch{lane: l, Job: t.Job, code: built.Module, module: loaded}
				if err = allocate(next, t.runs); err == nil {
					err = cmp.Or(next.train(ctx), next.release())
					t.runs = t.runs[len(next.runs):]
				}
			}
			return err
		})
	}
	if err := inBatches(g.use.RLocker(), (*batch).allocateBeside); !errors.Is(err, errCrowded) {
		return err
	}
	return inBatches(&g.use, (*batch).allocate)
}

// inParallel calls work for 0 to n - 1 on the host's cores, until the first error.
func inParallel(ctx context.Context, n int, work func(i int) error) error {
	return parallel.Threads(0).Try(n, func(_, i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return work(i)
	})
}
