// Package cpu runs lowered programs on all cores, without cgo.
//
// A core takes a tile of runs through all their epochs, so that they stay in its cache. Where there
// are fewer tiles than cores, the cores share out a tile's samples. Neither changes a single bit of
// the result.
package cpu

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Backend is the CPU. The zero value uses all cores.
type Backend struct{ Threads parallel.Threads }

// Name implements program.Backend.
func (Backend) Name() string { return "cpu" }

// tile is some runs of one job, ready for a worker.
type tile func(ctx context.Context, w *worker) error

// worker is a thread's memory, which serves one tile after another.
type worker struct {
	team *parallel.Team
	// trainer is that of the last tile.
	trainer any
}

// Run implements program.Backend. A panic, in a callback too, is returned as an error.
func (b Backend) Run(ctx context.Context, jobs ...*program.Job) (err error) {
	defer parallel.Recover(&err)
	runs := 0
	for _, j := range jobs {
		runs += len(j.Runs)
	}
	var tiles []tile
	for _, j := range jobs {
		cut := cutIntoTiles[float32]
		if j.Float64 {
			cut = cutIntoTiles[float64]
		}
		more, err := cut(j, ceilDiv(runs, b.Threads.Count()))
		if err != nil {
			return err
		}
		tiles = append(tiles, more...)
	}
	workers := make([]worker, min(b.Threads.Count(), len(tiles)))
	for i := range workers {
		workers[i].team = parallel.NewTeam(b.Threads.Among(len(tiles)))
		defer workers[i].team.Close()
	}
	return b.Threads.Try(len(tiles), func(worker, i int) error { return tiles[i](ctx, &workers[worker]) })
}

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

func cutIntoTiles[T simd.Float](given *program.Job, runsPerThread int) ([]tile, error) {
	j := &job[T]{Job: given, sets: map[*program.Set]*set[T]{}}
	// With the full batch a tile has one set, and with mini-batches one number of steps.
	var groups [][]int
	groupOf, mostSamples := map[any]int{}, 0
	for i, r := range given.Runs {
		if j.sets[r.Set] == nil {
			j.sets[r.Set], mostSamples = &set[T]{}, max(mostSamples, r.Set.Samples)
		}
		j.sets[r.Set].users.Add(1)
		var key any = r.Set
		if given.Program.Batch > 0 {
			key = given.Program.Steps(r)
		}
		if _, ok := groupOf[key]; !ok {
			groupOf[key], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[key]] = append(groups[groupOf[key]], i)
	}
	p, sweep := given.Program, given.Program.Step.Sweep
	if len(sweep) == 0 {
		sweep = slices.Concat(p.Start.Sweep, p.Measure.Sweep)
	}
	j.plan, j.setup = newPlan(p, sweep, simd.SizeOf[T](), mostSamples), newPlan(p, p.Setup.Sweep, simd.SizeOf[T](), mostSamples)
	var err error
	if j.shared, err = sharedViews[T](j.plan, given.Shared); err != nil {
		return nil, err
	}
	var tiles []tile
	size := min(j.tileSize(), runsPerThread)
	for _, group := range groups {
		for runs := range slices.Chunk(group, ceilDiv(len(group), ceilDiv(len(group), size))) {
			tiles = append(tiles, func(ctx context.Context, w *worker) error { return j.trainerOn(w, len(runs)).train(ctx, runs) })
		}
	}
	return tiles, nil
}

// sharedViews loads the Shared inputs, and computes the other Shared buffers.
func sharedViews[T simd.Float](p *plan, inputs map[string][]float64) ([]view[T], error) {
	views := make([]view[T], len(p.Buffers))
	for _, b := range p.Buffers {
		if b.Storage != program.Shared {
			continue
		}
		values := b.Values
		if b.Name != "" {
			if values = inputs[b.Name]; len(values) != b.Shape.Size() {
				return nil, fmt.Errorf("input %s has %d values, expected %d", b.Name, len(values), b.Shape.Size())
			}
		}
		views[b.ID] = viewOfTable[T](newTable[T](b.Shape))
		views[b.ID].write(b.Shape, 0, values)
	}
	newMachine(p, views, 1, nil).bind(program.Stage{Before: p.Setup.Before}).run()
	return views, nil
}

// setViews gives a set's PerSet buffers, by running the bound Setup.Sweep.
func setViews[T simd.Float](setup *stage[T], s *program.Set) ([]view[T], []*program.Table) {
	views, tables := make([]view[T], len(setup.Buffers)), make([]*program.Table, len(setup.Buffers))
	for _, b := range setup.Buffers {
		if b.Storage == program.PerSet {
			if tables[b.ID] = s.Inputs[b.Name]; b.Name == "" {
				tables[b.ID] = newTable[T](b.Shape.With(s.Samples))
			}
			views[b.ID] = viewOfTable[T](tables[b.ID])
		}
	}
	setup.place(views, s.Samples)
	setup.run()
	for _, b := range setup.Buffers {
		if b.Storage == program.PerSet && setup.flips(b, s.Samples) {
			v, size := &views[b.ID], b.Shape.With(s.Samples)
			flipped := viewOfTable[T](newTable[T](size.Flipped(true)))
			simd.Transpose(flipped.matrix(size.Flipped(true), 0), v.matrix(size, 0))
			v.flipped, v.flippedRow = flipped.data, flipped.row
		}
	}
	return views, tables
}
