package cpu_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

func eachLevel(t *testing.T, test func(*testing.T)) {
	defer func(level string) { _ = simd.Use(level) }(simd.Level())
	for _, level := range simd.Levels() {
		if err := simd.Use(level); err != nil {
			t.Fatal(err)
		}
		t.Run(level, test)
	}
}

func run(t *testing.T, training check.Training, backend cpu.Backend) []program.Result {
	t.Helper()
	results, err := training.Run(t.Context(), backend)
	if err != nil {
		t.Fatal(training.Name, err)
	}
	return results
}

func TestGradientsAtOddSizes(t *testing.T) {
	sizes := []check.Size{
		check.Usual,
		{Samples: 1, Features: 1, Classes: 2, PerClass: 1, Rank: 1},
		{Samples: 7, Features: 9, Classes: 2, PerClass: 1, Rank: 1},
		{Samples: 17, Features: 65, Classes: 7, PerClass: 1, Rank: 7},
		{Samples: 129, Features: 15, Classes: 2, PerClass: 2, Rank: 3},
		{Samples: 15, Features: 1025, Classes: 2, PerClass: 1, Rank: 2},
		{Samples: 2100, Features: 4, Classes: 2, PerClass: 1, Rank: 2},
	}
	eachLevel(t, func(t *testing.T) {
		for i, size := range sizes {
			for j, p := range append(check.Problems(size, true, 1), check.Problems(size, false, 1)...) {
				// With one feature all divergences are 0, and a metric has no effect.
				plain := p.Model.Distance == graph.Euclidean && p.Model.Metric == graph.Plain
				if size.Features == 1 && !plain || i > 4 && j%3 != i%3 {
					continue
				}
				if v, err := p.Check(t.Context(), cpu.Backend{}); err != nil || !v.OK {
					t.Errorf("%+v: %+v, %v", size, v, err)
				}
			}
		}
	})
}

func TestEveryOptimizerLowersEveryCost(t *testing.T) {
	for shift := range 7 {
		for _, training := range check.Trainings(check.Usual, shift%2 == 0, shift) {
			for _, r := range run(t, training, cpu.Backend{}) {
				first, last := r.Traces[0][graph.TraceCost], r.Traces[2][graph.TraceCost]
				if training.Cost != graph.LVQ1 && !(last < first) {
					t.Errorf("%s: the cost went from %v to %v", training.Name, first, last)
				}
			}
		}
	}
}

func TestARunInABatchEqualsTheRunAlone(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for _, training := range check.Trainings(check.Usual, true, 0) {
			together := run(t, training, cpu.Backend{Threads: 1})
			for _, number := range training.Runs {
				training.Runs = []int{number}
				if alone := run(t, training, cpu.Backend{})[0]; !reflect.DeepEqual(alone, together[number]) {
					t.Errorf("%s, run %d: off by %g", training.Name, number, check.Difference(alone, together[number]))
				}
			}
		}
	})
}

// countdown is a program whose runs step for as long as they are told, and are wrong if they go on.
func countdown() (p *program.Program) {
	op.Build(2, func(g *op.Graph) {
		left, done, total := g.Input("left", 1, 1), g.Input("done", 1, 1), g.Input("total", 2, 3)
		p = program.Lower(program.Spec{
			Steps: []program.Assignment{
				{State: left, Value: left.Shift(-1)},
				{State: done, Value: left.AtMost(g.Number(1))},
				{State: total, Value: total.Add(left)},
			},
			Done: done, Traces: []op.Expr{left.Scale(2)}, Outputs: []op.Expr{total},
		})
	})
	return p
}

