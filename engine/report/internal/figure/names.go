package figure

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Short makes a user's name fit on one line of a figure. It keeps both ends, where names tend to differ.
func Short(name string, most int) string {
	letters := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, name))
	if len(letters) > most {
		letters = slices.Concat(letters[:most/2], []rune("…"), letters[len(letters)-(most-1)/2:])
	}
	return string(letters)
}

// Shorten is Short for names that are read together. Those that differ stay different: they keep the part in
// which they do, and get a number if that is not enough.
func Shorten(names []string, most int) []string {
	alike := map[string][]string{}
	for _, name := range names {
		if short := Short(name, most); !slices.Contains(alike[short], name) {
			alike[short] = append(alike[short], name)
		}
	}
	shortened, owner := make([]string, len(names)), map[string]string{}
	for i, name := range names {
		short := Short(name, most)
		if others := alike[short]; len(others) > 1 {
			short = aroundDifference(name, others, most)
		}
		stem := Short(short, most-6)
		for n := 2; owner[short] != "" && owner[short] != name; n++ {
			short = fmt.Sprintf("%s (%d)", stem, n)
		}
		shortened[i], owner[short] = short, name
	}
	return shortened
}

// aroundDifference gives a name's start, and the stretch in which it differs from others, with a little on each side.
func aroundDifference(name string, others []string, most int) string {
	const context = 4
	letters := []rune(name)
	if len(letters) <= most {
		return Short(name, most)
	}
	prefix, suffix := len(letters), len(letters) // that all have in common
	for _, text := range others {
		other := []rune(text)
		prefix, suffix = min(prefix, len(other)), min(suffix, len(other))
		for i := range max(prefix, suffix) {
			if i < prefix && letters[i] != other[i] {
				prefix = i
			}
			if i < suffix && letters[len(letters)-1-i] != other[len(other)-1-i] {
				suffix = i
			}
		}
	}
	head := most / 4
	from := max(prefix-context, head)
	to := min(max(len(letters)-suffix, prefix, from)+context, len(letters))
	return Short(string(letters[:head]), head) + "…" + Short(string(letters[from:to]), most-head-2) + "…"
}
