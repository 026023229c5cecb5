package mzxml_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// scan writes pairs in 32 bits, before the scans that it holds.
func scan(attributes, inner string, pairs ...float32) string {
	return fmt.Sprintf(`<scan num="1" peaksCount="%d" %s><peaks precision="32" byteOrder="network" pairOrder="m/z-int">
%s</peaks>%s</scan>`, len(pairs)/2, attributes,
		base64.StdEncoding.EncodeToString(Must(binary.Append(nil, binary.BigEndian, pairs))), inner)
}

func packedScan(pairs ...float64) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	Must(0, binary.Write(w, binary.BigEndian, pairs))
	Must(0, w.Close())
	return fmt.Sprintf(`<scan num="2" peaksCount="%d"><peaks precision="64" compressionType="zlib">%s</peaks></scan>`,
		len(pairs)/2, base64.StdEncoding.EncodeToString(packed.Bytes()))
}

func mzXMLOf(elements ...string) string {
	return `<?xml version="1.0" encoding="ISO-8859-1"?><mzXML><msRun>` + strings.Join(elements, "") + `</msRun></mzXML>`
}

var (
	profiles = mzXMLOf(scan(`msLevel="1"`, scan(`msLevel="2"`, "", 50, 9), 100, 1, 101, 2), packedScan(100, 3, 101, 4))
	peaks    = mzXMLOf(`<dataProcessing centroided="1"/>`, scan("", "", 100.2, 5, 100, 1), scan("", ""))
)

func TestMzXML(t *testing.T) {
	const units = "intensity against m/z "
	replace := func(content, old, with string) string { return strings.Replace(content, old, with, 1) }
	for content, want := range map[string]string{
		profiles: units + "[100 101] [[1 2] [3 4]]",
		peaks:    units + "[100 100.1 100.2] [[1 0 5]]",
		mzXMLOf(`<dataProcessing centroided="1"/>`, scan(`centroided="0"`, "", 1, 5, 2, 6)): units + "[1 2] [[5 6]]",
		mzXMLOf(scan(`polarity="+"`, "", 1, 5), scan(`polarity="-"`, "", 1, 5)):             "!--sheet positive",
		replace(profiles, `Count="2"`, `Count="3"`):                                         "!scan=1|6 values declared",
		replace(profiles, `pairOrder="m/z-int"`, `contentType="m/z ruler"`):                 "!m/z ruler",
		replace(profiles, "zlib", "bzip2"):                                                  "!plain or with zlib",
	} {
		ExpectSpectra(t, content, want)
	}
	RefusedIfCut(t, profiles, 0)
}

func FuzzMzXML(f *testing.F) { Fuzz(f, "none", profiles, peaks) }
