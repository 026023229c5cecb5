package device

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/check"
	"github.com/lvqgpu/lvqgpu/internal/simd"
	"github.com/lvqgpu/lvqgpu/kernels"
)

// speeds is what a trial has shown of a host. The times are seconds.
type speeds struct {
	// Failure says how the GPUs' results differed from the CPU's, and is empty if they didn't.
	Failure string
	// Open is for the contexts, Compile for one program, and Step for a step on a small mini-batch.
	Open, Compile, Step float64
	// GPU and CPU are for one operation: on the GPUs, and on all the threads that were asked for.
	GPU, CPU float64
}

// seconds estimates the time of some work on each side.
func (s speeds) seconds(w Work) (onGPU, onCPU float64) {
	return s.Open + s.Compile*float64(w.Programs) + s.Step*float64(w.Steps) + s.GPU*w.Operations, s.CPU * w.Operations
}

// speedsOf gives the result of a trial, which is made once for each set of cards, driver and version.
func speedsOf(ctx context.Context, r Request, status kernels.Status) (s speeds, err error) {
	host, err := json.Marshal([]any{status, r.Version, simd.Level(), r.Threads.Count()})
	if err != nil {
		return s, err
	}
	folder := kernels.CacheFolder()
	if folder == "" {
		return trial(ctx, r)
	}
	path := filepath.Join(folder, fmt.Sprintf("speeds-%x.json", sha256.Sum256(host)))
	if entry, _ := os.ReadFile(path); json.Unmarshal(entry, &s) == nil {
		return s, nil
	}
	if s, err = trial(ctx, r); err != nil {
		return s, err
	}
	// A cache that cannot be written only costs time.
	if entry, err := json.Marshal(s); err == nil && os.MkdirAll(folder, 0o700) == nil {
		_ = atomic.WriteFile(path, bytes.NewReader(entry))
	}
	return s, nil
}

// The trial's trainings: one of large products, and one of single samples. Each takes the CPU a moment.
var (
	broadSize  = check.Size{Samples: 1024, Features: 1024, Classes: 4, PerClass: 1, Rank: 28}
	serialSize = check.Size{Samples: 100, Features: 2048, Classes: 2, PerClass: 1}
	broadRuns  = 32
)

// trial checks two trainings on the GPUs against the CPU, and times them on both.
func trial(ctx context.Context, r Request) (s speeds, err error) {
	r.Notice("device: checking and timing the GPU, which is done once")
	cold := &kernels.Measurement{Cold: true}
	gpus, err := kernels.Held(cold.Context(ctx), nil)
	if err != nil {
		return s, err
	}
	broad := check.NewTraining("gmlvq", broadSize, false, graph.Training{Optimizer: graph.SGD})
	broad.Rate, broad.Runs = 0.1, make([]int, broadRuns)
	serial := check.NewTraining("glvq", serialSize, false, graph.Training{Optimizer: graph.SGD, Batch: 1})
	serial.Rate, serial.Runs = 0.001, []int{0}

	host, trainings := cpu.Backend{Threads: r.Threads}, []check.Training{broad, serial}
	for _, t := range trainings {
		t.Runs = t.Runs[:1]
		a, err := t.Agree(cold.Context(ctx), gpus, host)
		if err != nil {
			return s, err
		}
		if !a.OK {
			s.Failure = fmt.Sprintf("%s is off the CPU's result by %.2g, and repeats: %v", a.Name, a.Difference, a.Repeats)
			return s, nil
		}
	}
	s.Open, s.Compile = cold.Open.Seconds(), cold.Compile.Seconds()/float64(len(trainings))

	var broadly, serially kernels.Measurement
	broadJob, _ := broad.Job()
	serialJob, _ := serial.Job()
	if err := gpus.Run(broadly.Context(ctx), broadJob); err != nil {
		return s, err
	}
	if err := gpus.Run(serially.Context(ctx), serialJob); err != nil {
		return s, err
	}
	began := time.Now()
	if err := host.Run(ctx, broadJob); err != nil {
		return s, err
	}
	operations := program.Flops(broadJob.Program.Step.Instructions(), broadSize.Samples) * float64(broadRuns*broad.Epochs)
	s.CPU = time.Since(began).Seconds() / operations
	s.GPU = broadly.Steps.Seconds() / float64(len(gpus.Devices())) / operations
	s.Step = serially.Steps.Seconds() / float64(serial.Epochs*serialJob.Program.Steps(serialJob.Runs[0]))
	return s, nil
}
