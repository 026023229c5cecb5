package dataset

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/lvqgpu/lvqgpu/internal/decimal"
)

// NameIndex finds a name as it is, or else regardless of case and of how its words are joined.
type NameIndex struct {
	exact map[string][]int
	// loose is built on first use, since few files need it.
	loose func() map[string][]int
}

// NewNameIndex indexes the names that are not empty.
func NewNameIndex(names []string) NameIndex {
	indexBy := func(key func(string) string) map[string][]int {
		index := make(map[string][]int, len(names))
		for j, name := range names {
			if name != "" {
				name = key(name)
				index[name] = append(index[name], j)
			}
		}
		return index
	}
	return NameIndex{
		exact: indexBy(func(name string) string { return name }),
		loose: sync.OnceValue(func() map[string][]int { return indexBy(LooseName) }),
	}
}

// Find gives the indices of a name, or nil.
func (n NameIndex) Find(name string) []int {
	if found := n.exact[name]; found != nil {
		return found
	}
	return n.loose()[LooseName(name)]
}

// LooseName drops case and what joins words, which R and spreadsheets change. Marks before a digit
// stay, so that 1.25 and 12.5 differ.
func LooseName(name string) string {
	name = norm.NFKC.String(name)
	var key strings.Builder
	for i, r := range name {
		beforeDigit := i+1 < len(name) && decimal.IsDigit(name[i+1])
		afterLetter := i > 0 && isLetter(name[i-1])
		if !strings.ContainsRune(" _-.:", r) || beforeDigit && !afterLetter {
			key.WriteRune(unicode.ToLower(r))
		}
	}
	return key.String()
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }
