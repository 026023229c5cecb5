package kernels

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

func TestProbeDescribesTheHost(t *testing.T) {
	s := standin.Use(t)
	t.Setenv("STANDIN_DEVICES", "2")
	t.Setenv("STANDIN_MEMORY", "85899345920")
	t.Setenv("STANDIN_CAPABILITY_0", "70")
	contexts := s.Calls("cuDevicePrimaryCtxRetain")
	status := Probe()
	if !status.Usable() || status.Driver != "13.0" || status.NVRTC != "13.0" || len(status.Devices) != 2 ||
		s.Calls("cuDevicePrimaryCtxRetain") != contexts {
		t.Fatalf("%+v", status)
	}
	d := status.Devices[1]
	if d.Name != "Stand-in, not a GPU" || d.Memory != 80<<30 || d.Major != 9 || d.Minor != 0 || d.Problem != "" {
		t.Errorf("%+v", d)
	}
	if devices := open(t, 0).Devices(); len(devices) != 1 || devices[0].Ordinal != 1 {
		t.Errorf("opened %+v", devices)
	}
	_, err := Open([]int{1, 0})
	requireError(t, err, "no longer compiles for compute capability 7.0")
	_, err = Open([]int{2})
	requireError(t, err, "there is no GPU 2")
}

func TestProbeSaysWhatIsMissing(t *testing.T) {
	for settings, words := range map[string]string{
		"STANDIN_DEVICES=0":                                  "the driver sees no GPU",
		"STANDIN_COMPUTE_MODE=2":                             "prohibited",
		"STANDIN_DRIVER_VERSION=11020":                       "supports CUDA 11.2, and 11.4 or later is needed",
		"STANDIN_DRIVER_VERSION=12040":                       "supports CUDA 12.4 and is older than NVRTC 13.0",
		"STANDIN_NVRTC_VERSION=13010 STANDIN_CAPABILITY=120": "supports CUDA 13.0 and is older than NVRTC 13.1",
		"LVQGPU_NVRTC=missing":                               "NVRTC was not found where LVQGPU_NVRTC says",
	} {
		t.Run(settings, func(t *testing.T) {
			standin.Use(t)
			set(t, settings)
			if status := Probe(); status.Usable() || !strings.Contains(status.Problem, words) {
				t.Errorf("%+v", status)
			}
			_, err := Open(nil)
			requireError(t, err, words)
		})
	}
}

func set(t *testing.T, settings string) {
	for pair := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

func TestUnequalVersionsThatWork(t *testing.T) {
	for settings, target := range map[string]string{
		"STANDIN_DRIVER_VERSION=12000 STANDIN_NVRTC_VERSION=12090": "sm_90",
		"STANDIN_NVRTC_VERSION=12040 STANDIN_CAPABILITY=120":       "compute_90",
		"STANDIN_CAPABILITY=88":                                    "sm_86",
	} {
		t.Run(settings, func(t *testing.T) {
			standin.Use(t)
			set(t, settings)
			b := open(t, cudac.Resident)
			if got := b.gpus[0].target; got != target {
				t.Errorf("compiles for %s, expected %s", got, target)
			}
			requireLikeCPU(t, plain(t), b)
		})
	}
}

func TestAnUnsuitableNVRTCGivesWayToTheNext(t *testing.T) {
	_, lib := standin.Toolkit(t)
	standin.Use(t)
	older := filepath.Join(t.TempDir(), "lib", "libnvrtc.so.12")
	if err := os.Mkdir(filepath.Dir(older), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(os.Getenv("LVQGPU_NVRTC"), older); err != nil {
		t.Fatal(err)
	}
	set(t, "LVQGPU_NVRTC= CUDA_PATH= VIRTUAL_ENV= STANDIN_DRIVER_VERSION=11040 STANDIN_NVRTC_VERSION=11080")
	t.Setenv("CUDA_HOME", filepath.Dir(lib))
	t.Setenv("CONDA_PREFIX", filepath.Dir(filepath.Dir(older)))
	if status := Probe(); !status.Usable() || status.NVRTC != "11.8" {
		t.Errorf("%+v", status)
	}
}

// TestTheOtherBinding runs this package's short tests again through gorgonia.org/cu.
func TestTheOtherBinding(t *testing.T) {
	if driver.Binding != "purego" {
		t.Skip("this is the other binding")
	}
	include, lib := standin.Toolkit(t)
	standin.Use(t)
	shim, err := filepath.Abs(filepath.Join("driver", "cuda13"))
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "go", "test", "-tags", "cu", "-short", "-count=1", "-v", ".")
	command.Env = append(os.Environ(), "CGO_ENABLED=1",
		"CGO_CFLAGS=-I"+shim+" -I"+include, "CGO_LDFLAGS=-L"+filepath.Join(lib, "stubs"))
	output, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "PASS: TestEveryModelTrainsAsOnTheCPU") {
		t.Errorf("%v\n%s", err, output)
	}
}
