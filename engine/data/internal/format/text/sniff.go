package text

import (
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// excelHint reads a first line such as "sep=;".
func excelHint(line string) (separator, bool) {
	hint, ok := strings.CutPrefix(strings.TrimSuffix(line, "\r"), "sep=")
	if !ok || len(hint) != 1 || !strings.Contains(separators, hint) {
		return 0, false
	}
	return separator(hint[0]), true
}

// sniff picks the separator under which most of a text's first lines turns into numbers.
func sniff(head string) separator {
	lines := firstLines(head)
	fits := map[separator]fit{}
	best := separator(',')
	for _, s := range []separator(separators) {
		if strings.IndexByte(head, byte(s)) < 0 && (s != spaces || !fits['\t'].ragged) {
			continue
		}
		fits[s] = s.fit(lines)
		if fits[s].score > fits[best].score {
			best = s
		}
	}
	if best != spaces {
		return best
	}
	// Spaces inside names and ids can pass for separators. Only tabs that pad columns yield to them.
	for _, s := range []separator{'\t', ';'} {
		pads := s == '\t' && fits[s].ragged && !fits[spaces].ragged
		if 2*fits[s].score > fits[spaces].score && !pads {
			return s
		}
	}
	if fits[','].headed && !fits[spaces].headed {
		return ','
	}
	return spaces
}

// firstLines gives enough lines to judge by, without the empty ones.
func firstLines(head string) []string {
	const enoughLines, enoughBytes = 30, 128 << 10
	var lines []string
	size := 0
	for line := range strings.Lines(head) {
		line = strings.TrimRight(line, "\r\n")
		if lexicon.Trim(line) != "" {
			lines = append(lines, line)
		}
		size += len(line)
		if size > enoughBytes && len(lines) > enoughLines {
			break
		}
	}
	return lines
}

// fit is how well a separator suits some lines.
type fit struct {
	score int
	// ragged is set if the rows with numbers differ in width, and headed if a row of words fits them.
	ragged, headed bool
}

func (s separator) fit(lines []string) fit {
	// Bytes in numbers weigh most, and rows decide where there are no numbers.
	const numberWeight = 1000
	// These go by a row's width.
	scores, withNumbers, onlyWords := map[int]int{}, map[int]bool{}, map[int]bool{}
	usual := 0
	for _, line := range lines {
		cells := s.split(line)
		width := len(cells)
		if width < 2 {
			continue
		}
		numberBytes := 0
		for _, cell := range cells {
			if decimal.IsNumber(cell) || s != spaces && lexicon.LooksNumeric(cell) {
				numberBytes += len(cell)
				withNumbers[width] = true
			}
		}
		if numberBytes == 0 {
			onlyWords[width] = true
		}
		scores[width] += numberWeight * numberBytes
		if s != spaces {
			scores[width]++
		}
		if scores[width] > scores[usual] {
			usual = width
		}
	}
	return fit{score: scores[usual], ragged: len(withNumbers) > 1, headed: onlyWords[usual] && withNumbers[usual]}
}
