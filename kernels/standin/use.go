package standin

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/testenv"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
	"github.com/lvqgpu/lvqgpu/kernels/internal/dynlib"
)

// StandIn watches and disturbs the stand-in within this process.
type StandIn struct {
	t                testing.TB
	driver, compiler *dynlib.Library
}

// Use makes the stand-in the driver of this process and of those that the test starts. It skips the
// test on other systems than Linux.
//
// A library cannot be unloaded, so later tests of the process still find this driver, though without
// its NVRTC. Under the build tag cu, the test must be started with the Environment.
func Use(t testing.TB) *StandIn {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the stand-in driver runs on Linux only")
	}
	environment, err := Environment()
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range environment {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	folder, _ := built()
	open := func(name string) *dynlib.Library {
		library, err := dynlib.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		return library
	}
	// Once it is open, the loader answers the driver's name with it, unless a real one came first.
	open(filepath.Join(folder, driverFile))
	s := &StandIn{t, open(driverFile), open(filepath.Join(folder, compilerFile))}
	if _, err := s.driver.Call("standinHandles"); err != nil {
		t.Skip("a real driver is already loaded in this process")
	}
	return s
}

func (s *StandIn) ask(library *dynlib.Library, function string, args ...any) int {
	s.t.Helper()
	answer, err := library.Call(function, args...)
	if err != nil {
		s.t.Fatal(err)
	}
	return answer
}

// Calls counts the process's calls of a driver function, given by its versioned name.
func (s *StandIn) Calls(function string) int {
	return s.ask(s.driver, "standinCalls", dynlib.CString(function))
}

// Handles counts the contexts, streams, modules, graphs and allocations that have not been given back.
func (s *StandIn) Handles() int { return s.ask(s.driver, "standinHandles") }

// Compilations counts the process's calls of NVRTC.
func (s *StandIn) Compilations() int { return s.ask(s.compiler, "standinCompilations") }

// Fail makes the nth call from now of a driver function fail. A kernel's fault poisons the context.
func (s *StandIn) Fail(function string, nth int, code driver.Code) {
	s.t.Setenv("STANDIN_FAIL", fmt.Sprintf("%s %d %d", function, s.Calls(function)+nth, int(code)))
}

// Toolkit gives the folders of NVIDIA's own headers and libraries under LVQGPU_CUDA_HOME.
func Toolkit(t testing.TB) (include, lib string) {
	t.Helper()
	home := testenv.CUDAHome(t)
	headers, _ := filepath.Glob(filepath.Join(home, "targets", "*", "include", "cuda.h"))
	if len(headers) == 0 {
		t.Fatalf("LVQGPU_CUDA_HOME: %s has no targets/*/include/cuda.h", home)
	}
	include = filepath.Dir(headers[0])
	return include, filepath.Join(filepath.Dir(include), "lib")
}
