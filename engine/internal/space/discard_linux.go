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
	size := len(values) * int(unsafe.Sizeof(T(0)))
	if size < large {
		return
	}
	start, page := unsafe.Pointer(&values[0]), os.Getpagesize()
	// The pages at either end may hold other objects too.
	bytes := unsafe.Slice((*byte)(start), size)[-uintptr(start)%uintptr(page):]
	_ = unix.Madvise(bytes[:len(bytes)/page*page], unix.MADV_DONTNEED)
}
