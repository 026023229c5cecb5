// Package table is what every format is read into: a row per sample, and columns that have no roles yet.
package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// ErrNoNumbers is the error of a source in which no table is found.
var ErrNoNumbers = errors.New("there are no rows of numbers")

// Table has a row per sample, however the file was laid out.
type Table struct {
	Columns []*Column
	Values  Store
	// Places has each row's number in the file.
	Places []int
	// RowUnit and ColumnUnit are what the file calls the table's rows and columns, such as "line" and
	// "column", or the other way round where its samples are in columns.
	RowUnit, ColumnUnit string
	// Named is set where the features have names.
	Named bool
	// Axis has the position of each slot, once that is known. A file may give it apart from the names.
	Axis []float64
	// Units are those that the file states. They count only if the features turn out to lie on an axis.
	Units dataset.Units
	// UsualLabel is where the format's own convention puts the label.
	UsualLabel *Column
	// LabelApart is set where the columns of text are arrays of their own, beside a matrix of features.
	LabelApart bool
	// Empty has the empty rows, if KeepsEmpty is set. DoubleSpaced says that a blank one follows every row.
	Empty                    []EmptyRow
	KeepsEmpty, DoubleSpaced bool
	// Partial is set where more rows follow.
	Partial bool
	// Format, Notes and the number of skipped Comments go into the summary.
	Format   string
	Notes    []string
	Comments int
	// Ignored has those entries of the option Ignore that the format has followed itself.
	Ignored []string

	tallies map[*Column]*tally
}

// Rows gives the number of rows.
func (t *Table) Rows() int { return len(t.Places) }

// Note adds to the summary.
func (t *Table) Note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// Title names a column for a message.
func (t *Table) Title(c *Column) string {
	if c.Name == "" {
		return fmt.Sprintf("%s %d", t.ColumnUnit, c.Number)
	}
	return phrase.Quote(c.Name)
}

// Titles lists columns for a message.
func (t *Table) Titles(columns []*Column) string {
	titles := make([]string, len(columns))
	for k, c := range columns {
		titles[k] = t.Title(c)
	}
	return phrase.List(titles)
}

// CellPlace names a cell for a message.
func (t *Table) CellPlace(place int, c *Column) string {
	where := fmt.Sprintf("%s %d, %s %d", t.RowUnit, place, t.ColumnUnit, c.Number)
	if c.Name != "" {
		where += " (" + phrase.Printable(c.Name) + ")"
	}
	return where
}

// Where gives the columns for which a test holds, or nil.
func (t *Table) Where(is func(*Column) bool) []*Column {
	var found []*Column
	for _, c := range t.Columns {
		if is(c) {
			found = append(found, c)
		}
	}
	return found
}

// Texts gives a column as text, whatever it holds.
func (t *Table) Texts(c *Column) []string {
	if c.AsText {
		return c.Texts
	}
	texts := make([]string, t.Rows())
	for i := range texts {
		if v := t.Values.At(i, c.Slot); !math.IsNaN(v) {
			texts[i] = decimal.Format(v)
		}
	}
	return texts
}

// Value gives a cell as a number, or NaN.
func (t *Table) Value(i int, c *Column) float64 {
	if !c.AsText {
		return t.Values.At(i, c.Slot)
	}
	if v, ok := decimal.ParseEither(c.Texts[i]); ok {
		return v
	}
	return math.NaN()
}

// All reports whether a test holds for each value of a column, missing ones included.
func (t *Table) All(c *Column, holds func(v float64) bool) bool {
	for i := range t.Rows() {
		if !holds(t.Value(i, c)) {
			return false
		}
	}
	return true
}

// KeepMetadataAsText marks the columns whose cells must be kept as written, since they may not be
// features. It is called before any row is added.
func (t *Table) KeepMetadataAsText(o option.Options) {
	for _, c := range t.Columns {
		c.AsText = c.AsText || !c.Numeric() || lexicon.IsMetadataName(c.Name)
	}
	specs := slices.DeleteFunc([]string{o.Label, o.Group, o.ID, o.LabelName}, func(s string) bool { return s == "" })
	if len(specs) == 0 {
		return
	}
	f := t.Finder()
	for _, spec := range specs {
		if c, err := f.One("", spec); err == nil {
			c.AsText = true
		}
	}
}

// Clear drops the rows, which a dataset has taken over.
func (t *Table) Clear() {
	t.Values = Store{Float64: t.Values.Float64}
	t.Places, t.Empty = nil, nil
	for _, c := range t.Columns {
		c.Texts = nil
	}
}
