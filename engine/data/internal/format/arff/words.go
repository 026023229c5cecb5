package arff

import (
	"errors"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
)

func skipSpaces(line string) string { return strings.TrimLeft(line, " \t") }

// cutWord takes a word, which may be quoted, off a line. It ends at a space, a comma, a brace or a comment.
func cutWord(line string) (word, rest string, err error) {
	line = skipSpaces(line)
	if line == "" || line[0] != '\'' && line[0] != '"' {
		if end := strings.IndexAny(line, " \t,{}%"); end >= 0 {
			return line[:end], skipSpaces(line[end:]), nil
		}
		return line, "", nil
	}
	var unquoted strings.Builder
	for i := 1; i < len(line); i++ {
		if line[i] == line[0] {
			return lexicon.Trim(unquoted.String()), skipSpaces(line[i+1:]), nil
		}
		if line[i] == '\\' && i+1 < len(line) {
			i++
		}
		unquoted.WriteByte(line[i])
	}
	return "", "", errors.New("a quote is not closed")
}

// splitWords splits a list at commas or spaces, up to a brace or a comment.
func splitWords(line string) (words []string, err error) {
	line = skipSpaces(line)
	for line != "" && !strings.ContainsAny(line[:1], "{}%") && len(words) <= 2*limit.Columns {
		word, rest, err := cutWord(line)
		if err != nil {
			return nil, err
		}
		words = append(words, word)
		line = skipSpaces(strings.TrimPrefix(rest, ","))
	}
	return words, nil
}
