package mzml_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// mzSpectrumXML writes a spectrum: m/z in 64 bits with zlib by way of a group, intensities in 32.
func mzSpectrumXML(id string, level int, centroid bool, x []float64, y []float32) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	Must(0, binary.Write(w, binary.LittleEndian, x))
	Must(0, w.Close())
	mode := "MS:1000128"
	if centroid {
		mode = "MS:1000127"
	}
	return fmt.Sprintf(`<spectrum id=%q defaultArrayLength="%d">
<cvParam accession="MS:1000511" value="%d"/><cvParam accession=%q/>
<binaryDataArrayList><binaryDataArray><referenceableParamGroupRef ref="mz"/><binary>%s</binary></binaryDataArray>
<binaryDataArray><cvParam accession="MS:1000521"/><cvParam accession="MS:1000576"/>
<cvParam accession="MS:1000515"/><binary>%s</binary></binaryDataArray>
</binaryDataArrayList></spectrum>`, id, len(x), level, mode, base64.StdEncoding.EncodeToString(packed.Bytes()),
		base64.StdEncoding.EncodeToString(Must(binary.Append(nil, binary.LittleEndian, y))))
}

func mzMLOf(spectra ...string) string {
	return `<?xml version="1.0" encoding="ISO-8859-1"?><mzML>
<referenceableParamGroup id="mz"><cvParam accession="MS:1000523"/>
<cvParam accession="MS:1000574"/><cvParam accession="MS:1000514"/></referenceableParamGroup><run><spectrumList>` +
		strings.Join(spectra, "") + `</spectrumList></run></mzML>`
}

func TestMzML(t *testing.T) {
	profiles := mzMLOf(mzSpectrumXML("one", 1, false, []float64{100, 101, 102, 103, 104}, []float32{0, 1, 2, 3, 4}),
		mzSpectrumXML("fragment", 2, true, []float64{50}, []float32{1}),
		mzSpectrumXML("two", 1, false, []float64{100, 102, 104}, []float32{8, 4, 8}))
	d := Must(ReadText(profiles, data.Options{Unlabelled: true}))
	Same(t, d.Summary, []any{d.IDs, d.Axis, ValuesOf(d)}, "[[one two] [100 101 102 103 104] [[0 1 2 3 4] [8 6 4 6 8]]]")
	Refused(t, errors.New(d.Summary), "above MS level 1")

	peaks := mzMLOf(mzSpectrumXML("one", 1, true, []float64{99.99, 100.02, 100.3}, []float32{1, 2, 5}))
	Same(t, "binned", ValuesOf(Must(ReadText(peaks, data.Options{Unlabelled: true}))), "[[3 0 0 5]]")
	forModel := data.Options{Unlabelled: true, Axis: []float64{99.9, 100, 100.1}}
	Same(t, "the model's bins", ValuesOf(Must(ReadText(peaks, forModel))), "[[0 3 0]]")
	Expect(t, WriteFile(t, strings.Replace(peaks, `Length="3"`, `Length="2"`, 1)), data.Options{}, "!2 values declared")
	Expect(t, WriteFile(t, strings.Replace(peaks, "MS:1000574", "MS:1002312", 1)), data.Options{}, "!Numpress")
	far := mzSpectrumXML("far", 1, true, []float64{1, 2e5}, []float32{1, 1})
	Expect(t, WriteFile(t, mzMLOf(strings.Repeat(far, 500))), data.Options{Unlabelled: true}, "!nearly empty")
	Expect(t, WriteFile(t, profiles[:len(profiles)-40]), data.Options{}, "!EOF")
}

func FuzzMzML(f *testing.F) {
	x, y := []float64{400, 402, 404}, []float32{1, 2, 3}
	Fuzz(f, "none", mzMLOf(mzSpectrumXML("a", 1, true, x, y)),
		mzMLOf(mzSpectrumXML("a", 1, false, x, y), mzSpectrumXML("b", 1, false, []float64{400, 401, 404}, y)))
}

