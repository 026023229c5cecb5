// Package standin is for tests only: a libcuda and an NVRTC that run CUDA C without a GPU.
//
// The kernels' source is built by g++ (or $CXX) under ASan and UBSan, and runs in a child process with
// a block's threads as fibers. That shows wrong results, overruns, misaligned accesses, reads of
// unwritten memory, missing and divergent barriers, and misuse of the driver. It shows nothing of a
// GPU's timing. No program of the product imports this package, and it works on Linux only.
//
// These variables are read at every call. Those marked * take a device's number too, as in STANDIN_MEMORY_1.
//
//	STANDIN_DEVICES         number of devices, at most 8 (default 1)
//	STANDIN_MEMORY *        bytes of memory (1 GiB)
//	STANDIN_SHARED *        bytes of shared memory a block may have (227 KiB)
//	STANDIN_CAPABILITY *    compute capability (90)
//	STANDIN_COMPUTE_MODE *  CUcomputemode (0)
//	STANDIN_DRIVER_VERSION  (13000)
//	STANDIN_NVRTC_VERSION   (13000)
//	STANDIN_FAULT           a silent fault: zeros (all that is downloaded), graphs (their nodes wait for
//	                        nothing), or tiles (a tiled product in float32 lacks a block)
package standin

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
)

//go:embed src
var embedded embed.FS

const (
	driverFile   = "libcuda.so.1"
	compilerFile = "libnvrtc.so.13"
)

// Environment builds the stand-in if need be, and gives the NAME=value pairs under which a new
// process takes it for the driver and NVRTC.
func Environment() ([]string, error) {
	folder, err := built()
	if err != nil {
		return nil, err
	}
	libraries := folder
	if others := os.Getenv("LD_LIBRARY_PATH"); others != "" {
		libraries += ":" + others
	}
	return []string{
		"LD_LIBRARY_PATH=" + libraries,
		"LVQGPU_NVRTC=" + filepath.Join(folder, compilerFile),
		"LVQGPU_KERNEL_CACHE=" + filepath.Join(folder, "images"),
	}, nil
}

func compiler() string { return cmp.Or(os.Getenv("CXX"), "g++") }

// built gives the stand-in's folder, which is kept in the user's cache under a hash of what it is made from.
var built = sync.OnceValues(func() (string, error) {
	version, err := exec.Command(compiler(), "--version").Output()
	if err != nil {
		return "", fmt.Errorf("the stand-in driver needs a C++ compiler: %w", err)
	}
	sources, err := fs.Sub(embedded, "src")
	if err != nil {
		return "", err
	}
	commands := [][]string{
		{"-shared", "-fPIC", "-Wl,-soname," + driverFile, "libcuda.cc", "-o", driverFile, "-ldl"},
		{"-shared", "-fPIC", fmt.Sprintf("-DCOMPILER=%q", compiler()), "nvrtc.cc", "-o", compilerFile, "-ldl"},
		{"-c", "-O2", "-fcf-protection=none", "device.cc"},
		{"-fsanitize=address,undefined", "-rdynamic", "device.o", "-o", "device", "-ldl"},
	}
	hash := sha256.New()
	_, _ = fmt.Fprint(hash, string(version), commands)
	names, _ := fs.Glob(sources, "*")
	for _, name := range names {
		content, _ := fs.ReadFile(sources, name)
		hash.Write(content)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	folder := filepath.Join(cache, "lvqgpu", fmt.Sprintf("standin-%x", hash.Sum(nil)[:8]))
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	return folder, build(folder, sources, commands)
})

// build works in a folder of its own, since the tests of several packages may race to it.
func build(folder string, sources fs.FS, commands [][]string) error {
	draft := fmt.Sprint(folder, ".", os.Getpid())
	defer func() { _ = os.RemoveAll(draft) }()
	if err := cmp.Or(os.MkdirAll(filepath.Join(draft, "modules"), 0o700), os.CopyFS(draft, sources)); err != nil {
		return err
	}
	for _, args := range commands {
		command := exec.Command(compiler(), append([]string{"-std=c++17"}, args...)...)
		command.Dir = draft
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("building the stand-in driver: %w\n%s", err, output)
		}
	}
	err := os.Rename(draft, folder)
	if _, missing := os.Stat(folder); missing == nil {
		return nil
	}
	return err
}
