// Package lexicon knows what the text of one cell may mean: a number in someone's notation, a
// missing value, a label, or a name that tells what its column is for.
package lexicon

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Trim removes outer spaces, and the NULs that pad fixed-width fields.
func Trim(cell string) string {
	if cell == "" || isVisibleASCII(cell[0]) && isVisibleASCII(cell[len(cell)-1]) {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool { return r == 0 || r == '\ufeff' || unicode.IsSpace(r) })
}

func isVisibleASCII(b byte) bool { return '!' <= b && b <= '~' }

// IsUnknown knows the spellings of a missing label.
func IsUnknown(cell string) bool {
	switch cell {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null":
		return true
	}
	return false
}

// IsMissing knows the spellings of a missing number, some of which would do as a label.
func IsMissing(cell string) bool {
	switch cell {
	case "-", "--", ".", "na", "n.a.", "None", "-nan":
		return true
	}
	return IsUnknown(cell)
}

// IsDate reports whether a cell looks like a date or a time of day.
func IsDate(cell string) bool {
	if cell == "" || !decimal.IsDigit(cell[0]) {
		return false
	}
	marks := 0
	for _, mark := range []string{"-", "/", ":", "."} {
		marks += strings.Count(cell, mark)
	}
	return marks >= 2
}

var units = strings.Fields("mg kg g/l mg/l mg/dl mmol/l ml mm cm ppm ppb au years continuous discrete numeric")

// IsUnit knows what stands below a column's name as its unit or type. The cell must not be empty.
func IsUnit(cell string) bool {
	return cell == "-" || cell == "%" || cell[0] == '(' || cell[0] == '[' || IsOneOf(cell, units...)
}

// CheckEncoding refuses cells that are not UTF-8.
func CheckEncoding(cells ...string) error {
	for _, cell := range cells {
		if !utf8.ValidString(cell) {
			return usage.Errorf("%s is not UTF-8; save the file as UTF-8, or name its encoding, "+
				"as in {encoding} windows-1252", phrase.Quote(cell))
		}
	}
	return nil
}
