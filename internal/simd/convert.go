package simd

import "github.com/lvqgpu/lvqgpu/internal/precision"

// Convert copies all of src to the start of dst.
func Convert[D, S Float](dst []D, src []S) { precision.Convert(dst, src) }
