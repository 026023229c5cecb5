package table

import (
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Finder resolves the columns that options name.
type Finder struct {
	table *Table
	index dataset.NameIndex
}

// Finder indexes the columns' names.
func (t *Table) Finder() Finder {
	names := make([]string, len(t.Columns))
	for j, c := range t.Columns {
		names[j] = c.Name
	}
	return Finder{t, dataset.NewNameIndex(names)}
}

// Named gives the columns of a name.
func (f Finder) Named(name string) []*Column { return seq.Pick(f.table.Columns, f.index.Find(name)) }

// One finds the column that a setting gives by name or number. Where a name is a number too, #5 is
// the number and =5 the name.
func (f Finder) One(setting usage.Name, spec string) (*Column, error) {
	t := f.table
	spec = lexicon.Trim(spec)
	found := f.Named(spec)
	if name, ok := strings.CutPrefix(spec, "="); ok && len(found) == 0 {
		found = f.Named(name)
	}
	if number, err := strconv.Atoi(strings.TrimPrefix(spec, "#")); err == nil {
		for _, c := range t.Where(func(c *Column) bool { return c.Number == number }) {
			if len(found) == 1 && found[0] != c {
				return nil, usage.Errorf("%s %s is both a name and a number; "+
					"write '=%[2]s' for the name or '#%[2]s' for the number", setting, spec)
			}
			found = []*Column{c}
		}
	}
	switch len(found) {
	case 0:
		return nil, usage.Errorf("%s %s: there is no such %s among %s",
			setting, phrase.Printable(spec), t.ColumnUnit, t.Titles(t.Columns))
	case 1:
		return found[0], nil
	}
	return nil, usage.Errorf("%s %s: %ss %d and %d both have that name; give the number",
		setting, phrase.Printable(spec), t.ColumnUnit, found[0].Number, found[1].Number)
}

// Many finds the columns of a list, in which 2-5 is a range of numbers.
func (f Finder) Many(setting usage.Name, specs []string) ([]*Column, error) {
	var found []*Column
	for _, spec := range specs {
		c, err := f.One(setting, spec)
		if err == nil {
			found = append(found, c)
			continue
		}
		span := f.inRange(spec)
		if span == nil {
			return nil, err
		}
		found = append(found, span...)
	}
	return found, nil
}

func (f Finder) inRange(spec string) []*Column {
	from, to, _ := strings.Cut(spec, "-")
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(to)
	if errFirst != nil || errLast != nil {
		return nil
	}
	return f.table.Where(func(c *Column) bool { return first <= c.Number && c.Number <= last })
}
