package mzml

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/scans"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// Terms of the PSI-MS vocabulary that say how a spectrum was scanned.
const (
	termLevel      = "MS:1000511"
	termMS1        = "MS:1000579"
	termMSn        = "MS:1000580"
	termProfile    = "MS:1000128"
	termCentroid   = "MS:1000127"
	termNegative   = "MS:1000129"
	termPositive   = "MS:1000130"
	termWindowHigh = "MS:1000500"
	termWindowLow  = "MS:1000501"
	termFAIMS      = "MS:1001581"
)

// mobilityTerms are those of a scan at one ion mobility, and of the arrays that give each point's.
var mobilityTerms = strings.Fields(`MS:1002476 MS:1002815 MS:1002477 MS:1002816 MS:1002893 MS:1003006 MS:1003007
	MS:1003008 MS:1003153 MS:1003154 MS:1003155 MS:1003156`)

// notMassSpectrum is the level of a UV spectrum or the like, which is read only where there is nothing else.
const notMassSpectrum = math.MaxInt - 1

type rawScan struct {
	params
	Windows []params `xml:"scanWindowList>scanWindow"`
}

// level gives the MS level. Some writers give only the kind of spectrum, or nothing but a precursor.
func (raw rawSpectrum) level(shared groups) int {
	stated, _ := raw.term(termLevel, shared)
	if level, err := strconv.ParseInt(strings.TrimSpace(stated), 10, 16); err == nil && level > 0 {
		return int(level)
	}
	switch {
	case raw.hasAny(shared, termMS1):
		return 1
	case raw.hasAny(shared, termMSn) || raw.Precursors != nil:
		return 2
	case raw.hasArray(shared, termMZ):
		return 1
	}
	return notMassSpectrum
}

func (raw rawSpectrum) hasArray(shared groups, accessions ...string) bool {
	return slices.ContainsFunc(raw.Arrays, func(a rawArray) bool { return a.hasAny(shared, accessions...) })
}

func (raw rawSpectrum) hasMobility(shared groups) bool {
	return raw.hasArray(shared, mobilityTerms...) ||
		slices.ContainsFunc(raw.Scans, func(scan rawScan) bool { return scan.hasAny(shared, mobilityTerms...) })
}

// describe gives a spectrum without points.
func (raw rawSpectrum) describe(shared groups) *spectrum.Spectrum {
	s := &spectrum.Spectrum{X: []float64{}, Conditions: map[string]string{scans.Level: "none"}}
	level := raw.level(shared)
	if level != notMassSpectrum {
		s.Conditions[scans.Level] = strconv.Itoa(level)
	}
	switch {
	case raw.hasAny(shared, termCentroid):
		s.Mode = spectrum.Peaks
	case level == notMassSpectrum:
		s.Mode = spectrum.Curve
	case raw.hasAny(shared, termProfile):
		s.Mode = spectrum.Counts
	}
	switch {
	case raw.hasArray(shared, termMZ):
		s.Units = spectrum.MassSpectrum
	case raw.hasArray(shared, termWavelength):
		s.Units = dataset.StatedUnits("wavelength", "")
	}
	described := []params{raw.params}
	for _, scan := range raw.Scans {
		described = append(described, scan.params)
	}
	for _, p := range described {
		if p.hasAny(shared, termPositive) {
			s.Conditions[scans.Polarity] = scans.Positive
		} else if p.hasAny(shared, termNegative) {
			s.Conditions[scans.Polarity] = scans.Negative
		}
		if voltage, ok := p.number(termFAIMS, shared); ok {
			s.Conditions[scans.FAIMS] = decimal.Format(voltage)
		}
	}
	if level == 1 { // the window of a fragment's scan follows its precursor
		s.Window = raw.window(shared)
	}
	return s
}

// window gives the range that the spectrum's scan windows span, if it states any.
func (raw rawSpectrum) window(shared groups) spectrum.Range {
	var limits []float64
	for _, scan := range raw.Scans {
		for _, window := range scan.Windows {
			low, hasLow := window.number(termWindowLow, shared)
			high, hasHigh := window.number(termWindowHigh, shared)
			if hasLow && hasHigh && low < high {
				limits = append(limits, low, high)
			}
		}
	}
	if limits == nil {
		return spectrum.Range{}
	}
	return spectrum.Range{Low: slices.Min(limits), High: slices.Max(limits)}
}

func (p params) number(accession string, shared groups) (float64, bool) {
	value, _ := p.term(accession, shared)
	return decimal.ParseEither(value)
}
