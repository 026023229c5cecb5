package format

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
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
)

// headBytes are enough to recognise any format.
const headBytes = 64 << 10

// File is an open file, with any gzip undone.
type File struct {
	// Reader gives the content from its first byte.
	io.Reader
	// Name is the file's path, or what else the user calls the source.
	Name string
	// Head is the start of the content. Text with a byte-order mark is decoded there.
	Head string
	// Budget is for what is read from the file. The files of a folder share one.
	Budget *limit.Budget
	// Packer holds its spectra, and is shared likewise.
	Packer *spectrum.Packer
	// Beside has the paths of other files that its format has read with it.
	Beside []string
	// Archive is set for a zip file, whose Reader is of no use. Whole has its Size bytes.
	Archive *zip.Reader
	Whole   io.ReaderAt
	Size    int64

	// content is what Reader buffers.
	content io.Reader
}

// Open opens a file for use, and closes it again. Its errors leave naming the file to the caller.
func Open(path string, use func(*File) error) (err error) {
	opened, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer func() { err = errors.Join(err, opened.Close()) }()
	f, err := NewFile(opened, path)
	if err != nil {
		return err
	}
	return use(f)
}

// NewFile looks at the start of some content, and unpacks it as needed.
func NewFile(content io.Reader, name string) (*File, error) {
	buffered := bufio.NewReaderSize(content, headBytes)
	head, err := buffered.Peek(headBytes)
	if bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) {
		content, err = limit.Unpack(buffered, gzip.NewReader)
		if err != nil {
			return nil, err
		}
		buffered = bufio.NewReaderSize(content, headBytes)
		head, err = buffered.Peek(headBytes)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	decoded, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(head)) // it may end inside a character
	f := &File{Reader: buffered, Name: name, Head: decoded, Budget: &limit.Budget{}, Packer: &spectrum.Packer{}}
	f.content = content
	if !f.StartsWith("PK\x03\x04") {
		return f, nil
	}
	f.Whole, f.Size, err = f.randomAccess()
	if err != nil {
		return nil, err
	}
	f.Archive, err = zip.NewReader(f.Whole, f.Size)
	if err != nil {
		return nil, fmt.Errorf("the file is cut short or damaged: %w", err)
	}
	return f, nil
}

// randomAccess gives the file's content in place if it is on disk, and otherwise reads it all.
func (f *File) randomAccess() (whole io.ReaderAt, size int64, err error) {
	if onDisk, ok := f.content.(*os.File); ok {
		if info, err := onDisk.Stat(); err == nil && info.Mode().IsRegular() {
			return onDisk, info.Size(), nil
		}
	}
	all, err := io.ReadAll(&limit.Holder{Reader: f})
	return bytes.NewReader(all), int64(len(all)), err
}

// Keep finishes a spectrum of the file, and packs it. Its X and Y are then gone.
func (f *File) Keep(s *spectrum.Spectrum) error {
	if err := s.Finish(); err != nil {
		return err
	}
	return f.Budget.Take(1, f.Packer.Pack(s))
}

// Only is the result of a file that holds one spectrum, which takes its name.
func (f *File) Only(s *spectrum.Spectrum, notes ...string) ([]*spectrum.Spectrum, []string, error) {
	s.ID = spectrum.Stem(f.Name)
	return []*spectrum.Spectrum{s}, notes, f.Keep(s)
}

// Number gives spectra that have no names of their own that of the file, or their numbers if there are several.
func (f *File) Number(all []*spectrum.Spectrum) []*spectrum.Spectrum {
	for i, s := range all {
		s.ID = strconv.Itoa(i + 1)
	}
	if len(all) == 1 {
		all[0].ID = spectrum.Stem(f.Name)
	}
	return all
}

// StartsWith reports whether the content starts with a signature.
func (f *File) StartsWith(signature string) bool { return strings.HasPrefix(f.Head, signature) }

// HasMember reports whether the file is an archive with a member whose name ends so.
func (f *File) HasMember(ending string) bool {
	endsSo := func(member *zip.File) bool { return strings.HasSuffix(member.Name, ending) }
	return f.Archive != nil && slices.ContainsFunc(f.Archive.File, endsSo)
}
