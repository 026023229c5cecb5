// Package format is the contract between a file format and the rest of reading.
//
// A format is a package below this one that exports a Format, and a line in the table in
// engine/data/formats.go. It reads a file into a table or into spectra. It gives no column a role,
// joins no labels and writes no summary. Its errors leave naming the file to the caller.
package format

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
)

// Format is a kind of file. It needs Matches, and one of Read, Spectra and Refusal.
type Format struct {
	// Matches recognises the format by a file's content. It must not read from the file.
	Matches func(f *File) bool
	// Read hands a file's samples to the request. A format that holds only spectra leaves it nil.
	Read func(f *File, r Request) error
	// Spectra gives the spectra of a file, and notes for the summary. Folders need it.
	Spectra func(f *File, o option.Options) (all []*spectrum.Spectrum, notes []string, err error)
	// Name is what the summary calls a format that is read by Spectra.
	Name string
	// Extensions are those, in lower case, of the files that a folder takes for spectra. Numbered stands for
	// .0, .1 and so on.
	Extensions []string
	// Original marks an instrument's own format. In a folder, such a file gives way to an export of the same name.
	Original bool
	// Labels gives the rows of a file of labels. It is nil if the format can't be one.
	Labels func(f *File, o option.Options) ([]table.Record, error)
	// Refusal says what to do about a format that is recognised but not read.
	Refusal string
}

// Numbered is the extension of files that an instrument numbers.
const Numbered = "#"

// NotRead is the error of a variant of a format that is recognised but not read.
func NotRead(variant string) error {
	return fmt.Errorf("%s isn't read; export each spectrum as two columns of text", variant)
}

// Request is what a format is asked for, and where it delivers.
type Request struct {
	option.Options
	Sink
	// Chunked allows a format to deliver its table several times, with Partial set on all but the last.
	Chunked bool
	// SheetRows is the length of the file of labels, or 0 if there is none.
	SheetRows int
}

// Sink takes what a format has read. An error ends the reading.
type Sink interface {
	Table(t *table.Table) error
	Spectra(all []*spectrum.Spectrum, format string, notes []string) error
}

// Formats are tried in their order. The last must match every file.
type Formats []Format

// Identify finds the format of a file, unless that is refused or unpacks too far.
func (all Formats) Identify(f *File) (Format, error) {
	found := all[slices.IndexFunc(all, func(candidate Format) bool { return candidate.Matches(f) })]
	if found.Refusal != "" {
		return found, errors.New(found.Refusal)
	}
	if f.Archive != nil {
		return found, limit.CheckArchive(f.Archive, f.Size)
	}
	return found, nil
}

// Read reads the samples of a file.
func (all Formats) Read(f *File, r Request) error {
	found, err := all.Identify(f)
	if err != nil {
		return err
	}
	if found.Read != nil {
		return found.Read(f, r)
	}
	spectra, notes, err := found.Spectra(f, r.Options)
	if err != nil {
		return err
	}
	return r.Spectra(spectra, found.Name, notes)
}

// Spectra reads a file of a folder. One whose format has no spectra is tried in the last format.
func (all Formats) Spectra(f *File, o option.Options) ([]*spectrum.Spectrum, []string, error) {
	found, err := all.Identify(f)
	if err != nil {
		return nil, nil, err
	}
	if found.Spectra == nil {
		found = all[len(all)-1]
	}
	return found.Spectra(f, o)
}

// Labels reads the rows of a file of labels.
func (all Formats) Labels(f *File, o option.Options) ([]table.Record, error) {
	found, err := all.Identify(f)
	if err != nil {
		return nil, err
	}
	if found.Labels == nil {
		return nil, errors.New("labels are read from text, .xlsx, .npy, .npz and .mat")
	}
	return found.Labels(f, o)
}

// ByExtension gives the index of the format whose files have an extension, or -1.
func (all Formats) ByExtension(extension string) int {
	return slices.IndexFunc(all, func(f Format) bool { return slices.Contains(f.Extensions, extension) })
}