func TestARunThatIsDoneTakesNoFurtherStep(t *testing.T) {
	const epochs = 12
	p, set := countdown(), &program.Set{Samples: 1}
	for seed := range uint64(30) {
		rng, told := rand.New(rand.NewPCG(seed, 1)), 0
		job := &program.Job{Program: p, Epochs: epochs, Checkpoints: []int{0, 1, 5, epochs}}
		var lengths []float64
		for range 1 + rng.IntN(9) {
			job.Runs, lengths = append(job.Runs, program.Run{Set: set}), append(lengths, float64(1+rng.IntN(epochs+3)))
		}
		got := make([]program.Result, len(lengths))
		job.Load = func(run int) (map[string][]float64, error) { return map[string][]float64{"left": {lengths[run]}}, nil }
		job.Finish = func(run int, r program.Result) error {
			got[run] = r
			return nil
		}
		job.Progress = func(epochs int) { told += epochs }
		if err := (cpu.Backend{Threads: 1}).Run(t.Context(), job); err != nil || told != epochs*len(lengths) {
			t.Fatalf("seed %d: told of %d epochs, %v", seed, told, err)
		}
		for run, n := range lengths {
			left := max(n-epochs, 0)
			want := program.Result{Outputs: [][]float64{slices.Repeat([]float64{(n*(n+1) - left*(left+1)) / 2}, 6)}}
			for _, checkpoint := range job.Checkpoints {
				want.Traces = append(want.Traces, []float64{2 * max(n-float64(checkpoint), 0)})
			}
			if !reflect.DeepEqual(got[run], want) {
				t.Errorf("seed %d, run %d of %v: got %v, want %v", seed, run, lengths, got[run], want)
			}
		}
	}
}

func TestRunsThatEndAtDifferentTimesEqualTheRunsAlone(t *testing.T) {
	for _, training := range check.Trainings(check.Usual, false, 0)[:8] {
		if training.Program().Done == nil {
			continue
		}
		training.Epochs, training.Runs = 200, []int{0, 1, 2, 5}
		together := run(t, training, cpu.Backend{Threads: 1})
		for i, number := range training.Runs {
			training.Runs = []int{number}
			if alone := run(t, training, cpu.Backend{})[0]; !reflect.DeepEqual(alone, together[i]) {
				t.Errorf("%s, run %d: off by %g", training.Name, number, check.Difference(alone, together[i]))
			}
		}
	}
}

// wide has runs that train alone, and whose matrices have padded rows.
func wide(name string, float64s bool) check.Training {
	size := check.Size{Samples: 50, Features: 37, Classes: 3, PerClass: 1, Rank: 37}
	return check.NewTraining(name, size, float64s, graph.Training{Optimizer: graph.LBFGS})
}

func TestPaddingReachesNoSum(t *testing.T) {
	want := map[string]program.Result{}
	eachLevel(t, func(t *testing.T) {
		for _, p := range check.Problems(check.Usual, true, 1) {
			if !p.Model.Metric.HasMatrix() {
				continue
			}
			training := wide(p.Name, true)
			training.Runs, training.Epochs = []int{0, 0, 0}, 4
			job, results := training.Job()
			load := job.Load
			job.Load = func(run int) (map[string][]float64, error) {
				inputs, err := load(run)
				if run == 1 {
					inputs[graph.Omega] = slices.Repeat([]float64{math.NaN()}, len(inputs[graph.Omega]))
				}
				return inputs, err
			}
			if err := (cpu.Backend{Threads: 1}).Run(t.Context(), job); err != nil {
				t.Fatal(err)
			}
			if !reflect.DeepEqual(results[2], results[0]) {
				t.Errorf("%s: after a run of NaN, off by %g", p.Name, check.Difference(results[2], results[0]))
			}
			// Instruction sets pad differently.
			if other, ok := want[p.Name]; ok && !(check.Difference(results[0], other) <= 1e-6) {
				t.Errorf("%s: off by %g", p.Name, check.Difference(results[0], other))
			}
			want[p.Name] = results[0]
		}
	})
}

func TestLeanProgramsGiveTheSame(t *testing.T) {
	for shift := range 4 {
		for _, training := range check.Trainings(check.Usual, true, shift) {
			want := run(t, training, cpu.Backend{})[4]
			training.Recompute = true
			if d := check.Difference(run(t, training, cpu.Backend{})[4], want); !(d <= 1e-9) {
				t.Errorf("%s: off by %g", training.Name, d)
			}
		}
	}
}

