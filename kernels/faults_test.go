package kernels

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

var tiny = check.Size{Samples: 9, Features: 5, Classes: 2, PerClass: 1}

// plain is the training that the faults are tried on. Its wide step is a graph of two kernels.
func plain(t *testing.T) check.Training {
	training := sample(t, tiny, "glvq", graph.SGD, 4)
	training.Runs = []int{0, 1, 2, 5, 6, 7, 10}
	return training
}

func requireError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, expected an error with %q", err, words)
	}
}

func TestLittleMemoryMeansSmallerBatches(t *testing.T) {
	s := standin.Use(t)
	for _, schedule := range schedules {
		t.Setenv("STANDIN_MEMORY", "")
		b, training := open(t, schedule), plain(t)
		want, handles := train(t, training, b), s.Handles()

		t.Setenv("STANDIN_MEMORY", "1000")
		_, err := training.Run(t.Context(), b)
		refusal, ok := errors.AsType[*MemoryError](err)
		if !ok || refusal.Free != 1000 {
			t.Fatalf("%v: with 1000 bytes it gave %v", schedule, err)
		}
		// The size in the refusal is enough for one run at a time. Thrice that holds three or four.
		for times, batches := range map[int64]int{1: 7, 3: 2} {
			t.Setenv("STANDIN_MEMORY", fmt.Sprint(times*refusal.Needed))
			before := s.Calls("cuMemGetInfo_v2")
			if got := train(t, training, b); !reflect.DeepEqual(got, want) {
				t.Errorf("%v: smaller batches changed the results", schedule)
			}
			if n := s.Calls("cuMemGetInfo_v2") - before; n < batches || n > batches+1 {
				t.Errorf("%v: %d times the least memory took %d batches", schedule, times, n)
			}
		}

		t.Setenv("STANDIN_MEMORY", "")
		s.Fail("cuMemAlloc_v2", 3, driver.ErrOutOfMemory)
		if got := train(t, training, b); !reflect.DeepEqual(got, want) || s.Handles() != handles {
			t.Errorf("%v: a failed allocation changed the results, or leaked %d handles", schedule, s.Handles()-handles)
		}
	}
}

func TestRunsTravelInChunks(t *testing.T) {
	standin.Use(t)
	defer func(bytes, values int) { stagingBytes, hostValues = bytes, values }(stagingBytes, hostValues)
	for _, stagingBytes = range []int{48, 1200} {
		hostValues = stagingBytes / 4
		requireLikeCPU(t, plain(t), open(t, cudac.Resident))
	}
}

func TestDifferentJobsShareAGPUAndChangeNoBit(t *testing.T) {
	s := standin.Use(t)
	defer func(most int) { mostBuilds = most }(mostBuilds)
	mostBuilds = 2
	b, streams := open(t, 0), s.Calls("cuStreamCreate")
	var jobs []*program.Job
	var got, want [][]program.Result
	var arrived sync.WaitGroup
	for batch := range 3 {
		training := sample(t, tiny, "glvq", graph.SGD, 2*batch)
		job, results := training.Job()
		jobs, got, want = append(jobs, job), append(got, results), append(want, train(t, training, b))
	}
	if held := len(b.builds) + len(b.gpus[0].modules); held > 2*mostBuilds {
		t.Errorf("%d builds and modules are held", held)
	}
	// No job gets its inputs before all are on the GPU.
	mostBuilds = 100
	for _, job := range jobs {
		arrived.Add(1)
		load, arrive := job.Load, sync.OnceFunc(arrived.Done)
		job.Load = func(run int) (map[string][]float64, error) {
			arrive()
			arrived.Wait()
			return load(run)
		}
	}
	if err := b.Run(t.Context(), jobs...); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("together the results differ, or fail: %v", err)
	}
	if made := s.Calls("cuStreamCreate") - streams; made != 2 {
		t.Errorf("%d more streams were made for three jobs", made)
	}
}

func TestSeveralDevicesShareTheRuns(t *testing.T) {
	standin.Use(t)
	training := plain(t)
	want := train(t, training, open(t, cudac.Resident))
	t.Setenv("STANDIN_DEVICES", "2")
	t.Setenv("STANDIN_CAPABILITY_1", "75")
	b := open(t, cudac.Resident)
	got := train(t, training, b)
	if !reflect.DeepEqual(got, want) || len(b.gpus[0].modules) != 1 || len(b.gpus[1].modules) != 1 {
		t.Error("two devices did not both work, or changed the results")
	}
	t.Setenv("STANDIN_MEMORY_0", "1000")
	if got := train(t, training, b); !reflect.DeepEqual(got, want) {
		t.Error("the second device did not take over from one without memory")
	}
	if devices := open(t, 0, 1).Devices(); len(devices) != 1 || devices[0].Ordinal != 1 {
		t.Errorf("asked for device 1, got %+v", devices)
	}
}