func TestKindsOfScans(t *testing.T) {
	x, y := []float64{100, 101, 102}, []float32{1, 2, 3}
	scan := func(id string, pairs ...string) string {
		return strings.NewReplacer(pairs...).Replace(mzSpectrumXML(id, 1, false, x, y))
	}
	const level, arrays = `<cvParam accession="MS:1000511" value="1"/>`, "<binaryDataArrayList>"
	with := func(id, markup string) string { return scan(id, arrays, markup+arrays) }
	term := func(accession string, value int) string {
		return fmt.Sprintf(`<cvParam accession="MS:%s" value="%d"/>`, accession, value)
	}
	window := func(id string, low, high int) string {
		return with(id, "<scanList><scan><scanWindowList><scanWindow>"+term("1000501", low)+term("1000500", high)+
			"</scanWindow></scanWindowList></scan></scanList>")
	}
	fragment := mzSpectrumXML("fragment", 2, false, x, y)
	plus, minus := with("plus", term("1000130", 0)), with("minus", term("1000129", 0))
	inUTF16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, c := range map[string]struct{ content, sheet, want string }{
		"both polarities": {mzMLOf(plus, minus), "", "!polarity|--sheet positive"},
		"one polarity":    {mzMLOf(plus, minus), "negative", "1x3 axis=100 id=minus"},
		"MS1 by its kind": {mzMLOf(fragment, scan("a", level, term("1000579", 0))), "", "1x3 axis=100 id=a"},
		"no level at all": {mzMLOf(fragment, scan("a", level, "")), "", "1x3 axis=100 id=a"},
		"empty fragment":  {mzMLOf(scan("a"), mzSpectrumXML("b", 2, false, nil, nil)), "", "1x3 axis=100 id=a"},
		"empty scan":      {mzMLOf(mzSpectrumXML("a", 1, false, nil, nil), scan("b")), "", "1x3 axis=100 id=b"},
		"only empty":      {mzMLOf(mzSpectrumXML("a", 1, false, nil, nil), fragment), "", "!only empty"},
		"own length": {
			mzMLOf(scan("a", `Length="3"`, `Length="2"`, "<binaryDataArray>", `<binaryDataArray arrayLength="3">`)),
			"", "1x3 axis=100 id=a",
		},
		"UTF-16": {
			Must(inUTF16.String(strings.Replace(mzMLOf(scan("é")), "ISO-8859-1", "UTF-16", 1))), "", "1x3 axis=100 id=é",
		},
		"mobility": {
			mzMLOf(scan("a", arrays, arrays+"<binaryDataArray>"+term("1002816", 0)+"</binaryDataArray>")), "", "!ion mobility",
		},
		"FAIMS":   {mzMLOf(with("a", term("1001581", -45)), with("b", term("1001581", -60))), "", "!FAIMS voltage is -45"},
		"windows": {mzMLOf(window("a", 50, 103), window("b", 99, 150)), "", "!scan windows"},
	} {
		t.Run(name, func(t *testing.T) {
			Expect(t, WriteFile(t, c.content), data.Options{Unlabelled: true, Sheet: c.sheet}, c.want)
		})
	}
	Expect(t, WriteFiles(t, "a/1.mzML", mzMLOf(plus), "b/1.mzML", mzMLOf(minus)), data.Options{}, "!polarity is positive")
	Expect(t, WriteFiles(t, "a/1.mzML", mzMLOf(plus), "b/1.mzML", mzMLOf(fragment)), data.Options{}, "!MS level is 1")
}

func TestProfilesAreZeroInTheirGaps(t *testing.T) {
	y := []float32{4, 9, 4, 5, 8, 5}
	d := Must(ReadText(mzMLOf(mzSpectrumXML("a", 1, false, []float64{100, 101, 102, 110, 111, 112}, y),
		mzSpectrumXML("b", 1, false, []float64{100, 101, 102, 120, 121, 122}, y)), data.Options{Unlabelled: true}))
	Same(t, d.Summary, []any{d.Axis, ValuesOf(d)},
		"[[100 101 102 110 111 112 120 121 122] [[4 9 4 5 8 5 0 0 0] [4 9 4 0 0 0 5 8 5]]]")
}
