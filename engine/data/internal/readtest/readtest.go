// Package readtest serves the tests of the readers, which go through data.Read as users do.
package readtest

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Fixture gives the path of a file in testdata/data.
func Fixture(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(here, "..", "..", "..", "..", "..", "testdata", "data", name)
}

// Must gives a value, or panics.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Check ends a test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ReadText reads content as standard input.
func ReadText(content string, o data.Options) (*data.Dataset, error) {
	o.Stdin = strings.NewReader(content)
	return data.Read("-", o)
}

// ValuesOf copies the values of a dataset.
func ValuesOf(d *data.Dataset) [][]float64 {
	m := dataset.NewMatrix[float64](d.X.Dims())
	for i, row := range m {
		d.X.Row(row, i)
	}
	return m
}

// Same compares two values as they print.
func Same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s:\n got %.400s\nwant %.400s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// Refused expects an error with some words in it. data.Options are spelled as the command's flags.
func Refused(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(usage.Spell(asFlag, err), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}

// Shape sums a reading up: samples, features, first position, label, first id and group.
func Shape(d *data.Dataset) string {
	rows, cols := d.X.Dims()
	text := fmt.Sprintf("%dx%d", rows, cols)
	if d.Axis != nil {
		text += fmt.Sprintf(" axis=%g", d.Axis[0])
	}
	for k, list := range [][]string{d.Labels, d.IDs, d.Groups} {
		if list != nil {
			text += " " + []string{"label", "id", "group"}[k] + "=" + list[0]
		}
	}
	return text
}

// Expect checks a shape, or the words of an error if want starts with "!".
func Expect(t *testing.T, source string, o data.Options, want string) {
	t.Helper()
	d, err := data.Read(source, o)
	if words, ok := strings.CutPrefix(want, "!"); ok {
		if err == nil {
			t.Log(d.Summary)
		}
		Refused(t, err, strings.Split(words, "|")...)
		return
	}
	Check(t, err)
	Same(t, d.Summary, Shape(d), want)
}

func asFlag(setting string) string { return "--" + setting }

// ExpectSpectra checks the units, the axis and the values in a content, or the words of an error after a "!".
func ExpectSpectra(t *testing.T, content, want string) {
	t.Helper()
	d, err := ReadText(content, data.Options{Unlabelled: true})
	if words, ok := strings.CutPrefix(want, "!"); ok {
		Refused(t, err, strings.Split(words, "|")...)
		return
	}
	Check(t, err)
	Same(t, d.Summary, strings.TrimSpace(fmt.Sprintln(d.Units, d.Axis, ValuesOf(d))), want)
}

// RefusedIfCut expects an error wherever a content is cut, from a length on.
func RefusedIfCut(t *testing.T, content string, shortest int) {
	t.Helper()
	for length := shortest; length < len(content); length++ {
		if d, err := ReadText(content[:length], data.Options{Unlabelled: true}); err == nil {
			t.Fatalf("%d of %d bytes gave %s", length, len(content), d.Summary)
		}
	}
}
