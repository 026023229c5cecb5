package phrase

import (
	"strings"
	"testing"
)

func TestCell(t *testing.T) {
	for _, safe := range []string{"", "-1", "+2.5e3", "-", "a=b", "T-cell"} {
		if got := Cell(safe); got != safe {
			t.Errorf("%q became %q", safe, got)
		}
	}
	for _, formula := range []string{"=1+1", "-1+A1", "+x", "@SUM(A1)", " =1", "\tx", "\r=1", "＝1", "-inf"} {
		if got := Cell(formula); got != "'"+formula {
			t.Errorf("%q became %q", formula, got)
		}
	}
}

func TestMessagesStayShortAndHarmless(t *testing.T) {
	for got, want := range map[string]string{
		Printable("élevé"):                     "élevé",
		Printable("a\x1b[2J"):                  `"a\x1b[2J"`,
		Quote(strings.Repeat("é", 500)):        `"` + strings.Repeat("é", 60) + `…"`,
		List(strings.Split("abcdefghij", "")):  "a, b, c, d, e, f, g, h and 2 more",
		Count(1, "row") + " " + Count(0, "id"): "1 row 0 ids",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
