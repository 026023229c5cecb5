//go:build (amd64 || arm64) && !purego

package simd

import (
	"unsafe"

	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// assembled makes a level from the tables of its routines.
func assembled(set abi.Set, single, double *uintptr) level {
	type table = *[abi.TableSize]uintptr
	return level{set, [2]table{table(unsafe.Pointer(single)), table(unsafe.Pointer(double))}}
}

// call runs a routine of a table, with its argument in a register: DI on amd64, and R0 on arm64.
//
//go:noescape
func call(routine uintptr, argument unsafe.Pointer)