func TestInstructionSetsAgree(t *testing.T) {
	want := map[string][]program.Result{}
	eachLevel(t, func(t *testing.T) {
		for _, training := range check.Trainings(check.Usual, true, 1) {
			got := run(t, training, cpu.Backend{})
			for i, r := range want[training.Name] {
				if d := check.Difference(got[i], r); !(d <= 1e-6) {
					t.Errorf("%s: off by %g", training.Name, d)
				}
			}
			want[training.Name] = got
		}
	})
}

// large has enough samples for a sweep to be cut into parts.
func large(shift int) check.Training {
	const gmlvq = 20
	size := check.Size{Samples: 2500, Features: 200, Classes: 2, PerClass: 1, Rank: 32}
	training := check.Trainings(size, false, shift)[gmlvq]
	training.Runs, training.Epochs = []int{0}, 3
	return training
}

func TestThreadsChangeNoBit(t *testing.T) {
	training := large(1)
	want := run(t, training, cpu.Backend{Threads: 1})
	if got := run(t, training, cpu.Backend{Threads: 5}); !reflect.DeepEqual(got, want) {
		t.Errorf("off by %g", check.Difference(got[0], want[0]))
	}
	p := check.Problems(check.Size{Samples: 1300, Features: 200, Classes: 2, PerClass: 1, Rank: 40}, true, 1)[20]
	if v, err := p.Check(t.Context(), cpu.Backend{Threads: 3}); err != nil || !v.OK {
		t.Errorf("a sweep in parts: %+v, %v", v, err)
	}
}

func TestTheLoopAllocatesNothing(t *testing.T) {
	for _, training := range append(check.Trainings(check.Usual, false, 0), large(2)) {
		allocations := func(epochs int) float64 {
			training.Epochs = epochs
			job, _ := training.Job()
			return testing.AllocsPerRun(2, func() { _ = cpu.Backend{Threads: 2}.Run(t.Context(), job) })
		}
		if len(training.Runs) > 1 {
			training.Runs = []int{0}
		}
		// Starting a thread may allocate, or may not.
		if few, many := allocations(2), allocations(22); many > few+10 {
			t.Errorf("%s: %v allocations in 2 epochs, %v in 22", training.Name, few, many)
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	training := check.Trainings(check.Usual, false, 0)[0]
	training.Epochs = 500
	job, _ := training.Job()
	var told atomic.Int64
	job.Progress = func(epochs int) { told.Add(int64(epochs)) }
	if err := (cpu.Backend{}).Run(t.Context(), job); err != nil || told.Load() != 2500 {
		t.Errorf("told of %d epochs, %v", told.Load(), err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	job.Progress = func(int) { cancel() }
	if err := (cpu.Backend{}).Run(ctx, job); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled, it gave %v", err)
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	for name, spoil := range map[string]func(*program.Job){
		"a callback": func(j *program.Job) { j.Finish = func(int, program.Result) error { panic("spoilt") } },
		"no program": func(j *program.Job) { j.Program = nil },
		"a short table": func(j *program.Job) {
			table := j.Runs[0].Set.Inputs[graph.Samples]
			table.F32 = table.F32[: len(table.F32)/2 : len(table.F32)/2]
		},
	} {
		// The threads share out the first's runs, and the second's samples.
		for _, training := range []check.Training{check.Trainings(check.Usual, false, 0)[0], large(1)} {
			job, _ := training.Job()
			spoil(job)
			err := cpu.Backend{Threads: 4}.Run(t.Context(), job)
			if _, ok := errors.AsType[*parallel.Panic](err); !ok {
				t.Errorf("%s, %s: got %v", name, training.Name, err)
			}
		}
	}
}

func ExampleBackend() {
	results, _ := check.Trainings(check.Usual, true, 0)[0].Run(context.Background(), cpu.Backend{})
	traces := results[0].Traces
	fmt.Println(traces[len(traces)-1][graph.TraceCost] < traces[0][graph.TraceCost])
	// Output: true
}
