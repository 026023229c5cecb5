package program

import (
	"context"
	"math/bits"
)

// Backend runs programs on a device.
type Backend interface {
	// Name is "cpu" or "cuda".
	Name() string
	// Run takes every run of the jobs through its epochs. It returns the first error of a callback,
	// or the context's. A run that turns to NaN is no error, and does not touch the others.
	Run(ctx context.Context, jobs ...*Job) error
}

// Foresee tells a back end of jobs that will probably come, so that one with a compiler can start that. It reads only
// their programs and precisions, and the numbers of samples in their runs.
func Foresee(ctx context.Context, b Backend, jobs ...*Job) {
	if compiling, ok := b.(interface {
		Foresee(context.Context, ...*Job)
	}); ok {
		compiling.Foresee(ctx, jobs...)
	}
}

// Job is a batch of runs of one program. Matrices are given row by row, without padding. The
// callbacks may be called from several goroutines at once, and for the runs in any order.
type Job struct {
	Program *Program
	// Float64 selects the precision, which the sets' tables have too. The default is float32.
	Float64 bool
	// Shared gives the Shared inputs by name.
	Shared map[string][]float64
	// SharedTables gives those that are too large to copy, in place of that. Back ends only read them.
	SharedTables map[string]*Table
	// Into, if set, takes the first Output of a job's only run, and may be worked in. The Result then has nil for it.
	Into   *Table
	Runs   []Run
	Epochs int
	// Checkpoints are the rising numbers of epochs after which Measure runs. The last is Epochs.
	Checkpoints []int
	// Load gives a run's PerRun inputs by name. One that is left out is 0. It gives the same when
	// it is called again.
	Load func(run int) (map[string][]float64, error)
	// Finish takes a run's result, once, and may keep it.
	Finish func(run int, result Result) error
	// Progress, if set, is told now and then how many more epochs of single runs are done or
	// skipped. They add up to Epochs × len(Runs).
	Progress func(epochs int)
}

// Set is the samples that one or more runs work on. Runs share a set by pointing to the same one.
type Set struct {
	Samples int
	// Learnt, if not 0, says that only so many samples have any weight in Start and Step. The others are
	// there for Measure, from AfterLearnt on. The CPU then gives every bit as it would without them, but for
	// what they add to the Traces. Other back ends may sum in another order.
	Learnt int
	// Inputs gives the PerSet inputs by name. Back ends only read them.
	Inputs map[string]*Table
}

// AfterLearnt gives the place of the first sample that follows so many learnt ones. Any between are padding.
func AfterLearnt(learnt int) int {
	return (learnt + SampleAlignment - 1) / SampleAlignment * SampleAlignment
}

// SampleAlignment is what a back end's chunks of samples may need to start at multiples of.
const SampleAlignment = 16

// Run is one model's place in a job.
type Run struct {
	Set *Set
	// Train lists the samples that mini-batches are drawn from. The full batch is the whole set.
	Train []int32
	// Seed decides the order of the mini-batches.
	Seed uint64
}

// Result is what a run ends with.
type Result struct {
	// Traces holds the program's Traces for each checkpoint.
	Traces [][]float64
	// Outputs holds the program's Outputs.
	Outputs [][]float64
}

// Steps gives the number of steps in an epoch of the run.
func (p *Program) Steps(r Run) int {
	if p.Batch == 0 {
		return 1
	}
	return (len(r.Train) + p.Batch - 1) / p.Batch
}

// Shuffle rearranges order for an epoch (0, 1, …). It starts as a copy of Train, and is shuffled
// further before each epoch, alike on every device: Fisher-Yates, driven by SplitMix64.
func (r Run) Shuffle(order []int32, epoch int) {
	const golden = 0x9e3779b97f4a7c15
	state := mix(r.Seed + golden*uint64(epoch+1))
	for i := len(order) - 1; i > 0; i-- {
		state += golden
		j, _ := bits.Mul64(mix(state), uint64(i+1))
		order[i], order[j] = order[j], order[i]
	}
}

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Once gives a job for a program without steps, which takes each run from its inputs straight to its Outputs.
func Once(p *Program, float64s bool, sets []*Set, load func(run int) map[string][]float64,
	finish func(run int, outputs [][]float64) error,
) *Job {
	job := &Job{
		Program: p, Float64: float64s, Checkpoints: []int{0},
		Load:   func(run int) (map[string][]float64, error) { return load(run), nil },
		Finish: func(run int, r Result) error { return finish(run, r.Outputs) },
	}
	for _, set := range sets {
		job.Runs = append(job.Runs, Run{Set: set})
	}
	return job
}
