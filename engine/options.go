package engine

import (
	"context"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/internal/device"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
	"github.com/lvqgpu/lvqgpu/internal/usage"
	"github.com/lvqgpu/lvqgpu/kernels"
)

// Options says where and how to compute. The zero value works.
type Options struct {
	// Device is auto (the default), cpu, cuda (all GPUs) or cuda:N.
	Device string
	// Precision of training is float32 or float64, by default the least that the distance allows.
	// Predictions are always float64.
	Precision string
	// Seed decides everything that is random.
	Seed uint64
	// Threads is the number of cores to use, by default all. It does not change any result.
	Threads int
	// Memory is the most bytes of host memory that runs may take, beside the data. By default it is
	// three quarters of what the machine, or its control group, has. A limit of the process lowers either.
	Memory int64
	// Positive names the positive class. By default it is the rarer of two, and else there is none.
	Positive string
	// KeepMetric keeps all of a model's Ω or whitening, from which the training rows can be worked out if
	// they are few. By default such a model keeps only the part that decides its classes: see Model.Cut.
	KeepMetric bool
	// Start, if set, is where each run begins. A study takes none, since it might have seen the test rows.
	Start *Start
	// Notice, if set, is told things that a user would want to know, a line at a time.
	Notice func(string)
	// Spell, if set, says how notices write a setting's name, such as batch-size. By default they write its field.
	Spell func(setting string) string
	// Progress, if set, is told how much of the work is done. Calls don't overlap.
	Progress func(done, total int64)
}

func (o Options) threads() parallel.Threads { return parallel.Threads(o.Threads) }

func (o Options) notice(format string, args ...any) {
	if o.Notice != nil {
		o.Notice(usage.Sprintf(o.Spell, format, args...))
	}
}

// Check finds mistakes in the options.
func (o Options) Check() error {
	const mostThreads = 4096
	_, isDevice := device.Ordinals(o.Device)
	switch _, wrongStart := o.Start.checked(); {
	case wrongStart != nil:
		return wrongStart
	case o.Threads < 0 || o.Threads > mostThreads:
		return usage.Mistakef("{threads}: expected a number from 0 to %d, got %d", mostThreads, o.Threads)
	case !isDevice && strings.HasPrefix(o.Device, "cuda:"):
		return usage.Mistakef("{device}: expected cuda:N with a GPU's number, got %q", o.Device)
	case !isDevice:
		return usage.OneOf("device", o.Device, device.Names...)
	case o.Precision != "":
		return usage.OneOf("precision", o.Precision, settings.Float32, settings.Float64)
	}
	return nil
}

// open chooses the device for some work, and says which and why.
func (o Options) open(ctx context.Context, work device.Work) (*device.Device, error) {
	return device.Open(ctx, device.Request{
		Name: o.Device, Threads: o.threads(), Version: Version(), Notice: o.notice,
	}, work)
}

// Devices is what a host offers to train on.
type Devices struct {
	Cores int `json:"cores"`
	// Vectors names the CPU's instruction set: avx512, avx2, neon, or go for none.
	Vectors string         `json:"vectors"`
	CUDA    kernels.Status `json:"cuda"`
}

// FindDevices looks at the CPU, and for GPUs.
func FindDevices() Devices {
	return Devices{parallel.Threads(0).Count(), simd.Level(), kernels.Probe()}
}
