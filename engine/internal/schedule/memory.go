package schedule

import (
	"fmt"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// cutIntoBatches fills each batch up to a size that keeps a device busy, within the memory.
func (s *Scheduler) cutIntoBatches(runs []*plannedRun) ([]batch, error) {
	limit := s.memory()
	enough := int64(256 << 20)
	if !s.onCPU() {
		enough *= 16
	}
	var batches []batch
	var filled int64
	for _, first := range runs {
		w := first.workspace
		if first != w.runs[0] {
			continue
		}
		table := w.bytes()
		for i, r := range w.runs {
			kept, working := r.bytes()
			if need := table + kept + working; need > limit {
				return nil, usage.Errorf("one run needs about %s of memory, and %s is available: "+
					"lower {rank} or {prototypes}, or bin the features", formatBytes(need), formatBytes(limit))
			}
			if i == 0 {
				kept += table
			}
			running := int64(s.options.Threads.Count()) * working
			if len(batches) == 0 || filled+kept > min(max(enough, 2*table), limit-running) {
				batches = append(batches, batch{Scheduler: s})
				filled = 0
			}
			last := &batches[len(batches)-1]
			last.runs = append(last.runs, r)
			filled += kept
		}
	}
	return batches, nil
}

var machineMemory = sync.OnceValue(func() int64 {
	bytes, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return 1 << 62
	}
	return int64(min(bytes, 1<<62))
})

// memory is the most bytes that runs may take.
func (s *Scheduler) memory() int64 {
	if s.options.Memory > 0 {
		return s.options.Memory
	}
	return machineMemory() / 4 * 3
}

func elementBytes(float64s bool) int64 {
	if float64s {
		return 8
	}
	return 4
}

// size estimates, before there is a space, the table's columns and the rows of all parameters.
func (r *plannedRun) size() (cols, rows int) {
	cols = r.workspace.preparation.samples.Features
	if r.workspace.recipe.Reduce {
		cols = min(cols, r.workspace.fitted)
	}
	return cols, len(r.training.Classes) + r.training.Matrices()*r.rankFor(min(cols, len(r.Train)))
}

// operations estimates the arithmetic of the whole run.
func (r *plannedRun) operations() float64 {
	cols, rows := r.size()
	perEntry := 4.0 // a product forward, and one back
	if r.training.Batch > 0 {
		perEntry += 40 / float64(r.training.Batch) // each step goes over the parameters several times
	}
	return perEntry * float64(rows) * float64(cols+20) * float64(len(r.Train)) * float64(r.steps())
}

// bytes estimates what a workspace holds while its runs train.
func (w *workspace) bytes() int64 {
	cols, _ := w.runs[0].size()
	rows, features := int64(len(w.rows)), int64(w.preparation.samples.Features)
	bytes := rows * int64(cols+16) * elementBytes(w.recipe.Float64)
	switch side := min(rows, features); {
	case !w.recipe.Rotatable:
		bytes *= 2 // powers of the samples
	case w.recipe.Whiten || w.recipe.FindSpan || w.recipe.Reduce && side == rows:
		bytes += 16 * side * side // a Gram matrix and its factor
	}
	return bytes + 16*features
}

// optimizerCopies counts the states of a parameter's size that an optimiser keeps beyond the usual ones.
var optimizerCopies = map[graph.Optimizer]int64{graph.LBFGS: 24, graph.Waypoint: 14, graph.Adam: 8}

// bytes estimates what a run's result takes until it is delivered, and what it needs meanwhile.
func (r *plannedRun) bytes() (kept, working int64) {
	const usualCopies = 6
	cols, rows := r.size()
	parameters := int64(rows) * int64(cols)
	states := parameters * (usualCopies + optimizerCopies[r.training.Optimizer]) * elementBytes(r.training.Float64)
	mappedBack := 16 * int64(rows) * int64(r.workspace.preparation.samples.Features)
	return 8*parameters + 4*int64(len(r.Train)) + 2048, states + mappedBack
}

func formatBytes(n int64) string {
	if n < 1e9 {
		return fmt.Sprintf("%.1f MB", float64(n)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(n)/1e9)
}
