package numpy_test

import (
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

func TestHeadersOfOtherWriters(t *testing.T) {
	values := make([]float32, 2*400)
	for i := range values {
		values[i] = float32(Noise(i, 0))
	}
	for dict, want := range map[string]string{
		"{'descr': '<f4', 'fortran_order': False, 'shape': (2,400)}\n":     "2x400",
		`{"shape":(2L, 400L,),"fortran_order" : False , "descr":"<f4"}`:    "2x400",
		"{'descr': '<f4', 'shape': (2, 400), }":                            "!header is damaged",
		"{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (2,)}": "!of type [('a'",
	} {
		file := WriteFile(t, "\x93NUMPY\x01\x00"+Bytes(uint16(len(dict)), dict, values))
		Expect(t, file, data.Options{Unlabelled: true, Layout: "rows"}, want)
	}
}

func FuzzNumPy(f *testing.F) { Fuzz(f, "*.np?") }
