package lexicon

import (
	"math"
	"testing"
)

// FuzzNotation holds that a cell which is read as a number is finite, and looks like one.
func FuzzNotation(f *testing.F) {
	for _, seed := range []string{"1,234.5", "1.234,5", "−3", "1\u00a0000", "NA", "1e999", "-", "1,2,3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		looksNumeric := LooksNumeric(cell)
		for _, mark := range []byte(".,") {
			v, ok := Notation{Mark: mark}.Value(cell)
			if ok && !IsMissing(cell) && (math.IsNaN(v) || math.IsInf(v, 0) || !looksNumeric) {
				t.Fatalf("%q with the mark %c is %v; it looks numeric: %v", cell, mark, v, looksNumeric)
			}
		}
	})
}
