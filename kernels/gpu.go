package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// lanesPerGPU is the number of batches that one Run has on a GPU at a time. Few runs of one model leave
// most of it idle.
const lanesPerGPU = 8

// gpu is an open device.
type gpu struct {
	Device
	api driver.Driver

	// use is read-locked by work that can share the device, and guards context.
	use     sync.RWMutex
	context driver.Context

	mutex   sync.Mutex
	idle    []*lane
	modules map[*build]*module
}

// lane is what one batch works with: a stream, and pinned host memory that values travel through.
type lane struct {
	*gpu
	stream  driver.Stream
	staging []byte
}

// stagingBytes is the size of a lane's pinned memory.
var stagingBytes = 16 << 20

func openGPU(api driver.Driver, d Device) (*gpu, error) {
	g := &gpu{Device: d, api: api, modules: map[*build]*module{}}
	if d.Problem != "" {
		return nil, g.blame(errors.New(d.Problem))
	}
	var err error
	if g.context, err = api.Retain(d.handle); err != nil {
		return nil, g.blame(err)
	}
	// Making the first lane shows that the context works.
	if err := g.inLane(&g.use, func(*lane) error { return nil }); err != nil {
		return nil, errors.Join(err, g.close())
	}
	return g, nil
}

// blame names the device in an error.
func (g *gpu) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("GPU %d (%s): %w", g.Ordinal, g.Name, err)
}

var errClosed = errors.New("the CUDA back end is closed")

// do calls work with the context current. The lock is use to have the device alone, or else its RLocker.
func (g *gpu) do(lock sync.Locker, work func() error) error {
	lock.Lock()
	defer lock.Unlock()
	if g.context == 0 {
		return errClosed
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := g.api.SetCurrent(g.context); err != nil {
		return g.blame(err)
	}
	return cmp.Or(work(), g.blame(g.api.SetCurrent(0)))
}

// inLane is do with a lane.
func (g *gpu) inLane(lock sync.Locker, work func(*lane) error) error {
	return g.do(lock, func() error {
		l, err := g.takeLane()
		if err != nil {
			return g.blame(err)
		}
		defer func() {
			g.mutex.Lock()
			defer g.mutex.Unlock()
			g.idle = append(g.idle, l)
		}()
		return work(l)
	})
}

func (g *gpu) takeLane() (l *lane, err error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if last := len(g.idle) - 1; last >= 0 {
		l, g.idle = g.idle[last], g.idle[:last]
		return l, nil
	}
	l = &lane{gpu: g}
	if l.stream, err = g.api.NewStream(); err != nil {
		return nil, err
	}
	if l.staging, err = g.api.AllocHost(stagingBytes); err != nil {
		return nil, errors.Join(err, g.api.DestroyStream(l.stream))
	}
	return l, nil
}

// wait returns when the stream's work is done.
func (l *lane) wait() error { return l.blame(l.api.Synchronize(l.stream)) }

func (g *gpu) close() error {
	err := g.do(&g.use, func() error {
		g.context = 0
		err := g.unloadAll()
		for _, l := range g.idle {
			err = cmp.Or(err, g.api.FreeHost(l.staging), g.api.DestroyStream(l.stream))
		}
		return g.blame(err)
	})
	if errors.Is(err, errClosed) {
		return nil
	}
	return cmp.Or(err, g.blame(g.api.Release(g.handle)))
}
