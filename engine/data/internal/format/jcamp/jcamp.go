// Package jcamp reads JCAMP-DX. A file is a series of labelled records, "##LABEL= value", in blocks that run from
// TITLE to END and may be nested. A record such as XYDATA has a table of points in the lines below it.
package jcamp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/text"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
)

// Format is known by its first label, and by one of the standard's own.
var Format = format.Format{
	Name: "JCAMP-DX", Matches: matches, Spectra: read, Extensions: []string{"jdx", "dx", "jcamp", "jcm"}, Original: true,
}

func matches(f *format.File) bool {
	if start := lexicon.Trim(f.Head); !strings.HasPrefix(start, "##") && !strings.HasPrefix(start, "$$") {
		return false
	}
	for line := range strings.FieldsFuncSeq(f.Head, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if label, _, ok := cutLabel(line); ok && (label == "JCAMPDX" || holdsPoints(label)) {
			return true
		}
	}
	return false
}

func holdsPoints(label string) bool {
	return label == "XYDATA" || label == "XYPOINTS" || label == "PEAKTABLE" || label == "DATATABLE"
}

// cutLabel splits the first line of a record. Case, spaces, dashes, slashes and underscores don't count in a label.
func cutLabel(line string) (label, value string, ok bool) {
	record, isLabelled := strings.CutPrefix(lexicon.Trim(line), "##")
	if !isLabelled {
		return "", "", false
	}
	label, value, ok = strings.Cut(record, "=")
	label = strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t-/_", r) {
			return -1
		}
		return r
	}, label)
	return strings.ToUpper(label), lexicon.Trim(value), ok
}

// rank orders the tables of a file. Those of the highest are its spectra.
type rank int

const (
	passedOver rank = iota
	interferogram
	peakTable
	curve
)

type reader struct {
	file *format.File
	// block has the records of the latest block, and open counts the blocks that have not ended.
	block block
	open  int
	// table is set while points go on.
	table *table
	// spectra are those of the best rank so far, and others counts the tables that are not among them.
	spectra []*spectrum.Spectrum
	best    rank
	others  int
	// refusal names the first table that can't be read. It is the error if no other can.
	refusal error
	// bytes and points count what was read, and what it has become.
	bytes, points uint64
}

func read(f *format.File, o option.Options) ([]*spectrum.Spectrum, []string, error) {
	lines, err := text.NewReader(f, o.Encoding)
	if err != nil {
		return nil, nil, err
	}
	r := &reader{file: f, block: block{}}
	err = lines.EachLine(func(line string, number int) error {
		if err := r.addLine(line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		return nil
	})
	if err == nil {
		err = r.finish()
	}
	if err != nil {
		return nil, nil, err
	}
	var notes []string
	if r.others > 0 {
		notes = []string{"the spectra alone, not the tables beside them"}
	}
	return f.Number(r.spectra), notes, nil
}

func (r *reader) addLine(line string) error {
	r.bytes += uint64(len(line))
	line, _, _ = strings.Cut(line, "$$") // a comment
	label, value, isLabelled := cutLabel(line)
	switch {
	case !isLabelled && r.table != nil:
		return r.table.add(line)
	case !isLabelled || label == "": // text that runs on, or a comment
		return nil
	}
	if err := r.endTable(); err != nil {
		return err
	}
	switch {
	case label == "TITLE":
		r.block = block{}
		r.open++
	case label == "END":
		r.open--
	case holdsPoints(label):
		return r.startTable(label, value)
	case slices.Contains(usedLabels, label):
		r.block[label] = value
	}
	return nil
}

func (r *reader) startTable(label, form string) (err error) {
	r.table, err = r.block.newTable(label, form)
	if unread, ok := errors.AsType[unreadForm](err); ok {
		if r.refusal == nil {
			r.refusal = format.NotRead(string(unread))
		}
		r.others++
		return nil
	}
	return err
}

// endTable keeps the spectrum of the table that was going on, if there is none of a better rank.
func (r *reader) endTable() error {
	t := r.table
	if t == nil {
		return nil
	}
	r.table = nil
	s, err := t.spectrum()
	if err != nil {
		return err
	}
	r.points += uint64(len(s.Y))
	switch {
	case limit.UnpacksTooFar(r.bytes, 16*r.points):
		return limit.ErrUnpacked
	case len(s.Y) == 0:
		return nil
	case t.rank < r.best || t.rank == passedOver:
		r.others++
		return nil
	case t.rank > r.best:
		r.others += len(r.spectra)
		r.spectra, r.best = nil, t.rank
	}
	r.spectra = append(r.spectra, s)
	return r.file.Keep(s)
}

// finish lets only a count of pairs vouch for a file that lacks its end.
func (r *reader) finish() error {
	isCounted := r.table != nil && !r.table.isEven && r.table.count >= 0 && r.open <= 1
	if (r.open > 0 || r.table != nil) && !isCounted {
		return errors.New("the JCAMP-DX file is cut short: it lacks an ##END=")
	}
	switch err := r.endTable(); {
	case err != nil:
		return err
	case r.spectra != nil:
		return nil
	case r.refusal != nil:
		return r.refusal
	}
	return errors.New("the JCAMP-DX file has no points")
}
