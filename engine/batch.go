package engine

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// batch is the tasks that are in memory together, those of a site next to each other.
type batch struct {
	*Trainer
	tasks []*task
}

func (b batch) sites() []*site {
	sites := make([]*site, len(b.tasks))
	for i, t := range b.tasks {
		sites[i] = t.site
	}
	return slices.Compact(sites)
}

func (b batch) train(ctx context.Context) error {
	sites, threads := b.sites(), b.options.threads()
	err := threads.Try(len(sites), func(_, i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return sites[i].build(ctx, threads.Among(len(sites)), len(b.ClassOf))
	})
	if err != nil {
		return err
	}
	return b.device.Run(ctx, b.jobs()...)
}

func (s *site) build(ctx context.Context, threads parallel.Threads, samples int) (err error) {
	if s.space != nil {
		return nil
	}
	if s.features, err = s.preparation.fitted(s.perSplit, samples, s.rows[:s.fitted]); err != nil {
		return err
	}
	s.space, err = space.New(ctx, threads, s.features.Source, s.rows, s.fitted, s.recipe)
	return err
}

// jobs puts the tasks that have one program and one schedule into one job.
func (b batch) jobs() (jobs []*program.Job) {
	type jobKey struct {
		program   *program.Program
		epochs    int
		curve     bool
		reference *site
	}
	type setKey struct {
		*site
		classOf *int
	}
	members, sets := map[jobKey]*[]*task{}, map[setKey]*program.Set{}
	jobOf, threads := map[jobKey]*program.Job{}, b.options.threads().Among(len(b.tasks))
	for _, t := range b.tasks {
		t.complete()
		const large = 32 << 20 // values
		t.training.Lean = b.Device() == "cpu" && len(t.Train)*t.training.Features > large
		key := jobKey{program: t.training.Program(), epochs: t.epochs(), curve: t.Curve}
		if t.training.Centred {
			key.reference = t.site
		}
		if jobOf[key] == nil {
			tasks := new([]*task)
			members[key], jobOf[key] = tasks, &program.Job{
				Program: key.program, Float64: t.training.Float64, Epochs: t.epochs(), Checkpoints: t.checkpoints(),
				Shared: map[string][]float64{graph.Reference: t.site.space.Reference}, Progress: b.progress,
				Load: func(run int) (map[string][]float64, error) { return (*tasks)[run].inputs(threads), nil },
				Finish: func(run int, result program.Result) error {
					(*tasks)[run].result = result
					return nil
				},
			}
			jobs = append(jobs, jobOf[key])
		}
		which := setKey{t.site, &t.ClassOf[0]}
		if sets[which] == nil {
			sets[which] = t.set()
		}
		run := program.Run{Set: sets[which], Seed: t.Seed}
		if t.training.Batch > 0 {
			for _, position := range t.positions() {
				run.Train = append(run.Train, int32(position))
			}
		}
		*members[key], jobOf[key].Runs = append(*members[key], t), append(jobOf[key].Runs, run)
	}
	return jobs
}

func (t *task) set() *program.Set {
	labels := make([]float64, len(t.site.rows))
	for i, row := range t.site.rows {
		labels[i] = float64(t.ClassOf[row])
	}
	return &program.Set{Samples: len(labels), Inputs: map[string]*program.Table{
		graph.Samples: t.site.space.Table, graph.Labels: program.TableOf(labels, len(labels), t.training.Float64),
	}}
}

// groups gathers small runs of one site, whose prototypes can go back to the features in one product.
func (b batch) groups() (groups [][]*task) {
	const enoughRows = 24
	rows := 0
	for i, t := range b.tasks {
		if i == 0 || t.site != b.tasks[i-1].site || rows >= enoughRows || !t.site.space.Reduced() {
			groups, rows = append(groups, nil), 0
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], t)
		rows += len(t.training.Classes) + t.training.Matrices()*t.rank
	}
	return groups
}

// deliver maps each run back to the features and hands it over. It gives the share of the wall time
// that mapping back took.
func (b batch) deliver(ctx context.Context, each func(int, *Fitted) error) (time.Duration, error) {
	left := map[*site]*atomic.Int64{}
	for _, t := range b.tasks {
		if left[t.site] == nil {
			left[t.site] = new(atomic.Int64)
		}
		left[t.site].Add(1)
	}
	finished := map[*site]bool{}
	for _, t := range b.tasks {
		if t == t.site.tasks[len(t.site.tasks)-1] {
			finished[t.site] = true
			t.site.space.DropTable()
		}
	}
	var mapping, all atomic.Int64
	began, threads := time.Now(), b.options.threads()
	groups := b.groups()
	err := threads.Try(len(groups), func(_, g int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		tasks, start := groups[g], time.Now()
		s, fitted := tasks[0].site, b.mapBack(tasks, threads.Among(len(groups)))
		if left[s].Add(-int64(len(tasks))) == 0 {
			if s.space.Release(); finished[s] {
				s.space = nil
			}
		}
		mapping.Add(int64(time.Since(start)))
		defer func() { all.Add(int64(time.Since(start))) }()
		for i, t := range tasks {
			if err := each(t.number, fitted[i]); err != nil {
				return err
			}
			t.result, fitted[i] = program.Result{}, nil
		}
		return nil
	})
	return time.Duration(float64(time.Since(began)) * float64(mapping.Load()) / float64(max(all.Load(), 1))), err
}

// cutIntoBatches fills each batch up to a size that keeps a device busy, within the memory.
func (t *Trainer) cutIntoBatches(tasks []*task) ([]batch, error) {
	limit := t.options.memory()
	enough := int64(256 << 20)
	if t.Device() != "cpu" {
		enough *= 16
	}
	var batches []batch
	var filled int64
	for _, first := range tasks {
		if first != first.site.tasks[0] {
			continue
		}
		table := first.site.bytes()
		for i, task := range first.site.tasks {
			kept, working := task.bytes()
			if need := table + kept + working; need > limit {
				return nil, fmt.Errorf("one run needs about %s of memory, and %s is available: lower --rank or --prototypes, or bin the features",
					formatBytes(need), formatBytes(limit))
			}
			if i == 0 {
				kept += table
			}
			running := int64(t.options.threads().Count()) * working
			if len(batches) == 0 || filled+kept > min(max(enough, 2*table), limit-running) {
				batches, filled = append(batches, batch{Trainer: t}), 0
			}
			last := &batches[len(batches)-1]
			last.tasks, filled = append(last.tasks, task), filled+kept
		}
	}
	return batches, nil
}
