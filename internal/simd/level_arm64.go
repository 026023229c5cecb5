//go:build !purego

package simd

import "github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"

// vectorLevels need not ask the processor: Go itself needs NEON, and the routines keep to ARMv8.0.
func vectorLevels() []level { return []level{assembled(abi.NEON, neonFloat32(), neonFloat64())} }

func neonFloat32() (table *uintptr)
func neonFloat64() (table *uintptr)
