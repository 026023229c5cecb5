package simd

import (
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/internal/precision"
	"github.com/lvqgpu/lvqgpu/internal/simd/internal/abi"
)

// Float is a precision.
type Float interface{ float32 | float64 }

// level is an instruction set.
type level struct {
	abi.Set
	// routines has a table for float32 and one for float64. Pure Go has neither.
	routines [2]*[abi.TableSize]uintptr
}

// plainGo pads its rows as if it had short vectors.
var plainGo = level{Set: abi.Set{Name: "go", Width: 16, StripVectors: 1}}

// levels lists what this machine has, the fastest last.
var levels = append([]level{plainGo}, vectorLevels()...)

var current = func() level {
	l, ok := named(os.Getenv("LVQGPU_SIMD"))
	if !ok {
		l = levels[len(levels)-1]
	}
	l.limitConversions()
	return l
}()

func (l level) limitConversions() {
	if l == plainGo {
		precision.LimitVectors(0)
		return
	}
	precision.LimitVectors(l.Width)
}

func named(name string) (level, bool) {
	i := slices.IndexFunc(levels, func(l level) bool { return l.Name == name })
	return levels[max(i, 0)], i >= 0
}

// Level names the instruction set in use: avx512, avx2, neon or go. It is the fastest that the machine
// has, unless the environment variable LVQGPU_SIMD names another one of those.
func Level() string { return current.Name }

// Levels names the instruction sets that this machine has.
func Levels() (names []string) {
	for _, l := range levels {
		names = append(names, l.Name)
	}
	return names
}

// Use switches the instruction set, for tests and benchmarks. Nothing may be running.
func Use(name string) error {
	l, ok := named(name)
	if !ok {
		return fmt.Errorf("instruction set %q: this machine has %v", name, Levels())
	}
	current = l
	l.limitConversions()
	return nil
}

// SizeOf gives the bytes of an element.
func SizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// Lanes gives the number of elements in a vector.
func Lanes[T Float]() int { return current.Width / SizeOf[T]() }

func routines[T Float]() *[abi.TableSize]uintptr { return current.routines[SizeOf[T]()/8] }

// address is only ever taken of heap memory that the caller keeps alive, which does not move.
func address[T any](p *T) uintptr {
	if neverTrue {
		escaped = unsafe.Pointer(p)
	}
	return uintptr(unsafe.Pointer(p))
}

var (
	neverTrue bool
	escaped   unsafe.Pointer //nolint:unused // storing to it is what puts the memory on the heap
)

// masks is all ones in its first half, and zeros in its second.
var masks = func() (m [2 * abi.MaxStripBytes]byte) {
	for i := range abi.MaxStripBytes {
		m[i] = 0xff
	}
	return m
}()

// mask addresses that many bytes of ones, followed by zeros.
func mask(bytes int) uintptr { return address(&masks[abi.MaxStripBytes-bytes]) }
