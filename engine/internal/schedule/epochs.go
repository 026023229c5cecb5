package schedule

import (
	"slices"
	"sync"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

// mostDoublings limits how far a run goes on past its usual epochs.
const mostDoublings = 4

// firstReview is the epoch at which the run may first decide that it has had enough, or 0 if its epochs are fixed.
func (r *plannedRun) firstReview() int { return r.Config.FirstReview() }

// usualEpochs gives the moves that were asked for, or else those that most runs end with.
func (r *plannedRun) usualEpochs() int { return max(r.Config.Epochs, r.firstReview()) }

// stepsFor gives the epochs that the program must take for so many moves.
func (r *plannedRun) stepsFor(moves int) int {
	if moves > 0 && r.training.LooksAhead() {
		return moves + 1
	}
	return moves
}

// steps gives the epochs that the program is expected to take.
func (r *plannedRun) steps() int { return r.stepsFor(r.usualEpochs()) }

// measuredEpochs lists the moves after which a run is measured. They lie closer early on, where curves are steep.
// A run that reaches its limit has been measured halfway there.
func (r *plannedRun) measuredEpochs() (list []int) {
	const points, halfway = 10, 7
	usual := r.usualEpochs()
	for i := range points + 1 {
		switch {
		case i == halfway && (r.Curve || r.firstReview() == 0):
			list = append(list, (usual+1)/2)
		case i == 0 || i == points || r.Curve:
			list = append(list, (usual*i*i+points*points-1)/(points*points))
		}
	}
	if r.firstReview() > 0 {
		for i := range mostDoublings {
			list = append(list, usual<<(i+1))
		}
	}
	return slices.Compact(list)
}

func (r *plannedRun) checkpoints() (list []int) {
	for _, moves := range r.measuredEpochs() {
		list = append(list, r.stepsFor(moves))
	}
	return list
}

// reportProgress has a job count the epochs that its runs are expected to take. Its limit may be far above those.
func reportProgress(job *program.Job, expected int, report func(epochs int)) {
	var mu sync.Mutex
	told, finished, reported := 0, 0, 0
	update := func(epochs, runs int) {
		mu.Lock()
		defer mu.Unlock()
		told, finished = told+epochs, finished+runs
		underWay := min(max(told-finished*job.Epochs, 0), (len(job.Runs)-finished)*expected)
		if done := finished*expected + underWay; done > reported {
			report(done - reported)
			reported = done
		}
	}
	finish := job.Finish
	job.Progress = func(epochs int) { update(epochs, 0) }
	job.Finish = func(run int, result program.Result) error {
		update(0, 1)
		return finish(run, result)
	}
}
