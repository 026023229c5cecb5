package kernels

import (
	"context"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

var exhaustive = flag.Bool("exhaustive", false, "pair every model with every optimiser, schedule and precision")

var schedules = []cudac.Schedule{cudac.Wide, cudac.Resident}

// tuned is a back end whose jobs all have one tuning.
type tuned struct {
	*Backend
	Tuning
}

func (b *tuned) Run(ctx context.Context, jobs ...*program.Job) error {
	return b.Backend.Run((&Measurement{Tuning: b.Tuning}).Context(ctx), jobs...)
}

// open gives a back end on the stand-in, which the test has begun to use.
func open(t *testing.T, schedule cudac.Schedule, ordinals ...int) *tuned {
	t.Helper()
	b, err := Open(ordinals)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Close(); err != nil {
			t.Error(err)
		}
	})
	return &tuned{b, Tuning{Schedule: schedule}}
}

func train(t *testing.T, training check.Training, b program.Backend) []program.Result {
	t.Helper()
	results, err := training.Run(t.Context(), b)
	if err != nil {
		t.Fatal(training.Name, ": ", err)
	}
	return results
}

// sample gives a model's training of runs 0 to 2, which share a set.
func sample(t *testing.T, size check.Size, model string, optimizer graph.Optimizer, batch int) check.Training {
	t.Helper()
	for _, training := range check.Trainings(size, true, 0) {
		if strings.HasPrefix(training.Name, model+" by ") {
			training.Optimizer, training.Batch, training.Runs = optimizer, batch, []int{0, 1, 2}
			return training
		}
	}
	t.Fatal("there is no model ", model)
	return check.Training{}
}

func requireLikeCPU(t *testing.T, training check.Training, b *tuned) {
	t.Helper()
	tolerance := 1e-4
	if training.Float64 {
		tolerance = 1e-9
	}
	got := train(t, training, b)
	for i, want := range train(t, training, cpu.Backend{Threads: 1}) {
		if d := check.Difference(got[i], want); !(d <= tolerance) {
			t.Errorf("%s, %v, float64 %v: run %d is off by %g", training.Name, b.Schedule, training.Float64, i, d)
		}
	}
}

func TestEveryModelTrainsAsOnTheCPU(t *testing.T) {
	standin.Use(t)
	for s, schedule := range schedules {
		b := open(t, schedule)
		for shift := range 7 {
			for _, float64s := range []bool{true, false} {
				for i, training := range check.Trainings(check.Usual, float64s, shift) {
					// Every model meets each schedule in float64, and every optimiser does in float32 too.
					usual := shift == 3*s && (float64s || i%4 == 0 && i < 28)
					if testing.Short() {
						usual = shift == 0 && float64s == (s == 0) && i%10 == 1
					}
					training.Runs = []int{0, 1, 2}
					if usual || *exhaustive {
						requireLikeCPU(t, training, b)
					}
				}
			}
		}
	}
}

func TestGradientsAtOddSizes(t *testing.T) {
	standin.Use(t)
	b := open(t, 0)
	const glvq, cauchySchwarz, gmlvq, local = 0, 5, 21, 23
	cases := []struct {
		check.Size
		model int
	}{
		{check.Size{Samples: 1, Features: 1, Classes: 2, PerClass: 1, Rank: 1}, glvq},
		{check.Size{Samples: 129, Features: 127, Classes: 2, PerClass: 1, Rank: 17}, gmlvq},
		{check.Size{Samples: 33, Features: 1025, Classes: 3, PerClass: 1}, cauchySchwarz},
		{check.Size{Samples: 2049, Features: 5, Classes: 9, PerClass: 2, Rank: 1}, local},
	}
	if testing.Short() {
		cases = cases[:1]
	}
	for _, c := range cases {
		for _, float64s := range []bool{false, true} {
			if v, err := check.Problems(c.Size, float64s, 1)[c.model].Check(t.Context(), b); err != nil || !v.OK {
				t.Errorf("%+v: %+v, %v", c.Size, v, err)
			}
		}
	}
}

