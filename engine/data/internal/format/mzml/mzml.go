// Package mzml reads mass spectra in the PSI's mzML.
package mzml

import (
	"encoding/xml"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/scans"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
)

// Format is XML with an mzML element, with or without an index.
var Format = format.Format{Name: "mzML", Matches: matches, Spectra: read, Extensions: []string{"mzml"}}

func matches(f *format.File) bool { return scans.HasElement(f, "mzML", "indexedmzML") }

// read takes the groups of parameters and the spectra, and passes over any other element.
func read(f *format.File, o option.Options) ([]*spectrum.Spectrum, []string, error) {
	run, shared := scans.NewRun(f), groups{}
	return run.Read(o.Sheet, func(start *xml.StartElement) error {
		switch start.Name.Local {
		case "referenceableParamGroup":
			var group params
			if err := run.DecodeElement(&group, start); err != nil {
				return err
			}
			shared[group.ID] = group
		case "spectrum":
			var raw rawSpectrum
			if err := run.DecodeElement(&raw, start); err != nil {
				return err
			}
			run.Add(raw.ID, raw.level(shared), func() (*spectrum.Spectrum, error) { return raw.decode(shared) })
		}
		return nil
	})
}
