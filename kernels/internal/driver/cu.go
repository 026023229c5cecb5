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
	"runtime"
	"unsafe"

	"gorgonia.org/cu"
)

// Binding names the binding that this build has.
const Binding = "gorgonia.org/cu"

// Load gives the driver, which gorgonia.org/cu started with the process.
func Load() (Driver, error) { return linked{}, nil }

// linked calls the driver itself where gorgonia.org/cu has no function: for graphs, and for a
// kernel's shared memory.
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

func (l linked) Upload(s Stream, dst Pointer, src []byte) error {
	defer runtime.KeepAlive(src)
	err := cu.MemcpyHtoDAsync(cu.DevicePtr(dst), unsafe.Pointer(&src[0]), int64(len(src)), as[cu.Stream](s))
	return cmp.Or(wrap("cuMemcpyHtoDAsync", err), l.Synchronize(s))
}

func (l linked) Download(s Stream, dst []byte, src Pointer) error {
	defer runtime.KeepAlive(dst)
	err := cu.MemcpyDtoHAsync(unsafe.Pointer(&dst[0]), cu.DevicePtr(src), int64(len(dst)), as[cu.Stream](s))
	return cmp.Or(wrap("cuMemcpyDtoHAsync", err), l.Synchronize(s))
}

func (linked) Launch(s Stream, l Launch) error {
	args := make([]unsafe.Pointer, len(l.Args))
	for i := range args {
		args[i] = unsafe.Pointer(&l.Args[i])
	}
	err := as[cu.Function](l.Function).Launch(l.Blocks, 1, 1, l.Threads, 1, 1, l.SharedBytes, as[cu.Stream](s), args)
	return wrap("cuLaunchKernel", err)
}

func (linked) Capture(s Stream, enqueue func() error) (Graph, error) {
	stream := as[C.CUstream](s)
	if err := check("cuStreamBeginCapture", int(C.cuStreamBeginCapture(stream, captureThreadLocal))); err != nil {
		return 0, err
	}
	var recorded C.CUgraph
	var graph C.CUgraphExec
	err := cmp.Or(enqueue(), check("cuStreamEndCapture", int(C.cuStreamEndCapture(stream, &recorded))))
	if err == nil {
		err = check("cuGraphInstantiate", int(C.cuGraphInstantiateWithFlags(&graph, recorded, 0)))
	}
	if recorded != nil {
		err = cmp.Or(err, check("cuGraphDestroy", int(C.cuGraphDestroy(recorded))))
	}
	return as[Graph](graph), err
}

func (linked) Replay(s Stream, g Graph) error {
	return check("cuGraphLaunch", int(C.cuGraphLaunch(as[C.CUgraphExec](g), as[C.CUstream](s))))
}

func (linked) DestroyGraph(g Graph) error {
	return check("cuGraphExecDestroy", int(C.cuGraphExecDestroy(as[C.CUgraphExec](g))))
}