func TestADamagedCacheIsMended(t *testing.T) {
	s := standin.Use(t)
	folder, training := t.TempDir(), plain(t)
	t.Setenv("LVQGPU_KERNEL_CACHE", folder)
	compilations := func() int {
		before := s.Compilations()
		requireLikeCPU(t, training, open(t, cudac.Resident))
		return min(s.Compilations()-before, 1) // a module is compiled in as many parts as there are cores
	}
	if first, second := compilations(), compilations(); first != 1 || second != 0 {
		t.Fatalf("compiled %d times, and then %d", first, second)
	}
	entries, _ := filepath.Glob(filepath.Join(folder, "*"))
	entry, err := os.ReadFile(entries[0])
	if err != nil {
		t.Fatal(err)
	}
	flipped := append([]byte(nil), entry...)
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{nil, entry[:20], entry[:len(entry)-1], flipped} {
		if err := os.WriteFile(entries[0], damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if first, second := compilations(), compilations(); first != 1 || second != 0 {
			t.Errorf("with %d damaged bytes it compiled %d times, and then %d", len(damaged), first, second)
		}
	}
	t.Setenv("LVQGPU_KERNEL_CACHE", filepath.Join(entries[0], "below a file"))
	if n := compilations(); n != 1 {
		t.Errorf("without a cache it compiled %d times", n)
	}
}

func TestEveryDriverCallIsChecked(t *testing.T) {
	s := standin.Use(t)
	training := plain(t)
	training.Epochs = 2
	whole := func() error {
		b, err := Open(nil)
		if err != nil {
			return err
		}
		_, err = training.Run(t.Context(), &tuned{b, Tuning{Schedule: Wide}})
		return errors.Join(err, b.Close())
	}
	for _, function := range []string{
		"cuDeviceGetCount", "cuDeviceGet", "cuDeviceGetName", "cuDeviceTotalMem_v2", "cuDeviceGetAttribute",
		"cuDevicePrimaryCtxRetain", "cuCtxSetCurrent", "cuStreamCreate", "cuModuleLoadData", "cuModuleGetFunction",
		"cuFuncSetAttribute", "cuMemGetInfo_v2", "cuMemAlloc_v2", "cuMemsetD8Async", "cuMemcpyHtoDAsync_v2",
		"cuLaunchKernel", "cuGraphCreate", "cuGraphAddKernelNode",
		"cuGraphInstantiateWithFlags", "cuGraphDestroy",
		"cuGraphLaunch", "cuMemcpyDtoHAsync_v2", "cuStreamSynchronize", "cuGraphExecDestroy", "cuMemFree_v2",
		"cuModuleUnload", "cuMemHostAlloc", "cuMemFreeHost", "cuStreamDestroy_v2",
	} {
		// The number of waits depends on the clock, but there are always more than these.
		const most = 12
		// Only a batch that would crowd out others asks what is free.
		t.Setenv("STANDIN_MEMORY", "")
		if function == "cuMemGetInfo_v2" {
			t.Setenv("STANDIN_MEMORY", "50000")
		}
		before := s.Calls(function)
		if err := whole(); err != nil {
			t.Fatal(err)
		}
		for nth := range max(min(s.Calls(function)-before, most), 1) {
			handles := s.Handles()
			s.Fail(function, nth+1, driver.ErrInvalidValue)
			if err := whole(); err == nil || !strings.Contains(err.Error(), driver.ErrInvalidValue.Error()) {
				t.Errorf("call %d of %s failed, and the error is %v", nth+1, function, err)
			}
			// Only what could not be given back may remain.
			givesBack := regexp.MustCompile("Destroy|Free|Unload|SetCurrent").MatchString(function)
			if leaked := s.Handles() - handles; leaked > 0 && !givesBack {
				t.Errorf("call %d of %s failed, and %d handles remain", nth+1, function, leaked)
			}
		}
	}
}

func TestAFaultInMidRunGivesNoResult(t *testing.T) {
	s := standin.Use(t)
	for _, schedule := range schedules {
		opened, err := Open(nil)
		if err != nil {
			t.Fatal(err)
		}
		b := &tuned{opened, Tuning{Schedule: schedule}}
		job, _ := plain(t).Job()
		job.Progress = func(int) { s.Fail("cuStreamSynchronize", 1, driver.ErrIllegalAddress) }
		job.Finish = func(int, program.Result) error { return errors.New("a result was given") }
		job.Epochs, job.Checkpoints = 1<<20, []int{1 << 20}
		if err := b.Run(t.Context(), job); !errors.Is(err, driver.ErrIllegalAddress) {
			t.Errorf("%v: got %v", schedule, err)
		}
		requireError(t, b.Run(t.Context(), job), "GPU 0 (Stand-in, not a GPU): ")
		requireError(t, b.Close(), "illegal address")
		requireError(t, b.Run(t.Context(), job), "closed")
	}
	requireLikeCPU(t, plain(t), open(t, 0))
}

func TestCancellationLeavesTheBackEndUsable(t *testing.T) {
	s := standin.Use(t)
	for _, schedule := range schedules {
		b, training := open(t, schedule), plain(t)
		want, handles := train(t, training, b), s.Handles()
		ctx, cancel := context.WithCancel(t.Context())
		job, _ := training.Job()
		job.Epochs, job.Checkpoints, job.Progress = 1<<30, []int{1 << 30}, func(int) { cancel() }
		if err := b.Run(ctx, job); !errors.Is(err, context.Canceled) || s.Handles() != handles {
			t.Errorf("%v: got %v, with %d handles left", schedule, err, s.Handles()-handles)
		}
		if got := train(t, training, b); !reflect.DeepEqual(got, want) {
			t.Errorf("%v: the results changed after a cancellation", schedule)
		}
	}
}

func TestRunsThatAreDoneAreSkipped(t *testing.T) {
	standin.Use(t)
	training := sample(t, tiny, "lvq1", graph.Pocket, 0)
	training.Epochs = 1 << 30
	for _, schedule := range schedules {
		b := open(t, schedule)
		requireLikeCPU(t, training, b)
		var told atomic.Int64
		job, _ := training.Job()
		job.Progress = func(epochs int) { told.Add(int64(epochs)) }
		if err := b.Run(t.Context(), job); err != nil || told.Load() != 3<<30 {
			t.Errorf("%v: told of %d epochs, %v", schedule, told.Load(), err)
		}
	}
}

func TestARunThatIsDoneTakesNoStepsBesideOneThatIsNot(t *testing.T) {
	standin.Use(t)
	const epochs = 200
	job := &program.Job{Epochs: epochs, Checkpoints: []int{epochs}}
	op.Build(2, func(g *op.Graph) {
		steps, done := g.Input("steps", 1, 1), g.Input("done", 1, 1)
		job.Program = program.Lower(program.Spec{Outputs: []op.Expr{steps}, Done: done, Steps: []program.Assignment{
			{State: steps, Value: steps.Shift(1)}, {State: done, Value: done.Square()},
		}})
	})
	set := &program.Set{Samples: 1}
	job.Runs = []program.Run{{Set: set}, {Set: set}}
	job.Load = func(run int) (map[string][]float64, error) { return map[string][]float64{"done": {float64(run)}}, nil }
	for _, schedule := range schedules {
		var steps [2]float64
		job.Finish = func(run int, r program.Result) error {
			steps[run] = r.Outputs[0][0]
			return nil
		}
		if err := open(t, schedule).Run(t.Context(), job); err != nil || steps[0] != epochs || steps[1] > 4 {
			t.Errorf("%v: the runs took %v steps, %v", schedule, steps, err)
		}
	}
}

func TestBadJobsAreRefused(t *testing.T) {
	standin.Use(t)
	b, refused := open(t, cudac.Resident), errors.New("refused by a callback")
	for words, spoil := range map[string]func(*program.Job){
		"run 1 has no samples to draw": func(j *program.Job) { j.Runs[1].Train = nil },
		"its set of 9 does not have":   func(j *program.Job) { j.Runs[1].Train[0] = 9 },
		"not a table of 9 × 5": func(j *program.Job) {
			j.Runs[0].Set.Inputs[graph.Samples] = program.NewTable(9, 5, false)
		},
		"prototypes has 1 values, expected 10": func(j *program.Job) {
			j.Load = func(int) (map[string][]float64, error) { return map[string][]float64{graph.Prototypes: {1}}, nil }
		},
		"by a callback": func(j *program.Job) { j.Finish = func(int, program.Result) error { return refused } },
		"refused by":    func(j *program.Job) { j.Load = func(int) (map[string][]float64, error) { return nil, refused } },
	} {
		job, _ := plain(t).Job()
		spoil(job)
		requireError(t, b.Run(t.Context(), job), words)
	}
}
