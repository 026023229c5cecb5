//go:build !(amd64 || arm64) || purego

package precision

import "unsafe"

func mostLanes() int { return 0 }

func narrow(_, _ unsafe.Pointer, _ int) { panic("precision: this machine has no vector routines") }
func widen(_, _ unsafe.Pointer, _ int)  { panic("precision: this machine has no vector routines") }
