package mzml

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/scans"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
)

// Terms of the PSI-MS vocabulary that describe an array.
const (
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

// params describe an element by terms of the vocabulary: its own, and those of the groups that it refers to.
type params struct {
	ID     string `xml:"id,attr"`
	Groups []struct {
		Ref string `xml:"ref,attr"`
	} `xml:"referenceableParamGroupRef"`
	Own []param `xml:"cvParam"`
}

type param struct {
	Accession string `xml:"accession,attr"`
	Name      string `xml:"name,attr"`
	Value     string `xml:"value,attr"`
}

// groups has a file's shared parameters by their id.
type groups map[string]params

type rawSpectrum struct {
	params
	Length     int        `xml:"defaultArrayLength,attr"`
	Arrays     []rawArray `xml:"binaryDataArrayList>binaryDataArray"`
	Scans      []rawScan  `xml:"scanList>scan"`
	Precursors []struct{} `xml:"precursorList>precursor"`
}

type rawArray struct {
	params
	// Length overrides the spectrum's.
	Length *int   `xml:"arrayLength,attr"`
	Binary string `xml:"binary"`
}

func (p params) term(accession string, shared groups) (value string, ok bool) {
	for _, own := range p.Own {
		if own.Accession == accession {
			return own.Value, true
		}
	}
	for _, group := range p.Groups {
		if value, ok := shared[group.Ref].term(accession, nil); ok {
			return value, true
		}
	}
	return "", false
}

// hasAny reports whether one of some terms describes the element.
func (p params) hasAny(shared groups, accessions ...string) bool {
	return slices.ContainsFunc(accessions, func(accession string) bool {
		_, ok := p.term(accession, shared)
		return ok
	})
}

// decode gives the spectrum, which may be empty.
func (raw rawSpectrum) decode(shared groups) (*spectrum.Spectrum, error) {
	if raw.hasMobility(shared) {
		return nil, errors.New("it is resolved by ion mobility, which isn't read; sum each frame over its mobilities first")
	}
	s := raw.describe(shared)
	for _, a := range raw.Arrays {
		var err error
		if a.hasAny(shared, termMZ, termWavelength) {
			s.X, err = a.decode(raw.Length, shared)
		} else if a.hasAny(shared, termIntensity) {
			s.Y, err = a.decode(raw.Length, shared)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(s.X) != len(s.Y) || len(s.X) == 0 && raw.Length != 0 && s.Y == nil {
		return nil, errors.New("it lacks positions or intensities")
	}
	return s, nil
}

// element gives the type of the array's numbers, if it is one that is read.
func (a rawArray) element(shared groups) (array.Element, error) {
	e := array.Element{Kind: 'f', Order: binary.LittleEndian}
	if a.hasAny(shared, termInt32, termInt64) {
		e.Kind = 'i'
	}
	if a.hasAny(shared, termInt32, termFloat32) {
		e.Size = 4
	} else if a.hasAny(shared, termInt64, termFloat64) {
		e.Size = 8
	}
	isNumpress := func(p param) bool { return strings.Contains(strings.ToLower(p.Name), "numpress") }
	if e.Size == 0 || slices.ContainsFunc(a.Own, isNumpress) || !a.hasAny(shared, termZlib, termUnpacked) {
		return e, errors.New("only arrays of 32 or 64 bits, plain or with zlib, are read; convert the file without Numpress")
	}
	return e, nil
}

func (a rawArray) decode(length int, shared groups) ([]float64, error) {
	if a.Length != nil {
		length = *a.Length
	}
	if length == 0 && strings.TrimSpace(a.Binary) == "" {
		return []float64{}, nil
	}
	e, err := a.element(shared)
	if err != nil {
		return nil, err
	}
	return scans.Array{Text: a.Binary, Length: length, Element: e, Zlib: a.hasAny(shared, termZlib)}.Decode()
}
