package program

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// hugeZeros asks for huge pages, which Linux mostly gives only on request. It also leaves the clearing to the kernel.
// That happens on all the cores that fill the table, where make would touch each small page on one.
func hugeZeros(bytes int) unsafe.Pointer {
	pages := hugePagesOf(bytes, uncleared)
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE)
	if unix.Madvise(pages, unix.MADV_DONTNEED) != nil { // as for locked memory
		clear(pages)
	}
	return unsafe.Pointer(&pages[0])
}

// uncleared takes the one way to such memory that the standard library has.
func uncleared(bytes int) []byte {
	var b strings.Builder
	b.Grow(bytes)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), b.Cap())
}
