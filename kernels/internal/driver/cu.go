//go:build cu

package driver

// #cgo LDFLAGS: -lcuda
// #cgo linux CFLAGS: -I/usr/local/cuda/include
// #include <cuda.h>
import "C"

import (
	"cmp"
	"fmt"
	"reflect"
	"unsafe"

	"gorgonia.org/cu"
)

// Binding names the binding that this build has.
const Binding = "gorgonia.org/cu"

// Load gives the driver, which gorgonia.org/cu started with the process.
func Load() (Driver, error) { return linked{}, nil }

// linked calls the driver itself where gorgonia.org/cu has no function: for graphs, pinned memory,
// and a kernel's shared memory.
type linked struct{}

// wrap turns one of cu's errors, whose type is an unexported integer, into one with a Code.
func wrap(call string, err error) error {
	if err == nil {
		return nil
	}
	if v := reflect.ValueOf(err); v.CanInt() {
		return check(call, int(v.Int()))
	}
	return fmt.Errorf("%s: %w", call, err)
}

// as converts between our handles, C's, and cu's, which are structs around C's.
func as[To, From any](handle From) To { return *(*To)(unsafe.Pointer(&handle)) }

func (linked) Version() (Version, error) { return Version(cu.Version()), nil }

func (linked) DeviceCount() (int, error) {
	count, err := cu.NumDevices()
	return count, wrap("cuDeviceGetCount", err)
}

func (linked) Device(ordinal int) (Device, error) {
	device, err := cu.GetDevice(ordinal)
	return Device(device), wrap("cuDeviceGet", err)
}

func (linked) Name(d Device) (string, error) {
	name, err := cu.Device(d).Name()
	return name, wrap("cuDeviceGetName", err)
}

func (linked) TotalMemory(d Device) (int64, error) {
	bytes, err := cu.Device(d).TotalMem()
	return bytes, wrap("cuDeviceTotalMem", err)
}

func (linked) Attribute(d Device, a Attribute) (int, error) {
	value, err := cu.Device(d).Attribute(cu.DeviceAttribute(a))
	return value, wrap("cuDeviceGetAttribute", err)
}

func (linked) Retain(d Device) (Context, error) {
	c, err := cu.Device(d).RetainPrimaryCtx()
	return as[Context](c), wrap("cuDevicePrimaryCtxRetain", err)
}

func (linked) Release(d Device) error {
	return wrap("cuDevicePrimaryCtxRelease", cu.Device(d).ReleasePrimaryCtx())
}

func (linked) SetCurrent(c Context) error {
	return wrap("cuCtxSetCurrent", cu.SetCurrentContext(as[cu.CUContext](c)))
}

func (linked) FreeMemory() (int64, error) {
	free, _, err := cu.MemInfo()
	return free, wrap("cuMemGetInfo", err)
}

func (linked) Alloc(bytes int64) (Pointer, error) {
	p, err := cu.MemAlloc(bytes)
	return Pointer(p), wrap("cuMemAlloc", err)
}

func (linked) Free(p Pointer) error { return wrap("cuMemFree", cu.MemFree(cu.DevicePtr(p))) }

func (linked) AllocHost(bytes int) ([]byte, error) {
	var first unsafe.Pointer
	if err := check("cuMemHostAlloc", int(C.cuMemHostAlloc(&first, C.size_t(bytes), 0))); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(first), bytes), nil
}

func (linked) FreeHost(memory []byte) error {
	return check("cuMemFreeHost", int(C.cuMemFreeHost(unsafe.Pointer(&memory[0]))))
}

func (linked) LoadModule(image []byte) (Module, error) {
	m, err := cu.LoadData(string(image))
	return as[Module](m), wrap("cuModuleLoadData", err)
}

func (linked) UnloadModule(m Module) error { return wrap("cuModuleUnload", as[cu.Module](m).Unload()) }

func (linked) Function(m Module, name string, sharedBytes int) (Function, error) {
	f, err := as[cu.Module](m).Function(name)
	if err != nil {
		return 0, wrap("cuModuleGetFunction", err)
	}
	result := C.cuFuncSetAttribute(as[C.CUfunction](f), maxDynamicSharedBytes, C.int(sharedBytes))
	return as[Function](f), check("cuFuncSetAttribute", int(result))
}

func (linked) NewStream() (Stream, error) {
	s, err := cu.MakeStream(streamNonBlocking)
	return as[Stream](s), wrap("cuStreamCreate", err)
}

func (linked) DestroyStream(s Stream) error {
	stream := as[cu.Stream](s)
	return wrap("cuStreamDestroy", stream.Destroy())
}

func (linked) Synchronize(s Stream) error {
	return wrap("cuStreamSynchronize", as[cu.Stream](s).Synchronize())
}

func (linked) Zero(s Stream, dst Pointer, bytes int64) error {
	return wrap("cuMemsetD8Async", cu.MemsetD8Async(cu.DevicePtr(dst), 0, bytes, as[cu.Stream](s)))
}

func (linked) Upload(s Stream, dst Pointer, src []byte) error {
	err := cu.MemcpyHtoDAsync(cu.DevicePtr(dst), unsafe.Pointer(&src[0]), int64(len(src)), as[cu.Stream](s))
	return wrap("cuMemcpyHtoDAsync", err)
}

func (linked) Download(s Stream, dst []byte, src Pointer) error {
	err := cu.MemcpyDtoHAsync(unsafe.Pointer(&dst[0]), cu.DevicePtr(src), int64(len(dst)), as[cu.Stream](s))
	return wrap("cuMemcpyDtoHAsync", err)
}

func (linked) Launch(s Stream, l Launch) error {
	function := as[cu.Function](l.Function)
	err := function.Launch(l.Blocks, 1, 1, l.Threads, 1, 1, l.SharedBytes, as[cu.Stream](s), l.pointers())
	return wrap("cuLaunchKernel", err)
}

func (linked) NewGraph(nodes []Node) (Graph, error) {
	var draft C.CUgraph
	if err := check("cuGraphCreate", int(C.cuGraphCreate(&draft, 0))); err != nil {
		return 0, err
	}
	err := addNodes(nodes, func(after []uintptr, p *nodeParameters) (uintptr, error) {
		var node C.CUgraphNode
		result := C.cuGraphAddKernelNode(&node, draft, as[*C.CUgraphNode](unsafe.SliceData(after)),
			C.size_t(len(after)), as[*C.CUDA_KERNEL_NODE_PARAMS](p))
		return as[uintptr](node), check("cuGraphAddKernelNode", int(result))
	})
	var graph C.CUgraphExec
	if err == nil {
		err = check("cuGraphInstantiate", int(C.cuGraphInstantiateWithFlags(&graph, draft, 0)))
	}
	return as[Graph](graph), cmp.Or(err, check("cuGraphDestroy", int(C.cuGraphDestroy(draft))))
}

func (linked) Replay(s Stream, g Graph) error {
	return check("cuGraphLaunch", int(C.cuGraphLaunch(as[C.CUgraphExec](g), as[C.CUstream](s))))
}

func (linked) DestroyGraph(g Graph) error {
	return check("cuGraphExecDestroy", int(C.cuGraphExecDestroy(as[C.CUgraphExec](g))))
}
