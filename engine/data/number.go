package data

import (
	"errors"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13,
	1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// scanNumber reads a decimal number from b[at:], and gives the index after it, or -1 if there is
// none or float64 can't hold it. The value is correctly rounded: where digits and power of ten are
// both exact, one operation rounds once (Clinger 1990), longer digits are divided
// as integers, and strconv does the rest.
func scanNumber(b string, at int, point byte) (value float64, end int) {
	i := at
	negative := false
	if i < len(b) && (b[i] == '-' || b[i] == '+') {
		negative = b[i] == '-'
		i++
	}
	var mantissa uint64
	first := i
	for ; i < len(b) && b[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(b[i]-'0')
	}
	digits, power, pointAt := i-first, 0, -1
	if i < len(b) && b[i] == point {
		pointAt = i
		for i++; i < len(b) && b[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + uint64(b[i]-'0')
		}
		power = pointAt + 1 - i
		digits -= power
	}
	if digits == 0 {
		return 0, -1
	}
	if i < len(b) && b[i]|0x20 == 'e' {
		var exponent int
		if exponent, i = scanExponent(b, i+1); i < 0 {
			return 0, -1
		}
		power += exponent
	}
	for k := first; digits > 19 && (b[k] == '0' || k == pointAt); k++ {
		if k != pointAt {
			digits-- // a leading zero takes no room in the mantissa
		}
	}
	switch {
	case digits > 19 || power < -22 || power > 22 || power > 0 && mantissa >= 1<<53:
		return slowNumber(b[at:i], pointAt-at, mantissa != 0 || digits > 19, i)
	case mantissa >= 1<<53:
		value = divideExactly(mantissa, -power)
	case power < 0:
		value = float64(int64(mantissa)) / exactPowers[-power]
	default:
		value = float64(int64(mantissa)) * exactPowers[power]
	}
	if negative {
		value = -value
	}
	return value, i
}

// divideExactly gives mantissa / 10^power for the 17 digits that pandas writes. The quotient by
// 5^power is taken to over 60 bits, the last of which marks a remainder, and so is rounded once.
func divideExactly(mantissa uint64, power int) float64 {
	divisor := uint64(int64(exactPowers[power] * powerOfTwo(-power)))
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(divisor)
	mantissa <<= up
	quotient, remainder := bits.Div64(mantissa>>2, mantissa<<62, divisor<<down)
	return float64(int64(quotient|min(remainder, 1))) * powerOfTwo(down-up-62-power)
}

func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(1023+n) << 52) }

func scanExponent(b string, i int) (exponent, end int) {
	sign := 1
	if i < len(b) && (b[i] == '-' || b[i] == '+') {
		if b[i] == '-' {
			sign = -1
		}
		i++
	}
	first := i
	for ; i < len(b) && b[i]-'0' <= 9; i++ {
		exponent = min(exponent*10+int(b[i]-'0'), 1e6)
	}
	if i == first {
		return 0, -1
	}
	return sign * exponent, i
}

func slowNumber(number string, pointAt int, nonzero bool, end int) (float64, int) {
	if pointAt >= 0 && number[pointAt] != '.' {
		number = number[:pointAt] + "." + number[pointAt+1:]
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || value == 0 && nonzero {
		return 0, -1
	}
	return value, end
}

// parseNumber reads a cell that is a finite decimal number and nothing else.
func parseNumber(cell string, point byte) (float64, bool) {
	value, end := scanNumber(cell, 0, point)
	return value, end == len(cell)
}

// formatNumber spells a number as a label or a name: 2 and never 2.0 or 2e+00.
func formatNumber(v float64) string {
	if v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.FormatInt(int64(v), 10)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// anyNumber reads a number with either decimal mark.
func anyNumber(cell string) (float64, bool) {
	if v, ok := parseNumber(cell, '.'); ok {
		return v, true
	}
	v, ok := parseNumber(cell, ',')
	return v, ok && !strings.HasSuffix(cell, ",")
}

func isNumber(cell string) bool {
	_, ok := anyNumber(cell)
	return ok
}

func isWhole(v float64) bool { return v == math.Trunc(v) }

// notation is how a file writes numbers.
type notation struct {
	point byte
	// grouped is set where the file is known to have thousands marks, so that 1,234 is no fraction.
	grouped bool
}

// value reads a trimmed cell of a numeric column. A missing value is NaN.
func (n notation) value(cell string) (float64, bool) {
	if v, ok := parseNumber(cell, n.point); ok {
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
	if v, ok := parseNumber(cell, n.point); ok {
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
	if isNumber(cell) {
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
		return quote(cell) + " is infinite"
	case isNumber(cell) && point == '.':
		return quote(cell) + " has a comma that may be a thousands mark (--decimal point) or a decimal one (--decimal comma)"
	case isNumber(cell):
		return quote(cell) + " has a point that may be a thousands mark (--decimal comma) or a decimal one (--decimal point)"
	case errors.Is(err, strconv.ErrRange) || err == nil && point == '.' && !strings.ContainsAny(bare, "xn_"):
		return quote(cell) + " is beyond the range of float64"
	}
	return quote(cell) + " is not a number"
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
