package data

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// checkRead holds any reading that succeeds to the promises of Dataset.
func checkRead(t *testing.T, content []byte, o Options) {
	o.Stdin = bytes.NewReader(content)
	d, err := Read("-", o)
	if err != nil {
		return
	}
	rows, cols := d.X.Dims()
	if rows == 0 || cols == 0 || d.Labels == nil && !o.Unlabelled || strings.Contains(d.Summary, "\n") {
		t.Fatalf("%d × %d, labels %v: %s", rows, cols, d.Labels, d.Summary)
	}
	for _, perSample := range [][]string{d.Labels, d.IDs, d.Groups} {
		if perSample != nil && len(perSample) != rows {
			t.Fatalf("%d entries for %d samples", len(perSample), rows)
		}
	}
	if d.Features != nil && len(d.Features) != cols || d.Axis != nil && (len(d.Axis) != cols || !slices.IsSorted(d.Axis) || turns(d.Axis) > 0) {
		t.Fatalf("features %v and axis %v for %d columns", d.Features, d.Axis, cols)
	}
	for i, row := range valuesOf(d) {
		if slices.ContainsFunc(row, func(v float64) bool { return math.IsInf(v, 0) }) || !o.Unlabelled && d.Labels[i] == "" {
			t.Fatalf("%s: %v", d.Place(i), row)
		}
	}
	_, _ = d.Align(o.Features, o.Axis, o.modelWidth())
}

// fuzzOptions picks flags and a model's hints by bits.
func fuzzOptions(bits uint8) Options {
	o := []Options{{}, {Label: "2"}, {Ignore: []string{"1"}, Keep: []string{"2-3"}}, {Count: 3}, {Features: []string{"a", "b"}, LabelName: "class"},
		{Axis: []float64{400, 402, 404}}, {Layout: "columns"}, {Layout: "rows", Header: "no"}, {Header: "yes", Decimal: "comma"},
		{Group: "1", ID: "2", LabelCase: "merge"}}[int(bits>>1)%10]
	o.Unlabelled = bits&1 == 1
	return o
}

func fuzzReader(f *testing.F, pattern string, seeds ...string) {
	for _, path := range must(filepath.Glob(fixture(pattern))) {
		seeds = append(seeds, string(must(os.ReadFile(path))))
	}
	for _, seed := range seeds {
		for bits := range 20 {
			f.Add([]byte(seed), uint8(bits))
		}
	}
	f.Fuzz(func(t *testing.T, content []byte, bits uint8) { checkRead(t, content, fuzzOptions(bits)) })
}

func FuzzText(f *testing.F) {
	fuzzReader(f, "none",
		"# note\nid,a,b,class\n\"s,1\",1.5,?,x\ns2,2e3,3,x\ns3,4,5,y\nTotal,1,2,\n",
		"sep=;\r\na;b\r\n\"x\";1,5;2\r\n\"y\";1.234,5;3\r\n",
		"no:,1,2,3,4\nnm,a,a,b,b\n404,1,2,3,4\n402,2,3,4,5\n400,5,6,7,8\n",
		"TITLE x\nnm y\n400 1\n402 2\n404 3\nend\n", "X400\tX402\tX404\tg\n1\t2\t3\t1\n1\t2\t3\t2\n", "1\n2\n3\n")
}

func FuzzARFF(f *testing.F) {
	fuzzReader(f, "none", "@relation r\n@attribute 'a' real\n@attribute b string\n@attribute c {x,'y z'}\n@data\n1,'q\\'',x\n{0 2,2 'y z'}\n")
}

func FuzzNumPy(f *testing.F) { fuzzReader(f, "*.np?") }

func FuzzMAT(f *testing.F) { fuzzReader(f, "*.mat") }

func FuzzMzML(f *testing.F) {
	x, y := []float64{400, 402, 404}, []float32{1, 2, 3}
	fuzzReader(f, "none", mzMLOf(mzSpectrumXML("a", 1, true, x, y)),
		mzMLOf(mzSpectrumXML("a", 1, false, x, y), mzSpectrumXML("b", 1, false, []float64{400, 401, 404}, y)))
}

func FuzzSampleSheet(f *testing.F) {
	for _, seed := range []string{"x\ny\nx\n", "id,class,group\ns3,x,1\ns1,y,1\ns2,x,2\n", "\"x\"\n\"1\" \"a\"\n\"2\" \"a\"\n\"3\" \"b\"\n"} {
		f.Add([]byte(seed), uint8(0))
	}
	path := writeFile(f, "")
	f.Fuzz(func(t *testing.T, content []byte, bits uint8) {
		check(t, os.WriteFile(path, content, 0o600))
		o := fuzzOptions(bits)
		o.LabelsFile = path
		checkRead(t, []byte("id,a,b\ns1,1.5,2\ns2,3,4\ns3,5,1\n"), o)
	})
}
