package data

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/assemble"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/folder"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/samplesheet"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Read reads a file, a folder of spectra, standard input ("-") or "example:NAME". The format is
// known by the content, whatever the file's name.
func Read(source string, o Options) (*Dataset, error) {
	var whole *Dataset
	err := read(source, o, false, func(d *Dataset) error {
		whole = d
		return nil
	})
	if err != nil {
		return nil, err
	}
	return whole, nil
}

// Stream reads as Read does, but hands over the samples in chunks, in float64. Delimited text with
// samples in rows takes constant memory, unless its labels are in another file; all else comes as
// one chunk. The first chunk settles what each column is for. A chunk's Summary counts all so far.
// An error of each ends the reading, and is returned as it is.
func Stream(source string, o Options, each func(*Dataset) error) error {
	if each == nil {
		return errors.New("a stream needs a function to hand its chunks to, and got nil")
	}
	o.Float64 = true
	return read(source, o, o.LabelsFile == "", each)
}

// reading is one call of Read or Stream. It is the sink of the source's format.
type reading struct {
	// name is what messages call the source.
	name      string
	request   format.Request
	assembler *assemble.Assembler
	each      func(*Dataset) error
	files     []string
	// opened is the source, if that is a file.
	opened *format.File
	// credit ends the summary.
	credit string
	// stopped is the error of each.
	stopped error
}

func read(source string, o Options, chunked bool, each func(*Dataset) error) error {
	if err := o.check(); err != nil {
		return err
	}
	independent := o.Group == NoGroups
	if independent {
		o.Group = ""
	}
	r := &reading{name: source, each: each}
	if source == "-" {
		r.name = "standard input"
	}
	r.request = format.Request{Options: option.Options(o), Sink: r, Chunked: chunked}
	var sheet *samplesheet.Sheet
	if o.LabelsFile != "" {
		var err error
		sheet, err = readSampleSheet(r.request.Options)
		if err != nil {
			return usage.Errorf("{labels} %s: %w", o.LabelsFile, err)
		}
		r.request.SheetRows = sheet.Rows()
		r.files = []string{o.LabelsFile}
	}
	r.assembler = assemble.New(r.name, sheet, r.request.Options)
	r.assembler.Independent = independent
	err := r.open(source)
	if r.stopped != nil || err == nil {
		return r.stopped
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

func readSampleSheet(o option.Options) (*samplesheet.Sheet, error) {
	var rows []table.Record
	err := format.Open(o.LabelsFile, func(f *format.File) (err error) {
		rows, err = formats.Labels(f, o)
		return err
	})
	if err != nil {
		return nil, err
	}
	return samplesheet.New(rows)
}

func (r *reading) open(source string) error {
	if name, ok := strings.CutPrefix(source, "example:"); ok {
		return r.readExample(name)
	}
	if source == "-" {
		if r.request.Stdin == nil {
			return r.readContent(os.Stdin)
		}
		return r.readContent(r.request.Stdin)
	}
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		return r.readFolder(source)
	}
	r.files = slices.Insert(r.files, 0, source)
	return format.Open(source, func(f *format.File) error {
		r.opened = f
		return formats.Read(f, r.request)
	})
}

func (r *reading) readContent(content io.Reader) error {
	f, err := format.NewFile(content, r.name)
	if err != nil {
		return err
	}
	return formats.Read(f, r.request)
}

func (r *reading) readFolder(root string) error {
	found, err := folder.Read(root, formats, r.request.Options)
	if err != nil {
		return err
	}
	r.files = append(r.files, found.Paths...)
	return r.Spectra(found.Spectra, found.Format, found.Notes)
}

// Table implements format.Sink.
func (r *reading) Table(t *table.Table) error {
	d, err := r.assembler.Table(t)
	if err != nil {
		return err
	}
	return r.deliver(d)
}

// Spectra implements format.Sink.
func (r *reading) Spectra(all []*spectrum.Spectrum, format string, notes []string) error {
	d, err := r.assembler.Spectra(all, format, notes)
	if err != nil {
		return err
	}
	return r.deliver(d)
}

// deliver hands a chunk to the caller, unless all its samples were left out.
func (r *reading) deliver(d *Dataset) error {
	if rows, _ := d.X.Dims(); rows == 0 {
		return nil
	}
	d.Files = r.files
	if r.opened != nil {
		d.Files = slices.Concat(r.files, r.opened.Beside)
	}
	d.Summary += r.credit
	r.stopped = r.each(d)
	return r.stopped
}
