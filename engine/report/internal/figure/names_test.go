package figure

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestShortenedNamesKeepWhereTheyDiffer(t *testing.T) {
	got := Shorten([]string{
		"Staphylococcus aureus strain 17 from the collection", "Staphylococcus aureus strain 42 from the collection",
	}, 28)
	if !strings.Contains(got[0], " 17 ") || !strings.Contains(got[1], " 42 ") {
		t.Errorf("got %q", got)
	}
}

func TestShortenedNamesFitAndStayApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		most, names := 20+random.IntN(20), make([]string, 1+random.IntN(30))
		for i := range names {
			letters := []rune(strings.Repeat("é", 1+most+random.IntN(3)*20-random.IntN(3)))
			for range random.IntN(3) {
				letters[random.IntN(len(letters))] = 'b'
			}
			names[i] = string(letters)
		}
		got := Shorten(names, most)
		for i := range names {
			for j := range i {
				if (got[i] == got[j]) != (names[i] == names[j]) || utf8.RuneCountInString(got[i]) > most {
					t.Fatalf("%s and %s became %s and %s, at most %d", names[i], names[j], got[i], got[j], most)
				}
			}
		}
	}
}
