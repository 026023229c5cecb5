package kernels

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// Tuning replaces some of the choices that shape the kernels. The zero value replaces none.
type Tuning = cudac.Tuning

// The values of Tuning.Schedule.
const (
	Wide     = cudac.Wide
	Resident = cudac.Resident
)

// Measurement is for benchmarks and checks. It says how to run the jobs of a context, and collects
// where their time went. Its results may be read once Run has returned.
type Measurement struct {
	Tuning Tuning
	// Cold compiles anew what is in a cache.
	Cold bool
	// Profile asks for Kernels.
	Profile bool

	// Open is the time to start the driver and make the contexts, and Compile that until the kernels were
	// ready. The others add up over the batches: Inputs until samples and starts were on the GPU, Steps
	// until it had trained, and Results until the jobs had them.
	Open, Compile, Inputs, Steps, Results time.Duration
	// Kernels has those of the wide steps, in their order.
	Kernels []KernelTime

	mutex sync.Mutex
}

// KernelTime is what one launch of a kernel takes when it is repeated on its own.
type KernelTime struct {
	What    string  `json:"what"`
	Blocks  int     `json:"blocks"`
	Threads int     `json:"threads"`
	Seconds float64 `json:"seconds"`
}

type measurementKey struct{}

// Context gives a context whose jobs m measures, through whatever calls lie between it and Run.
func (m *Measurement) Context(parent context.Context) context.Context {
	return context.WithValue(parent, measurementKey{}, m)
}

func measurementOf(ctx context.Context) *Measurement {
	m, _ := ctx.Value(measurementKey{}).(*Measurement)
	return cmp.Or(m, &Measurement{})
}

// time adds the time that work takes to one of m's fields.
func (m *Measurement) time(phase *time.Duration, work func() error) error {
	began := time.Now()
	err := work()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	*phase += time.Since(began)
	return err
}

// profile times each kernel of a wide step. That spoils the batch's states.
func (b *batch) profile(m *Measurement) error {
	if b.code.Schedule != Wide {
		return nil
	}
	const repeats = 20
	for _, k := range b.code.Step {
		launch := b.launchOf(k, len(b.runs))
		nodes := slices.Repeat([]driver.Node{{Launch: launch}}, repeats)
		for i := 1; i < repeats; i++ {
			nodes[i].After = []int{i - 1}
		}
		replay, err := b.graph(nodes)
		var took time.Duration
		for pass := 0; pass < 2 && err == nil; pass++ { // the first also sends the graph to the GPU
			began := time.Now()
			err = cmp.Or(replay(), b.wait())
			took = time.Since(began)
		}
		if err != nil {
			return err
		}
		m.mutex.Lock()
		m.Kernels = append(m.Kernels, KernelTime{k.What, launch.Blocks, launch.Threads, took.Seconds() / repeats})
		m.mutex.Unlock()
	}
	return nil
}
