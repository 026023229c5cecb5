package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
)

// Plan says where each cell of a row goes. Batches share it and don't change it.
type Plan struct {
	Notation   lexicon.Notation
	Fields     []Field
	rowUnit    string
	keepsEmpty bool
	// numbers and texts count the slots of each kind.
	numbers, texts int
}

// Field has a cell's slot among a row's numbers and among its texts. Either may be NoSlot.
type Field struct{ Number, Text int32 }

// Plan numbers the slots of the columns, in which slot 0 so far just marks the numeric ones.
func (t *Table) Plan(n lexicon.Notation) *Plan {
	p := &Plan{Notation: n, Fields: make([]Field, len(t.Columns)), rowUnit: t.RowUnit, keepsEmpty: t.KeepsEmpty}
	for j, c := range t.Columns {
		field := Field{NoSlot, NoSlot}
		if c.Numeric() {
			c.Slot = p.numbers
			field.Number = int32(p.numbers)
			p.numbers++
		}
		if c.AsText {
			field.Text = int32(p.texts)
			p.texts++
		}
		p.Fields[j] = field
	}
	return p
}

// Batch holds parsed rows on their way into a table. Each goroutine fills its own.
type Batch struct {
	*Plan
	// Comments counts the rows that were skipped as such.
	Comments int
	values   []float64
	cells    []string
	places   []int
	empty    []EmptyRow
	// faults has each column's first.
	faults map[int]Fault
	shared map[string]string
}

// NewBatch gives an empty batch.
func (p *Plan) NewBatch() *Batch {
	return &Batch{Plan: p, faults: map[int]Fault{}, shared: map[string]string{}}
}

// Rows gives the number of rows.
func (b *Batch) Rows() int { return len(b.places) }

// Reset empties the batch, and keeps its memory.
func (b *Batch) Reset() {
	b.values, b.cells, b.places = b.values[:0], b.cells[:0], b.places[:0]
	b.empty = b.empty[:0]
	b.Comments = 0
	clear(b.faults)
}

// NextRow makes space for a row, which counts once Commit is called.
func (b *Batch) NextRow() (values []float64, cells []string) {
	b.values = slices.Grow(b.values, b.numbers)
	b.cells = slices.Grow(b.cells, b.texts)
	return b.values[len(b.values):][:b.numbers], b.cells[len(b.cells):][:b.texts]
}

// Commit adds the row of NextRow, which stands at a place in the file.
func (b *Batch) Commit(place int) {
	b.values = b.values[:len(b.values)+b.numbers]
	b.cells = b.cells[:len(b.cells)+b.texts]
	b.places = append(b.places, place)
}

// Copy copies a cell out of its block, and shares the copies of labels that recur.
func (b *Batch) Copy(cell string) string {
	const mostShared = 1024
	if copied, ok := b.shared[cell]; ok {
		return copied
	}
	copied := strings.Clone(cell)
	if len(b.shared) < mostShared {
		b.shared[copied] = copied
	}
	return copied
}

// AddRecord adds a row, unless it is empty or a comment.
func (b *Batch) AddRecord(r Record) error {
	width, used := len(b.Fields), len(Filled(r.Cells))
	switch {
	case used == 0:
		if b.keepsEmpty {
			b.empty = append(b.empty, r.AsEmptyRow())
		}
		return nil
	case IsComment(r.Cells[:max(used, min(width, len(r.Cells)))], width):
		b.Comments++
		return nil
	case len(r.Cells) < width:
		return CutShort(b.rowUnit, r, width)
	case used > width:
		return RunsOn(b.rowUnit, r, width)
	}
	values, cells := b.NextRow()
	for j, f := range b.Fields {
		if f.Number != NoSlot {
			v, ok := b.Notation.Value(r.Cells[j])
			if _, earlier := b.faults[j]; !ok && !earlier {
				b.faults[j] = Fault{r.Line, lexicon.WhyNotNumber(r.Cells[j], b.Notation.Mark)}
			}
			values[f.Number] = v
		}
		if f.Text != NoSlot {
			cells[f.Text] = b.Copy(r.Cells[j])
		}
	}
	b.Commit(r.Line)
	return nil
}

// CutShort is the error of a record with fewer cells than its table. The unit is "line" or "row".
func CutShort(unit string, r Record, width int) error {
	return fmt.Errorf("%s %d is cut short: it ends in column %d of %d", unit, r.Line, len(r.Cells), width)
}

// RunsOn is the error of a record with more cells than its table.
func RunsOn(unit string, r Record, width int) error {
	return fmt.Errorf("%s %d runs on to column %d, but the table has %d", unit, r.Line, len(Filled(r.Cells)), width)
}

// Add appends the rows of a batch.
func (t *Table) Add(b *Batch) error {
	if err := t.Values.Add(b.values, b.Rows(), b.numbers); err != nil {
		return err
	}
	if err := t.Values.budget.Take(len(b.cells), limit.CellBytes); err != nil {
		return err
	}
	for j, f := range b.Fields {
		if f.Text == NoSlot {
			continue
		}
		c := t.Columns[j]
		for i := range b.places {
			c.Texts = append(c.Texts, b.cells[i*b.texts+int(f.Text)])
		}
	}
	for j, f := range b.faults {
		if c := t.Columns[j]; c.Fault == nil {
			c.Fault = &f
		}
	}
	t.Places = append(t.Places, b.places...)
	t.Empty = append(t.Empty, b.empty...)
	if len(t.Empty) > mostEmpty {
		return fmt.Errorf("there are more empty rows than the limit of %d", mostEmpty)
	}
	t.Comments += b.Comments
	return nil
}

// AddRecord adds a row by way of a batch. The caller must Add what is left in that at the end.
func (t *Table) AddRecord(b *Batch, r Record) error {
	const fullBatch = 1 << 16
	if err := b.AddRecord(r); err != nil {
		return err
	}
	if len(b.values)+len(b.cells) < fullBatch {
		return nil
	}
	defer b.Reset()
	return t.Add(b)
}
