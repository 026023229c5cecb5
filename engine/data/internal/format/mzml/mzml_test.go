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
