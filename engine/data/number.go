package data

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// notation is how a file writes numbers.
type notation struct {
	point byte
	// grouped is set where the file is known to have thousands marks, so that 1,234 is no fraction.
	grouped bool
}

// value reads a trimmed cell of a numeric column. A missing value is NaN.
func (n notation) value(cell string) (float64, bool) {
	if v, ok := decimal.Parse(cell, n.point); ok {
		return v, true
	}
	if isMissing(cell) {
		return math.NaN(), true
	}
	if magnitude, typographic := strings.CutPrefix(cell, "−"); typographic {
		cell = "-" + magnitude
	}
	if plain, sure := ungroup(cell, n.point); sure || n.grouped {
		cell = plain
	}
	if v, ok := decimal.Parse(cell, n.point); ok {
		return v, true
	}
	return math.NaN(), false
}

// ungroup removes well-placed thousands marks. It is sure unless the one mark could be a decimal one.
func ungroup(cell string, point byte) (plain string, sure bool) {
	whole, _, fraction := strings.Cut(strings.TrimPrefix(cell, "-"), string(rune(point)))
	lead := len(whole) - len(strings.TrimLeft(whole, "0123456789"))
	mark, size := utf8.DecodeRuneInString(whole[lead:])
	if lead == 0 || lead > 3 || whole[0] == '0' || !strings.ContainsRune(",.'’\u00a0\u202f", mark) {
		return cell, false
	}
	groups := strings.Split(whole[lead+size:], string(mark))
	if slices.ContainsFunc(groups, func(group string) bool { return len(group) != 3 || strings.Trim(group, "0123456789") != "" }) {
		return cell, false
	}
	return strings.Replace(cell, string(mark), "", len(groups)), fraction || len(groups) > 1 || mark != ',' && mark != '.'
}

// looksNumeric reports whether a cell is a number in any notation.
func looksNumeric(cell string) bool {
	if decimal.IsNumber(cell) {
		return true
	}
	a, _ := notation{point: '.'}.value(cell)
	b, _ := notation{point: ','}.value(cell)
	return !math.IsNaN(a) || !math.IsNaN(b)
}

// isUnknown knows the spellings of a missing label.
func isUnknown(cell string) bool {
	switch cell {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null":
		return true
	}
	return false
}

// isMissing knows the spellings of a missing number, some of which would do as a label.
func isMissing(cell string) bool {
	switch cell {
	case "-", "--", ".", "na", "n.a.", "None", "-nan":
		return true
	}
	return isUnknown(cell)
}

// whyNotNumber explains a cell that notation.value refused.
func whyNotNumber(cell string, point byte) string {
	bare := strings.ToLower(strings.TrimLeft(cell, "+-"))
	_, err := strconv.ParseFloat(cell, 64)
	switch {
	case bare == "inf" || bare == "infinity" || bare == "∞":
		return phrase.Quote(cell) + " is infinite"
	case decimal.IsNumber(cell) && point == '.':
		return phrase.Quote(cell) + " has a comma that may be a thousands mark (--decimal point) or a decimal one (--decimal comma)"
	case decimal.IsNumber(cell):
		return phrase.Quote(cell) + " has a point that may be a thousands mark (--decimal comma) or a decimal one (--decimal point)"
	case errors.Is(err, strconv.ErrRange) || err == nil && point == '.' && !strings.ContainsAny(bare, "xn_"):
		return phrase.Quote(cell) + " is beyond the range of float64"
	}
	return phrase.Quote(cell) + " is not a number"
}

// dressedNumber matches a number with thousands marks, a unit, a currency or an accountant's minus.
var dressedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[(<>~$€£-]*\s?\d+([.,'\s\x{a0}\x{202f}]\d{3})*([.,]\d+)?([)%€-]|[\s\x{a0}][^\s\d]{1,8})?$`)
})

// trim removes outer spaces, and the NULs that pad fixed-width fields.
func trim(cell string) string {
	if n := len(cell); n == 0 || cell[0]-'!' < 94 && cell[n-1]-'!' < 94 {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool { return r == 0 || r == '\ufeff' || unicode.IsSpace(r) })
}
