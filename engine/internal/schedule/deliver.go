package schedule

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// deliver maps each run back to the features and hands it over. It gives the share of the wall time
// that mapping back took.
func (b batch) deliver(ctx context.Context, each func(int, *Result) error) (time.Duration, error) {
	unmapped := map[*workspace]*atomic.Int64{}
	for _, w := range b.workspaces() {
		unmapped[w] = new(atomic.Int64)
	}
	for _, r := range b.runs {
		unmapped[r.workspace].Add(1)
		if r == r.workspace.runs[len(r.workspace.runs)-1] {
			r.workspace.space.DropTable()
		}
	}
	var mapping, busy atomic.Int64 // nanoseconds, over all threads
	began, threads, groups := time.Now(), b.options.Threads, b.groups()
	err := threads.Try(len(groups), func(_, g int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		runs, groupBegan := groups[g], time.Now()
		defer func() { busy.Add(int64(time.Since(groupBegan))) }()
		results := b.mapBack(runs, threads.Among(len(groups)))
		if w := runs[0].workspace; unmapped[w].Add(-int64(len(runs))) == 0 {
			w.release()
		}
		mapping.Add(int64(time.Since(groupBegan)))
		for i, r := range runs {
			if err := each(r.number, results[i]); err != nil {
				return err
			}
			r.trained = program.Result{}
			results[i].release()
			results[i] = nil
		}
		return nil
	})
	share := float64(mapping.Load()) / float64(max(busy.Load(), 1))
	return time.Duration(share * float64(time.Since(began))), err
}

// release frees what a batch has cached in the workspace, and the space too if no later batch trains in it.
func (w *workspace) release() {
	w.space.Release()
	if w.space.Table == nil {
		w.space = nil
	}
}

// groups gathers small runs of one workspace, whose prototypes can go back to the features in one product.
func (b batch) groups() (groups [][]*plannedRun) {
	const enoughRows = 24
	rows := 0
	for i, r := range b.runs {
		if i == 0 || r.workspace != b.runs[i-1].workspace || rows >= enoughRows || !r.workspace.space.Reduced() {
			groups = append(groups, nil)
			rows = 0
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], r)
		rows += len(r.training.Classes) + r.training.Matrices()*r.rank
	}
	return groups
}

// mapBack takes the results of a group back to the features.
func (s *Scheduler) mapBack(runs []*plannedRun, threads parallel.Threads) (results []*Result) {
	var stacked []float64
	for _, r := range runs {
		stacked = append(stacked, r.trained.Outputs[0]...)
	}
	prototypes := runs[0].workspace.space.Points(threads, dense.Of(stacked, runs[0].training.Features))
	first := 0
	for _, r := range runs {
		own := prototypes.Block(first, 0, len(r.training.Classes), prototypes.Cols)
		results = append(results, s.newResult(r, own, threads))
		first += own.Rows
	}
	return results
}

// omega takes the trained matrices, without their rows of padding, back to the features.
func (r *plannedRun) omega(trained []float64, threads parallel.Threads) dense.Matrix {
	cols := r.training.Features
	var unpadded []float64
	for matrix := range slices.Chunk(trained, r.training.Rank*cols) {
		unpadded = append(unpadded, matrix[:r.rank*cols]...)
	}
	return r.workspace.space.Projection(threads, dense.Of(unpadded, cols))
}
