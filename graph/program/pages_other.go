//go:build !linux

package program

import "unsafe"

func hugeZeros(bytes int) unsafe.Pointer {
	return unsafe.Pointer(&hugePagesOf(bytes, func(bytes int) []byte { return make([]byte, bytes) })[0])
}
