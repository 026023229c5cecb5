package kernels

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Backend runs programs on one or more GPUs. It is safe for concurrent use.
type Backend struct {
	gpus []*gpu
	// failed is set once a call of the driver has.
	failed atomic.Bool
	// compiling is in nanoseconds.
	compiling atomic.Int64

	mutex  sync.Mutex
	builds map[buildKey]*build
}

var _ program.Backend = (*Backend)(nil)

// held is the back ends that stay open for the life of the process, by their ordinals.
var held = struct {
	sync.Mutex
	backends map[string]*Backend
}{backends: map[string]*Backend{}}

// Held is Open for a back end that all callers in the process share, and that none of them closes: a
// context takes longer to make than most jobs take to run. After a failure of the driver, which may have
// spoilt the context, the next call opens a new one.
func Held(ctx context.Context, ordinals []int) (b *Backend, err error) {
	held.Lock()
	defer held.Unlock()
	key := fmt.Sprint(ordinals)
	b = held.backends[key]
	if b != nil && !b.failed.Load() {
		return b, nil
	}
	if b != nil {
		_ = b.Close() // its failure has been reported
	}
	m := measurementOf(ctx)
	err = m.time(&m.Open, func() (err error) {
		b, err = Open(ordinals)
		return err
	})
	held.backends[key] = b
	return b, err
}

// Open takes the GPUs with these ordinals into use. Without ordinals it takes all that are usable.
func Open(ordinals []int) (*Backend, error) {
	status, api := probe()
	if !status.Usable() {
		return nil, errors.New(status.Problem)
	}
	for _, ordinal := range ordinals {
		if ordinal < 0 || ordinal >= len(status.Devices) {
			return nil, fmt.Errorf("there is no GPU %d: the driver numbers them 0 to %d", ordinal, len(status.Devices)-1)
		}
	}
	b := &Backend{builds: map[buildKey]*build{}}
	var passedOver error
	for _, d := range status.Devices {
		if len(ordinals) > 0 && !slices.Contains(ordinals, d.Ordinal) {
			continue
		}
		g, err := openGPU(api, d)
		switch {
		case err == nil:
			b.gpus = append(b.gpus, g)
		case len(ordinals) > 0:
			return nil, errors.Join(err, b.Close())
		default:
			passedOver = errors.Join(passedOver, err)
		}
	}
	if len(b.gpus) == 0 {
		return nil, passedOver
	}
	return b, nil
}

// Name implements program.Backend.
func (*Backend) Name() string { return "cuda" }

// Compiling adds up the time that calls of Run have waited for the compiler.
func (b *Backend) Compiling() time.Duration { return time.Duration(b.compiling.Load()) }

// Devices lists the GPUs in use.
func (b *Backend) Devices() []Device {
	devices := make([]Device, len(b.gpus))
	for i, g := range b.gpus {
		devices[i] = g.Device
	}
	return devices
}

// Close waits for running work, and gives the GPUs back.
func (b *Backend) Close() (err error) {
	for _, g := range b.gpus {
		err = errors.Join(err, g.close())
	}
	return err
}
