// Package sktime reads the .ts files of sktime and aeon, in which the UCR archive of series comes.
package sktime

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/text"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Format is known by the keyword in its first line that is no comment.
var Format = format.Format{Matches: matches, Read: read}

func matches(f *format.File) bool {
	for line := range strings.Lines(f.Head) {
		if line = lexicon.Trim(line); !isBlank(line) {
			keyword := strings.Fields(line)[0]
			return lexicon.IsOneOf(keyword, "@problemname", "@timestamps", "@univariate", "@classlabel")
		}
	}
	return false
}

func isBlank(line string) bool { return line == "" || line[0] == '#' || line[0] == '%' }

type reader struct {
	table *table.Table
	// classes are those that the header declares, or nil for a file without labels.
	classes []string
	inData  bool
	// rows is nil until the first has come.
	rows *table.Batch
}

func read(f *format.File, request format.Request) error {
	lines, err := text.NewReader(f, request.Encoding)
	if err != nil {
		return err
	}
	t := &table.Table{
		RowUnit: "line", ColumnUnit: "column", Format: "a .ts file", LabelApart: true,
		Values: table.Store{Float64: request.Float64},
	}
	r := &reader{table: t}
	if err := lines.EachLine(r.addLine); err != nil {
		return err
	}
	if r.rows == nil {
		return errors.New("there is no @data section with series in it")
	}
	if err := t.Add(r.rows); err != nil {
		return err
	}
	return request.Table(t)
}

func (r *reader) addLine(line string, number int) error {
	line = lexicon.Trim(line)
	if isBlank(line) {
		return nil
	}
	if !r.inData {
		return r.addKeyword(strings.Fields(line))
	}
	cells, err := r.cellsOf(line)
	if err != nil {
		return fmt.Errorf("line %d: %w", number, err)
	}
	return r.table.AddRecord(r.rows, table.Record{Cells: cells, Line: number})
}

func (r *reader) addKeyword(words []string) error {
	isSet := len(words) > 1 && strings.EqualFold(words[1], "true")
	switch keyword := strings.ToLower(words[0]); {
	case keyword == "@data":
		r.inData = true
	case keyword == "@classlabel" && isSet:
		r.classes = words[2:]
	case keyword == "@timestamps" && isSet:
		return errors.New("a .ts file with time stamps isn't read")
	case keyword == "@targetlabel" && isSet:
		return errors.New("this .ts file is for regression: it has targets, not classes")
	}
	return nil
}

// cellsOf gives the values of a series, and its class. The first series settles the columns.
func (r *reader) cellsOf(line string) ([]string, error) {
	parts := strings.SplitN(line, ":", 3)
	var label []string
	if r.classes != nil {
		if len(parts) == 1 {
			return nil, errors.New("it is cut short: no class follows the series")
		}
		label = []string{lexicon.Trim(parts[len(parts)-1])}
	}
	if len(parts)-len(label) > 1 {
		return nil, errors.New("a .ts file with several dimensions to a sample isn't read")
	}
	isLabel := func(class string) bool { return strings.EqualFold(class, label[0]) }
	if len(r.classes) > 0 && !slices.ContainsFunc(r.classes, isLabel) {
		return nil, fmt.Errorf("%s is not among the declared classes", phrase.Quote(label[0]))
	}
	cells := strings.SplitN(parts[0], ",", limit.Columns+1)
	if len(cells) > limit.Columns {
		return nil, limit.ErrManyColumns
	}
	if r.rows == nil {
		r.start(len(cells))
	}
	if length := len(r.table.Columns) - len(label); len(cells) != length {
		return nil, fmt.Errorf("the series has %s, but the first has %d", phrase.Count(len(cells), "value"), length)
	}
	for j, cell := range cells {
		cells[j] = lexicon.Trim(cell)
	}
	return append(cells, label...), nil
}

func (r *reader) start(length int) {
	t := r.table
	for j := range length {
		t.Columns = append(t.Columns, &table.Column{Number: j + 1})
	}
	if r.classes != nil {
		t.UsualLabel = &table.Column{Name: "class", Number: length + 1, Slot: table.NoSlot, AsText: true}
		t.Columns = append(t.Columns, t.UsualLabel)
	}
	r.rows = t.Plan(lexicon.Plain).NewBatch()
}
