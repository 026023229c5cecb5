package data

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// dialect is how a delimited text is written. The separator ' ' stands for any run of spaces and tabs,
// and 0 for a format that has its own rules for cells.
type dialect struct {
	sep byte
	notation
}

// record is a row of trimmed cells.
type record struct {
	cells []string
	// line is the record's line or row number, and offset its first byte in a text.
	line, offset int
}

func (d dialect) String() string {
	name := map[byte]string{',': "commas", ';': "semicolons", '\t': "tabs", '|': "bars", ' ': "spaces"}[d.sep]
	if d.point == ',' {
		return "text with " + name + " and decimal commas"
	}
	return "text with " + name
}

// cut takes the first cell off a line. There is a further cell if more is set.
func (d dialect) cut(line string) (cell, rest string, more bool) {
	for line != "" && (line[0] == ' ' || line[0] == '\t' && d.sep != '\t') {
		line = line[1:]
	}
	if line != "" && line[0] == '"' {
		if end := closingQuote(line, 1); end >= 0 {
			if after, rest, more := d.cutPlain(line[end+1:]); trim(after) == "" {
				return trim(strings.ReplaceAll(line[1:end], `""`, `"`)), rest, more
			}
		}
	}
	cell, rest, more = d.cutPlain(line)
	return trim(cell), rest, more
}

func (d dialect) cutPlain(line string) (cell, rest string, more bool) {
	for i := range len(line) {
		if line[i] == d.sep || line[i] == '\t' && d.sep == ' ' {
			return line[:i], line[i+1:], true
		}
	}
	return line, "", false
}

// strip removes the line end, and trailing spaces where they would count as a separator.
func (d dialect) strip(line string) string {
	if d.sep == ' ' {
		return strings.TrimRight(line, " \t\r")
	}
	return strings.TrimSuffix(line, "\r")
}

// split gives the cells of a line, and at most one more than maxColumns.
func (d dialect) split(line string) []string {
	line = d.strip(line)
	cells := make([]string, 0, min(strings.Count(line, string(d.sep)), 1<<16)+1)
	for more := true; more && len(cells) <= maxColumns; {
		var cell string
		cell, line, more = d.cut(line)
		cells = append(cells, cell)
	}
	return cells
}

func closingQuote(text string, at int) int {
	for {
		q := strings.IndexByte(text[at:], '"')
		if q < 0 {
			return -1
		}
		if at += q + 1; at == len(text) || text[at] != '"' {
			return at - 1
		}
		at++
	}
}

// cutRecord takes the first record off a text: up to the first line end outside quotes, if ended.
func (d dialect) cutRecord(text string) (line, rest string, ended bool) {
	for at, end := 0, -1; ; {
		if at > end {
			if end = strings.IndexByte(text[at:], '\n'); end < 0 {
				return text, "", false
			}
			end += at
		}
		q := strings.IndexByte(text[at:end], '"')
		if q < 0 || text[0] == '#' || d.sep == 0 {
			return text[:end], text[end+1:], true
		}
		before := text[:at+q]
		at += q + 1
		if d.sep != ' ' {
			before = strings.TrimRight(before, " ")
		}
		if before == "" || before[len(before)-1] == d.sep {
			if at = closingQuote(text, at) + 1; at == 0 {
				return text, "", false
			}
		}
	}
}

// sniffSeparator picks the separator under which most of a sample of lines turns into numbers.
func sniffSeparator(head string) byte {
	const enoughLines, enoughBytes = 30, 128 << 10
	var lines []string
	size := 0
	for line := range strings.Lines(head) {
		if line = strings.TrimRight(line, "\r\n"); trim(line) != "" {
			lines = append(lines, line)
		}
		if size += len(line); size > enoughBytes && len(lines) > enoughLines {
			break
		}
	}
	fits := map[byte]separatorFit{}
	best := byte(',')
	for _, sep := range []byte(",;\t| ") {
		if strings.IndexByte(head, sep) >= 0 || sep == ' ' && fits['\t'].ragged {
			if fits[sep] = fitSeparator(lines, sep); fits[sep].score > fits[best].score {
				best = sep
			}
		}
	}
	// Spaces inside names and ids can pass for separators. Only tabs that pad columns yield to them.
	for _, sep := range []byte("\t;") {
		fit, spaces := fits[sep], fits[' ']
		padded := sep == '\t' && fit.ragged && !spaces.ragged
		if best == ' ' && 2*fit.score > spaces.score && !padded {
			return sep
		}
	}
	if best == ' ' && fits[','].headed && !fits[' '].headed {
		return ','
	}
	return best
}

