package spa_test

import (
	"testing"

	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// Where the test's file has its third key and its description.
const thirdKeyAt, descriptionAt = 336, 352

func key(kind uint8, offset, size int32) string { return Padded(Bytes(kind, "\x00", offset, size), 16) }

var absorbance = Padded(Padded("Spectral Data File\r\n", 294)+Bytes(int16(3)), 304) +
	key(2, descriptionAt, 24) + key(3, descriptionAt+24, 12) + key(102, 0, 0) +
	Bytes([]int32{3, 3, 1, 17}, []float32{1004, 1000}, []float32{0.5, 2, 3})

func TestSPA(t *testing.T) {
	const points = " [1000 1002 1004] [[3 2 0.5]]"
	for content, want := range map[string]string{
		absorbance: "absorbance against wavenumber (cm-1)" + points,
		Patched(absorbance, descriptionAt+8, []int32{32, 31}): "intensity against Raman shift (cm-1)" + points,
		Patched(absorbance, descriptionAt+4, int32(4)):        "!states 4 points, but has 3",
		Patched(absorbance, thirdKeyAt, uint8(3)):             "!group of spectra",
		Patched(absorbance, 9, "Exte"):                        "!series or map",
	} {
		ExpectSpectra(t, content, want)
	}
	RefusedIfCut(t, absorbance, 18)
}

func FuzzSPA(f *testing.F) { Fuzz(f, "none", absorbance) }
