package text

import (
	"errors"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/table"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

func TestAParsersPanicBecomesAnError(t *testing.T) {
	r, err := NewReader(strings.NewReader("1\n2\n"), "")
	if err != nil {
		t.Fatal(err)
	}
	slotThatIsNotThere := &table.Plan{Notation: lexicon.Plain, Fields: []table.Field{{Number: 5, Text: table.NoSlot}}}
	err = r.eachBatch(slotThatIsNotThere, func(*table.Batch) error { return nil })
	if _, ok := errors.AsType[*parallel.Panic](err); !ok {
		t.Errorf("got %v, want a panic as an error", err)
	}
}
