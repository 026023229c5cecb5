// Package device chooses what programs run on, and holds it while they do.
package device

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
	"github.com/lvqgpu/lvqgpu/internal/usage"
	"github.com/lvqgpu/lvqgpu/kernels"
)

// Request is what a user asked for.
type Request struct {
	// Name is auto (the default), cpu, cuda (all GPUs) or cuda:N.
	Name    string
	Threads parallel.Threads
	// Notice is told which device was chosen, and why.
	Notice func(format string, args ...any)
}

// Work is the size of what a device is opened for.
type Work struct {
	Operations float64
	// Programs counts those that a GPU would have to compile.
	Programs int
}

// Ordinals gives the GPUs that a name such as cuda:1 picks, or nil for all. It reports whether the
// name is a device's.
func Ordinals(name string) (ordinals []int, ok bool) {
	number, numbered := strings.CutPrefix(name, "cuda:")
	if !numbered {
		return nil, name == "" || name == "auto" || name == "cpu" || name == "cuda"
	}
	ordinal, err := strconv.Atoi(number)
	return []int{ordinal}, err == nil && ordinal >= 0
}

func (r Request) automatic() bool { return r.Name == "" || r.Name == "auto" }

// Device is a back end that must be closed.
type Device struct {
	request Request
	backend program.Backend
}

// Before a GPU gains anything, its context must be made, and each program compiled. These seconds are
// estimates, not measurements.
const gpuStart, gpuCompile = 1.0, 2.0

// Open chooses the device for some work.
func Open(ctx context.Context, r Request, w Work) (*Device, error) {
	d := &Device{request: r, backend: cpu.Backend{Threads: r.Threads}}
	onCPU := func(why string) (*Device, error) {
		r.Notice("device: cpu (%s, %d threads)%s", simd.Level(), r.Threads.Count(), why)
		return d, nil
	}
	perSecond := 6e9 * float64(simd.Lanes[float32]()*r.Threads.Count())
	switch {
	case r.Name == "cpu":
		return onCPU("")
	case r.automatic() && w.Operations/perSecond < gpuStart+gpuCompile*float64(w.Programs):
		return onCPU(": the job is too small to gain from a GPU")
	}
	ordinals, _ := Ordinals(r.Name)
	gpus, err := kernels.Held(ctx, ordinals)
	if err != nil && r.automatic() {
		return onCPU(": " + err.Error())
	} else if err != nil {
		return nil, usage.Errorf("{device} %s: %w", r.Name, err)
	}
	var names []string
	for _, gpu := range gpus.Devices() {
		names = append(names, gpu.Name)
	}
	why := ""
	if r.automatic() {
		why = ": the job is large enough to gain from a GPU"
	}
	r.Notice("device: cuda (%s)%s", strings.Join(names, ", "), why)
	d.backend = gpus
	return d, nil
}

// Name implements program.Backend.
func (d *Device) Name() string { return d.backend.Name() }

// Run implements program.Backend. A device that was chosen automatically turns to the CPU when a run
// does not fit the GPU. It then runs all the jobs again, so a run may be finished twice.
func (d *Device) Run(ctx context.Context, jobs ...*program.Job) error {
	err := d.backend.Run(ctx, jobs...)
	if _, tooLarge := errors.AsType[*kernels.MemoryError](err); tooLarge && d.request.automatic() {
		d.request.Notice("device: cpu from here on: %v", err)
		d.backend = cpu.Backend{Threads: d.request.Threads}
		return d.backend.Run(ctx, jobs...)
	}
	return err
}

// Close gives back what the device holds.
func (d *Device) Close() error {
	return nil
}
