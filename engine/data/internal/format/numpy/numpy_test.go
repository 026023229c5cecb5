package numpy_test

import (
	"testing"

	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

func FuzzNumPy(f *testing.F) { Fuzz(f, "*.np?") }
