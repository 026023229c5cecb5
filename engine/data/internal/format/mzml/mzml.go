// Package mzml reads mass spectra in the PSI's mzML.
package mzml

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Format is XML with an mzML element, with or without an index.
var Format = format.Format{Name: "mzML", Matches: matches, Spectra: read, Extensions: []string{"mzml"}}

func matches(f *format.File) bool {
	return strings.HasPrefix(lexicon.Trim(f.Head), "<") &&
		(strings.Contains(f.Head, "<mzML") || strings.Contains(f.Head, "<indexedmzML"))
}

// read gives the spectra of a file's lowest MS level, and notes on the others.
func read(f *format.File, o option.Options) ([]*spectrum.Spectrum, []string, error) {
	content := &limit.Holder{Reader: transform.NewReader(f, unicode.BOMOverride(transform.Nop))}
	r := &reader{decoder: xml.NewDecoder(content), groups: groups{}, budget: f.Budget, lowest: math.MaxInt}
	r.decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") { // its byte-order mark has seen to that
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	for {
		token, err := r.decoder.Token()
		if errors.Is(err, io.EOF) {
			return r.result(o)
		}
		if start, ok := token.(xml.StartElement); ok && err == nil {
			err = r.element(&start)
		}
		if err != nil {
			return nil, nil, err
		}
		content.Release()
	}
}

type reader struct {
	decoder *xml.Decoder
	groups  groups
	budget  *limit.Budget
	// spectra are those of the lowest level so far, and fault is the error of the first that can't be read.
	spectra []*spectrum.Spectrum
	fault   error
	lowest  int
	// hasHigher is set once a spectrum of another level was passed over.
	hasHigher bool
	// points counts those that were decoded.
	points int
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
		r.add(raw)
	}
	return nil
}

// add decodes a spectrum, unless there are some of a lower level.
func (r *reader) add(raw rawSpectrum) {
	level := raw.level(r.groups)
	r.hasHigher = r.hasHigher || level != r.lowest && r.lowest != math.MaxInt
	if level < r.lowest {
		r.lowest, r.spectra, r.fault = level, nil, nil
	}
	if level > r.lowest || r.fault != nil {
		return
	}
	s, err := raw.decode(r.groups, r.budget)
	if err != nil {
		r.fault = fmt.Errorf("spectrum %s: %w", phrase.Quote(raw.ID), err)
		return
	}
	r.spectra = append(r.spectra, s)
	r.points += len(s.Y)
	if limit.UnpacksTooFar(uint64(r.decoder.InputOffset()), uint64(8*r.points)) { // though no array does alone
		r.fault = limit.ErrUnpacked
	}
}

func (r *reader) result(o option.Options) (all []*spectrum.Spectrum, notes []string, err error) {
	if r.fault != nil {
		return nil, nil, r.fault
	}
	if r.hasHigher {
		notes = append(notes, fmt.Sprintf("left out the spectra above MS level %d", r.lowest))
	}
	all, err = ofOnePolarity(r.spectra, o.Sheet)
	if err != nil {
		return nil, nil, err
	}
	if len(all) < len(r.spectra) {
		notes = append(notes, "the "+o.Sheet+" scans alone")
	}
	if !slices.ContainsFunc(all, func(s *spectrum.Spectrum) bool { return len(s.Y) > 0 }) {
		return nil, nil, errors.New("the mzML file has no spectra, or only empty ones")
	}
	return all, notes, nil
}

// ofOnePolarity gives the scans of the polarity that the user has chosen. Only a file that has both needs a choice.
func ofOnePolarity(all []*spectrum.Spectrum, chosen string) ([]*spectrum.Spectrum, error) {
	byPolarity := map[string][]*spectrum.Spectrum{}
	for _, s := range all {
		byPolarity[s.Conditions[polarity]] = append(byPolarity[s.Conditions[polarity]], s)
	}
	hasBoth := byPolarity[positive] != nil && byPolarity[negative] != nil
	switch {
	case chosen != positive && chosen != negative && hasBoth:
		return nil, usage.Errorf("it has scans of positive and of negative polarity, whose peaks are different ions; " +
			"choose with {sheet} positive or {sheet} negative")
	case chosen != positive && chosen != negative:
		return all, nil
	case byPolarity[chosen] == nil:
		return nil, usage.Errorf("{sheet} %s: no scan has that polarity", chosen)
	}
	return byPolarity[chosen], nil
}
