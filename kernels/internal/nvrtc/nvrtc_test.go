package nvrtc

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

func TestUsualPlacesInOrder(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the places are those of Linux")
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	plant := func(name string) string {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	want := []string{
		plant("toolkit [1]/lib64/libnvrtc.so.13"),
		plant("venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"),
		plant("venv/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13"),
		plant("conda/lib/libnvrtc.so.13"),
		plant("conda/lib/libnvrtc.so.12"),
		plant("home/.local/lib/python3.11/site-packages/nvidia/cu13/lib/libnvrtc.so.13"),
		plant("on-path/lib64/libnvrtc.so.12"),
	}
	t.Chdir(filepath.Dir(filepath.Dir(plant("working/lib/libnvrtc.so.13"))))
	for name, folder := range map[string]string{
		"CUDA_HOME": "toolkit [1]", "CUDA_PATH": "toolkit [1]",
		"VIRTUAL_ENV": "venv", "CONDA_PREFIX": "conda", "HOME": "home",
	} {
		t.Setenv(name, filepath.Join(root, folder))
	}
	t.Setenv("PATH", ".::"+filepath.Join(root, "on-path", "bin"))
	got := slices.DeleteFunc(candidates(), func(path string) bool { return !strings.HasPrefix(path, root) })
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheRealCompiler(t *testing.T) {
	_, lib := standin.Toolkit(t)
	c, err := loadNamed(lib)
	if err != nil {
		t.Fatal(err)
	}
	if target, err := c.Target(8, 6, c.Version); target != "sm_86" {
		t.Errorf("the target is %q, %v", target, err)
	}
	const source = `extern "C" __global__ void k(float* x) { x[0] = x[0] * x[1] + x[2] / x[3]; }`
	if cubin, _, err := c.Compile(source, "sm_75"); !bytes.HasPrefix(cubin, []byte("\x7fELF")) {
		t.Errorf("no machine code: %v", err)
	}
	ptx, _, err := c.Compile(source, "compute_90")
	if !bytes.HasSuffix(ptx, []byte{0}) ||
		!bytes.Contains(ptx, []byte("mul.rn.f32")) || !bytes.Contains(ptx, []byte("div.rn.f32")) {
		t.Errorf("the arithmetic is not rounded as written: %v\n%s", err, ptx)
	}
	if _, _, err := c.Compile("nonsense", "sm_75"); err == nil || !strings.Contains(err.Error(), "lvqgpu.cu(1)") {
		t.Errorf("got %v", err)
	}
}
