// Package driver is the part of CUDA's driver API that the kernels need.
//
// The default binding opens libcuda at run time, without cgo. The build tag cu selects one through
// gorgonia.org/cu instead, which links to libcuda and ends the process where there is no GPU.
//
// Calls from SetCurrent on work in the context that is current on the calling OS thread, so the
// caller locks its goroutine to the thread.
package driver

import (
	"fmt"
	"runtime"
	"unsafe"
)

// The driver's handles.
type (
	// Device is a CUdevice.
	Device int32
	// Context is a CUcontext.
	Context uintptr
	// Module is a CUmodule.
	Module uintptr
	// Function is a CUfunction.
	Function uintptr
	// Stream is a CUstream.
	Stream uintptr
	// Graph is a CUgraphExec.
	Graph uintptr
	// Pointer is an address in a device's memory.
	Pointer uint64
)

// Driver is a binding to the driver. Its errors wrap a Code.
type Driver interface {
	// Version is the newest CUDA that the driver supports.
	Version() (Version, error)
	DeviceCount() (int, error)
	Device(ordinal int) (Device, error)
	Name(Device) (string, error)
	TotalMemory(Device) (int64, error)
	Attribute(Device, Attribute) (int, error)
	// Retain gives the device's primary context, until Release.
	Retain(Device) (Context, error)
	Release(Device) error

	SetCurrent(Context) error
	FreeMemory() (int64, error)
	Alloc(bytes int64) (Pointer, error)
	Free(Pointer) error
	// AllocHost gives pinned memory of the host, which the GPU can copy from and to by itself.
	AllocHost(bytes int) ([]byte, error)
	FreeHost([]byte) error
	LoadModule(image []byte) (Module, error)
	UnloadModule(Module) error
	// Function finds a kernel, and allows it that much dynamic shared memory.
	Function(m Module, name string, sharedBytes int) (Function, error)

	// NewStream gives a stream that does not wait for the default one.
	NewStream() (Stream, error)
	DestroyStream(Stream) error
	Synchronize(Stream) error
	Zero(s Stream, dst Pointer, bytes int64) error
	// Upload and Download take their turn in the stream. The host's side is memory from AllocHost.
	Upload(s Stream, dst Pointer, src []byte) error
	Download(s Stream, dst []byte, src Pointer) error
	Launch(Stream, Launch) error
	// NewGraph may give a graph beside an error, which must be destroyed all the same.
	NewGraph([]Node) (Graph, error)
	Replay(Stream, Graph) error
	DestroyGraph(Graph) error
}

// Launch is one call of a kernel, on a grid and blocks of one dimension.
type Launch struct {
	Function                     Function
	Blocks, Threads, SharedBytes int
	// Args are all 8 bytes wide, the only size that gorgonia.org/cu passes.
	Args []uint64
}

// Node is a launch in a graph.
type Node struct {
	Launch
	// After lists the earlier nodes that it waits for.
	After []int
}

// nodeParameters is a CUDA_KERNEL_NODE_PARAMS. Drivers before CUDA 12 know it up to its extra.
type nodeParameters struct {
	function    Function
	grid, block [3]uint32
	sharedBytes uint32
	args        *unsafe.Pointer
	_           [3]uintptr // extra, kern and ctx
}

// pointers gives the address of each argument, as the driver takes them.
func (l Launch) pointers() []unsafe.Pointer {
	pointers := make([]unsafe.Pointer, len(l.Args))
	for i := range pointers {
		pointers[i] = unsafe.Pointer(&l.Args[i])
	}
	return pointers
}

// addNodes calls add for each node of a graph, with the handles that it gave for those to wait for.
func addNodes(nodes []Node, add func(after []uintptr, p *nodeParameters) (uintptr, error)) (err error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	handles := make([]uintptr, len(nodes))
	for i, n := range nodes {
		var after []uintptr
		for _, earlier := range n.After {
			after = append(after, handles[earlier])
		}
		args := n.pointers()
		pinner.Pin(&args[0])
		pinner.Pin(args[0])
		handles[i], err = add(after, &nodeParameters{
			function: n.Function, grid: [3]uint32{uint32(n.Blocks), 1, 1}, block: [3]uint32{uint32(n.Threads), 1, 1},
			sharedBytes: uint32(n.SharedBytes), args: &args[0],
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Attribute is a CUdevice_attribute.
type Attribute int

// The attributes in use.
const (
	ComputeMode     Attribute = 20
	CapabilityMajor Attribute = 75
	CapabilityMinor Attribute = 76
	// SharedMemory is the most that a block can be allowed.
	SharedMemory Attribute = 97
)

// ComputeProhibited is the ComputeMode of a device that takes no context.
const ComputeProhibited = 2

const (
	streamNonBlocking     = 1 // CU_STREAM_NON_BLOCKING
	maxDynamicSharedBytes = 8 // CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
)

// Version is a release of CUDA, as 1000 × major + 10 × minor.
type Version int

// Oldest is the first release with every function that the bindings call.
const Oldest Version = 11040

// Major is the number before the dot.
func (v Version) Major() int { return int(v) / 1000 }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major(), v%1000/10) }
