package schedule

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

// deliver hands each run's result over. It gives the share of the wall time that mapping back took.
func (b batch) deliver(ctx context.Context, each func(int, *Result) error) (time.Duration, error) {
	waiting, ending := map[*workspace]*atomic.Int64{}, map[*workspace]bool{}
	for _, w := range b.workspaces() {
		waiting[w] = new(atomic.Int64)
	}
	for _, r := range b.runs {
		w := r.workspace
		waiting[w].Add(1)
		ending[w] = r == w.runs[len(w.runs)-1]
		if ending[w] && !w.space.Reduced() { // only a reduced table serves for predicting
			w.space.DropTable()
		}
	}
	var mapping, busy atomic.Int64 // nanoseconds, over all threads
	began, threads := time.Now(), b.options.Threads
	err := threads.Try(len(b.runs), func(_, i int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		r, runBegan := b.runs[i], time.Now()
		result := b.newResult(r, threads.Among(len(b.runs)))
		r.trained = program.Result{}
		if err := each(r.number, result); err != nil {
			return err
		}
		result.release()
		if w := r.workspace; waiting[w].Add(-1) == 0 {
			w.release(ending[w])
		}
		mapping.Add(int64(result.mapping))
		busy.Add(int64(time.Since(runBegan)))
		return nil
	})
	share := float64(mapping.Load()) / float64(max(busy.Load(), 1))
	return time.Duration(share * float64(time.Since(began))), err
}

// release frees what a batch has cached in the workspace, and the space too if no later batch trains in it.
func (w *workspace) release(forGood bool) {
	w.space.Release()
	if !forGood {
		return
	}
	if w.space.Table != nil {
		w.space.DropTable()
	}
	w.space = nil
}
