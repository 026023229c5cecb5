// Package mzml reads mass spectra in the PSI's mzML.
package mzml

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Format is XML with an mzML element, with or without an index.
var Format = format.Format{Name: "mzML", Matches: matches, Spectra: read, Extensions: []string{"mzml"}}

func matches(f *format.File) bool {
	return strings.HasPrefix(lexicon.Trim(f.Head), "<") &&
		(strings.Contains(f.Head, "<mzML") || strings.Contains(f.Head, "<indexedmzML"))
}

// read gives the spectra of a file's lowest MS level, and a note on the others.
func read(f *format.File, _ option.Options) ([]*spectrum.Spectrum, []string, error) {
	r := &reader{decoder: xml.NewDecoder(f.Reader), groups: groups{}, byLevel: map[string][]*spectrum.Spectrum{}}
	r.decoder.CharsetReader = charset.NewReaderLabel
	for {
		token, err := r.decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if start, ok := token.(xml.StartElement); ok && err == nil {
			err = r.element(&start)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	levels := slices.Sorted(maps.Keys(r.byLevel))
	if len(levels) == 0 {
		return nil, nil, errors.New("the mzML file has no spectra")
	}
	var notes []string
	if len(levels) > 1 {
		notes = append(notes, "left out the spectra above MS level "+phrase.Printable(levels[0]))
	}
	return r.byLevel[levels[0]], notes, nil
}

type reader struct {
	decoder *xml.Decoder
	groups  groups
	byLevel map[string][]*spectrum.Spectrum
}

// element reads a group of parameters or a spectrum, and passes over any other start tag.
func (r *reader) element(start *xml.StartElement) error {
	switch start.Name.Local {
	case "referenceableParamGroup":
		var group params
		if err := r.decoder.DecodeElement(&group, start); err != nil {
			return err
		}
		r.groups[group.ID] = group
	case "spectrum":
		var raw rawSpectrum
		if err := r.decoder.DecodeElement(&raw, start); err != nil {
			return err
		}
		s, err := raw.decode(r.groups)
		if err != nil {
			return fmt.Errorf("spectrum %s: %w", phrase.Quote(raw.ID), err)
		}
		level, isMassSpectrum := raw.term(termLevel, r.groups)
		if !isMassSpectrum {
			level = "none" // sorts after the numbers
		}
		r.byLevel[level] = append(r.byLevel[level], s)
	}
	return nil
}