// stacked is large enough for the wide schedule to stack its runs in tiled products.
var stacked = check.Size{Samples: 130, Features: 140, Classes: 2, PerClass: 1, Rank: 9}

func TestABatchChangesNoBit(t *testing.T) {
	standin.Use(t)
	for _, schedule := range schedules {
		b, training := open(t, schedule), sample(t, stacked, "gmlvq", graph.SGD, 0)
		training.Epochs = 2
		requireLikeCPU(t, training, b)
		together := train(t, training, b)
		training.Runs = []int{2}
		if alone := train(t, training, b)[0]; !reflect.DeepEqual(alone, together[2]) {
			t.Errorf("%v: off by %g", schedule, check.Difference(alone, together[2]))
		}
	}
}

func TestRunsOfDifferentLengthsAndSets(t *testing.T) {
	standin.Use(t)
	training := sample(t, check.Usual, "glvq", graph.SGD, 5)
	training.Runs = []int{0, 3, 1, 4, 2, 5}
	run := func(b program.Backend) []program.Result {
		job, results := training.Job()
		for i := range job.Runs {
			job.Runs[i].Train = job.Runs[i].Train[:1+6*i]
		}
		if err := b.Run(t.Context(), job); err != nil {
			t.Fatal(err)
		}
		return results
	}
	want := run(cpu.Backend{})
	for _, schedule := range schedules {
		for i, got := range run(open(t, schedule)) {
			if d := check.Difference(got, want[i]); !(d <= 1e-9) {
				t.Errorf("%v: run %d is off by %g", schedule, i, d)
			}
		}
	}
}

func TestTilesFitAnOldCardAndChangeNoBit(t *testing.T) {
	standin.Use(t)
	t.Setenv("STANDIN_CAPABILITY", "75")
	for _, float64s := range []bool{false, true} {
		training := check.NewTraining("gmlvq", check.Size{Samples: 70, Features: 130, Classes: 2, PerClass: 1, Rank: 40},
			float64s, graph.Training{Optimizer: graph.SGD})
		training.Runs, training.Epochs, training.Rate = []int{0, 1}, 1, 0.1
		t.Setenv("STANDIN_SHARED", "")
		want := train(t, training, open(t, Wide))
		t.Setenv("STANDIN_SHARED", fmt.Sprint(48<<10))
		if got := train(t, training, open(t, Wide)); !reflect.DeepEqual(got, want) {
			t.Errorf("float64 %v: off by %g", float64s, check.Difference(got[0], want[0]))
		}
	}
}

func TestMatricesThatDoNotFitOnChipChangeNoBit(t *testing.T) {
	standin.Use(t)
	size := check.Size{Samples: 9, Features: 300, Classes: 2, PerClass: 1, Rank: 4}
	training := sample(t, size, "gmlvq sigmoid, logdet", graph.Adam, 4)
	training.Epochs = 2
	want := train(t, training, open(t, cudac.Resident))
	t.Setenv("STANDIN_SHARED", fmt.Sprint(48<<10))
	if got := train(t, training, open(t, cudac.Resident)); !reflect.DeepEqual(got, want) {
		t.Errorf("off by %g", check.Difference(got[0], want[0]))
	}
}

// With many samples the wide schedule works in strips, and with many features it finishes products in place.
func TestEveryModelTrainsAsOnTheCPUWhenLarge(t *testing.T) {
	standin.Use(t)
	b, every := open(t, Wide), 9
	switch {
	case *exhaustive:
		every = 1
	case testing.Short():
		every = 40
	}
	for shift, size := range []check.Size{
		{Samples: 530, Features: 45, Classes: 3, PerClass: 2, Rank: 7},
		{Samples: 70, Features: 700, Classes: 3, PerClass: 1, Rank: 17},
	} {
		for i, training := range check.Trainings(size, true, shift) {
			training.Runs, training.Epochs = []int{0, 1}, 4
			if training.Batch > 0 {
				training.Batch = 30
			}
			if i%every == 0 {
				requireLikeCPU(t, training, b)
			}
		}
	}
}
