package nvrtc

import (
	"fmt"
	"os"
	"os/signal"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/lvqgpu/lvqgpu/kernels/standin"
)

// actions gives the kernel's struct sigaction of each signal.
func actions() (all [32][4]uint64) {
	for number := range all {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(number), 0, uintptr(unsafe.Pointer(&all[number])), 8, 0, 0)
	}
	return all
}

func TestTheRealCompilerLeavesSignalsToGo(t *testing.T) {
	_, lib := standin.Toolkit(t)
	c, err := loadNamed(lib)
	if err != nil {
		t.Fatal(err)
	}
	var source strings.Builder
	for i := range 40 {
		fmt.Fprintf(&source, "extern \"C\" __global__ void k%d(double* x) { x[0] = log(exp(x[%[1]d])); }\n", i)
	}
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, unix.SIGINT, unix.SIGTERM)
	defer signal.Stop(arrived)
	before, compiled := actions(), make(chan error, 1)
	go func() {
		_, _, err := c.Compile(source.String(), "sm_75")
		compiled <- err
	}()
	for len(compiled) == 0 {
		for _, sent := range []unix.Signal{unix.SIGINT, unix.SIGTERM} {
			if actions() != before {
				t.Fatal("a handler was changed during the compilation")
			}
			if err := unix.Kill(os.Getpid(), sent); err != nil {
				t.Fatal(err)
			}
			if got := <-arrived; got != sent {
				t.Fatalf("sent %v, got %v", sent, got)
			}
		}
	}
	if err := <-compiled; err != nil || actions() != before {
		t.Errorf("the handlers are as before: %v, and the error is %v", actions() == before, err)
	}
}
