package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// blockBytes of text are parsed at a time by each core.
const blockBytes = 1 << 20

// Reader decodes a text, and cuts it into blocks of whole records. Other formats of text use it for their lines.
type Reader struct {
	separator separator
	source    io.Reader
	// pending is read but not handed out, and starts in the given line.
	pending []byte
	line    int
	eof     bool
}

// NewReader reads the head of a text. A byte-order mark overrides the charset, which is UTF-8 if empty.
func NewReader(r io.Reader, charset string) (*Reader, error) {
	decoding := encoding.Nop
	if charset != "" {
		var err error
		decoding, err = htmlindex.Get(charset)
		if err != nil {
			return nil, usage.Errorf("{encoding} %s is unknown; an example is windows-1252", phrase.Quote(charset))
		}
	}
	t := &Reader{separator: ownRules, source: transform.NewReader(r, unicode.BOMOverride(decoding.NewDecoder())), line: 1}
	for size := blockBytes; !t.eof && size <= limit.LineBytes; size *= 2 {
		if err := t.fill(size); err != nil {
			return nil, err
		}
		if err := refuseBinary(seq.Head(t.pending, 4096)); err != nil {
			return nil, err
		}
		if bytes.Count(t.pending, []byte{'\n'}) > table.MinHead {
			break
		}
	}
	return t, nil
}

// refuseBinary goes by control characters. Only where all are NULs, about every other byte, is it the encoding.
func refuseBinary(start []byte) error {
	controls := seq.Count(start, func(b byte) bool { return b < '\t' || '\r' < b && b < 0x1a })
	switch {
	case controls <= 2+len(start)/50:
		return nil
	case controls == bytes.Count(start, []byte{0}) && !bytes.Contains(start, []byte{0, 0}):
		return usage.Errorf("this seems to be UTF-16 text without a byte-order mark; use {encoding} utf-16le or utf-16be")
	}
	return errors.New("this is a binary file, and no format that lvqgpu reads; export it as text")
}

// fill reads until size bytes are pending.
func (t *Reader) fill(size int) error {
	unchecked := max(len(t.pending)-1, 0)
	for len(t.pending) < size && !t.eof {
		if len(t.pending) == cap(t.pending) {
			t.pending = slices.Grow(t.pending, min(max(3*len(t.pending), 16<<10), size-len(t.pending)))
		}
		n, err := t.source.Read(t.pending[len(t.pending):min(cap(t.pending), size)])
		t.pending = t.pending[:len(t.pending)+n]
		t.eof = err == io.EOF
		if err != nil && !t.eof {
			return err
		}
	}
	replaceLoneReturns(t.pending[unchecked:])
	return nil
}

// replaceLoneReturns turns the line ends of old Macs into Unix ones. The last byte can't be judged yet.
func replaceLoneReturns(text []byte) {
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 || i == len(text)-1 {
			return
		}
		if text[i+1] != '\n' {
			text[i] = '\n'
		}
		text = text[i+1:]
	}
}

// view reads bytes as a string without a copy. It is valid until they change, so whatever is kept
// of it must be cloned. Copies of the blocks would be garbage as large as the file.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// head finds the separator, and gives the first records that are not empty without consuming them.
func (t *Reader) head() ([]table.Record, error) {
	text := string(t.pending)
	first, afterFirst, _ := strings.Cut(text, "\n")
	if hint, ok := excelHint(first); ok {
		t.separator = hint
		t.skipTo(table.Record{Line: 2, Offset: len(text) - len(afterFirst)})
		text = afterFirst
	} else {
		t.separator = sniff(text)
	}
	var records []table.Record
	rest, line, held := text, t.line, 0
	for rest != "" && len(records) < table.MaxHead && held <= 4*limit.Columns {
		record, after, ended := t.separator.cutRecord(rest)
		if !ended && !t.eof {
			if records == nil {
				return nil, limit.ErrLongLine
			}
			break
		}
		cells := t.separator.split(record)
		if len(cells) > limit.Columns {
			return nil, limit.ErrManyColumns
		}
		if len(table.Filled(cells)) > 0 {
			records = append(records, table.Record{Cells: cells, Line: line, Offset: len(text) - len(rest)})
			held += len(cells)
		}
		rest = after
		line += 1 + strings.Count(record, "\n")
	}
	if records == nil {
		return nil, errors.New("the file is empty")
	}
	return records, nil
}

// emptyAbove gives the empty rows right above a record of the head. Blank ones count only below a header.
func (t *Reader) emptyAbove(r table.Record, belowHeader bool) (empty []table.EmptyRow) {
	_ = t.separator.eachIn(view(t.pending[:r.Offset]), t.line, func(text string, line int) error {
		record := table.Record{Cells: t.separator.split(text), Line: line}
		switch row := record.AsEmptyRow(); {
		case len(table.Filled(record.Cells)) > 0:
			empty = nil
		case belowHeader || !row.Blank:
			empty = append(empty, row)
		}
		return nil
	})
	return empty
}

// skipTo drops what precedes a record of the head.
func (t *Reader) skipTo(r table.Record) {
	t.pending = t.pending[r.Offset:]
	t.line = r.Line
}

// next gives the next block and its first line, or an empty block at the end. It takes over spare.
func (t *Reader) next(spare []byte) (block []byte, line int, err error) {
	end := 0
	for size := blockBytes; end == 0; size *= 2 {
		if size > limit.LineBytes {
			return nil, 0, fmt.Errorf("line %d: %w", t.line, limit.ErrLongLine)
		}
		if err := t.fill(size); err != nil {
			return nil, 0, err
		}
		if t.eof && len(t.pending) <= size {
			end = len(t.pending)
			break
		}
		end = t.separator.wholeRecords(view(t.pending[:size]))
	}
	block, line = t.pending[:end], t.line
	t.pending = append(slices.Grow(spare[:0], min(len(t.pending), blockBytes)), t.pending[end:]...)
	t.line += bytes.Count(block, []byte{'\n'})
	return block, line, nil
}

// EachLine calls visit with each remaining record as text, which it may keep, and its line number.
func (t *Reader) EachLine(visit func(text string, line int) error) error {
	var spare []byte
	for {
		block, line, err := t.next(spare)
		if err != nil || len(block) == 0 {
			return err
		}
		if err := t.separator.eachIn(string(block), line, visit); err != nil {
			return err
		}
		spare = block
	}
}

// eachRecord calls visit with each remaining record that is not empty.
func (t *Reader) eachRecord(visit func(table.Record) error) error {
	return t.EachLine(func(text string, line int) error {
		if cells := t.separator.split(text); len(table.Filled(cells)) > 0 {
			return visit(table.Record{Cells: cells, Line: line})
		}
		return nil
	})
}
