package spc_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

const (
	short, several, labelled, ownAxes, listed = 1, 4, 32, 64, 128
	floating                                  = -128
)

// header is of absorbances from 1004 to 1000 cm-1.
func header(flags uint8, exponent int8, points, subfiles int32) string {
	return Padded(Bytes(flags, "K\x00", exponent, points, 1004.0, 1000.0, subfiles, "\x01\x02"), 512)
}

func oldHeader(flags uint8, exponent int16) string {
	return Padded(Bytes(flags, "M", exponent, []float32{3, 1004, 1000}, "\x01\x02"), 224)
}

func subfile(exponent int8, points int32, content ...any) string {
	return Patched(Patched(Padded("", 32), 1, exponent), 16, points) + Bytes(content...)
}

const infrared = "absorbance against wavenumber (cm-1) "

var (
	// quarters are 1, -1 and 0.5 under the exponent 2.
	quarters = []int32{1 << 30, -1 << 30, 1 << 29}
	plain    = header(0, 2, 3, 1) + subfile(9, 0, quarters)
	peaks    = subfile(16, 2, []float32{44.1, 43.9}, []int16{7, 5}) + subfile(16, 1, float32(44), int16(9))
	// scans has a directory, which lists the second subfile first.
	scans = Patched(header(short|several|ownAxes|listed, 16, int32(512+len(peaks)), 2), 28, "\x09\x04") + peaks +
		Bytes([]int32{512 + 44, 38, 0, 512, 44, 0})

	readings = map[string]string{
		plain: infrared + "[1000 1002 1004] [[0.5 -1 1]]",
		header(short, floating, 2, 1) + subfile(0, 0, []float32{0.25, 7}): infrared + "[1000 1004] [[7 0.25]]",
		header(several, 5, 3, 2) + subfile(-1, 0, quarters) + subfile(floating, 0, []float32{1, 2, 3}): infrared +
			"[1000 1002 1004] [[0.0625 -0.125 0.125] [3 2 1]]",
		header(listed|short, 16, 3, 1) + Bytes([]float32{1, 2, 4}) + subfile(0, 0, []int16{-3, 0, 8}): infrared +
			"[1 2 4] [[-3 0 8]]",
		Patched(Patched(plain, 0, uint8(labelled)), 218, "Raman Shift\x00\x00"): "absorbance against Raman shift " +
			"[1000 1002 1004] [[0.5 -1 1]]",
		scans: "intensity against m/z [43.9 44 44.1] [[0 9 0] [5 0 7]]",
		oldHeader(0, 32) + subfile(0, 0, []int16{0, 5, 1, 0, -1, -2}): infrared + "[1000 1002 1004] [[-2 65536 5]]",
		oldHeader(several|short, 0) + subfile(16, 0, []int16{1, 2, 3}) + subfile(17, 0, []int16{1, 2, 3}): infrared +
			"[1000 1002 1004] [[3 2 1] [6 4 2]]",
	}
)

func TestSPC(t *testing.T) {
	for content, want := range readings {
		ExpectSpectra(t, content, want)
		RefusedIfCut(t, content, len(content)-20)
	}
	RefusedIfCut(t, scans, 0)
	ExpectSpectra(t, Patched(plain, 1, "L"), "!big-endian")
	ExpectSpectra(t, Patched(plain, 4, int32(-1)), "!cut short")
	ExpectSpectra(t, Patched(plain, 248, int32(9999)), "!cut short")
}

func TestADirectoryCannotMultiplyASubfile(t *testing.T) {
	large := subfile(0, 500, make([]float32, 1000))
	ExpectSpectra(t, header(several|ownAxes|listed, 0, int32(512+len(large)), 100)+large+
		strings.Repeat(Bytes([]int32{512, 0, 0}), 100), "!overlap")
}

func FuzzSPC(f *testing.F) { Fuzz(f, "none", slices.Sorted(maps.Keys(readings))...) }
