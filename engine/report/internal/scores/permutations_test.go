package scores

import (
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

func TestFewShufflesAreCountedRatherThanGivenAP(t *testing.T) {
	for _, c := range []struct {
		shuffles, asGood int
		fact, says       string
	}{
		{5, 0, "0 of 5", "none reached"}, {19, 2, "2 of 19", "at least 20"}, {99, 0, "0.01", "the least"},
		{48, 6, "0.143", "and 6 reached"},
	} {
		v := Study{Result: &study.Result{}}
		v.Permutation = &study.PermutationTest{
			Null: make([]metrics.Float, c.shuffles), P: metrics.Float(1+c.asGood) / metrics.Float(1+c.shuffles),
		}
		fact, words := v.permutationFact(), v.permutationWords()
		if fact.Value != c.fact || !strings.Contains(words, c.says) {
			t.Errorf("%+v: got %v and %s", c, fact, words)
		}
	}
}
