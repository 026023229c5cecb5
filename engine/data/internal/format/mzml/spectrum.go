package mzml

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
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

// mostZlibRatio bounds what an array can hold, whatever length it declares.
const mostZlibRatio = 1032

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
func (raw rawSpectrum) decode(shared groups, budget *limit.Budget) (*spectrum.Spectrum, error) {
	if raw.hasMobility(shared) {
		return nil, errors.New("it is resolved by ion mobility, which isn't read; sum each frame over its mobilities first")
	}
	s := raw.describe(shared)
	for _, a := range raw.Arrays {
		var err error
		if a.hasAny(shared, termMZ, termWavelength) {
			s.X, err = a.decode(raw.Length, shared, budget)
		} else if a.hasAny(shared, termIntensity) {
			s.Y, err = a.decode(raw.Length, shared, budget)
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case len(s.X) != len(s.Y) || len(s.X) == 0 && raw.Length != 0 && s.Y == nil:
		return nil, errors.New("it lacks positions or intensities")
	case !seq.AllFinite(s.X):
		return nil, errors.New("a position is not finite")
	case s.Mode == spectrum.Peaks:
		return s, nil
	}
	return s, s.Order()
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

func (a rawArray) decode(length int, shared groups, budget *limit.Budget) ([]float64, error) {
	if a.Length != nil {
		length = *a.Length
	}
	switch {
	case length < 0 || length > 8*limit.Columns:
		return nil, limit.ErrManyColumns
	case length == 0 && strings.TrimSpace(a.Binary) == "":
		return []float64{}, nil
	}
	e, err := a.element(shared)
	if err != nil {
		return nil, err
	}
	if err := budget.Take(length, 10); err != nil {
		return nil, err
	}
	packed, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(a.Binary), ""))
	if err != nil {
		return nil, err
	}
	var r io.Reader = bytes.NewReader(packed)
	if a.hasAny(shared, termZlib) {
		r, err = limit.Unpack(r, zlib.NewReader)
		if err != nil {
			return nil, err
		}
	}
	values, err := e.Read(r, length, make([]float64, 0, min(length, mostZlibRatio*len(packed))))
	if err == nil {
		_, err = io.ReadFull(r, make([]byte, 1))
		if errors.Is(err, io.EOF) {
			return values, nil
		}
	}
	if err == nil || errors.Is(err, array.ErrCutShort) {
		return nil, fmt.Errorf("an array doesn't have the %d values declared", length)
	}
	return nil, err
}
