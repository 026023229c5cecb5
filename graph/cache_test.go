package graph

import (
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/graph/program"
)

func TestTheCacheForgetsWhatWasUsedLongestAgo(t *testing.T) {
	c, built := cache{capacity: 2}, ""
	for key := range strings.SplitSeq("abacab", "") {
		c.get(key, func() *program.Program {
			built += key
			return &program.Program{}
		})
	}
	if built != "abcb" || len(c.byKey) != 2 || c.byUsage.Len() != 2 {
		t.Errorf("built %s, and kept %d", built, len(c.byKey))
	}
}
