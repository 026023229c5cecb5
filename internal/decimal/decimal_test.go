package decimal

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestNumbersAreCorrectlyRounded(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200000 {
		v := rng.NormFloat64() * math.Pow10(rng.IntN(60)-30)
		text := strconv.FormatFloat(v, "efg"[rng.IntN(3)], rng.IntN(22)-1, 64)
		if rng.IntN(4) == 0 { // halfway between two floats, or next to that
			text = fmt.Sprintf("%d.%s", 1<<52+rng.Uint64N(1<<52), []string{"5", "500", "499", "501"}[rng.IntN(4)])
		}
		want, err := strconv.ParseFloat(text, 64)
		got, end := Scan(strings.ReplaceAll(text, ".", ",")+";12345678"[:rng.IntN(10)], 0, ',')
		if err != nil || end != len(text) || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s: got %v, %v", text, got, err)
		}
	}
}

// FuzzNumber compares the fast path with strconv, to the bit.
func FuzzNumber(f *testing.F) {
	for seed := range strings.FieldsSeq("0.1 -0 1e22 9007199254740993 18446744073709551616 .5e-324 1e999 +1.E+2") {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := Parse(text, '.')
		want, err := strconv.ParseFloat(text, 64)
		if ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Fatalf("%q: got %v, want %v, %v", text, got, want, err)
		}
		if !ok && err == nil && want != 0 && strings.Trim(text, "0123456789.eE+-") == "" {
			t.Fatalf("%q: refused, want %v", text, want)
		}
	})
}
