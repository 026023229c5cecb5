//go:build !purego

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

func vectorLevels() (found []level) {
	tables := func(single, double *uintptr) [2]*[abi.TableSize]uintptr {
		type table = *[abi.TableSize]uintptr
		return [2]table{table(unsafe.Pointer(single)), table(unsafe.Pointer(double))}
	}
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	found = append(found, level{"avx2", 32, 16, tables(avx2Float32(), avx2Float64())})
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		found = append(found, level{"avx512", 64, 32, tables(avx512Float32(), avx512Float64())})
	}
	return found
}

func avx2Float32() (table *uintptr)
func avx2Float64() (table *uintptr)
func avx512Float32() (table *uintptr)
func avx512Float64() (table *uintptr)

// call runs a routine of a table, with its argument in DI.
//
//go:noescape
func call(routine uintptr, argument unsafe.Pointer)
