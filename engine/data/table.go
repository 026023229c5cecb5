package data

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// table is what every format is read into, a row per sample, before its columns are given roles.
type table struct {
	columns []*column
	values  store
	// places has each row's number in the file, counted in unit; columns are counted in across.
	places       []int
	unit, across string
	// named is set where the features have names.
	named bool
	// axis is set where the file gives the positions of the numeric columns apart from their names.
	axis []float64
	// usualLabel is where the format's own convention puts the label.
	usualLabel *column
	// labelApart is set where the columns of text are arrays of their own, beside a matrix of features.
	labelApart bool
	// partial is set where more rows follow.
	partial bool
	// format and notes go into the summary.
	format   string
	notes    []string
	comments int
}

type column struct {
	name   string
	number int
	// slot is the column's index in the table's values, or -1 for text.
	slot int
	// texts has the cells as written, if asText is set.
	texts  []string
	asText bool
	// categorical is set where the format declares that the text is no measurement.
	categorical bool
	fault       *fault
	role        role
}

type role int

const (
	undecided role = iota
	// kept is a feature by the word of the user or the model.
	kept
	onAxis
	// taken is a label, id or group, or is left out.
	taken
)

func (c *column) numeric() bool { return c.slot >= 0 }

func (t *table) note(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// title names a column for a message.
func (t *table) title(c *column) string {
	if c.name == "" {
		return fmt.Sprintf("%s %d", t.across, c.number)
	}
	return phrase.Quote(c.name)
}

func (t *table) titles(columns []*column) string {
	titles := make([]string, len(columns))
	for k, c := range columns {
		titles[k] = t.title(c)
	}
	return phrase.List(titles)
}

// cellPlace names a cell for a message.
func (t *table) cellPlace(place int, c *column) string {
	where := fmt.Sprintf("%s %d, %s %d", t.unit, place, t.across, c.number)
	if c.name != "" {
		where += " (" + phrase.Printable(c.name) + ")"
	}
	return where
}

// spec is how a flag would name the column.
func (c *column) spec() string {
	if c.name == "" || decimal.IsNumber(c.name) {
		return strconv.Itoa(c.number)
	}
	if strings.ContainsFunc(c.name, func(r rune) bool { return !isWordRune(r) && r != '_' && r != '.' }) {
		return phrase.Quote(c.name)
	}
	return c.name
}

func (t *table) where(is func(*column) bool) []*column {
	var found []*column
	for _, c := range t.columns {
		if is(c) {
			found = append(found, c)
		}
	}
	return found
}

// texts gives a column as text, whatever it holds.
func (t *table) texts(c *column) []string {
	if c.asText {
		return c.texts
	}
	texts := make([]string, len(t.places))
	for i := range texts {
		if v := t.values.at(i, c.slot); !math.IsNaN(v) {
			texts[i] = decimal.Format(v)
		}
	}
	return texts
}

// value gives a cell as a number, or NaN.
func (t *table) value(i int, c *column) float64 {
	if !c.asText {
		return t.values.at(i, c.slot)
	}
	if v, ok := decimal.ParseEither(c.texts[i]); ok {
		return v
	}
	return math.NaN()
}

// all reports whether a test holds for each value of a column, missing ones included.
func (t *table) all(c *column, holds func(v float64) bool) bool {
	for i := range t.places {
		if !holds(t.value(i, c)) {
			return false
		}
	}
	return true
}

// plan numbers the slots of the columns, in which slot 0 so far just marks the numeric ones.
func (t *table) plan(d dialect) *rowPlan {
	p := &rowPlan{dialect: d, unit: t.unit, fields: make([]field, len(t.columns))}
	for j, c := range t.columns {
		p.fields[j] = field{-1, -1}
		if c.numeric() {
			c.slot, p.fields[j].number = p.numbers, int32(p.numbers)
			p.numbers++
		}
		if c.asText {
			p.fields[j].text = int32(p.texts)
			p.texts++
		}
	}
	return p
}

func (t *table) add(b *batch) error {
	for j, f := range b.fields {
		if f.text >= 0 {
			c := t.columns[j]
			for i := range b.places {
				c.texts = append(c.texts, b.cells[i*b.texts+int(f.text)])
			}
		}
	}
	for j, f := range b.faults {
		if c := t.columns[j]; c.fault == nil {
			c.fault = &f
		}
	}
	t.places = append(t.places, b.places...)
	t.comments += b.comments
	return t.values.add(b.values, len(b.places), b.numbers)
}

// addRecord adds a row by way of a batch, whose last rows the caller must add.
func (t *table) addRecord(b *batch, r record) error {
	if err := b.addRecord(r); err != nil || len(b.values)+len(b.cells) < 1<<16 {
		return err
	}
	defer b.reset()
	return t.add(b)
}

// empty drops the rows, which a dataset has taken over.
func (t *table) empty() {
	t.values, t.places = store{exact: t.values.exact}, nil
	for _, c := range t.columns {
		c.texts = nil
	}
}

// dropTotals drops the rows of totals and means that people put below a table.
func (t *table) dropTotals() {
	k := slices.IndexFunc(t.columns, func(c *column) bool {
		return c.asText && len(c.texts) > 1 && isTotalName(c.texts[len(c.texts)-1])
	})
	if k < 0 || t.partial {
		return
	}
	names, n := t.columns[k].texts, len(t.places)
	for n > 2 && isTotalName(names[n-1]) && slices.Index(names, names[n-1]) == n-1 {
		n--
		t.note("left out %s %d (%s)", t.unit, t.places[n], phrase.Quote(names[n]))
		for _, c := range t.columns {
			if c.fault != nil && c.fault.place == t.places[n] {
				c.fault = nil
			}
		}
	}
	rows := indices(n)
	t.places = t.places[:n]
	t.values.keepRows(rows)
	for _, c := range t.columns {
		c.texts = pick(c.texts, rows)
	}
}

// indices gives 0 to n-1.
func indices(n int) []int { return countFrom(0, n) }

func countFrom(first, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// finder resolves the columns that flags name.
type finder struct {
	*table
	index dataset.NameIndex
}

func (t *table) finder() finder {
	names := make([]string, len(t.columns))
	for j, c := range t.columns {
		names[j] = c.name
	}
	return finder{t, dataset.NewNameIndex(names)}
}

// one finds a column by name or number. Where a name is a number too, #5 is the number and =5 the name.
func (f finder) one(flag, spec string) (*column, error) {
	spec = trim(spec)
	found := pick(f.columns, f.index.Find(spec))
	if name, ok := strings.CutPrefix(spec, "="); ok && len(found) == 0 {
		found = pick(f.columns, f.index.Find(name))
	}
	if number, err := strconv.Atoi(strings.TrimPrefix(spec, "#")); err == nil {
		for _, c := range f.where(func(c *column) bool { return c.number == number }) {
			if len(found) == 1 && found[0] != c {
				return nil, fmt.Errorf("%s %s is both a name and a number; write '=%s' for the name or '#%[3]s' for the number", flag, spec, spec)
			}
			found = []*column{c}
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%s %s: there is no such %s among %s", flag, phrase.Printable(spec), f.across, f.titles(f.columns))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%s %s: %ss %d and %d both have that name; give the number", flag, phrase.Printable(spec), f.across, found[0].number, found[1].number)
}

// many finds the columns of a list, in which 2-5 is a range of numbers.
func (f finder) many(flag string, specs []string) ([]*column, error) {
	var found []*column
	for _, spec := range specs {
		c, err := f.one(flag, spec)
		if err == nil {
			found = append(found, c)
			continue
		}
		from, to, _ := strings.Cut(spec, "-")
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		span := f.where(func(c *column) bool { return first <= c.number && c.number <= last })
		if errFirst != nil || errLast != nil || span == nil {
			return nil, err
		}
		found = append(found, span...)
	}
	return found, nil
}
