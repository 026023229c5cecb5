package sktime_test

import (
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

const series = "# from UCR\n@problemName X\n@univariate true\n@classLabel true 1 2\n@data\n1.5,2,3:1\n4,?,6.5:2\n"

func TestSeries(t *testing.T) {
	d := Must(ReadText(series, data.Options{}))
	Same(t, d.Summary, []any{d.Labels, ValuesOf(d)}, "[[1 2] [[1.5 2 3] [4 NaN 6.5]]]")
	for row, want := range map[string]string{
		"1,2:1": "!line 8|2 values", "1,2,3": "!cut short", "1,2,3:4,5,6:1": "!dimensions", "1,2,3:3": "!declared",
		"1,x,3:1": "!line 8, column 2",
	} {
		Expect(t, WriteFile(t, series+row), data.Options{}, want)
	}
	Expect(t, WriteFile(t, "@classLabel false\n@data\n1.5,2\n"), data.Options{Unlabelled: true}, "1x2")
}

func FuzzSeries(f *testing.F) { Fuzz(f, "none", series) }
