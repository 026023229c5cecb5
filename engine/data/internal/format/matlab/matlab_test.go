package matlab_test

import (
	"testing"

	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

func FuzzMAT(f *testing.F) { Fuzz(f, "*.mat") }
