package arff_test

import (
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

func TestARFF(t *testing.T) {
	const header = "% c\n@RELATION r\n@attribute 'a b' REAL\n@attribute flag {0,1}\n" +
		"@attribute note string\n@attribute kind {x, 'y, z'}\n@data\n"
	d := Must(ReadText(header+"1.5,1,'it\\'s',x % c\n?, 0, q, 'y, z'\n{0 2, 3 'y, z'}\n{1 1}\n", data.Options{}))
	Same(t, d.Summary, []any{d.Features, ValuesOf(d), d.Labels},
		"[[a b flag] [[1.5 1] [NaN 0] [2 0] [0 1]] [x y, z y, z x]]")
	for row, want := range map[string]string{
		"1,1,q,w": "!line 8|declared", "1,1": "!line 8 is cut short", "{9 1}": "!index", "{0 1": "!cut short",
	} {
		Expect(t, WriteFile(t, header+row), data.Options{}, want)
	}
}

func TestADateIsNoMeasurement(t *testing.T) {
	const content = "@relation r\n@attribute year date yyyy\n@attribute a numeric\n@attribute class {x,y}\n@data\n" +
		"1999,0.1,x\n2004,0.3,y\n2004,0.2,x\n"
	Same(t, "values", ValuesOf(Must(ReadText(content, data.Options{}))), "[[0.1] [0.3] [0.2]]")
}

func FuzzARFF(f *testing.F) {
	Fuzz(f, "none", "@relation r\n@attribute 'a' real\n@attribute b string\n@attribute c {x,'y z'}\n"+
		"@data\n1,'q\\'',x\n{0 2,2 'y z'}\n")
}
