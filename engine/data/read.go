package data

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Read reads a file, a folder of spectra, standard input ("-") or "example:NAME". The format is
// known by the content, whatever the file's name.
func Read(source string, o Options) (*Dataset, error) {
	var whole *Dataset
	r := &reading{each: func(d *Dataset) error { whole = d; return nil }}
	if err := r.run(source, o); err != nil {
		return nil, err
	}
	return whole, nil
}

// Stream reads as Read does, but hands over the samples in chunks, in float64. Delimited text with
// samples in rows takes constant memory, unless its labels are in another file; all else comes as
// one chunk. The first chunk settles what each column is for. A chunk's Summary counts all so far.
func Stream(source string, o Options, each func(*Dataset) error) error {
	o.Float64 = true
	return (&reading{each: each, chunked: o.LabelsFile == ""}).run(source, o)
}

// chunkValues is the least size of a chunk of a stream, but for the last.
const chunkValues = 1 << 19

// reading is one call of Read or Stream.
type reading struct {
	assembler
	each    func(*Dataset) error
	chunked bool
	files   []string
	// credit ends the summary.
	credit string
	// stopped is the error of each, which is passed on as it is.
	stopped error
}

func (r *reading) run(source string, o Options) error {
	if err := o.check(); err != nil {
		return err
	}
	r.source, r.o, r.speller.o = source, o, o
	if o.LabelsFile != "" {
		var err error
		if r.sheet, err = readSampleSheet(o); err != nil {
			return fmt.Errorf("--labels %s: %w", o.LabelsFile, err)
		}
		r.files = []string{o.LabelsFile}
	}
	err := r.open(source)
	if r.stopped != nil || err == nil {
		return r.stopped
	}
	return fmt.Errorf("%s: %w", r.source, err)
}

func (r *reading) open(source string) error {
	if name, ok := strings.CutPrefix(source, "example:"); ok {
		return r.example(name)
	}
	if source == "-" {
		if r.source = "standard input"; r.o.Stdin != nil {
			return r.content(r.o.Stdin)
		}
		return r.content(os.Stdin)
	}
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		return r.folder(source)
	}
	r.files = slices.Insert(r.files, 0, source)
	return withFile(source, r.content)
}

// withFile opens a file for use. Its errors leave naming the file to the caller.
func withFile(path string, use func(io.Reader) error) error {
	f, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	return errors.Join(use(f), f.Close())
}

type format int

const (
	formatText format = iota
	formatARFF
	formatMzML
	formatNPY
	formatNPZ
	formatMAT
	formatXLSX
)

// input is the unpacked content of a file of known format.
type input struct {
	io.Reader
	format format
	// archive is set for the formats that are zip files.
	archive *zip.Reader
	size    int64
	whole   io.ReaderAt
}

// identify unpacks gzip, and finds the format from the first bytes.
func identify(file io.Reader) (*input, error) {
	const peek = 64 << 10
	r := bufio.NewReaderSize(file, peek)
	start, err := r.Peek(peek)
	if bytes.HasPrefix(start, []byte("\x1f\x8b")) {
		if file, err = unpack(r, gzip.NewReader); err != nil {
			return nil, err
		}
		r = bufio.NewReaderSize(file, peek)
		start, err = r.Peek(peek)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	in := &input{Reader: r}
	switch head := strings.TrimPrefix(string(start), "\ufeff"); {
	case strings.HasPrefix(head, "\x93NUMPY"):
		in.format = formatNPY
	case strings.HasPrefix(head, "PK\x03\x04"):
		return in, in.openArchive(file)
	case strings.HasPrefix(head, "MATLAB 7.3"):
		return nil, errors.New("MATLAB 7.3 files are HDF5, which isn't read; in MATLAB, save with '-v7'")
	case strings.HasPrefix(head, "MATLAB") && len(head) >= matHeaderBytes && (head[126:128] == "IM" || head[126:128] == "MI"):
		in.format = formatMAT
	case strings.HasPrefix(head, "\xd0\xcf\x11\xe0"):
		return nil, errors.New("this is an old .xls or a workbook with a password; save it as .xlsx or CSV")
	case strings.HasPrefix(trim(head), "<") && (strings.Contains(head, "<mzML") || strings.Contains(head, "<indexedmzML")):
		in.format = formatMzML
	case strings.HasPrefix(head, "<?xml"):
		return nil, errors.New("this XML is not mzML; convert it, for example with ProteoWizard's msconvert")
	case strings.HasPrefix(head, "##TITLE") && strings.Contains(head, "(X++("):
		return nil, errors.New("JCAMP-DX isn't read; export the spectrum as two columns of text")
	case startsARFF(head):
		in.format = formatARFF
	}
	return in, nil
}

func (in *input) openArchive(file io.Reader) error {
	if f, ok := file.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			in.whole, in.size = f, info.Size()
		}
	}
	if in.whole == nil {
		content, err := io.ReadAll(in)
		if err != nil {
			return err
		}
		in.whole, in.size = bytes.NewReader(content), int64(len(content))
	}
	var err error
	if in.archive, err = zip.NewReader(in.whole, in.size); err != nil {
		return fmt.Errorf("the file is cut short or damaged: %w", err)
	}
	for _, f := range in.archive.File {
		if strings.HasSuffix(f.Name, ".npy") {
			in.format = formatNPZ
		} else if strings.HasSuffix(f.Name, "workbook.xml") {
			in.format = formatXLSX
		}
	}
	if in.format == formatText {
		return errors.New("this zip file is neither .xlsx nor .npz; unpack it first")
	}
	return checkArchive(in.archive, in.size)
}

