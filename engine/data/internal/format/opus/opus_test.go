package opus_test

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// Types of blocks, as OPUS writes them.
const (
	absorbance, transmittance, raman = 0x100f, 0x140f, 0x280f
	sample, reference, interferogram = 0x407, 0x40b, 0x807
	asMeasured, derived, series      = 1 << 30, 1 << 17, 2 << 19
)

type block struct {
	kind    uint32
	content string
}

// spectrum gives a block of values from 1004 down to 1000, which are stored halved, and its parameters.
func spectrum(kind uint32, values ...float32) []block {
	number := func(name string, v float64) string { return Bytes(name+"\x00", int16(1), int16(4), v) }
	status := Bytes("NPT\x00", int16(0), int16(2), int32(len(values)), number("FXV", 1004), number("LXV", 1000),
		number("CSF", 2), number("MXY", 2*float64(slices.Max(values))), "DXU\x00", int16(3), int16(2), "WN\x00\x00",
		"END\x00", int32(0))
	return []block{{kind, Bytes(values, float32(99))}, {kind | 16, status}}
}

func opusOf(spectra ...[]block) string {
	blocks := slices.Concat(spectra...)
	directory, body := "", ""
	for _, b := range blocks {
		directory += Bytes(b.kind, int32(len(b.content)/4), int32(24+12*len(blocks)+len(body)))
		body += b.content
	}
	return Bytes("\x0a\x0a\xfe\xfe", 920622.0, int32(24), int32(len(blocks)), int32(len(blocks)), directory, body)
}

var measured = opusOf(spectrum(absorbance, 1, 2, 3), spectrum(absorbance|asMeasured, 4, 5, 6),
	spectrum(sample, 7, 7, 7), spectrum(interferogram, 8, 8, 8), spectrum(absorbance|derived, 9, 9, 9))

func TestTheProcessedBlockIsRead(t *testing.T) {
	const axis = " against wavenumber (cm-1) [1000 1002 1004] "
	twice := slices.Concat(spectrum(absorbance, 4, 5, 6), spectrum(absorbance, 1, 2, 3))
	twice[1], twice[3] = twice[3], twice[1]
	for content, want := range map[string]string{
		measured: "absorbance" + axis + "[[6 4 2]]",
		opusOf(spectrum(absorbance, 1, 2, 3)[:1], spectrum(absorbance|asMeasured, 1, 2, 3)[1:]): "absorbance" + axis +
			"[[6 4 2]]",
		opusOf(twice): "absorbance" + axis + "[[6 4 2]]",
		opusOf(spectrum(sample, 1, 2, 3), spectrum(reference, 4, 5, 6)):        "single beam" + axis + "[[6 4 2]]",
		opusOf(spectrum(interferogram, 1, 2)):                                  "!interferogram",
		opusOf(spectrum(absorbance|series, 1), spectrum(reference, 1)):         "!series of spectra",
		opusOf(spectrum(absorbance, 1, 2)[:1]):                                 "!has no parameters",
		opusOf(spectrum(absorbance, 1)[:1], spectrum(absorbance, 1, 2, 3)[1:]): "!2 points, not 3",
	} {
		ExpectSpectra(t, content, want)
	}
	ExpectSpectra(t, opusOf(spectrum(raman, 1, 2)), "intensity against Raman shift (cm-1) [1000 1004] [[4 2]]")
	Refused(t, errors.New(Must(ReadText(measured, data.Options{Unlabelled: true})).Summary),
		"the absorbance block, as last processed")
	RefusedIfCut(t, measured, 4)
}

func TestFoldersOfNumberedFiles(t *testing.T) {
	both := opusOf(spectrum(absorbance, 1, 2, 3), spectrum(transmittance, 4, 5, 6))
	mixed := WriteFiles(t, "a/x.0", measured, "b/y.0", both)
	Expect(t, mixed, data.Options{}, "!absorbance in|x.0, but transmittance in|y.0")
	Expect(t, mixed, data.Options{Sheet: "absorbance"}, "2x3 axis=1000 label=a id=a/x.0")
	Expect(t, mixed, data.Options{Sheet: "transmittance"}, "!x.0|no such block")
	Expect(t, WriteFiles(t, "a/x.0", measured, "b/y.0", opusOf(spectrum(absorbance|derived, 1, 2, 3))), data.Options{},
		"!derivative is 0")
	Expect(t, WriteFiles(t, "a/x.0", measured, "b/y.12", ""), data.Options{}, "!y.12")

	const export = "1000 1\n1002 2\n1004 3\n"
	Expect(t, WriteFiles(t, "a/x.0", measured, "a/x.0.dpt", export, "b/y.1", measured, "b/y.dpt", export),
		data.Options{}, "2x3 axis=1000 label=a id=a/x.0.dpt")
	Expect(t, WriteFiles(t, "a/x.txt", export, "a/log.1", "started"), data.Options{}, "1x3 axis=1000 label=a id=a/x.txt")

	repeats := WriteFiles(t, "p.0", measured, "p.1", measured, "q.0", measured, "r.0", measured, "s.0", measured,
		"all.csv", "name,class\np,a\nq,a\nr,b\ns,b\n", "few.csv", "file,class\np.0,a\np.1,a\nq.0,b\nr.0,b\ns.0,b\n")
	for sheet, want := range map[string]string{"all.csv": " group=p", "few.csv": ""} {
		o := data.Options{LabelsFile: filepath.Join(repeats, sheet), Ignore: []string{"*.csv"}}
		Expect(t, repeats, o, "5x3 axis=1000 label=a id=p.0"+want)
	}
}

func FuzzOPUS(f *testing.F) { Fuzz(f, "none", measured) }
