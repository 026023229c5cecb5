package study

import (
	"bytes"
	"errors"
	"os"
	"syscall"
	"testing"
)

// The child has namespaces of its own, in which it may mount a small file system.
func TestAStudyResumesAfterAFullDisk(t *testing.T) {
	dir := os.Getenv(childFolder)
	if dir == "" {
		c := child(t, t.TempDir())
		c.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		printed, err := c.CombinedOutput()
		if c.Process == nil || bytes.Contains(printed, []byte("--- SKIP")) {
			t.Skipf("can't mount a file system to fill: %v %s", err, printed)
		} else if err != nil {
			t.Fatalf("%v\n%s", err, printed)
		}
		return
	}
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "nr_blocks=6"); err != nil {
		t.Skip(err)
	}
	d, spec := smallStudy(dir)
	if _, err := Run(t.Context(), d, spec, onCPU); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("got %v, want a full disk", err)
	}
	must(t, syscall.Mount("tmpfs", dir, "tmpfs", syscall.MS_REMOUNT, "size=16m"))
	resumes(t, dir)
}
