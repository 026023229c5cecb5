// Package precision copies numbers between float32 and float64, with vector instructions where the
// machine has them. Every way gives the same bits. It belongs to no back end, so that tables can use it.
package precision

import "unsafe"

//go:generate go run ../simd/gen -isa avx2 -conversions -out avx2_amd64.s
//go:generate go run ../simd/gen -isa avx512 -conversions -out avx512_amd64.s
//go:generate go run ../simd/gen -isa neon -conversions -out neon_arm64.s

// lanes is the number of values that are converted at a time, or 0 for plain Go.
var lanes = mostLanes()

// LimitVectors keeps Convert to vectors of so many bytes, or to plain Go with 0. Nothing may be running.
func LimitVectors(bytes int) {
	lanes = 0
	if bytes > 0 {
		lanes = min(mostLanes(), max(bytes/8, 4))
	}
}

// Convert copies all of src to the start of dst.
func Convert[D, S float32 | float64](dst []D, src []S) {
	dst = dst[:len(src)]
	if same, ok := any(src).([]D); ok {
		copy(dst, same)
		return
	}
	if lanes > 0 && len(src) >= 4*lanes {
		vectors := len(src) / lanes
		to, from := unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0])
		if unsafe.Sizeof(dst[0]) == 4 {
			narrow(to, from, vectors)
		} else {
			widen(to, from, vectors)
		}
		dst, src = dst[vectors*lanes:], src[vectors*lanes:]
	}
	for j, v := range src {
		dst[j] = D(v)
	}
}
