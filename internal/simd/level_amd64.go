//go:build !purego

package simd

import (
	"golang.org/x/sys/cpu"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

func vectorLevels() (found []level) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	found = append(found, assembled(abi.AVX2, avx2Float32(), avx2Float64()))
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		found = append(found, assembled(abi.AVX512, avx512Float32(), avx512Float64()))
	}
	return found
}

func avx2Float32() (table *uintptr)
func avx2Float64() (table *uintptr)
func avx512Float32() (table *uintptr)
func avx512Float64() (table *uintptr)
