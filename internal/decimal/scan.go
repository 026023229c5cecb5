package decimal

import (
	"math"
	"math/bits"
	"strconv"
)

// exactPowers are the powers of ten that a float64 holds exactly.
var exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13,
	1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// mostDigits fit into a uint64, whatever they are.
const mostDigits = 19

// Scan reads a number from text[at:], and gives the index after it, or -1 if there is none or
// float64 can't hold it. The value is correctly rounded: where digits and power of ten are both
// exact, one operation rounds once (Clinger 1990). Longer digits are divided as integers, and
// strconv does the rest.
func Scan(text string, at int, mark byte) (value float64, end int) {
	i := at
	negative := false
	if i < len(text) && (text[i] == '-' || text[i] == '+') {
		negative = text[i] == '-'
		i++
	}
	var mantissa uint64
	first := i
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	digits, power, markAt := i-first, 0, -1
	if i < len(text) && text[i] == mark {
		markAt = i
		for i++; i < len(text) && text[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + uint64(text[i]-'0')
		}
		power = markAt + 1 - i
		digits -= power
	}
	if digits == 0 {
		return 0, -1
	}
	if i < len(text) && text[i]|0x20 == 'e' { // in either case
		var exponent int
		exponent, i = scanExponent(text, i+1)
		if i < 0 {
			return 0, -1
		}
		power += exponent
	}
	for k := first; digits > mostDigits && (text[k] == '0' || k == markAt); k++ {
		if k != markAt {
			digits-- // a leading zero takes no room in the mantissa
		}
	}
	switch {
	case digits > mostDigits || power < -22 || power > 22 || power > 0 && mantissa >= 1<<53:
		return scanSlowly(text[at:i], markAt-at, mantissa != 0 || digits > mostDigits, i)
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

func scanExponent(text string, i int) (exponent, end int) {
	sign := 1
	if i < len(text) && (text[i] == '-' || text[i] == '+') {
		if text[i] == '-' {
			sign = -1
		}
		i++
	}
	first := i
	for ; i < len(text) && IsDigit(text[i]); i++ {
		exponent = min(exponent*10+int(text[i]-'0'), 1e6)
	}
	if i == first {
		return 0, -1
	}
	return sign * exponent, i
}

// scanSlowly leaves a number to strconv, but refuses one that is too small to differ from zero.
func scanSlowly(number string, markAt int, nonzero bool, end int) (float64, int) {
	if markAt >= 0 && number[markAt] != '.' {
		number = number[:markAt] + "." + number[markAt+1:]
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || value == 0 && nonzero {
		return 0, -1
	}
	return value, end
}
