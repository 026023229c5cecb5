// Package arff reads Weka's format, dense and sparse.
package arff

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/text"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Format is known by the @relation in its first line that is no comment.
var Format = format.Format{Matches: matches, Read: read}

func matches(f *format.File) bool {
	for line := range strings.Lines(f.Head) {
		line = lexicon.Trim(line)
		if !isBlank(line) {
			return startsWith(line, "@relation")
		}
	}
	return false
}

func isBlank(line string) bool { return line == "" || line[0] == '%' }

func startsWith(line, keyword string) bool { return strings.HasPrefix(strings.ToLower(line), keyword) }

type reader struct {
	o     option.Options
	table *table.Table
	// allowed has the values of each nominal attribute, and unsaid what a sparse row leaves out.
	allowed []map[string]bool
	unsaid  []string
	// rows is nil until the data starts.
	rows *table.Batch
	// held has the lines from the first sparse one on. They are expanded once it is known how many they are.
	held   []heldLine
	budget *limit.Budget
	// size counts the bytes of all lines.
	size int
}

type heldLine struct {
	text   string
	number int
}

func read(f *format.File, request format.Request) error {
	lines, err := text.NewReader(f, request.Encoding)
	if err != nil {
		return err
	}
	t := &table.Table{
		RowUnit: "line", ColumnUnit: "attribute", Named: true, Format: "ARFF", Values: table.Store{Float64: request.Float64},
	}
	r := &reader{o: request.Options, table: t, budget: f.Budget}
	if err := lines.EachLine(r.addLine); err != nil {
		return err
	}
	if r.rows == nil {
		return errors.New("there is no @data section with attributes before it")
	}
	if err := r.addHeld(); err != nil {
		return err
	}
	if err := t.Add(r.rows); err != nil {
		return err
	}
	if last := len(t.Columns) - 1; r.allowed[last] != nil {
		t.UsualLabel = t.Columns[last]
	}
	return request.Table(t)
}

func (r *reader) addLine(line string, number int) (err error) {
	r.size += len(line) + 1
	line = lexicon.Trim(line)
	switch {
	case isBlank(line):
	case r.rows != nil && (r.held != nil || line[0] == '{'):
		r.held = append(r.held, heldLine{line, number})
		return r.budget.Take(1, limit.CellBytes+len(line))
	case r.rows != nil:
		return r.addRow(line, number)
	case startsWith(line, "@attribute"):
		err = r.addAttribute(line[len("@attribute"):])
	case startsWith(line, "@data") && r.table.Columns != nil:
		r.table.KeepMetadataAsText(r.o)
		r.rows = r.table.Plan(lexicon.Plain).NewBatch()
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	return nil
}

func (r *reader) addRow(line string, number int) error {
	cells, err := r.cellsOf(line)
	if err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	return r.table.AddRecord(r.rows, table.Record{Cells: cells, Line: number})
}

// addHeld expands the sparse rows, unless that would take too much memory.
func (r *reader) addHeld() error {
	t := r.table
	texts := seq.Count(t.Columns, func(c *table.Column) bool { return c.AsText })
	err := r.budget.Take(len(r.held), limit.RowBytes+len(t.Columns)*t.Values.ValueBytes()+texts*limit.CellBytes)
	if err == nil && limit.UnpacksTooFar(uint64(r.size), uint64(4*len(r.held)*len(t.Columns))) {
		err = limit.ErrUnpacked
	}
	if err != nil {
		return fmt.Errorf("%d sparse rows of %d attributes: %w", len(r.held), len(t.Columns), err)
	}
	for _, line := range r.held {
		if err := r.addRow(line.text, line.number); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) addAttribute(declaration string) error {
	name, kind, err := cutWord(declaration)
	if err != nil {
		return err
	}
	if len(r.table.Columns) == limit.Columns {
		return limit.ErrManyColumns
	}
	c := &table.Column{Name: name, Number: len(r.table.Columns) + 1}
	var allowed map[string]bool
	unsaid := "0"
	switch word, _, _ := cutWord(strings.ToLower(kind)); {
	case strings.HasPrefix(kind, "{"):
		values, err := splitWords(kind[1:])
		if err != nil || values == nil {
			return fmt.Errorf("the values of %s can't be read", phrase.Quote(name))
		}
		allowed = map[string]bool{"?": true}
		for _, v := range values {
			allowed[v] = true
		}
		unsaid = values[0]
		c.AsText, c.Categorical = true, true
		if seq.Count(values, decimal.IsNumber) < len(values) {
			c.Slot = table.NoSlot
		}
	case word == "string" || word == "date":
		c.Slot = table.NoSlot
		c.Categorical = word == "date"
		unsaid = ""
	case word != "numeric" && word != "real" && word != "integer":
		return fmt.Errorf("%s has the type %s, which isn't read", phrase.Quote(name), phrase.Quote(word))
	}
	r.table.Columns = append(r.table.Columns, c)
	r.allowed = append(r.allowed, allowed)
	r.unsaid = append(r.unsaid, unsaid)
	return nil
}

func (r *reader) cellsOf(line string) (cells []string, err error) {
	if pairs, sparse := strings.CutPrefix(line, "{"); sparse {
		cells, err = r.sparseCells(pairs)
	} else {
		cells, err = splitWords(line)
	}
	if err != nil {
		return nil, err
	}
	for j, cell := range seq.Head(cells, len(r.allowed)) {
		if r.allowed[j] != nil && !r.allowed[j][cell] {
			attribute := r.table.Title(r.table.Columns[j])
			return nil, fmt.Errorf("%s is not among the declared values of %s", phrase.Quote(cell), attribute)
		}
	}
	if len(cells) == 0 {
		return nil, errors.New("the row has no values")
	}
	return cells, nil
}

// sparseCells reads pairs of an index and a value, up to a closing brace.
func (r *reader) sparseCells(pairs string) ([]string, error) {
	words, err := splitWords(pairs)
	if err != nil {
		return nil, err
	}
	if len(words)%2 != 0 || !strings.Contains(pairs, "}") {
		return nil, errors.New("the sparse row is cut short")
	}
	cells := slices.Clone(r.unsaid)
	for pair := range slices.Chunk(words, 2) {
		j, err := strconv.Atoi(pair[0])
		if err != nil || j < 0 || j >= len(cells) {
			return nil, fmt.Errorf("there is no attribute with the index %s", phrase.Quote(pair[0]))
		}
		cells[j] = pair[1]
	}
	return cells, nil
}