type separatorFit struct {
	score int
	// ragged is set if the rows with numbers differ in width, and headed if a row of words fits them.
	ragged, headed bool
}

func fitSeparator(lines []string, sep byte) separatorFit {
	// Bytes in numbers weigh most, and cells decide where there are no numbers.
	const numberWeight = 1000
	byWidth, withNumbers, withWords := map[int]int{}, map[int]bool{}, map[int]bool{}
	usual := 0
	for _, line := range lines {
		cells := dialect{sep: sep}.split(line)
		if len(cells) < 2 {
			continue
		}
		score := 0
		if sep != ' ' {
			score++
		}
		for _, cell := range cells {
			if decimal.IsNumber(cell) {
				score += numberWeight * len(cell)
				withNumbers[len(cells)] = true
			}
		}
		withWords[len(cells)] = withWords[len(cells)] || score < numberWeight
		if byWidth[len(cells)] += score; byWidth[len(cells)] > byWidth[usual] {
			usual = len(cells)
		}
	}
	return separatorFit{byWidth[usual], len(withNumbers) > 1, withWords[usual] && withNumbers[usual]}
}

// notation finds how a grid writes numbers. Its separator is 0 in a workbook.
func (g *grid) notation(sep byte, o Options) (notation, error) {
	switch o.Decimal {
	case "point":
		return notation{'.', true}, nil
	case "comma":
		return notation{',', true}, nil
	}
	// A cell votes for the marks under which it is a number. One such as 1,234 is in doubt.
	var votes, doubts, grouped [2]int
	var doubtful error
	rows := g.records[g.start:]
	if !slices.ContainsFunc(rows, func(r record) bool { return !commaFree(r.cells) }) {
		return notation{point: '.'}, nil
	}
	for k, r := range rows {
		if k == 0 && len(rows) > 1 && commaFree(r.cells) {
			continue // positions in a header are text to a spreadsheet, and keep their points
		}
		for j, cell := range r.cells[:min(len(r.cells), g.width)] {
			for m, point := range []byte(".,") {
				if !g.numeric[j] || strings.IndexByte(cell, point) < 0 {
					continue
				}
				plain, sure := ungroup(cell, point)
				if _, ok := decimal.Parse(plain, point); !ok {
					continue
				}
				votes[m]++
				if sure && strings.IndexByte(cell, ",."[m]) >= 0 {
					grouped[m]++
				}
				if other, _ := ungroup(cell, ",."[m]); other != cell {
					if doubts[m]++; point == ',' && doubtful == nil {
						doubtful = fmt.Errorf("%s %d, column %d: %s", g.unit, r.line, j+1, whyNotNumber(cell, '.'))
					}
				}
			}
		}
	}
	clearPoints, clearCommas := votes[0]-doubts[0], votes[1]-doubts[1]
	switch {
	case clearCommas > clearPoints, votes[0] == 0 && votes[1] > 0 && sep == ';':
		return notation{',', grouped[1] > 0}, nil
	case votes[0] == 0 && doubtful != nil:
		return notation{}, doubtful
	}
	return notation{'.', grouped[0] > 0}, nil
}

func commaFree(cells []string) bool {
	return countFunc(cells, func(cell string) bool { return strings.Contains(cell, ",") }) == 0
}

func countFunc[E any](items []E, is func(E) bool) int {
	n := 0
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

// filled gives the cells up to the last that is not empty.
func filled(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// isComment reports whether a row starts with a comment's mark and is no row of a table that wide.
// An id such as "#12" starts a row of data.
func isComment(cells []string, width int) bool {
	first := cells[0]
	if first == "" && len(cells) > 1 && len(cells) != width { // a ";" comment, in a file with semicolons
		return countFunc(cells, decimal.IsNumber) == 0 && len(filled(cells)) < width-1
	}
	marked := first != "" && strings.IndexByte("#;%!", first[0]) >= 0 || strings.HasPrefix(first, "//") || strings.HasPrefix(first, "```")
	if !marked {
		return false
	}
	numbers := countFunc(cells, decimal.IsNumber)
	return numbers == 0 || len(cells) != width && (2*numbers <= len(cells) || first == "#" || strings.HasPrefix(first, "# "))
}
