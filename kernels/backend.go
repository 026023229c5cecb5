package kernels

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
)

// Backend runs programs on one or more GPUs. It is safe for concurrent use.
type Backend struct {
	// Schedule, if set before Run, replaces the choice by size. It is for checks and measurements.
	Schedule cudac.Schedule

	// longIndex gives small programs the indices of huge ones, for tests.
	longIndex bool
	gpus      []*gpu
	// builds holds a function for each buildKey, which compiles once.
	builds sync.Map
}

var _ program.Backend = (*Backend)(nil)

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
	b := &Backend{}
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
