package program_test

import (
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

func TestAlignedMemoryIsZeroAlsoWhenItIsReused(t *testing.T) {
	for _, n := range []int{1, 1000, 5<<20 + 3} {
		for range 4 {
			values := program.Aligned[float32](n)
			if len(values) != n || uintptr(unsafe.Pointer(&values[0]))%64 != 0 || slices.Max(values) != 0 {
				t.Fatalf("%d values are %d, out of line, or not 0", n, len(values))
			}
			for i := range values {
				values[i] = 1
			}
			runtime.GC()
		}
	}
}
