package kernels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
)

// task is some runs of a job that one module can train. Those of one set are neighbours.
type task struct {
	*program.Job
	options cudac.Options
	runs    []int
}

// Run implements program.Backend. The GPUs share the runs of each job.
func (b *Backend) Run(ctx context.Context, jobs ...*program.Job) error {
	var tasks []task
	for _, job := range jobs {
		if err := checkRuns(job); err != nil {
			return err
		}
		tasks = append(tasks, b.cut(job)...)
	}
	err := inParallel(ctx, len(tasks)*len(b.gpus), func(i int) error {
		_, err := b.build(tasks[i/len(b.gpus)], b.gpus[i%len(b.gpus)])
		return err
	})
	for gpus := b.gpus; err == nil && len(tasks) > 0; {
		gpus, tasks, err = b.share(ctx, gpus, tasks)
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
func (b *Backend) cut(job *program.Job) (tasks []task) {
	all := make([]int, len(job.Runs))
	for i := range all {
		all[i] = i
	}
	for _, alike := range groupBy(all, func(run int) int { return job.Runs[run].Set.Samples }) {
		o := cudac.Options{Samples: job.Runs[alike[0]].Set.Samples, Float64: job.Float64, LongIndex: b.longIndex}
		o.Schedule = cmp.Or(b.Schedule, cudac.Choose(job.Program, o.Samples))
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

// share has each GPU take tasks until none is left. One that lacks the memory for a single run drops
// out; share then gives the other GPUs, and what remains for them.
func (b *Backend) share(ctx context.Context, gpus []*gpu, tasks []task) (able []*gpu, remaining []task, err error) {
	// Each GPU starts with a task of its own, however late its goroutine does.
	first := min(len(gpus), len(tasks))
	queue := make(chan task, len(tasks))
	for _, t := range tasks[first:] {
		queue <- t
	}
	close(queue)
	unfinished, refusals := make([]task, len(gpus)), make([]error, len(gpus))
	group, ctx := errgroup.WithContext(ctx)
	for i, t := range tasks[:first] {
		group.Go(func() error {
			for more := true; more; t, more = <-queue {
				err := b.work(ctx, gpus[i], &t)
				if _, ok := errors.AsType[*MemoryError](err); ok {
					unfinished[i], refusals[i] = t, err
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
		} else {
			remaining = append(remaining, unfinished[i])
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

// work trains a task batch by batch, and removes from it the runs that are done.
func (b *Backend) work(ctx context.Context, g *gpu, t *task) error {
	built, err := b.build(*t, g)
	if err != nil {
		return err
	}
	return g.do(func() error {
		loaded, err := g.load(built)
		for err == nil && len(t.runs) > 0 {
			next := &batch{gpu: g, Job: t.Job, code: built.Module, module: loaded}
			if err = next.allocate(t.runs); err == nil {
				err = cmp.Or(next.train(ctx), next.release())
				t.runs = t.runs[len(next.runs):]
			}
		}
		return err
	})
}

// inParallel calls work for 0 to n - 1 on the host's cores, until the first error.
func inParallel(ctx context.Context, n int, work func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(i)
		})
	}
	return group.Wait()
}
