package readtest

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
)

// Fuzz reads seeds, and the fixtures that match a pattern, under all sorts of options.
func Fuzz(f *testing.F, pattern string, seeds ...string) {
	for _, path := range Must(filepath.Glob(Fixture(pattern))) {
		seeds = append(seeds, string(Must(os.ReadFile(path))))
	}
	for _, seed := range seeds {
		for bits := range 24 {
			f.Add([]byte(seed), uint8(bits))
		}
	}
	f.Fuzz(func(t *testing.T, content []byte, bits uint8) { CheckRead(t, content, FuzzOptions(bits)) })
}

// FuzzOptions picks options and a model's hints by bits.
func FuzzOptions(bits uint8) data.Options {
	all := []data.Options{
		{}, {Label: "2"}, {Ignore: []string{"1"}, Keep: []string{"2-3"}}, {Count: 3},
		{Features: []string{"a", "b"}, LabelName: "class"}, {Axis: []float64{400, 402, 404}},
		{Layout: "columns"}, {Layout: "rows", Header: "no"}, {Header: "yes", Decimal: "comma"},
		{Group: "1", ID: "2", LabelCase: "merge"}, {AxisColumn: "2"}, {AxisColumn: "3", ValueColumn: "1"},
	}
	o := all[int(bits>>1)%len(all)]
	o.Unlabelled = bits&1 == 1
	return o
}

// CheckRead holds any reading that succeeds to the promises of Dataset.
func CheckRead(t *testing.T, content []byte, o data.Options) {
	o.Stdin = bytes.NewReader(content)
	d, err := data.Read("-", o)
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
	if err := d.Check(); err != nil {
		t.Fatal(err)
	}
	axisFits := d.Axis == nil || len(d.Axis) == cols && slices.IsSorted(d.Axis) && seq.IsOrdered(d.Axis)
	if d.Features != nil && len(d.Features) != cols || !axisFits {
		t.Fatalf("features %v and axis %v for %d columns", d.Features, d.Axis, cols)
	}
	for i, row := range ValuesOf(d) {
		infinite := slices.ContainsFunc(row, func(v float64) bool { return math.IsInf(v, 0) })
		if infinite && !option.Options(o).Predicting() || !o.Unlabelled && d.Labels[i] == "" {
			t.Fatalf("%s: %v", d.Place(i), row)
		}
	}
	_, _ = d.Align(o.Features, o.Axis, max(o.Count, len(o.Features), len(o.Axis)))
}
