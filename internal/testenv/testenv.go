// Package testenv finds the real data and the tools that some tests need. Where one is missing, the
// test is skipped, except in CI (CI=true), which should have them all: there it fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that lacks something, and says why.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why + ", which CI must not skip")
	}
	t.Skip(why)
}

// Shared gives a path in the folder of real data and reference values.
func Shared(t testing.TB, parts ...string) string {
	t.Helper()
	return filepath.Join(named(t, "LVQGPU_SHARED", "folder of real data"), filepath.Join(parts...))
}

// Python gives a Python interpreter that has NumPy, onnx and onnxruntime.
func Python(t testing.TB) string {
	t.Helper()
	return named(t, "LVQGPU_PYTHON", "Python with numpy, onnx and onnxruntime")
}

// CUDAHome gives the folder of a CUDA toolkit.
func CUDAHome(t testing.TB) string {
	t.Helper()
	return named(t, "LVQGPU_CUDA_HOME", "CUDA toolkit")
}

// Program gives the path of a program, such as chromium or a C++ compiler.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" is not on PATH")
	}
	return path
}

func named(t testing.TB, variable, what string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		Missing(t, variable+" names no "+what)
	}
	return value
}
