// Package mzxml reads mass spectra in mzXML, of versions 2 and 3. A scan's attributes describe it, and its element
// peaks has pairs of m/z and intensity. The scans of its fragments may follow inside it.
package mzxml

import (
	"cmp"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/scans"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Format is XML with an mzXML element.
var Format = format.Format{
	Name: "mzXML", Matches: matches, Spectra: read, Extensions: []string{"mzxml"}, Original: true,
}

func matches(f *format.File) bool { return scans.HasElement(f, "mzXML") }

// attributes are those of an element.
type attributes map[string]string

func attributesOf(start *xml.StartElement) attributes {
	found := attributes{}
	for _, a := range start.Attr {
		found[a.Name.Local] = a.Value
	}
	return found
}

func read(f *format.File, o option.Options) ([]*spectrum.Spectrum, []string, error) {
	run := scans.NewRun(f)
	var scan attributes
	var allCentroided string
	return run.Read(o.Sheet, func(start *xml.StartElement) error {
		switch start.Name.Local {
		case "dataProcessing":
			if modes[allCentroided] != spectrum.Peaks { // no later step undoes that
				allCentroided = cmp.Or(attributesOf(start)["centroided"], allCentroided)
			}
		case "scan":
			scan = attributesOf(start)
			scan["centroided"] = cmp.Or(scan["centroided"], allCentroided)
		case "peaks":
			var text string
			if err := run.DecodeElement(&text, start); err != nil {
				return err
			}
			level, err := strconv.ParseUint(cmp.Or(scan["msLevel"], "1"), 10, 8)
			if err != nil {
				return fmt.Errorf("scan %s: %s is no MS level", phrase.Quote(scan["num"]), phrase.Quote(scan["msLevel"]))
			}
			run.Add("scan="+scan["num"], int(level), func() (*spectrum.Spectrum, error) {
				s := describe(scan, int(level))
				return s, decode(s, scan, attributesOf(start), text)
			})
		}
		return nil
	})
}

// modes go by the attribute centroided.
var modes = map[string]spectrum.Mode{
	"1": spectrum.Peaks, "true": spectrum.Peaks, "0": spectrum.Counts, "false": spectrum.Counts,
}

// describe gives a spectrum without points.
func describe(scan attributes, level int) *spectrum.Spectrum {
	s := &spectrum.Spectrum{Units: spectrum.MassSpectrum, Mode: modes[scan["centroided"]]}
	s.Conditions = map[string]string{scans.Level: strconv.Itoa(level)}
	if polarity, ok := map[string]string{"+": scans.Positive, "-": scans.Negative}[scan["polarity"]]; ok {
		s.Conditions[scans.Polarity] = polarity
	}
	if voltage, ok := decimal.ParseEither(scan["compensationVoltage"]); ok {
		s.Conditions[scans.FAIMS] = decimal.Format(voltage)
	}
	low, hasLow := decimal.ParseEither(scan["startMz"])
	high, hasHigh := decimal.ParseEither(scan["endMz"])
	if level == 1 && hasLow && hasHigh && low < high { // the window of a fragment's scan follows its precursor
		s.Window = spectrum.Range{Low: low, High: high}
	}
	return s
}

// decode gives a spectrum the points of an element peaks.
func decode(s *spectrum.Spectrum, scan, peaks attributes, text string) error {
	count, err := strconv.Atoi(scan["peaksCount"])
	content := cmp.Or(peaks["contentType"], peaks["pairOrder"], "m/z-int")
	compression := cmp.Or(peaks["compressionType"], "none")
	size := map[string]int{"": 4, "32": 4, "64": 8}[peaks["precision"]]
	switch {
	case err != nil || count < 0:
		return errors.New("it has no peaksCount")
	case count == 0: // some writers give an empty scan one pair of zeros
		return nil
	case count > 4*limit.Columns:
		return limit.ErrManyColumns
	case content != "m/z-int":
		return fmt.Errorf("peaks in the form %s aren't read; convert the file to mzML", phrase.Quote(content))
	case size == 0 || compression != "none" && compression != "zlib" || cmp.Or(peaks["byteOrder"], "network") != "network":
		return errors.New("only peaks of 32 or 64 bits in network order, plain or with zlib, are read")
	}
	element := array.Element{Kind: 'f', Size: size, Order: binary.BigEndian}
	pairs, err := scans.Array{Text: text, Length: 2 * count, Element: element, Zlib: compression == "zlib"}.Decode()
	if err != nil {
		return err
	}
	s.X, s.Y = make([]float64, count), make([]float64, count)
	for i := range count {
		s.X[i], s.Y[i] = pairs[2*i], pairs[2*i+1]
	}
	return nil
}
