//go:build !(amd64 || arm64) || purego

package simd

import "unsafe"

func vectorLevels() []level { return nil }

func call(uintptr, unsafe.Pointer) { panic("simd: this machine has no assembly routines") }
