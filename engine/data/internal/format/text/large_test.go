package text_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// wideCSV has rows of 1000 values, and ids with a line break, so that blocks end inside quotes.
func wideCSV(rows int, last string) string {
	header, rest := "id", strings.Repeat(",0.1", 998)
	for j := range 1000 {
		header += fmt.Sprintf(",f%d", j)
	}
	return Lines(header+",class", rows, func(i int) string {
		end := "7"
		if i == rows-1 {
			end = last
		}
		return fmt.Sprintf("\"s\n%d\",%d.5%s,%s,%d", i, i, rest, end, 2*i/rows)
	})
}

func TestLargeTables(t *testing.T) {
	const rows = 4600
	d := Must(ReadText(wideCSV(rows, "7"), data.Options{}))
	x, narrow := d.X.(data.Matrix[float32])
	if !narrow || len(x) != rows {
		t.Fatalf("got %T with %d rows", d.X, len(x))
	}
	for i, row := range x {
		line := dataset.OriginOf(d).Numbers[i]
		if row[0] != float32(i)+0.5 || row[1] != 0.1 || d.IDs[i] != fmt.Sprintf("s\n%d", i) || line != 2+2*i {
			t.Fatalf("%s: %v", d.Place(i), row[:2])
		}
	}
	for _, value := range []float64{1e-60, 1e60} {
		d := Must(ReadText(wideCSV(rows, fmt.Sprint(value)), data.Options{}))
		Same(t, "beyond float32", d.X.(data.Matrix[float64])[rows-1][999], value)
	}
	Same(t, "Float64", Must(ReadText(wideCSV(rows, "7"), data.Options{Float64: true})).X.(data.Matrix[float64])[9][1], 0.1)
}

func TestStreamEqualsRead(t *testing.T) {
	path := WriteFile(t, wideCSV(1800, "7"))
	whole := Must(data.Read(path, data.Options{}))
	var chunks []*data.Dataset
	Check(t, data.Stream(path, data.Options{}, func(d *data.Dataset) error { chunks = append(chunks, d); return nil }))
	want, at := ValuesOf(whole), 0
	for _, d := range chunks {
		for i, row := range ValuesOf(d) {
			Same(t, "row", []any{row[:3], d.Labels[i], d.Place(i)}, []any{want[at][:3], whole.Labels[at], whole.Place(at)})
			at++
		}
	}
	Same(t, "rows, chunked, summary", []any{at, len(chunks) > 2, chunks[len(chunks)-1].Summary},
		[]any{1800, true, whole.Summary})
	stop := errors.New("stop")
	Same(t, "the caller's error", data.Stream(path, data.Options{}, func(*data.Dataset) error { return stop }), stop)
	faulty := WriteFile(t, wideCSV(1800, "x"))
	Refused(t, data.Stream(faulty, data.Options{}, func(*data.Dataset) error { return nil }), "line 3600")
}

func BenchmarkReadCSV(b *testing.B) {
	d := data.Spectra(1500, 3696, 2, 0)
	for _, digits := range []int{6, -1} {
		var text []byte
		for i, row := range append([][]float64{d.Axis}, ValuesOf(d)...) {
			for _, v := range row {
				text = append(strconv.AppendFloat(text, v, 'g', digits, 64), ',')
			}
			text = append(text, []string{"class\n", "a\n", "b\n"}[min(i, 1+i%2)]...)
		}
		path := WriteFile(b, string(text))
		b.Run(fmt.Sprintf("digits=%d", digits), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				Must(data.Read(path, data.Options{}))
			}
		})
	}
}
