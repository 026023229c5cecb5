package simd

import (
	"unsafe"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// Convert copies all of src to the start of dst.
func Convert[D, S Float](dst []D, src []S) {
	dst = dst[:len(src)]
	if same, ok := any(src).([]D); ok {
		copy(dst, same)
		return
	}
	if table, lanes := routines[D](), Lanes[float64](); table != nil && len(src) >= 4*lanes {
		c, done := abi.Conversion{To: unsafe.Pointer(&dst[0]), From: unsafe.Pointer(&src[0]), Vectors: len(src) / lanes}, len(src)/lanes*lanes
		call(table[abi.Convert], unsafe.Pointer(&c))
		dst, src = dst[done:], src[done:]
	}
	for j, v := range src {
		dst[j] = D(v)
	}
}
