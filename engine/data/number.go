package data

import (
	"math"
	"strconv"
)

// text is a cell, as a string or still in its block.
type text interface{ ~string | ~[]byte }

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13,
	1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// scanNumber reads a decimal number from b[at:], and gives the index after it, or -1 if there is
// none or float64 can't hold it. The value is correctly rounded: where digits and power of ten are
// both exact, one operation rounds once (Clinger 1990), and strconv does the rest.
func scanNumber[S text](b S, at int, point byte) (value float64, end int) {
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
	if digits > 19 || mantissa >= 1<<53 || power < -22 || power > 22 {
		return slowNumber(b[at:i], pointAt-at, mantissa != 0, i)
	}
	value = float64(int64(mantissa))
	if power < 0 {
		value /= exactPowers[-power]
	} else {
		value *= exactPowers[power]
	}
	if negative {
		value = -value
	}
	return value, i
}

func scanExponent[S text](b S, i int) (exponent, end int) {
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

func slowNumber[S text](b S, pointAt int, nonzero bool, end int) (float64, int) {
	var room [32]byte
	digits := append(room[:0], b...)
	if pointAt >= 0 {
		digits[pointAt] = '.'
	}
	value, err := strconv.ParseFloat(string(digits), 64)
	if err != nil || value == 0 && nonzero {
		return 0, -1
	}
	return value, end
}

// parseNumber reads a cell that is a finite decimal number and nothing else.
func parseNumber[S text](cell S, point byte) (float64, bool) {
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
