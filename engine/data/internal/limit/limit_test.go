package limit_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
	"github.com/lvqgpu/lvqgpu/internal/memory"
)

// refusedEarly expects an error, for which far less was allocated than the content would take.
func refusedEarly(t *testing.T, content string, words ...string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := ReadText(content, data.Options{})
	runtime.ReadMemStats(&after)
	Refused(t, err, words...)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 150<<20 {
		t.Errorf("%d MiB were allocated before the refusal", allocated>>20)
	}
}

func TestGzipIsRefusedBeforeItIsParsed(t *testing.T) {
	refusedEarly(t, strings.Repeat(Gzipped(strings.Repeat("0,1\n", 1<<20)), 40), "unpacks to more")
}

func TestGzipThatEndsInTimeIsReadWhole(t *testing.T) {
	content := strings.Repeat("0.5,0.5,0.5,0.5,x\n", 100_000) + "1,2,3,4,y\n"
	d := Must(ReadText(Gzipped(content), data.Options{Label: "5"}))
	Same(t, d.Summary, []any{Shape(d), ValuesOf(d)[100_000]}, "[100001x4 label=x [1 2 3 4]]")
}

func TestSparseRowsAreCountedBeforeTheyAreExpanded(t *testing.T) {
	header := Lines("@relation r", 20_000, func(j int) string { return fmt.Sprintf("@attribute a%d real", j) })
	refusedEarly(t, header+"@data\n"+strings.Repeat("{0 1}\n", 100_000), "100000 sparse rows of 20000 attributes")
}

func TestBudget(t *testing.T) {
	var budget limit.Budget
	Check(t, budget.Take(1000, 8))
	if memory.Budget(0) < 1<<49 {
		Refused(t, budget.Take(1<<40, 1<<40), "more memory")
	}
}
