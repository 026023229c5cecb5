//go:build !purego

package precision

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func mostLanes() int {
	switch {
	case cpu.X86.HasAVX512F:
		return 8
	case cpu.X86.HasAVX:
		return 4
	}
	return 0
}

// narrow rounds some vectors of float64 to float32.
func narrow(to, from unsafe.Pointer, vectors int) {
	if lanes == 8 {
		narrow8(to, from, vectors)
	} else {
		narrow4(to, from, vectors)
	}
}

// widen makes some vectors of float64 from float32.
func widen(to, from unsafe.Pointer, vectors int) {
	if lanes == 8 {
		widen8(to, from, vectors)
	} else {
		widen4(to, from, vectors)
	}
}

//go:noescape
func narrow4(to, from unsafe.Pointer, vectors int)

//go:noescape
func narrow8(to, from unsafe.Pointer, vectors int)

//go:noescape
func widen4(to, from unsafe.Pointer, vectors int)

//go:noescape
func widen8(to, from unsafe.Pointer, vectors int)
