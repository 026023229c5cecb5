package text

import (
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
)

// separator is the byte between cells. Its methods cut a text into records, and those into cells.
type separator byte

const (
	// spaces stands for any run of spaces and tabs.
	spaces separator = ' '
	// ownRules is for a format that cuts its lines into cells itself. Quotes don't join lines there.
	ownRules separator = 0
	// separators are those that a text is tried with.
	separators = ",;\t| "
)

// cut takes the first cell off a line. There is a further cell if more is set.
func (s separator) cut(line string) (cell, rest string, more bool) {
	for line != "" && (line[0] == ' ' || line[0] == '\t' && s != '\t') {
		line = line[1:]
	}
	if line != "" && line[0] == '"' {
		if end := closingQuote(line, 1); end >= 0 {
			if after, rest, more := s.cutPlain(line[end+1:]); lexicon.Trim(after) == "" {
				return lexicon.Trim(strings.ReplaceAll(line[1:end], `""`, `"`)), rest, more
			}
		}
	}
	cell, rest, more = s.cutPlain(line)
	return lexicon.Trim(cell), rest, more
}

func (s separator) cutPlain(line string) (cell, rest string, more bool) {
	for i := range len(line) {
		if line[i] == byte(s) || line[i] == '\t' && s == spaces {
			return line[:i], line[i+1:], true
		}
	}
	return line, "", false
}

// strip removes the line end, and trailing spaces where they would count as a separator.
func (s separator) strip(line string) string {
	if s == spaces {
		return strings.TrimRight(line, " \t\r")
	}
	return strings.TrimSuffix(line, "\r")
}

// split gives the cells of a line, and at most one more than the limit.
func (s separator) split(line string) []string {
	line = s.strip(line)
	cells := make([]string, 0, min(strings.Count(line, string(rune(s))), 1<<16)+1)
	for more := true; more && len(cells) <= limit.Columns; {
		var cell string
		cell, line, more = s.cut(line)
		cells = append(cells, cell)
	}
	return cells
}

// closingQuote gives the index of the first quote from at on that is not doubled, or -1.
func closingQuote(text string, at int) int {
	for {
		q := strings.IndexByte(text[at:], '"')
		if q < 0 {
			return -1
		}
		at += q
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
		at += 2
	}
}

// cutRecord takes the first record off a text: up to the first line end outside quotes, if ended.
func (s separator) cutRecord(text string) (record, rest string, ended bool) {
	for at, lineEnd := 0, -1; ; {
		if at > lineEnd {
			length := strings.IndexByte(text[at:], '\n')
			if length < 0 {
				return text, "", false
			}
			lineEnd = at + length
		}
		q := strings.IndexByte(text[at:lineEnd], '"')
		if q < 0 || text[0] == '#' || s == ownRules {
			return text[:lineEnd], text[lineEnd+1:], true
		}
		at += q + 1
		if !s.startsCell(text[:at-1]) {
			continue
		}
		end := closingQuote(text, at)
		if end < 0 {
			return text, "", false
		}
		at = end + 1
	}
}

// startsCell reports whether a cell starts after some text of a record.
func (s separator) startsCell(before string) bool {
	if s != spaces {
		before = strings.TrimRight(before, " ")
	}
	return before == "" || before[len(before)-1] == byte(s)
}

// wholeRecords gives the length of the records of text that are complete.
func (s separator) wholeRecords(text string) int {
	if strings.IndexByte(text, '"') < 0 {
		return strings.LastIndexByte(text, '\n') + 1
	}
	for rest := text; ; {
		_, after, ended := s.cutRecord(rest)
		if !ended {
			return len(text) - len(rest)
		}
		rest = after
	}
}

// eachIn calls visit with each record of a block that starts in a line, and its line number.
func (s separator) eachIn(block string, line int, visit func(record string, line int) error) error {
	for block != "" {
		record, rest, _ := s.cutRecord(block)
		if err := visit(record, line); err != nil {
			return err
		}
		block = rest
		line += 1 + strings.Count(record, "\n")
	}
	return nil
}
