package wdf_test

import (
	"testing"

	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// Where the header has these numbers.
const pointsAt, measuredAt, rowsAt, unitAt = 60, 72, 84, 152

func block(name string, content string) string {
	return Bytes(name, int32(1), int64(16+len(content)), content)
}

var twoSpectra = Patched(Patched(block("WDF1", Padded("", 496)), unitAt, int32(6)),
	pointsAt, int32(3), int64(2), int64(2), int32(1), int32(1)) +
	block("DATA", Bytes([]float32{1, 2, 3, 4, 5, 6})) + block("TEXT", "note") +
	block("XLST", Bytes([]int32{1, 1}, []float32{1005, 1002, 1000}))

func TestWDF(t *testing.T) {
	const axis = "intensity against Raman shift (cm-1) [1000 1002 1005] "
	for content, want := range map[string]string{
		twoSpectra: axis + "[[3 2 1] [6 5 4]]",
		Patched(twoSpectra, measuredAt, int64(1)):     axis + "[[3 2 1]]",
		Patched(twoSpectra, measuredAt, int64(1<<62)): "!has 2 of its",
		Patched(twoSpectra, pointsAt, int32(-1)):      "!lacks its axis",
		Patched(twoSpectra, rowsAt, int32(256)):       "!images",
		Gzipped(twoSpectra):                           axis + "[[3 2 1] [6 5 4]]",
	} {
		ExpectSpectra(t, content, want)
	}
	RefusedIfCut(t, twoSpectra, 5)
}

func FuzzWDF(f *testing.F) { Fuzz(f, "none", twoSpectra) }
