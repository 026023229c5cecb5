package engine

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/cpu/parallel"
	"github.com/lvqgpu/lvqgpu/cpu/simd"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/kernels"
)

// Options says where and how to compute. The zero value works.
type Options struct {
	// Device is auto (the default), cpu, cuda (all GPUs) or cuda:N.
	Device string
	// Precision of training is float32 (the default) or float64. Predictions are always float64.
	Precision string
	// Seed decides everything that is random.
	Seed uint64
	// Threads is the number of cores to use, by default all. It does not change any result.
	Threads int
	// Memory is the most bytes of host memory that runs may take, beside the data. By default it is
	// three quarters of what the machine, or its control group, has.
	Memory int64
	// Positive names the positive class. By default it is the rarest.
	Positive string
	// Notice, if set, is told things that a user would want to know, a line at a time.
	Notice func(string)
	// Progress, if set, is told how much of the work is done. Calls don't overlap.
	Progress func(done, total int64)
}

func (o Options) threads() parallel.Threads { return parallel.Threads(o.Threads) }

func (o Options) notice(format string, args ...any) {
	if o.Notice != nil {
		o.Notice(fmt.Sprintf(format, args...))
	}
}

// Check finds mistakes in the options.
func (o Options) Check() error {
	if o.Threads < 0 || o.Threads > 4096 {
		return Usagef("--threads: expected a number from 0 to 4096, got %d", o.Threads)
	}
	if _, err := o.ordinals(); err != nil {
		return err
	}
	return OneOf("precision", cmp.Or(o.Precision, "float32"), "float32", "float64")
}

// ordinals gives the GPUs that the device names, or nil for all.
func (o Options) ordinals() ([]int, error) {
	number, numbered := strings.CutPrefix(o.Device, "cuda:")
	if !numbered {
		return nil, OneOf("device", cmp.Or(o.Device, "auto"), "auto", "cpu", "cuda")
	}
	ordinal, err := strconv.Atoi(number)
	if err != nil || ordinal < 0 {
		return nil, Usagef("--device: expected cuda:N with a GPU's number, got %q", o.Device)
	}
	return []int{ordinal}, nil
}

// device is a back end that must be closed.
type device struct {
	program.Backend
	close func() error
}

// Before a GPU gains anything, its context must be made, and each program compiled. These seconds are
// estimates, not measurements.
const gpuStart, gpuCompile = 1.0, 2.0

func (o Options) automatic() bool { return o.Device == "" || o.Device == "auto" }

// open chooses the device for a job of that many operations and programs, and says which and why.
func (o Options) open(operations float64, programs int) (device, error) {
	onCPU := func(why string) (device, error) {
		o.notice("device: cpu (%s, %d threads)%s", simd.Level(), o.threads().Count(), why)
		return device{cpu.Backend{Threads: o.threads()}, func() error { return nil }}, nil
	}
	auto := o.automatic()
	perSecond := 6e9 * float64(simd.Lanes[float32]()*o.threads().Count())
	switch {
	case o.Device == "cpu":
		return onCPU("")
	case auto && operations/perSecond < gpuStart+gpuCompile*float64(programs):
		return onCPU(": the job is too small to gain from a GPU")
	}
	ordinals, err := o.ordinals()
	if err != nil {
		return device{}, err
	}
	backend, err := kernels.Open(ordinals)
	if err != nil && auto {
		return onCPU(": " + err.Error())
	} else if err != nil {
		return device{}, fmt.Errorf("--device %s: %w", o.Device, err)
	}
	var names []string
	for _, d := range backend.Devices() {
		names = append(names, d.Name)
	}
	why := ""
	if auto {
		why = ": the job is large enough to gain from a GPU"
	}
	o.notice("device: cuda (%s)%s", strings.Join(names, ", "), why)
	return device{backend, backend.Close}, nil
}

// Devices is what a host offers to train on.
type Devices struct {
	Cores int `json:"cores"`
	// Vectors names the CPU's instruction set: avx512, avx2, or go for none.
	Vectors string         `json:"vectors"`
	CUDA    kernels.Status `json:"cuda"`
}

// FindDevices looks at the CPU, and for GPUs.
func FindDevices() Devices {
	return Devices{parallel.Threads(0).Count(), simd.Level(), kernels.Probe()}
}
