// Package phrase puts users' own text safely into messages and tables.
package phrase

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// Quote shortens text, puts it in quotes, and escapes what would disturb a terminal.
func Quote(text string) string {
	const longest = 60
	runes := []rune(text[:min(len(text), 4*longest+4)])
	if len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return strconv.Quote(text)
}

// Printable is Quote without the quotes, where nothing had to be escaped.
func Printable(text string) string {
	quoted := Quote(text)
	if inner := quoted[1 : len(quoted)-1]; !strings.Contains(inner, `\`) {
		return inner
	}
	return quoted
}

// List joins the first few of some names.
func List(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Count gives "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Cell makes text safe as a field of a CSV file: what a spreadsheet would run as a formula gets a
// leading apostrophe, while a number such as -1 stays as it is. Quoting is left to encoding/csv.
func Cell(text string) string {
	_, isNumber := decimal.Parse(text, '.')
	start := strings.TrimLeft(text, " \t\r\n")
	if isNumber || start == "" || start == "-" || start == "+" {
		return text
	}
	if strings.IndexAny(start, "=+-@＝＋－＠") == 0 || text[0] == '\t' || text[0] == '\r' {
		return "'" + text
	}
	return text
}
