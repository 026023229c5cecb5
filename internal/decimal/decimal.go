// Package decimal reads and writes plain decimal numbers, with a point or a comma as their mark.
package decimal

import (
	"math"
	"strconv"
	"strings"
)

// Parse reads text that is a finite number with the given mark, and nothing else.
func Parse(text string, mark byte) (float64, bool) {
	value, end := Scan(text, 0, mark)
	return value, end == len(text)
}

// ParseEither reads a number with either mark.
func ParseEither(text string) (float64, bool) {
	if v, ok := Parse(text, '.'); ok {
		return v, true
	}
	v, ok := Parse(text, ',')
	return v, ok && !strings.HasSuffix(text, ",")
}

// IsNumber reports whether text is a number with either mark.
func IsNumber(text string) bool {
	_, ok := ParseEither(text)
	return ok
}

// IsWhole reports whether a number has no fraction.
func IsWhole(v float64) bool { return v == math.Trunc(v) }

// IsDigit reports whether a byte is one of 0 to 9.
func IsDigit(b byte) bool { return b-'0' <= 9 }

// Format spells a number as a label or a name: 2 and never 2.0 or 2e+00.
func Format(v float64) string {
	if IsWhole(v) && math.Abs(v) < 1e15 {
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
