package program

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// adviseHugePages asks for huge pages, which Linux mostly gives only on request. They spare a large
// table its page faults.
func adviseHugePages(start unsafe.Pointer, bytes int) {
	_ = unix.Madvise(unsafe.Slice((*byte)(start), bytes), unix.MADV_HUGEPAGE)
}
