//go:build !cu

package driver

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/kernels/internal/dynlib"
)

// Binding names the binding that this build has.
const Binding = "purego"

// Load opens and starts the driver.
func Load() (Driver, error) {
	name := "libcuda.so.1"
	switch runtime.GOOS {
	case "windows":
		name = "nvcuda.dll"
	case "darwin":
		return nil, errors.New("macOS has no NVIDIA driver")
	}
	library, err := dynlib.Open(name)
	if err != nil {
		return nil, fmt.Errorf("no NVIDIA driver was found: %w", err)
	}
	d := dynamic{library}
	if err := d.call("cuInit", 0); err != nil {
		return nil, err
	}
	return d, nil
}

// dynamic calls each function by the versioned name that cuda.h gives it. The plain names are older
// functions, with 32-bit sizes. Only cuGraphAddKernelNode goes by its first version, which all drivers have.
type dynamic struct{ library *dynlib.Library }

func (d dynamic) call(name string, args ...any) error {
	result, err := d.library.Call(name, args...)
	return cmp.Or(err, check(name, result))
}

// get calls a function whose first argument receives its answer.
func get[T any](d dynamic, name string, args ...any) (T, error) {
	var answer T
	err := d.call(name, append([]any{&answer}, args...)...)
	return answer, err
}

func (d dynamic) Version() (Version, error) {
	version, err := get[int32](d, "cuDriverGetVersion")
	return Version(version), err
}

func (d dynamic) DeviceCount() (int, error) {
	count, err := get[int32](d, "cuDeviceGetCount")
	return int(count), err
}

func (d dynamic) Device(ordinal int) (Device, error) { return get[Device](d, "cuDeviceGet", ordinal) }

func (d dynamic) Name(device Device) (string, error) {
	const size = 256
	text, err := get[[size]byte](d, "cuDeviceGetName", size, device)
	name, _, _ := strings.Cut(string(text[:]), "\x00")
	return name, err
}

func (d dynamic) TotalMemory(device Device) (int64, error) {
	return get[int64](d, "cuDeviceTotalMem_v2", device)
}

func (d dynamic) Attribute(device Device, a Attribute) (int, error) {
	value, err := get[int32](d, "cuDeviceGetAttribute", a, device)
	return int(value), err
}

func (d dynamic) Retain(device Device) (Context, error) {
	return get[Context](d, "cuDevicePrimaryCtxRetain", device)
}

func (d dynamic) Release(device Device) error { return d.call("cuDevicePrimaryCtxRelease_v2", device) }
func (d dynamic) SetCurrent(c Context) error  { return d.call("cuCtxSetCurrent", c) }
func (d dynamic) FreeMemory() (int64, error)  { return get[int64](d, "cuMemGetInfo_v2", new(int64)) }

func (d dynamic) Alloc(bytes int64) (Pointer, error) { return get[Pointer](d, "cuMemAlloc_v2", bytes) }
func (d dynamic) Free(p Pointer) error               { return d.call("cuMemFree_v2", p) }

func (d dynamic) AllocHost(bytes int) ([]byte, error) {
	first, err := get[*byte](d, "cuMemHostAlloc", bytes, 0)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(first, bytes), nil
}

func (d dynamic) FreeHost(memory []byte) error { return d.call("cuMemFreeHost", memory) }

func (d dynamic) LoadModule(image []byte) (Module, error) {
	return get[Module](d, "cuModuleLoadData", image)
}

func (d dynamic) UnloadModule(m Module) error { return d.call("cuModuleUnload", m) }

func (d dynamic) Function(m Module, name string, sharedBytes int) (Function, error) {
	f, err := get[Function](d, "cuModuleGetFunction", m, dynlib.CString(name))
	if err != nil {
		return 0, err
	}
	return f, d.call("cuFuncSetAttribute", f, maxDynamicSharedBytes, sharedBytes)
}

func (d dynamic) NewStream() (Stream, error) {
	return get[Stream](d, "cuStreamCreate", streamNonBlocking)
}

func (d dynamic) DestroyStream(s Stream) error { return d.call("cuStreamDestroy_v2", s) }
func (d dynamic) Synchronize(s Stream) error   { return d.call("cuStreamSynchronize", s) }

func (d dynamic) Zero(s Stream, dst Pointer, bytes int64) error {
	return d.call("cuMemsetD8Async", dst, 0, bytes, s)
}

func (d dynamic) Upload(s Stream, dst Pointer, src []byte) error {
	return d.call("cuMemcpyHtoDAsync_v2", dst, src, len(src), s)
}

func (d dynamic) Download(s Stream, dst []byte, src Pointer) error {
	return d.call("cuMemcpyDtoHAsync_v2", dst, src, len(dst), s)
}

func (d dynamic) Launch(s Stream, l Launch) error {
	return d.call("cuLaunchKernel", l.Function, l.Blocks, 1, 1, l.Threads, 1, 1, l.SharedBytes, s, l.pointers(), nil)
}

func (d dynamic) NewGraph(nodes []Node) (graph Graph, err error) {
	draft, err := get[uintptr](d, "cuGraphCreate", 0)
	if err != nil {
		return 0, err
	}
	err = addNodes(nodes, func(after []uintptr, p *nodeParameters) (uintptr, error) {
		return get[uintptr](d, "cuGraphAddKernelNode", draft, after, len(after), p)
	})
	if err == nil {
		graph, err = get[Graph](d, "cuGraphInstantiateWithFlags", draft, 0)
	}
	return graph, cmp.Or(err, d.call("cuGraphDestroy", draft))
}

func (d dynamic) Replay(s Stream, g Graph) error { return d.call("cuGraphLaunch", g, s) }
func (d dynamic) DestroyGraph(g Graph) error     { return d.call("cuGraphExecDestroy", g) }
