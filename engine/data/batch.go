package data

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// rowPlan says where each cell of a row goes. Batches share it and don't change it.
type rowPlan struct {
	dialect
	unit   string
	fields []field
	// numbers and texts count the slots of each kind.
	numbers, texts int
}

// field has a cell's slot among the numbers and among the texts, or -1. A column that may turn out
// to be an id or a label has both.
type field struct{ number, text int32 }

// fault is a cell of a numeric column that is no number. It is an error if the column is a feature.
type fault struct {
	place int
	why   string
}

// batch holds the parsed rows of one block.
type batch struct {
	*rowPlan
	values []float64
	cells  []string
	places []int
	// faults has each column's first.
	faults   map[int]fault
	comments int
	known    map[string]string
}

func (p *rowPlan) newBatch() *batch {
	return &batch{rowPlan: p, faults: map[int]fault{}, known: map[string]string{}}
}

func (b *batch) reset() {
	b.values, b.cells, b.places, b.comments = b.values[:0], b.cells[:0], b.places[:0], 0
	clear(b.faults)
}

// room makes space for a row, which counts once commit is called.
func (b *batch) room() (values []float64, cells []string) {
	b.values, b.cells = slices.Grow(b.values, b.numbers), slices.Grow(b.cells, b.texts)
	return b.values[len(b.values):][:b.numbers], b.cells[len(b.cells):][:b.texts]
}

func (b *batch) commit(place int) {
	b.values, b.cells = b.values[:len(b.values)+b.numbers], b.cells[:len(b.cells)+b.texts]
	b.places = append(b.places, place)
}

// addLine adds a line of text. All but a regular row of data is left to addRecord.
func (b *batch) addLine(line string, place int) error {
	if strings.HasPrefix(line, "# ") { // even a row of data, if it was commented out
		b.comments++
		return nil
	}
	if b.addRegular(b.strip(line), place) {
		return nil
	}
	err := b.addRecord(record{cells: b.split(line), line: place})
	if err != nil && strings.Contains(line, "\n") {
		err = fmt.Errorf("%w; a quote in it is not closed before the line ends", err)
	}
	return err
}

// addRegular is the hot loop of reading text. It allocates nothing for a number.
func (b *batch) addRegular(line string, place int) bool {
	values, cells := b.room()
	sep, point := b.sep, b.point
	at, anyValue := 0, false
	for _, f := range b.fields {
		if at > len(line) {
			return false
		}
		if f.text < 0 && sep != point {
			if v, end := decimal.Scan(line, at, point); end == len(line) || end >= 0 && line[end] == sep {
				values[f.number], at, anyValue = v, end+1, true
				continue
			}
		}
		cell, rest, more := b.cut(line[at:])
		if at = len(line) - len(rest); !more {
			at++
		}
		if f.number >= 0 {
			v, ok := b.value(cell)
			if !ok {
				return false
			}
			values[f.number], anyValue = v, anyValue || v == v
		}
		if f.text >= 0 {
			cells[f.text] = b.keep(cell)
		}
	}
	if !anyValue || at < len(line) {
		return false
	}
	b.commit(place)
	return true
}

func (b *batch) addRecord(r record) error {
	width, used := len(b.fields), len(filled(r.cells))
	switch {
	case used == 0:
		return nil
	case isComment(r.cells[:max(used, min(width, len(r.cells)))], width):
		b.comments++
		return nil
	case len(r.cells) < width:
		return fmt.Errorf("%s %d is cut short: it ends in column %d of %d", b.unit, r.line, len(r.cells), width)
	case used > width:
		return fmt.Errorf("%s %d runs on to column %d, but the table has %d", b.unit, r.line, used, width)
	}
	values, cells := b.room()
	for j, f := range b.fields {
		if f.number >= 0 {
			v, ok := b.value(r.cells[j])
			if _, earlier := b.faults[j]; !ok && !earlier {
				b.faults[j] = fault{r.line, whyNotNumber(r.cells[j], b.point)}
			}
			values[f.number] = v
		}
		if f.text >= 0 {
			cells[f.text] = b.keep(r.cells[j])
		}
	}
	b.commit(r.line)
	return nil
}

// keep copies a cell out of its block, and shares the copies of labels that recur.
func (b *batch) keep(cell string) string {
	const mostShared = 1024
	kept, ok := b.known[cell]
	if !ok {
		if kept = strings.Clone(cell); len(b.known) < mostShared {
			b.known[kept] = kept
		}
	}
	return kept
}