func (r *reading) content(file io.Reader) error {
	in, err := identify(file)
	if err != nil {
		return err
	}
	var t *table
	switch in.format {
	case formatText:
		return r.text(in)
	case formatXLSX:
		return r.workbook(in)
	case formatMzML:
		spectra, notes, err := readMzML(in)
		if err != nil {
			return err
		}
		return r.spectra(spectra, &table{format: "mzML", notes: notes})
	case formatARFF:
		t, err = readARFF(in, r.o)
	default:
		t, err = r.arrays(in)
	}
	if err != nil {
		return err
	}
	return r.table(t)
}

// records yields the rows of a text or a sheet.
type records func(visit func(record) error) error

func recordsOf(all []record) records {
	return func(visit func(record) error) error {
		for _, r := range all {
			if err := visit(r); err != nil {
				return err
			}
		}
		return nil
	}
}

func (r *reading) text(in io.Reader) error {
	text, g, err := openText(in, r.o)
	if err != nil {
		return err
	}
	return r.grid(g, text.notation, text.String(), text.eachRecord, func(t *table, first record) error {
		text.skipTo(first)
		g.records = nil
		return text.eachBatch(t.plan(text.dialect), func(b *batch) error {
			if r.chunked && len(t.places)*len(t.columns) >= chunkValues && len(b.places) > 0 {
				t.partial = true
				if err := r.table(t); err != nil {
					return err
				}
				t.empty()
			}
			t.partial = false
			return t.add(b)
		})
	})
}

func openText(in io.Reader, o Options) (*textReader, *grid, error) {
	text, err := newTextReader(in, o)
	if err != nil {
		return nil, nil, err
	}
	head, err := text.head()
	if err != nil {
		return nil, nil, err
	}
	g, err := newGrid(head, "line")
	if err != nil {
		return nil, nil, err
	}
	text.notation, err = g.notation(text.sep, o)
	return text, g, err
}

// grid reads a text or a sheet in its layout. If samples are rows, fill adds them from the first on.
func (r *reading) grid(g *grid, n notation, format string, all records, fill func(t *table, first record) error) error {
	sideways, err := g.samplesInColumns(r.o)
	if err != nil {
		return err
	}
	if sideways && g.isSpectrum() {
		s, err := g.spectrum(all, n)
		if err != nil {
			return err
		}
		s.id = stem(r.source)
		return r.spectra([]*spectrum{s}, &table{format: format, notes: []string{"one spectrum"}})
	}
	var t *table
	if sideways {
		if t, err = g.sideways(all, n, r.o); err != nil {
			return err
		}
		t.format = format
		return r.table(t)
	}
	t, first, err := g.table(r.o)
	if err != nil {
		return err
	}
	t.format = format
	if err := fill(t, first); err != nil {
		return err
	}
	return r.table(t)
}

func (r *reading) table(t *table) error {
	d, err := r.assemble(t)
	if err != nil {
		return err
	}
	return r.deliver(d)
}

func (r *reading) deliver(d *Dataset) error {
	if rows, _ := d.X.Dims(); rows == 0 {
		return nil
	}
	d.Files, d.Summary = r.files, d.Summary+r.credit
	r.stopped = r.each(d)
	return r.stopped
}
