package data

import (
	"strings"
	"unicode"
)

// nameIndex finds a name as it is, or else regardless of case and of how its words are joined.
type nameIndex struct{ exact, loose map[string][]int }

func newNameIndex(names []string) nameIndex {
	index := nameIndex{make(map[string][]int, len(names)), make(map[string][]int, len(names))}
	for j, name := range names {
		if name != "" {
			index.exact[name] = append(index.exact[name], j)
			key := looseName(name)
			index.loose[key] = append(index.loose[key], j)
		}
	}
	return index
}

func (n nameIndex) find(name string) []int {
	if found := n.exact[name]; found != nil {
		return found
	}
	return n.loose[looseName(name)]
}

// looseName drops case and what joins words, which R and spreadsheets change. Marks before a digit
// stay, so that 1.25 and 12.5 differ.
func looseName(name string) string {
	var key strings.Builder
	for i, r := range name {
		beforeDigit := i+1 < len(name) && name[i+1]-'0' <= 9
		afterLetter := i > 0 && name[i-1]|0x20-'a' < 26
		if !strings.ContainsRune(" _-.:", r) || beforeDigit && !afterLetter {
			key.WriteRune(unicode.ToLower(r))
		}
	}
	return key.String()
}
