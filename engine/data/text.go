package data

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

const (
	// blockBytes of text are parsed at a time by each core.
	blockBytes = 1 << 20
	// A file's layout is judged from its first block, or from minHead lines, and at most maxHead.
	minHead, maxHead = 32, 2000
)

// textReader cuts a text into blocks of whole records.
type textReader struct {
	dialect
	r io.Reader
	// pending is read but not handed out, and starts in the given line.
	pending []byte
	line    int
	eof     bool
}

func newTextReader(r io.Reader, o Options) (*textReader, error) {
	charset := encoding.Nop
	if o.Encoding != "" {
		var err error
		if charset, err = htmlindex.Get(o.Encoding); err != nil {
			return nil, fmt.Errorf("--encoding %s is unknown; an example is windows-1252", phrase.Quote(o.Encoding))
		}
	}
	t := &textReader{r: transform.NewReader(r, unicode.BOMOverride(charset.NewDecoder())), line: 1}
	for size := blockBytes; !t.eof && size <= maxLineBytes; size *= 2 {
		if err := t.fill(size); err != nil {
			return nil, err
		}
		if start := t.pending[:min(len(t.pending), 4096)]; bytes.Count(start, []byte{0}) > 2+len(start)/50 {
			return nil, errors.New("this is no format that lvqgpu reads; if it is UTF-16 text without a byte-order mark, use --encoding utf-16le")
		}
		if bytes.Count(t.pending, []byte{'\n'}) > minHead {
			break
		}
	}
	return t, nil
}

// fill reads until size bytes are pending, and turns the line ends of old Macs into Unix ones.
func (t *textReader) fill(size int) error {
	checked := max(len(t.pending)-1, 0)
	for len(t.pending) < size && !t.eof {
		if len(t.pending) == cap(t.pending) {
			t.pending = slices.Grow(t.pending, min(max(3*len(t.pending), 16<<10), size-len(t.pending)))
		}
		n, err := t.r.Read(t.pending[len(t.pending):min(cap(t.pending), size)])
		t.pending = t.pending[:len(t.pending)+n]
		if t.eof = err == io.EOF; err != nil && !t.eof {
			return err
		}
	}
	for rest := t.pending[checked:]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 || i == len(rest)-1 {
			return nil
		}
		if rest[i+1] != '\n' {
			rest[i] = '\n'
		}
		rest = rest[i+1:]
	}
}

// view reads bytes as a string without a copy. It is valid until they change, so whatever is kept
// of it must be cloned. Copies of the blocks would be garbage as large as the file.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// head finds the separator, and gives the first records that are not empty without consuming them.
func (t *textReader) head() ([]record, error) {
	text := string(t.pending)
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "sep=") && len(strings.TrimSuffix(first, "\r")) == 5 && strings.IndexByte(",;\t| ", first[4]) >= 0 {
		t.sep, text = first[4], rest // Excel's hint
		t.skipTo(record{line: 2, offset: len(t.pending) - len(rest)})
	} else {
		t.sep = sniffSeparator(text)
	}
	var records []record
	for rest, line, cells := text, t.line, 0; rest != "" && len(records) < maxHead && cells <= 4*maxColumns; {
		r := record{line: line, offset: len(text) - len(rest)}
		content, after, ended := t.cutRecord(rest)
		if !ended && !t.eof {
			if records == nil {
				return nil, errLongLine
			}
			break
		}
		if r.cells = t.split(content); len(r.cells) > maxColumns {
			return nil, errManyColumns
		}
		if len(filled(r.cells)) > 0 {
			records, cells = append(records, r), cells+len(r.cells)
		}
		rest, line = after, line+1+strings.Count(content, "\n")
	}
	if records == nil {
		return nil, errors.New("the file is empty")
	}
	return records, nil
}

// skipTo drops what precedes a record of the head.
func (t *textReader) skipTo(r record) { t.pending, t.line = t.pending[r.offset:], r.line }

// next gives the next block and its first line, or an empty block at the end. It takes over spare.
func (t *textReader) next(spare []byte) (block []byte, line int, err error) {
	end := 0
	for size := blockBytes; end == 0; size *= 2 {
		if size > maxLineBytes {
			return nil, 0, fmt.Errorf("line %d: %w", t.line, errLongLine)
		}
		if err := t.fill(size); err != nil {
			return nil, 0, err
		}
		if t.eof && len(t.pending) <= size {
			end = len(t.pending)
			break
		}
		end = t.wholeRecords(view(t.pending[:size]))
	}
	block, line = t.pending[:end], t.line
	t.pending = append(slices.Grow(spare[:0], min(len(t.pending), blockBytes)), t.pending[end:]...)
	t.line += bytes.Count(block, []byte{'\n'})
	return block, line, nil
}

// wholeRecords gives the length of the records of text that are complete.
func (d dialect) wholeRecords(text string) int {
	if strings.IndexByte(text, '"') < 0 {
		return strings.LastIndexByte(text, '\n') + 1
	}
	for rest := text; ; {
		_, after, ended := d.cutRecord(rest)
		if !ended {
			return len(text) - len(rest)
		}
		rest = after
	}
}

// linesOf calls visit with each record of a block and its line number.
func (d dialect) linesOf(block string, line int, visit func(string, int) error) error {
	for block != "" {
		content, rest, _ := d.cutRecord(block)
		if err := visit(content, line); err != nil {
			return err
		}
		block, line = rest, line+1+strings.Count(content, "\n")
	}
	return nil
}

// eachLine calls visit with each remaining record as text, which it may keep.
func (t *textReader) eachLine(visit func(string, int) error) error {
	var spare []byte
	for {
		block, line, err := t.next(spare)
		if err != nil || len(block) == 0 {
			return err
		}
		if err := t.linesOf(string(block), line, visit); err != nil {
			return err
		}
		spare = block
	}
}

// eachRecord calls visit with each remaining record that is not empty.
func (t *textReader) eachRecord(visit func(record) error) error {
	return t.eachLine(func(content string, line int) error {
		if cells := t.split(content); len(filled(cells)) > 0 {
			return visit(record{cells: cells, line: line})
		}
		return nil
	})
}

// eachBatch parses the remaining blocks on all cores, and calls collect with each in order.
func (t *textReader) eachBatch(plan *rowPlan, collect func(*batch) error) error {
	type job struct {
		block []byte
		batch *batch
		done  chan error
	}
	var running []job
	defer func() {
		for _, j := range running {
			<-j.done
		}
	}()
	finishOldest := func() (job, error) {
		j := running[0]
		running = running[1:]
		if err := <-j.done; err != nil {
			return j, err
		}
		return j, collect(j.batch)
	}
	for depth := min(runtime.GOMAXPROCS(0), 16) + 2; ; {
		var (
			j    job
			line int
			err  error
		)
		if len(running) < depth {
			j = job{batch: plan.newBatch(), done: make(chan error, 1)}
		} else if j, err = finishOldest(); err != nil {
			return err
		}
		if j.block, line, err = t.next(j.block); err != nil {
			return err
		}
		if len(j.block) == 0 {
			break
		}
		j.batch.reset()
		running = append(running, j)
		go func() { j.done <- t.linesOf(view(j.block), line, j.batch.addLine) }()
	}
	for len(running) > 0 {
		if _, err := finishOldest(); err != nil {
			return err
		}
	}
	return nil
}
