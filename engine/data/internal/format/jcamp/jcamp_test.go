package jcamp_test

import (
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

const pairs = "##TITLE=t\n##JCAMP-DX=4.24 $$ a comment\n##XFACTOR=2\n##Y_FACTOR= 0.5\n##NPOINTS=3\n" +
	"##XYPOINTS=(XY..XY)\n502,10; 501,20\n500, 30\n##END=\n"

func TestPairs(t *testing.T) {
	free := data.Options{Unlabelled: true}
	d := Must(ReadText(pairs, free))
	Same(t, d.Summary, []any{d.Axis, ValuesOf(d)}, "[[1000 1002 1004] [[15 10 5]]]")
	replace := func(old, with string) string { return WriteFile(t, strings.Replace(pairs, old, with, 1)) }
	Expect(t, replace("XYPOINTS", "PEAK TABLE"), free, "1x41 axis=1000 id=file")
	Expect(t, replace("500, 30\n", ""), free, "!NPOINTS is 3")
	Expect(t, replace("30", "3O"), free, "!line 8|3O")
	Expect(t, replace("(XY..XY)", "(X++(Y..Y))"), free, "!JCAMP-DX|X++")
	Expect(t, WriteFile(t, pairs+pairs), free, "!several spectra")
	Expect(t, WriteFiles(t, "a/1.jdx", pairs, "b/1.jdx", pairs, "b/1.txt", "1000 1\n1002 2\n1004 3\n"), data.Options{},
		"2x3 axis=1000 label=a id=a/1.jdx")
}

func FuzzJCAMP(f *testing.F) {
	Fuzz(f, "none", pairs, strings.Replace(pairs, "XYPOINTS", "PEAK TABLE", 1))
}
