package data

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Terms of the PSI-MS vocabulary.
const (
	termLevel      = "MS:1000511"
	termCentroid   = "MS:1000127"
	termMZ         = "MS:1000514"
	termWavelength = "MS:1000617"
	termIntensity  = "MS:1000515"
	termZlib       = "MS:1000574"
	termUnpacked   = "MS:1000576"
	termInt32      = "MS:1000519"
	termFloat32    = "MS:1000521"
	termInt64      = "MS:1000522"
	termFloat64    = "MS:1000523"
)

type mzParams struct {
	ID     string `xml:"id,attr"`
	Groups []struct {
		Ref string `xml:"ref,attr"`
	} `xml:"referenceableParamGroupRef"`
	Params []struct {
		Accession string `xml:"accession,attr"`
		Name      string `xml:"name,attr"`
		Value     string `xml:"value,attr"`
	} `xml:"cvParam"`
}

type mzSpectrum struct {
	mzParams
	Length int       `xml:"defaultArrayLength,attr"`
	Arrays []mzArray `xml:"binaryDataArrayList>binaryDataArray"`
}

type mzArray struct {
	mzParams
	Binary string `xml:"binary"`
}

// term looks a term up among the parameters, and among the groups that they refer to.
func (p mzParams) term(accession string, groups map[string]mzParams) (value string, ok bool) {
	for _, param := range p.Params {
		if param.Accession == accession {
			return param.Value, true
		}
	}
	for _, group := range p.Groups {
		if value, ok = groups[group.Ref].term(accession, nil); ok {
			break
		}
	}
	return value, ok
}

// readMzML gives the spectra of a file's lowest MS level, and notes on the others.
func readMzML(in io.Reader) ([]*spectrum, []string, error) {
	decoder := xml.NewDecoder(in)
	decoder.CharsetReader = charset.NewReaderLabel
	groups, byLevel := map[string]mzParams{}, map[string][]*spectrum{}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		switch start, _ := token.(xml.StartElement); start.Name.Local {
		case "referenceableParamGroup":
			var group mzParams
			err = decoder.DecodeElement(&group, &start)
			groups[group.ID] = group
		case "spectrum":
			var raw mzSpectrum
			if err = decoder.DecodeElement(&raw, &start); err != nil {
				break
			}
			s, err := raw.decode(groups)
			if err != nil {
				return nil, nil, fmt.Errorf("spectrum %s: %w", phrase.Quote(raw.ID), err)
			}
			level, isMass := raw.term(termLevel, groups)
			if !isMass {
				level = "none" // sorts after the numbers
			}
			byLevel[level] = append(byLevel[level], s)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	levels := slices.Sorted(maps.Keys(byLevel))
	if len(levels) == 0 {
		return nil, nil, errors.New("the mzML file has no spectra")
	}
	var notes []string
	if len(levels) > 1 {
		notes = append(notes, "left out the spectra above MS level "+phrase.Printable(levels[0]))
	}
	return byLevel[levels[0]], notes, nil
}

func (raw mzSpectrum) decode(groups map[string]mzParams) (*spectrum, error) {
	if raw.Length < 0 || raw.Length > 8*maxColumns {
		return nil, errManyColumns
	}
	s := &spectrum{id: raw.ID, x: []float64{}}
	_, s.peaks = raw.term(termCentroid, groups)
	for _, a := range raw.Arrays {
		has := func(accession string) bool { _, ok := a.term(accession, groups); return ok }
		var err error
		if has(termMZ) || has(termWavelength) {
			s.x, err = a.decode(raw.Length, has)
		} else if has(termIntensity) {
			s.y, err = a.decode(raw.Length, has)
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case len(s.x) != raw.Length || len(s.y) != raw.Length:
		return nil, errors.New("it lacks positions or intensities")
	case slices.ContainsFunc(s.x, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }):
		return nil, errors.New("a position is not finite")
	case s.peaks:
		return s, nil
	case raw.Length == 0:
		return nil, errors.New("it is empty")
	}
	return s, s.order()
}

func (a mzArray) decode(length int, has func(string) bool) ([]float64, error) {
	e := element{kind: 'f', order: binary.LittleEndian}
	if has(termInt32) || has(termInt64) {
		e.kind = 'i'
	}
	if has(termInt32) || has(termFloat32) {
		e.size = 4
	} else if has(termInt64) || has(termFloat64) {
		e.size = 8
	}
	for _, param := range a.Params {
		if strings.Contains(strings.ToLower(param.Name), "numpress") {
			e.size = 0
		}
	}
	if e.size == 0 || !has(termZlib) && !has(termUnpacked) {
		return nil, errors.New("only arrays of 32 or 64 bits, plain or with zlib, are read; convert the file without Numpress")
	}
	if length == 0 {
		return []float64{}, nil
	}
	packed, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(a.Binary), ""))
	if err != nil {
		return nil, err
	}
	var r io.Reader = bytes.NewReader(packed)
	if has(termZlib) {
		if r, err = unpack(r, zlib.NewReader); err != nil {
			return nil, err
		}
	}
	values, err := e.read(r, length, nil)
	if err == nil {
		if _, err = io.ReadFull(r, make([]byte, 1)); errors.Is(err, io.EOF) {
			return values, nil
		}
	}
	if err == nil || errors.Is(err, errCutShort) {
		err = fmt.Errorf("an array doesn't have the %d values declared", length)
	}
	return nil, err
}
