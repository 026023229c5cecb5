package nvrtc

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Installed yields the copies of NVRTC on this host, the most deliberate choice first. It yields an
// error for one that does not load, and if there is none. LVQGPU_NVRTC names the only one to consider:
// the library, or its folder.
func Installed() iter.Seq2[*Compiler, error] {
	return func(yield func(*Compiler, error) bool) {
		if named := os.Getenv("LVQGPU_NVRTC"); named != "" {
			yield(loadNamed(named))
			return
		}
		found := false
		for _, path := range candidates() {
			c, err := Load(path)
			if err != nil && !filepath.IsAbs(path) {
				continue // only a guess at what the loader knows
			}
			found = true
			if !yield(c, err) {
				return
			}
		}
		if !found {
			yield(nil, errors.New("NVRTC was not found: install the CUDA toolkit, conda's cuda-nvrtc or pip's "+
				"nvidia-cuda-nvrtc, or set LVQGPU_NVRTC to the library"))
		}
	}
}

func loadNamed(named string) (*Compiler, error) {
	path, err := filepath.Abs(named)
	if err != nil {
		return nil, err
	}
	if inside := matches(path, libraryPattern()); len(inside) > 0 {
		path = inside[0]
	}
	c, err := Load(path)
	if err != nil {
		return nil, fmt.Errorf("NVRTC was not found where LVQGPU_NVRTC says: %w", err)
	}
	return c, nil
}

func libraryPattern() string {
	if runtime.GOOS == "windows" {
		return "nvrtc64_*_0.dll"
	}
	return "libnvrtc.so.*"
}

func builtinsPattern() string {
	if runtime.GOOS == "windows" {
		return "nvrtc-builtins64_*.dll"
	}
	return "libnvrtc-builtins.so.*"
}

// candidates lists the paths and names to try.
func candidates() []string {
	prefixes := []string{
		os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH"), os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"),
	}
	if home, err := os.UserHomeDir(); err == nil {
		prefixes = append(prefixes, filepath.Join(home, ".local"))
	}
	// The PATH leads to toolkits and Python environments that set no variable.
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		prefixes = append(prefixes, bin, filepath.Dir(bin))
	}
	folders := []string{"lib64", "lib", "lib/python3*/*-packages/nvidia/*/lib"}
	var names []string
	if runtime.GOOS == "windows" {
		folders = []string{".", "bin", "bin/x64", "Library/bin", "Library/bin/x64",
			"Lib/site-packages/nvidia/*/bin", "Lib/site-packages/nvidia/*/bin/x86_64"}
	} else {
		prefixes = slices.Concat(prefixes, []string{"/usr/local/cuda", "/opt/cuda"}, matches("/usr/local", "cuda-*"))
		names = []string{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"}
	}
	var paths []string
	for _, prefix := range prefixes {
		for _, folder := range folders {
			for _, path := range matches(prefix, strings.TrimPrefix(folder+"/", "./")+libraryPattern()) {
				if !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
			}
		}
	}
	return append(paths, names...)
}

// matches gives the real paths of what matches in a folder, the highest version first. A relative
// folder has none: the working directory may hold anyone's files.
func matches(folder, pattern string) []string {
	if !filepath.IsAbs(folder) {
		return nil
	}
	names, _ := fs.Glob(os.DirFS(folder), pattern)
	var paths []string
	for _, name := range slices.Backward(names) {
		if path, err := filepath.EvalSymlinks(filepath.Join(folder, name)); err == nil {
			paths = append(paths, path)
		}
	}
	return slices.Compact(paths)
}
