package schedule

import (
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/memory"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// cutIntoBatches fills each batch up to a size that keeps a device busy, within the memory.
func (s *Scheduler) cutIntoBatches(runs []*plannedRun) []batch {
	limit, enough := s.memory(), s.enough()
	var batches []batch
	var filled int64
	inBatch := 0 // runs
	for _, first := range runs {
		w := first.workspace
		if first != w.runs[0] {
			continue
		}
		table := w.bytes()
		for i, r := range w.runs {
			kept := r.keptBytes
			if i == 0 {
				kept += table
			}
			running := int64(min(s.options.Threads.Count(), inBatch+1)) * r.workingBytes
			wanted := max(enough, 2*table)
			if i == 0 && inBatch < s.options.Threads.Count() { // a thread would stand idle
				wanted = limit
			}
			if len(batches) == 0 || filled+kept > min(wanted, limit-running) {
				batches = append(batches, batch{Scheduler: s})
				filled, inBatch = 0, 0
			}
			last := &batches[len(batches)-1]
			last.runs = append(last.runs, r)
			filled += kept
			inBatch++
		}
	}
	return batches
}

// enough is the bytes of a batch that keep the device busy.
func (s *Scheduler) enough() int64 {
	if s.Device() == "cuda" {
		return min(4<<30, s.memory())
	}
	return min(int64(s.options.Threads.Count()+2)*(16<<20), s.memory())
}

func (s *Scheduler) setBudget() {
	// One run's garbage is still there when the next allocates, and the gaps that it leaves need not fit.
	// Those cost the machine nothing, but they count against a limit on the address space.
	s.budget = min(memory.Budget(s.options.Memory), memory.Headroom()/8*3)
	s.room = max(s.budget, memory.Budget(0))
}

// memory is the most bytes that runs may take.
func (s *Scheduler) memory() int64 { return min(s.budget, s.room-s.storedBytes) }

// admit estimates a run's memory, and refuses it if it wouldn't fit even alone.
func (s *Scheduler) admit(r *plannedRun) error {
	r.keptBytes, r.workingBytes = r.bytes()
	need := r.workspace.bytes() + r.keptBytes + r.workingBytes
	if need <= s.memory() {
		return nil
	}
	return usage.Errorf("one run, with %d prototypes for %d samples of %d features, needs about %s of memory, "+
		"and %s is available: lower {prototypes}, {rank} or {batch-size}, or bin the features",
		len(r.training.Classes), len(r.Train), r.workspace.preparation.samples.Features,
		memory.Format(need), memory.Format(s.memory()))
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
	training := perEntry * float64(rows) * float64(cols+20) * float64(len(r.Train)) * float64(r.steps())
	return training + r.workspace.operations()/float64(len(r.workspace.runs))
}

// operations estimates the arithmetic of the programs that make the space. One in float64 counts as two.
func (w *workspace) operations() float64 {
	const perValue = 100 // to standardise it
	rows, features := float64(len(w.rows)+len(w.scored)), w.preparation.samples.Features
	switch fitted := float64(w.fitted); {
	case w.recipe.InSpan(w.fitted, features):
		return (2*fitted*(2*rows-fitted) + perValue*rows) * float64(features)
	case w.recipe.Defers(w.fitted, features):
		return fitted * float64(features) * float64(features)
	}
	return 0
}

// bytes estimates what a workspace holds while its runs train.
func (w *workspace) bytes() int64 {
	cols, _ := w.runs[0].size()
	rows, features := int64(len(w.rows)), int64(w.preparation.samples.Features)
	bytes := rows * int64(cols+16) * elementBytes(w.recipe.Float64)
	if !w.recipe.Rotatable {
		bytes *= 2 // powers of the samples
	}
	side := w.gramSide()
	bytes += 8 * int64(len(w.scored)) * side
	return bytes + 16*side*side + 40*features // a span and a whitening, and the moments
}

// gramSide is the rows of the workspace's Gram matrix or covariance, or 0 if it needs none.
func (w *workspace) gramSide() int64 {
	features := w.preparation.samples.Features
	if w.recipe.InSpan(w.fitted, features) || w.recipe.Rotatable && (w.recipe.Whiten || w.recipe.FindSpan) {
		return int64(min(w.fitted, features))
	}
	return 0
}

// buildingBytes estimates what a workspace needs beyond its bytes while it is built, or maps runs back.
func (w *workspace) buildingBytes() int64 {
	side, features := w.gramSide(), w.preparation.samples.Features
	if w.recipe.InSpan(w.fitted, features) {
		return 40*side*side + 8*int64(len(w.rows)+len(w.scored))*int64(features+2*min(features, 768))
	}
	return 16 * side * side
}

// optimizerCopies counts the states of a parameter's size that an optimiser keeps beyond the usual ones.
var optimizerCopies = map[graph.Optimizer]int64{graph.LBFGS: 24, graph.Waypoint: 14, graph.Adam: 8}

// bytes estimates what a run's result takes until it is delivered, and what it needs meanwhile.
func (r *plannedRun) bytes() (kept, working int64) {
	const usualCopies, lanes = 10, 8
	cols, rows := r.size()
	padded := float64(rows) * float64(program.Stride(cols, lanes)+lanes)
	states := padded * float64((usualCopies+optimizerCopies[r.training.Optimizer])*elementBytes(r.training.Float64))
	mappedBack := 32 * float64(rows) * float64(r.workspace.preparation.samples.Features)
	parameters := 8 * float64(rows) * float64(cols)
	return bounded(parameters) + 4*int64(len(r.Train)) + 2048,
		bounded(states+mappedBack+r.bytesBySample()) + r.workspace.buildingBytes()
}

// bounded keeps an absurd size within the range that sums of sizes need.
func bounded(bytes float64) int64 { return int64(min(bytes, memory.Unlimited>>16)) }

// bytesBySample estimates what a run needs for each sample and prototype.
func (r *plannedRun) bytesBySample() float64 {
	// A sweep has so many buffers of distances, each for so many samples at a time over all its parts.
	const buffers, swept = 4, 512
	cols, _ := r.size()
	samples, prototypes := float64(len(r.workspace.rows)), float64(len(r.training.Classes))
	rank, element := 0.0, float64(elementBytes(r.training.Float64))
	if r.training.Metric.HasMatrix() {
		rank = float64(r.rankFor(min(cols, len(r.Train))))
	}
	distances := prototypes + rank
	if r.training.Metric == graph.LocalMatrices {
		distances = prototypes * (1 + rank)
	}
	sweeps := buffers * distances * (min(samples, swept) + float64(r.training.Batch)) * element
	classMasks := prototypes * samples * element
	start := (prototypes + rank) * samples * (8 + element) // combinations of the rows, in both precisions
	scores := 8 * float64(len(r.counts)) * samples
	return sweeps + classMasks + start + scores
}
