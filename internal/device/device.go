// Package device chooses what programs run on, and holds it while they do.
package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
	"github.com/lvqgpu/lvqgpu/internal/usage"
	"github.com/lvqgpu/lvqgpu/kernels"
)

// Names are those of the devices, the default first. There is also cuda:N.
var Names = []string{"auto", "cpu", "cuda"}

// Request is what a user asked for.
type Request struct {
	// Name is auto (the default), cpu, cuda (all GPUs) or cuda:N.
	Name    string
	Threads parallel.Threads
	// Version names this build, whose trial of the GPUs is kept apart from those of others.
	Version string
	// Notice is told which device was chosen, and why.
	Notice func(format string, args ...any)
}

// Work is the size of what a device is opened for.
type Work struct {
	Operations float64
	// Programs counts those that a GPU would have to compile.
	Programs int
	// Steps is the most mini-batches that one run takes. A GPU has to take them one after the other.
	Steps int
}

// Ordinals gives the GPUs that a name such as cuda:1 picks, or nil for all. It reports whether the
// name is a device's.
func Ordinals(name string) (ordinals []int, ok bool) {
	number, numbered := strings.CutPrefix(name, "cuda:")
	if !numbered {
		return nil, name == "" || slices.Contains(Names, name)
	}
	ordinal, err := strconv.Atoi(number)
	return []int{ordinal}, err == nil && ordinal >= 0
}

func (r Request) automatic() bool { return r.Name == "" || r.Name == "auto" }

// Device is a back end. GPUs stay open until the process ends, so there is nothing to close.
type Device struct {
	request Request
	backend program.Backend
	// Busy adds up the wall time in which programs ran. It leaves out compiling, and the jobs' callbacks.
	Busy time.Duration
}

// Open chooses the device for some work.
func Open(ctx context.Context, r Request, w Work) (*Device, error) {
	onGPU, why := r.Name != "cpu", ""
	if r.automatic() {
		onGPU, why = gainsFromGPU(ctx, r, w)
	}
	if onGPU {
		ordinals, _ := Ordinals(r.Name)
		gpus, err := kernels.Held(ctx, ordinals)
		switch {
		case err == nil:
			r.Notice("device: cuda (%s)%s", names(gpus.Devices()), why)
			return &Device{request: r, backend: gpus}, nil
		case !r.automatic():
			return nil, usage.Errorf("{device} %s: %w", r.Name, err)
		}
		why = ": " + err.Error()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r.Notice("device: cpu (%s, %d threads)%s", simd.Level(), r.Threads.Count(), why)
	return &Device{request: r, backend: cpu.Backend{Threads: r.Threads}}, nil
}

// Host gives the CPU, without a notice.
func Host(threads parallel.Threads) *Device {
	return &Device{request: Request{Name: "cpu", Threads: threads}, backend: cpu.Backend{Threads: threads}}
}

func names(gpus []kernels.Device) string {
	var list []string
	for _, gpu := range gpus {
		list = append(list, gpu.Name)
	}
	return strings.Join(list, ", ")
}

// gainsFromGPU also gives the reason, as the end of a notice.
func gainsFromGPU(ctx context.Context, r Request, w Work) (gains bool, why string) {
	// Starting the driver takes about a second, so it is left alone unless the CPU would need longer.
	const driverSeconds, operationsPerLane = 1, 6e9
	perSecond := operationsPerLane * float64(simd.Lanes[float32]()*r.Threads.Count())
	if w.Operations/perSecond < driverSeconds {
		return false, ": the job is too small to gain from a GPU"
	}
	status := kernels.Probe()
	if !status.Usable() {
		return false, ": " + status.Problem
	}
	measured, err := speedsOf(ctx, r, status)
	switch {
	case err != nil:
		return false, ": the GPU failed its check: " + err.Error()
	case measured.Failure != "":
		return false, ": the GPU failed its check: " + measured.Failure
	}
	onGPU, onCPU := measured.seconds(w)
	return onGPU < onCPU, fmt.Sprintf(": training should take %.2g s on the GPU, and %.2g s on the CPU", onGPU, onCPU)
}

// Name implements program.Backend.
func (d *Device) Name() string { return d.backend.Name() }

// Foresee is program.Foresee.
func (d *Device) Foresee(ctx context.Context, jobs ...*program.Job) {
	program.Foresee(ctx, d.backend, jobs...)
}

// Run implements program.Backend. A device that was chosen automatically turns to the CPU when a run
// does not fit the GPU. It then runs all the jobs again, so a run may be finished twice.
func (d *Device) Run(ctx context.Context, jobs ...*program.Job) error {
	err := d.timed(ctx, jobs)
	if _, tooLarge := errors.AsType[*kernels.MemoryError](err); tooLarge && d.request.automatic() {
		d.request.Notice("device: cpu from here on: %v", err)
		d.backend = cpu.Backend{Threads: d.request.Threads}
		return d.timed(ctx, jobs)
	}
	return err
}
