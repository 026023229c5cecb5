package space

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// discard gives the pages of a large slice back to the system, so that they don't add to the peak while
// they wait for the garbage collector. The values are lost.
func discard[T float32 | float64](values []T) {
	const large = 16 << 20 // bytes
	if len(values)*int(unsafe.Sizeof(T(0))) >= large {
		discardPages(values)
	}
}

// discardPages is discard for a slice of any size. What was 0 stays so.
func discardPages[T float32 | float64](values []T) {
	size := len(values) * int(unsafe.Sizeof(T(0)))
	if size < os.Getpagesize() {
		return
	}
	start, page := unsafe.Pointer(&values[0]), os.Getpagesize()
	// The pages at either end may hold other objects too.
	bytes := unsafe.Slice((*byte)(start), size)[-uintptr(start)%uintptr(page):]
	_ = unix.Madvise(bytes[:len(bytes)/page*page], unix.MADV_DONTNEED)
}
