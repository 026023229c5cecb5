package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// gpu is an open device. It works on one batch at a time, in one stream.
type gpu struct {
	Device
	api driver.Driver

	mutex   sync.Mutex
	context driver.Context
	stream  driver.Stream
	// modules holds what is loaded, by its source.
	modules map[string]*module
}

func openGPU(api driver.Driver, d Device) (*gpu, error) {
	g := &gpu{Device: d, api: api, modules: map[string]*module{}}
	if d.Problem != "" {
		return nil, g.blame(errors.New(d.Problem))
	}
	var err error
	if g.context, err = api.Retain(d.handle); err != nil {
		return nil, g.blame(err)
	}
	err = g.do(func() (err error) {
		g.stream, err = api.NewStream()
		return err
	})
	if err != nil {
		return nil, g.blame(errors.Join(err, api.Release(d.handle)))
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

// do calls work with the device to itself, and its context current.
func (g *gpu) do(work func() error) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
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

func (g *gpu) close() error {
	err := g.do(func() (err error) {
		g.context = 0
		for _, m := range g.modules {
			err = cmp.Or(err, g.api.UnloadModule(m.handle))
		}
		return g.blame(cmp.Or(err, g.api.DestroyStream(g.stream)))
	})
	if errors.Is(err, errClosed) {
		return nil
	}
	return cmp.Or(err, g.blame(g.api.Release(g.handle)))
}
