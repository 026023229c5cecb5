// Package nvrtc finds NVIDIA's run-time compiler, compiles CUDA C with it, and keeps the results on disk.
package nvrtc

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
	"github.com/lvqgpu/lvqgpu/kernels/internal/dynlib"
)

// Compiler is one copy of NVRTC. It is safe for concurrent use.
type Compiler struct {
	Path    string
	Version driver.Version
	library *dynlib.Library
	// capabilities are those it compiles for, as 10 × major + minor, rising.
	capabilities []int32
}

// Load opens the NVRTC at a path, or of a name that the system's loader knows.
func Load(path string) (*Compiler, error) {
	library, err := dynlib.Open(path)
	if err != nil {
		return nil, err
	}
	if filepath.IsAbs(path) {
		// NVRTC opens its builtins by name, which fails outside the loader's path unless they are
		// open already. If they are missing, its first compilation says so.
		for _, builtins := range matches(filepath.Dir(path), builtinsPattern()) {
			_, _ = dynlib.Open(builtins)
		}
	}
	c := &Compiler{Path: path, library: library}
	var major, minor, count int32
	if err := cmp.Or(c.call("nvrtcVersion", &major, &minor), c.call("nvrtcGetNumSupportedArchs", &count)); err != nil {
		return nil, fmt.Errorf("%s is not NVRTC 11.2 or later: %w", path, err)
	}
	c.Version = driver.Version(1000*major + 10*minor)
	c.capabilities = make([]int32, count)
	return c, c.call("nvrtcGetSupportedArchs", c.capabilities)
}

func (c *Compiler) call(name string, args ...any) error {
	result, err := c.library.Call(name, args...)
	if result != 0 {
		return fmt.Errorf("%s: NVRTC error %d", name, result)
	}
	return err
}

// Target gives the architecture to compile for, for a GPU's compute capability under a driver.
//
// Machine code runs under any driver of NVRTC's major release or later, and on later GPUs of the same
// major capability. For a GPU beyond those, the driver translates PTX, which must be no newer than it.
func (c *Compiler) Target(major, minor int, supported driver.Version) (string, error) {
	older, _ := slices.BinarySearch(c.capabilities, int32(10*major+minor+1))
	if older == 0 {
		return "", fmt.Errorf("NVRTC %v no longer compiles for compute capability %d.%d: install an older NVRTC",
			c.Version, major, minor)
	}
	nearest := int(c.capabilities[older-1])
	switch {
	case nearest/10 == major && c.Version.Major() <= supported.Major():
		return fmt.Sprint("sm_", nearest), nil
	case c.Version <= supported:
		return fmt.Sprint("compute_", nearest), nil
	}
	return "", fmt.Errorf("the driver supports CUDA %v and is older than NVRTC %v: "+
		"update the driver, or install NVRTC %[1]v", supported, c.Version)
}

// options forbids fusing a product and a sum unasked: the same expression must round alike in every
// kernel, since one kernel's minimum is compared for equality in the next.
func (c *Compiler) options(target string) []string {
	options := []string{"--gpu-architecture=" + target, "--std=c++17", "--fmad=false"}
	const firstWithCache = 12090
	if c.Version >= firstWithCache {
		options = append(options, "--no-cache") // there is one in this package
	}
	return options
}

// CompileAll compiles sources side by side, and gives an image for each.
func (c *Compiler) CompileAll(sources []string, target string) ([][]byte, error) {
	images := make([][]byte, len(sources))
	return images, parallel.Threads(len(sources)).Try(len(sources), func(_, i int) (err error) {
		images[i], _, err = c.Compile(sources[i], target)
		return err
	})
}

// Compile gives an image that the driver loads, and the compiler's log.
func (c *Compiler) Compile(source, target string, more ...string) (image []byte, log string, err error) {
	withoutSignalHandlers(func() { image, log, err = c.compile(source, target, more) })
	return image, log, err
}

func (c *Compiler) compile(source, target string, more []string) (image []byte, log string, err error) {
	var program uintptr
	err = c.call("nvrtcCreateProgram", &program, dynlib.CString(source), dynlib.CString("lvqgpu.cu"), 0, nil, nil)
	if err != nil {
		return nil, "", err
	}
	defer func() { err = cmp.Or(err, c.call("nvrtcDestroyProgram", &program)) }()
	fetch := func(name string) ([]byte, error) {
		var size uintptr
		if err := c.call(name+"Size", program, &size); err != nil {
			return nil, err
		}
		content := make([]byte, size)
		return content, c.call(name, program, content)
	}

	var flags []*byte
	for _, option := range append(c.options(target), more...) {
		flags = append(flags, &dynlib.CString(option)[0])
	}
	failure := c.call("nvrtcCompileProgram", program, len(flags), flags)
	text, err := fetch("nvrtcGetProgramLog")
	log = strings.TrimRight(string(text), "\x00\n")
	if err := cmp.Or(failure, err); err != nil {
		return nil, log, fmt.Errorf("compiling the kernels with %s: %w\n%s", c.Path, err, log)
	}
	if strings.HasPrefix(target, "sm_") {
		image, err = fetch("nvrtcGetCUBIN")
	} else {
		image, err = fetch("nvrtcGetPTX")
	}
	return image, log, err
}
