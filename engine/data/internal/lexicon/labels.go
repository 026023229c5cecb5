package lexicon

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// LabelKey is the same for labels that a person would take for the same.
func LabelKey(label string) string {
	key := strings.ToLower(norm.NFKC.String(label))
	if strings.ContainsFunc(key, unicode.IsSpace) {
		key = strings.Join(strings.Fields(key), " ")
	}
	if v, ok := decimal.ParseEither(key); ok && decimal.IsWhole(v) && v < 1e15 && !strings.Contains(key, "e") {
		return decimal.Format(v)
	}
	return strings.TrimSuffix(key, ".")
}

// Unescaped drops the apostrophe that keeps a spreadsheet from running a cell such as +ve.
func Unescaped(cell string) string {
	if text, isMarked := strings.CutPrefix(cell, "'"); isMarked && phrase.Cell(text) == cell {
		return text
	}
	return cell
}

// CleanLabel gives the one spelling of a label that programs write in several, or "" if it is missing.
func CleanLabel(cell string) string {
	cell = Unescaped(Trim(cell))
	if IsUnknown(cell) {
		return ""
	}
	// NumPy writes class 1 as 1.000000e+00, and a workbook holds 0.1 as 0.10000000000000001.
	v, isNumber := decimal.ParseEither(cell)
	respelled := decimal.IsWhole(v) || len(cell) > 15 || strings.Contains(cell, ",")
	if isNumber && respelled && strings.ContainsAny(cell, ".,+") {
		return decimal.Format(v)
	}
	return norm.NFC.String(cell)
}
