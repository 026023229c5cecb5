package split

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Given reads a fold number per sample, one a line, and gives a split for each fold, in the order
// of their numbers. A heading and blank lines at the end are allowed. Errors leave the file unnamed.
func (s *Samples) Given(r io.Reader) ([]Split, error) {
	switch {
	case s.isEmpty():
		return nil, errNoSamples
	case r == nil:
		return nil, errors.New("the reader of fold numbers is nil")
	}
	numbers, err := readFolds(r, len(s.class))
	if err != nil {
		return nil, err
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(numbers)))
	if len(distinct) < 2 {
		return nil, fmt.Errorf("all samples are in fold %d, which leaves none to train on", distinct[0])
	}
	foldOf := make([]int, len(s.groups))
	for i, g := range s.groups {
		first := g.rows[0]
		for _, row := range g.rows {
			if numbers[row] != numbers[first] {
				return nil, fmt.Errorf("the group %.60q straddles folds: sample %d is in fold %d and sample %d in fold %d",
					g.name, first+1, numbers[first], row+1, numbers[row])
			}
		}
		foldOf[i], _ = slices.BinarySearch(distinct, numbers[first])
	}
	if err := s.admit(float64(len(distinct))); err != nil {
		return nil, err
	}
	return s.cutAll(foldOf, len(distinct)), nil
}

func readFolds(r io.Reader, samples int) ([]int, error) {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	var numbers []int
	line, count, blankLine := 0, 0, 0
	for lines.Scan() {
		line++
		text := strings.Trim(lines.Text(), " \t\"")
		if text == "" {
			blankLine = line
			continue
		}
		// NumPy writes whole numbers as 1.000000000000000000e+00.
		v, err := strconv.ParseFloat(text, 64)
		switch {
		case blankLine > 0:
			return nil, fmt.Errorf("line %d is empty, but every sample needs a fold number", blankLine)
		case err != nil && line == 1 && !strings.ContainsAny(text[:1], "0123456789+-"):
			continue // a heading
		case err != nil || v < 0 || v > math.MaxInt32 || v != math.Trunc(v):
			return nil, fmt.Errorf("line %d: expected one fold number, whole and not negative, got %.40q", line, text)
		}
		count++
		if count <= samples {
			numbers = append(numbers, int(v))
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d is too long: expected one fold number a line", line+1)
	case err != nil:
		return nil, err
	case count != samples:
		return nil, fmt.Errorf("%d fold numbers for %d samples", count, samples)
	}
	return numbers, nil
}
