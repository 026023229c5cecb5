package table

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Column is a column of a table. One that may turn out to be an id or a label is held both as
// numbers and as text.
type Column struct {
	Name string
	// Number is the column's place in the file, from 1.
	Number int
	// Slot is the column's index in the table's values, or NoSlot for text.
	Slot int
	// Texts has the cells as written, if AsText is set.
	Texts  []string
	AsText bool
	// Categorical is set where the format declares that the text is no measurement.
	Categorical bool
	// Fault is the first cell that should be a number and isn't.
	Fault *Fault
	Role  Role
}

// NoSlot is the slot of what is not held.
const NoSlot = -1

// Fault is a cell of a numeric column that is no number. It is an error if the column is a feature.
type Fault struct {
	Place int
	Why   usage.Text
}

// Role is what has been decided about a column so far.
type Role int

const (
	// Undecided is every column's role at first. A numeric column that stays so is a feature.
	Undecided Role = iota
	// Kept is a feature by the word of the user or the model.
	Kept
	// OnAxis is a point of a spectrum.
	OnAxis
	// Taken is a label, id or group, or is left out.
	Taken
)

// Numeric reports whether the column is among the table's values.
func (c *Column) Numeric() bool { return c.Slot >= 0 }

// Spec is how an option would name the column.
func (c *Column) Spec() string {
	if c.Name == "" || decimal.IsNumber(c.Name) {
		return strconv.Itoa(c.Number)
	}
	needsQuotes := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' }
	if strings.ContainsFunc(c.Name, needsQuotes) {
		return phrase.Quote(c.Name)
	}
	return c.Name
}

// FeatureName is the column's name as a model keeps it.
func (c *Column) FeatureName() string {
	if c.Name == "" {
		return "column " + strconv.Itoa(c.Number)
	}
	if v, ok := decimal.ParseEither(c.Name); ok && len(c.Name) > 15 {
		return decimal.Format(v) // a workbook holds 0.1 as 0.10000000000000001
	}
	return norm.NFC.String(lexicon.Unescaped(c.Name))
}
