package data

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

func startsARFF(head string) bool {
	for line := range strings.Lines(head) {
		if line = trim(line); line != "" && line[0] != '%' {
			return strings.HasPrefix(strings.ToLower(line), "@relation")
		}
	}
	return false
}

// arffWord takes a word, which may be quoted, off a line. It ends at a space, a comma or a brace.
func arffWord(line string) (word, rest string, err error) {
	line = strings.TrimLeft(line, " \t")
	if line == "" || line[0] != '\'' && line[0] != '"' {
		if end := strings.IndexAny(line, " \t,{}%"); end >= 0 {
			return line[:end], strings.TrimLeft(line[end:], " \t"), nil
		}
		return line, "", nil
	}
	var text strings.Builder
	for i := 1; i < len(line); i++ {
		if line[i] == line[0] {
			return trim(text.String()), strings.TrimLeft(line[i+1:], " \t"), nil
		}
		if line[i] == '\\' && i+1 < len(line) {
			i++
		}
		text.WriteByte(line[i])
	}
	return "", "", errors.New("a quote is not closed")
}

// arffWords splits a list at commas or spaces, up to a brace or a comment.
func arffWords(line string) (words []string, err error) {
	line = strings.TrimLeft(line, " \t")
	for line != "" && !strings.ContainsAny(line[:1], "{}%") && len(words) <= 2*maxColumns {
		var word string
		if word, line, err = arffWord(line); err != nil {
			return nil, err
		}
		words, line = append(words, word), strings.TrimLeft(strings.TrimPrefix(line, ","), " \t")
	}
	return words, nil
}

// arff is the state of reading a file in Weka's format.
type arff struct {
	*table
	// allowed has the values of each nominal attribute, and zeros what a sparse row leaves unsaid.
	allowed []map[string]bool
	zeros   []string
}

func readARFF(in io.Reader, o Options) (*table, error) {
	text, err := newTextReader(in, o)
	if err != nil {
		return nil, err
	}
	a := &arff{table: &table{unit: "line", across: "attribute", named: true, format: "ARFF", values: store{exact: o.Float64}}}
	var rows *batch
	err = text.eachLine(func(line string, number int) (err error) {
		switch line = trim(line); {
		case line == "" || line[0] == '%':
		case rows != nil:
			var cells []string
			if cells, err = a.row(line); err == nil {
				return a.addRecord(rows, record{cells: cells, line: number})
			}
		case strings.HasPrefix(strings.ToLower(line), "@attribute"):
			err = a.attribute(line[len("@attribute"):])
		case strings.HasPrefix(strings.ToLower(line), "@data") && a.columns != nil:
			a.watch(o)
			rows = a.plan(dialect{notation: notation{point: '.'}}).newBatch()
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if rows == nil {
		return nil, errors.New("there is no @data section with attributes before it")
	}
	if last := len(a.columns) - 1; a.allowed[last] != nil {
		a.usualLabel = a.columns[last]
	}
	return a.table, a.add(rows)
}

func (a *arff) attribute(declaration string) error {
	name, kind, err := arffWord(declaration)
	if err != nil {
		return err
	}
	if len(a.columns) == maxColumns {
		return errManyColumns
	}
	c, zero := &column{name: name, number: len(a.columns) + 1}, "0"
	var allowed map[string]bool
	switch word, _, _ := arffWord(strings.ToLower(kind)); {
	case strings.HasPrefix(kind, "{"):
		values, err := arffWords(kind[1:])
		if err != nil || values == nil {
			return fmt.Errorf("the values of %s can't be read", phrase.Quote(name))
		}
		allowed, zero, c.asText, c.categorical = map[string]bool{"?": true}, values[0], true, true
		for _, v := range values {
			allowed[v] = true
		}
		if countFunc(values, decimal.IsNumber) < len(values) {
			c.slot = -1
		}
	case word == "string" || word == "date":
		c.slot, zero = -1, ""
	case word != "numeric" && word != "real" && word != "integer":
		return fmt.Errorf("%s has the type %s, which isn't read", phrase.Quote(name), phrase.Quote(word))
	}
	a.columns, a.allowed, a.zeros = append(a.columns, c), append(a.allowed, allowed), append(a.zeros, zero)
	return nil
}

func (a *arff) row(line string) ([]string, error) {
	list, sparse := strings.CutPrefix(line, "{")
	cells, err := arffWords(list)
	if err != nil {
		return nil, err
	}
	if sparse {
		pairs := cells
		if cells = slices.Clone(a.zeros); len(pairs)%2 != 0 || !strings.Contains(list, "}") {
			return nil, errors.New("the sparse row is cut short")
		}
		for pair := range slices.Chunk(pairs, 2) {
			j, err := strconv.Atoi(pair[0])
			if err != nil || j < 0 || j >= len(cells) {
				return nil, fmt.Errorf("there is no attribute with the index %s", phrase.Quote(pair[0]))
			}
			cells[j] = pair[1]
		}
	}
	for j, cell := range cells[:min(len(cells), len(a.allowed))] {
		if a.allowed[j] != nil && !a.allowed[j][cell] {
			return nil, fmt.Errorf("%s is not among the declared values of %s", phrase.Quote(cell), a.title(a.columns[j]))
		}
	}
	if len(cells) == 0 {
		return nil, errors.New("the row has no values")
	}
	return cells, nil
}
