// Package scans has what mzML and mzXML share: the walk through the XML, the choice among a run's scans, and arrays
// in base 64.
package scans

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
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// The conditions of a mass spectrum, and the values of its polarity.
const (
	Level, Polarity, FAIMS = "MS level", "polarity", "FAIMS voltage"
	Positive, Negative     = "positive", "negative"
)

// HasElement reports whether a file is XML with one of some elements near its start.
func HasElement(f *format.File, names ...string) bool {
	isThere := func(name string) bool { return strings.Contains(f.Head, "<"+name) }
	return strings.HasPrefix(lexicon.Trim(f.Head), "<") && slices.ContainsFunc(names, isThere)
}

// Run collects the spectra of a file's lowest MS level.
type Run struct {
	*xml.Decoder
	file    *format.File
	content *limit.Holder
	// spectra are those of the lowest level so far, and fault is the error of the first that can't be read.
	spectra []*spectrum.Spectrum
	fault   error
	lowest  int
	// hasHigher is set once a spectrum of another level was passed over.
	hasHigher bool
	// points counts those that were decoded.
	points int
}

// NewRun prepares to read a file.
func NewRun(f *format.File) *Run {
	content := &limit.Holder{Reader: transform.NewReader(f, unicode.BOMOverride(transform.Nop))}
	r := &Run{Decoder: xml.NewDecoder(content), file: f, content: content, lowest: math.MaxInt}
	r.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") { // its byte-order mark has seen to that
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	return r
}

// Read shows each start tag to a format, which may decode its element and Add a scan. It then gives the spectra, and
// notes on those that were left out. A file with both polarities needs one to be chosen.
func (r *Run) Read(polarity string, element func(*xml.StartElement) error) ([]*spectrum.Spectrum, []string, error) {
	for {
		token, err := r.Token()
		if errors.Is(err, io.EOF) {
			return r.result(polarity)
		}
		if start, ok := token.(xml.StartElement); ok && err == nil {
			err = element(&start)
		}
		if err != nil {
			return nil, nil, err
		}
		r.content.Release()
	}
}

// Add decodes a scan, which may be empty, unless there are some of a lower level.
func (r *Run) Add(id string, level int, decode func() (*spectrum.Spectrum, error)) {
	r.hasHigher = r.hasHigher || level != r.lowest && r.lowest != math.MaxInt
	if level < r.lowest {
		r.lowest, r.spectra, r.fault = level, nil, nil
	}
	if level > r.lowest || r.fault != nil {
		return
	}
	s, err := decode()
	if err == nil {
		err = r.file.Keep(s)
	}
	if err != nil {
		r.fault = fmt.Errorf("spectrum %s: %w", phrase.Quote(id), err)
		return
	}
	s.ID = id
	r.spectra = append(r.spectra, s)
	r.points += s.Points()
	if limit.UnpacksTooFar(uint64(r.InputOffset()), uint64(8*r.points)) { // though no array does alone
		r.fault = limit.ErrUnpacked
	}
}

func (r *Run) result(polarity string) (all []*spectrum.Spectrum, notes []string, err error) {
	if r.fault != nil {
		return nil, nil, r.fault
	}
	if r.hasHigher {
		notes = append(notes, fmt.Sprintf("left out the spectra above MS level %d", r.lowest))
	}
	all, err = ofOnePolarity(r.spectra, polarity)
	if err != nil {
		return nil, nil, err
	}
	if len(all) < len(r.spectra) {
		notes = append(notes, "the "+polarity+" scans alone")
	}
	if !slices.ContainsFunc(all, func(s *spectrum.Spectrum) bool { return s.Points() > 0 }) {
		return nil, nil, errors.New("the file has no spectra, or only empty ones")
	}
	return all, notes, nil
}

// ofOnePolarity gives the scans of the polarity that the user has chosen. Only a file that has both needs a choice.
func ofOnePolarity(all []*spectrum.Spectrum, chosen string) ([]*spectrum.Spectrum, error) {
	byPolarity := map[string][]*spectrum.Spectrum{}
	for _, s := range all {
		byPolarity[s.Conditions[Polarity]] = append(byPolarity[s.Conditions[Polarity]], s)
	}
	hasBoth := byPolarity[Positive] != nil && byPolarity[Negative] != nil
	switch {
	case chosen != Positive && chosen != Negative && hasBoth:
		return nil, usage.Errorf("it has scans of positive and of negative polarity, whose peaks are different ions; " +
			"choose with {sheet} positive or {sheet} negative")
	case chosen != Positive && chosen != Negative:
		return all, nil
	case byPolarity[chosen] == nil:
		return nil, usage.Errorf("{sheet} %s: no scan has that polarity", chosen)
	}
	return byPolarity[chosen], nil
}
