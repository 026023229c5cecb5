package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
)

// MemoryError says that a single run does not fit on a GPU. Both sizes are in bytes.
type MemoryError struct{ Needed, Free int64 }

func (e *MemoryError) Error() string {
	const mebibyte = 1 << 20
	return fmt.Sprintf("one run needs %.1f MiB of GPU memory, which cannot be had of the %.1f MiB that are free: "+
		"use the CPU, or a GPU with more", float64(e.Needed)/mebibyte, float64(e.Free)/mebibyte)
}

// batch is the runs that are on a GPU together.
type batch struct {
	*lane
	*program.Job
	code   *cudac.Module
	module *module
	runs   []int
	// sets lists the runs' sets, and firstRuns where each begins in runs, and then their number.
	sets      []*program.Set
	firstRuns []int32
	// orders is the length of all runs' orders of samples.
	orders int
	args   cudac.Args
	// owned gives back what the batch holds on the GPU.
	owned []func() error
}

// take makes these runs the batch's.
func (b *batch) take(runs []int) {
	b.runs, b.sets, b.firstRuns, b.orders, b.args = runs, nil, nil, 0, cudac.Args{}
	for i, run := range runs {
		r := b.Runs[run]
		if i == 0 || r.Set != b.sets[len(b.sets)-1] {
			b.sets, b.firstRuns = append(b.sets, r.Set), append(b.firstRuns, int32(i))
		}
		b.args.RunsPerSet = max(b.args.RunsPerSet, uint64(i+1)-uint64(b.firstRuns[len(b.sets)-1]))
		if b.Program.Batch > 0 {
			b.orders += len(r.Train)
		}
	}
	b.firstRuns = append(b.firstRuns, int32(len(runs)))
	b.args.RunCount, b.args.SetCount = uint64(len(runs)), uint64(len(b.sets))
}

// allocation is some memory that a batch needs, and the argument that gets its address.
type allocation struct {
	address *uint64
	bytes   int64
}

func (b *batch) needs() (list []allocation, total int64) {
	list = []allocation{
		{&b.args.Runs, int64(len(b.runs)) * int64(unsafe.Sizeof(cudac.Run{}))},
		{&b.args.FirstRuns, 4 * int64(len(b.firstRuns))},
		{&b.args.Orders, 4 * int64(b.orders)},
		{&b.args.Traces, int64(len(b.Checkpoints) * len(b.runs) * len(b.Program.Traces) * b.code.ValueBytes)},
	}
	for region, bytes := range b.code.Bytes(len(b.runs), len(b.sets)) {
		list = append(list, allocation{&b.args.Regions[region], bytes})
	}
	for _, a := range list {
		total += a.bytes
	}
	return list, total
}

// fits reports whether the batch stays within that many bytes, and within the limits of grids and indices.
func (b *batch) fits(budget int64) bool {
	_, total := b.needs()
	return total <= budget && !slices.ContainsFunc(b.code.Kernels(), func(k *cudac.Kernel) bool {
		return !k.CanLaunch(len(b.runs), b.args)
	})
}

var errCrowded = errors.New("the batch needs the GPU to itself")

// allocateBeside takes all the runs, if they leave the other lanes their share of the memory.
func (b *batch) allocateBeside(runs []int) error {
	b.take(runs)
	if !b.fits(b.Memory / lanesPerGPU) {
		return errCrowded
	}
	err := b.allocateAll()
	if errors.Is(err, driver.ErrOutOfMemory) {
		return errCrowded
	}
	return err
}

// allocate takes as many of the waiting runs as fit. What the driver calls free may be in pieces, or
// go to another process meanwhile, so a failure is tried again with half as many.
func (b *batch) allocate(waiting []int) error {
	free, err := b.api.FreeMemory()
	if err != nil {
		return b.blame(err)
	}
	budget := free - free/16 // the driver needs some for graphs and launches
	fitting := sort.Search(len(waiting), func(last int) bool {
		b.take(waiting[:last+1])
		return !b.fits(budget)
	})
	for n := max(fitting, 1); n > 0; n /= 2 {
		b.take(waiting[:n])
		if err = b.allocateAll(); !errors.Is(err, driver.ErrOutOfMemory) {
			return err
		}
	}
	_, total := b.needs()
	return b.blame(&MemoryError{total, free})
}

func (b *batch) allocateAll() error {
	list, _ := b.needs()
	for _, a := range list {
		if a.bytes == 0 {
			continue
		}
		address, err := b.api.Alloc(a.bytes)
		if err != nil {
			return cmp.Or(b.release(), b.blame(err))
		}
		*a.address = uint64(address)
		b.owned = append(b.owned, func() error { return b.api.Free(address) })
	}
	return nil
}

// release waits for the stream first, which may still hold work after an error.
func (b *batch) release() error {
	err := b.api.Synchronize(b.stream)
	for _, giveBack := range slices.Backward(b.owned) {
		err = cmp.Or(err, giveBack())
	}
	b.owned = nil
	return b.blame(err)
}

// address gives the place of one copy of a buffer.
func (b *batch) address(m *cudac.Matrix, index int) driver.Pointer {
	copies := [cudac.RegionCount]int{
		cudac.SharedRegion: 1, cudac.SetRegion: len(b.sets), cudac.StateRegion: len(b.runs),
	}
	return driver.Pointer(b.args.Regions[m.Region] + b.code.Offset(m, index, copies[m.Region]))
}
