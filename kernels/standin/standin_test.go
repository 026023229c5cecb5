package standin_test

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
	"github.com/lvqgpu/lvqgpu/kernels/internal/nvrtc"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

// Each kernel should leave 63 - t in out[t]. Only the first does.
const planted = `
extern __shared__ float sharedMemory[];
#define KERNEL extern "C" __global__ void
#define t threadIdx.x
struct alignas(16) Four { float at[4]; };
KERNEL right(float* out) {
  sharedMemory[t] = __shfl_xor_sync(~0u, float(t), 1); __syncthreads(); out[t] = sharedMemory[63 - (t ^ 1)];
}
KERNEL noBarrier(float* out) { sharedMemory[t] = t; out[t] = sharedMemory[63 - t]; }
KERNEL unwritten(float* out) { out[t] = 63 - t + 0 * out[t]; }
KERNEL divergent(float* out) { if (t < 32) __syncthreads(); out[t] = 63 - t; }
KERNEL divergentShuffle(float* out) { if (t % 2) __shfl_xor_sync(~0u, 0.f, 1); out[t] = 63 - t; }
KERNEL overrun(float* out) { out[t + 1] = 0; }
KERNEL sharedOverrun(float* out) { sharedMemory[t + 1] = 0; }
KERNEL misaligned(float* out) { *(Four*)(out + 1) = Four{}; }
KERNEL overflow(float* out) { out[t] = int(t) * 1000000000; }
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// launch reports whether a kernel of planted gives the right values.
func launch(kernel string) (right bool, err error) {
	const threads = 64
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	api := must(driver.Load())
	defer func() { err = cmp.Or(err, api.Release(0)) }()
	if err := api.SetCurrent(must(api.Retain(0))); err != nil {
		return false, err
	}
	image := must(must(nvrtc.Load(os.Getenv("LVQGPU_NVRTC"))).CompileAll([]string{planted}, "sm_90"))[0]
	function := must(api.Function(must(api.LoadModule(image)), kernel, 4*threads))
	stream, out, bytes := must(api.NewStream()), must(api.Alloc(4*threads)), must(api.AllocHost(4*threads))
	err = cmp.Or(
		api.Launch(stream, driver.Launch{
			Function: function, Blocks: 1, Threads: threads, SharedBytes: 4 * threads, Args: []uint64{uint64(out)},
		}),
		api.Download(stream, bytes, out), api.Synchronize(stream))
	for t := range threads {
		if math.Float32frombits(binary.NativeEndian.Uint32(bytes[4*t:])) != float32(threads-1-t) {
			return false, err
		}
	}
	return true, err
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	standin.Use(t)
	// The sanitizers' reports are expected here, and would only alarm.
	quiet := "log_path=" + filepath.Join(t.TempDir(), "report") + ":symbolize=0"
	t.Setenv("ASAN_OPTIONS", quiet)
	t.Setenv("UBSAN_OPTIONS", quiet)
	for kernel, fails := range map[string]bool{
		"right": false, "noBarrier": false, "unwritten": false,
		"divergent": true, "divergentShuffle": true, "overrun": true, "sharedOverrun": true,
		"misaligned": true, "overflow": true,
	} {
		if right, err := launch(kernel); right != (kernel == "right") || errors.Is(err, driver.ErrLaunchFailed) != fails {
			t.Errorf("%s: right %v, error %v", kernel, right, err)
		}
	}
}

func TestItsFunctionsAreThoseOfNVIDIAsHeader(t *testing.T) {
	include, _ := standin.Toolkit(t)
	command := exec.Command(cmp.Or(os.Getenv("CXX"), "g++"), "-std=c++17", "-fsyntax-only", "-Werror=missing-declarations",
		"-include", filepath.Join(include, "cuda.h"), "src/libcuda.cc")
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
