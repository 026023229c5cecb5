package lexicon

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Notation is how a file writes numbers.
type Notation struct {
	// Mark is the decimal point or comma.
	Mark byte
	// Grouped is set where the file is known to have thousands marks, so that 1,234 is no fraction.
	Grouped bool
	// Infinities reads "inf" as a value, which spoils its own row and not the file.
	Infinities bool
}

// Plain is the notation of programs: a decimal point, and no thousands marks.
var Plain = Notation{Mark: '.'}

// Value reads a trimmed cell of a numeric column. A missing value is NaN.
func (n Notation) Value(cell string) (float64, bool) {
	if v, ok := decimal.Parse(cell, n.Mark); ok {
		return v, true
	}
	if IsMissing(cell) {
		return math.NaN(), true
	}
	if magnitude, typographic := strings.CutPrefix(cell, "−"); typographic {
		cell = "-" + magnitude
	}
	if plain, sure := Ungroup(cell, n.Mark); sure || n.Grouped {
		cell = plain
	}
	if v, ok := decimal.Parse(cell, n.Mark); ok {
		return v, true
	}
	if n.Infinities && isInfinite(cell) {
		return math.Inf(1), true
	}
	return math.NaN(), false
}

func isInfinite(cell string) bool {
	bare := strings.TrimLeft(cell, "+-")
	return strings.EqualFold(bare, "inf") || strings.EqualFold(bare, "infinity") || bare == "∞"
}

// Ungroup removes well-placed thousands marks. It is sure unless the one mark could be a decimal one.
func Ungroup(cell string, decimalMark byte) (plain string, sure bool) {
	const digits = "0123456789"
	whole, _, hasFraction := strings.Cut(strings.TrimPrefix(cell, "-"), string(rune(decimalMark)))
	lead := len(whole) - len(strings.TrimLeft(whole, digits))
	mark, size := utf8.DecodeRuneInString(whole[lead:])
	if lead == 0 || lead > 3 || whole[0] == '0' || !strings.ContainsRune(",.'’\u00a0\u202f", mark) {
		return cell, false
	}
	groups := strings.Split(whole[lead+size:], string(mark))
	if slices.ContainsFunc(groups, func(g string) bool { return len(g) != 3 || strings.Trim(g, digits) != "" }) {
		return cell, false
	}
	sure = hasFraction || len(groups) > 1 || mark != ',' && mark != '.'
	return strings.Replace(cell, string(mark), "", len(groups)), sure
}

// LooksNumeric reports whether a cell is a number in any notation.
func LooksNumeric(cell string) bool {
	if decimal.IsNumber(cell) {
		return true
	}
	withPoint, _ := Plain.Value(cell)
	withComma, _ := Notation{Mark: ','}.Value(cell)
	return !math.IsNaN(withPoint) || !math.IsNaN(withComma)
}

// WhyNotNumber explains a cell that Notation.Value refused under a decimal mark.
func WhyNotNumber(cell string, mark byte) usage.Text {
	quoted := phrase.Quote(cell)
	bare := strings.ToLower(strings.TrimLeft(cell, "+-"))
	_, err := strconv.ParseFloat(cell, 64)
	// strconv rounds a tiny number to zero, and knows spellings such as 0x1p3, NaN and 1_000.
	underflows := err == nil && mark == '.' && !strings.ContainsAny(bare, "xn_")
	switch {
	case isInfinite(cell):
		return usage.Textf("%s is infinite", quoted)
	case decimal.IsNumber(cell) && mark == '.':
		return usage.Textf("%s has a comma that may be a thousands mark ({decimal} point) "+
			"or a decimal one ({decimal} comma)", quoted)
	case decimal.IsNumber(cell):
		return usage.Textf("%s has a point that may be a thousands mark ({decimal} comma) "+
			"or a decimal one ({decimal} point)", quoted)
	case errors.Is(err, strconv.ErrRange) || underflows:
		return usage.Textf("%s is beyond the range of float64", quoted)
	}
	return usage.Textf("%s is not a number", quoted)
}

// IsDressedNumber knows a number with thousands marks, a unit, a currency or an accountant's minus.
func IsDressedNumber(cell string) bool { return dressedNumber().MatchString(cell) }

var dressedNumber = sync.OnceValue(func() *regexp.Regexp {
	const (
		before = `[(<>~$€£-]*\s?`
		number = `\d+([.,'\s\x{a0}\x{202f}]\d{3})*([.,]\d+)?`
		after  = `([)%€-]|[\s\x{a0}][^\s\d]{1,8})?`
	)
	return regexp.MustCompile("^" + before + number + after + "$")
})
