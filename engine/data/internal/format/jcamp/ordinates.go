package jcamp

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

const separators = ",; \t\r"

// A compressed number has a letter for its sign and first digit, which also tells what the number is.
// Each of these strings has the letters of the digits from 0 to 9.
const (
	positiveValues, negativeValues           = "@ABCDEFGHI", " abcdefghi" // SQZ
	positiveDifferences, negativeDifferences = "%JKLMNOPQR", " jklmnopqr" // DIF
	repeatCounts                             = " STUVWXYZs"               // DUP
)

type tokenKind int

const (
	value tokenKind = iota
	// difference is that to the value before, and repeat says how often the token before it stands in all.
	difference
	repeat
)

type token struct {
	kind   tokenKind
	number float64
}

// ordinates decodes the lines of the form (X++(Y..Y)), in which the compressions may be mixed.
type ordinates struct {
	y []float64
	// awaitsCheck is set after a line that ends in a difference. The next one then starts with that value again.
	awaitsCheck bool
	tokens      []token
}

// addLine takes a line, whose first number is its position. Some writers end a complete table with a check of 0.
func (o *ordinates) addLine(line string, isComplete bool) error {
	if err := o.split(line); err != nil || len(o.tokens) < 2 {
		return err
	}
	tokens := o.tokens[1:]
	if tokens[0].kind == repeat || tokens[0].kind == difference && len(o.y) == 0 {
		return errors.New("the line starts with a repeat or a difference, but no value")
	}
	previous := tokens[0]
	if o.awaitsCheck && previous.kind == value {
		last := o.y[len(o.y)-1]
		if math.Abs(previous.number-last) > 1e-6*math.Abs(last)+1e-6 && !(isComplete && previous.number == 0) {
			return fmt.Errorf("the file is damaged: the line before ends at %g, but its check is %g", last, previous.number)
		}
		tokens = tokens[1:]
	}
	for _, t := range tokens {
		count := 1.0
		if t.kind == repeat {
			count = t.number - 1
		} else {
			previous = t
		}
		if float64(len(o.y))+count > limit.Columns {
			return limit.ErrManyColumns
		}
		for range int(count) {
			next := previous.number
			if previous.kind == difference {
				next += o.y[len(o.y)-1]
			}
			o.y = append(o.y, next)
		}
	}
	o.awaitsCheck = previous.kind == difference
	return nil
}

// split cuts a line into tokens. Only in a line of plain numbers may an exponent lack its sign, as E is a digit too.
func (o *ordinates) split(line string) error {
	o.tokens = o.tokens[:0]
	for field := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		number, isPlain := decimal.Parse(field, '.')
		if !isPlain || len(o.tokens) > limit.Columns {
			o.tokens = o.tokens[:0]
			break
		}
		o.tokens = append(o.tokens, token{value, number})
	}
	if len(o.tokens) > 1 {
		return nil
	}
	o.tokens = o.tokens[:0]
	for line = strings.TrimLeft(line, separators); line != ""; line = strings.TrimLeft(line, separators) {
		t, length, ok := firstToken(line)
		if !ok {
			return fmt.Errorf("%s is no number", phrase.Quote(line[:length]))
		}
		if len(o.tokens) > limit.Columns {
			return limit.ErrManyColumns
		}
		o.tokens, line = append(o.tokens, t), line[length:]
	}
	return nil
}

func firstToken(text string) (t token, length int, ok bool) {
	if text[0] == '?' {
		return token{value, math.NaN()}, 1, true
	}
	length = endOfDigits(text, 1)
	for _, set := range []struct {
		letters string
		kind    tokenKind
		sign    float64
	}{
		{positiveDifferences, difference, 1}, {negativeDifferences, difference, -1}, {repeatCounts, repeat, 1},
		{positiveValues, value, 1}, {negativeValues, value, -1},
	} {
		if digit := strings.IndexByte(set.letters, text[0]); digit >= 0 {
			number, ok := decimal.Parse("0123456789"[digit:digit+1]+text[1:length], '.')
			return token{set.kind, set.sign * number}, length, ok
		}
	}
	if rest := text[length:]; len(rest) > 2 && rest[0]|0x20 == 'e' && (rest[1] == '+' || rest[1] == '-') {
		length = endOfDigits(text, length+2)
	}
	number, ok := decimal.Parse(text[:length], '.')
	return token{value, number}, length, ok
}

func endOfDigits(text string, at int) int {
	for at < len(text) && (decimal.IsDigit(text[at]) || text[at] == '.') {
		at++
	}
	return at
}
