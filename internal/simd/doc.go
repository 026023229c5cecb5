// Package simd is the CPU's arithmetic: matrix products, and chains of element-wise instructions.
// Each has generated assembly for AVX2, AVX-512 and NEON, and a pure-Go twin for every other machine.
//
// Nothing here allocates once it is set up, or starts a goroutine. An entry of a result never
// depends on where in its matrix it stands, nor on the size of the rest.
package simd

//go:generate go run ./gen -isa avx2 -bits 32 -out avx2_float32_amd64.s
//go:generate go run ./gen -isa avx2 -bits 64 -out avx2_float64_amd64.s
//go:generate go run ./gen -isa avx512 -bits 32 -out avx512_float32_amd64.s
//go:generate go run ./gen -isa avx512 -bits 64 -out avx512_float64_amd64.s
//go:generate go run ./gen -isa neon -bits 32 -out neon_float32_arm64.s
//go:generate go run ./gen -isa neon -bits 64 -out neon_float64_arm64.s
