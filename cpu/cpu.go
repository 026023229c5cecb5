// Package cpu runs lowered programs on all cores, without cgo.
//
// A core takes a tile of runs through all their epochs, so that they stay in its cache. Where there
// are fewer tiles than cores, the cores share out a tile's samples. Neither changes a single bit of
// the result.
package cpu

import (
	"context"
	"slices"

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
	// trainers holds a *trainer for each size of tile that the last job has had, in either precision.
	job      *program.Job
	trainers map[int]any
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

// cutIntoTiles makes tiles of about equal size, and of no more runs than a thread's share.
func cutIntoTiles[T simd.Float](given *program.Job, runsPerThread int) ([]tile, error) {
	j, err := newJob[T](given)
	if err != nil {
		return nil, err
	}
	var tiles []tile
	size := min(j.tileSize(), runsPerThread)
	for _, group := range tileGroups(given) {
		for runs := range slices.Chunk(group, ceilDiv(len(group), ceilDiv(len(group), size))) {
			tiles = append(tiles, func(ctx context.Context, w *worker) error {
				return j.train(ctx, w, runs)
			})
		}
	}
	return tiles, nil
}

// tileGroups lists the runs that may share a tile: with the full batch those of one set, and with
// mini-batches those of one number of steps.
func tileGroups(j *program.Job) (groups [][]int) {
	groupOf := map[any]int{}
	for i, r := range j.Runs {
		var key any = r.Set
		if j.Program.Batch > 0 {
			key = j.Program.Steps(r)
		}
		if _, ok := groupOf[key]; !ok {
			groupOf[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[groupOf[key]] = append(groups[groupOf[key]], i)
	}
	return groups
}
