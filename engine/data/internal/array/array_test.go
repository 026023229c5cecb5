package array_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func TestArrays(t *testing.T) {
	want := dataset.NewMatrix[float64](6, 4)
	for i, row := range want {
		for j := range row {
			row[j] = float64(i) + float64(j)/4
		}
	}
	for _, c := range []struct{ file, labels, shape string }{
		{"x.npy", "codes.npy", "6x4 label=-1"},
		{"x_fortran.npy", "words.npy", "6x4 label=bénin"},
		{"x_half.npy", "plain.mat", "6x4 label=-1"},
		{"plain.npz", "", "6x4 label=-1"},
		{"axis.npz", "", "6x4 axis=1000 label=bénin"},
		{"plain.mat", "", "6x4 label=-1"},
		{"columns.mat", "", "6x4 axis=1000 label=bénin"},
		{"struct.mat", "", "6x4 label=bénin"},
		{"sparse.mat", "", "6x4 label=1"},
	} {
		t.Run(c.file, func(t *testing.T) {
			var o data.Options
			if c.labels != "" {
				o.LabelsFile = Fixture(c.labels)
			}
			d, err := data.Read(Fixture(c.file), o)
			Check(t, err)
			_, of := d.Classes()
			Same(t, d.Summary, []any{Shape(d), ValuesOf(d), of}, []any{c.shape, want, "[0 0 0 1 1 1]"})
			whole := string(Must(os.ReadFile(Fixture(c.file))))
			Same(t, "gzip", ValuesOf(Must(ReadText(Gzipped(whole), o))), want)
			_, err = ReadText(whole[:len(whole)-9], o)
			Refused(t, err, "cut short")
		})
	}
	Expect(t, Fixture("split.npz"), data.Options{}, `!"X_train" (6 × 4)|--sheet`)
	Expect(t, Fixture("split.npz"), data.Options{Sheet: "X_train"}, "6x4 label=-1")
	Expect(t, Fixture("x.npy"), data.Options{LabelsFile: Fixture("pickled.npy")}, "!pickled")
	plain := string(Must(os.ReadFile(Fixture("x.npy"))))
	huge := strings.Replace(plain, "(6, 4), }            ", "(6000000, 4000000), }", 1)
	Expect(t, WriteFile(t, huge), data.Options{}, "!limit")
	infinite := plain[:len(plain)-2] + "\xf0\x7f"
	Expect(t, WriteFile(t, infinite), data.Options{Unlabelled: true}, "!row 6, column 4|infinite")
}

func npyHeader(dtype string, rows, cols int) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }\n", dtype, rows, cols)
	return append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header))), header...)
}

// npy writes a matrix of float64.
func npy(rows, cols int, at func(i, j int) float64) string {
	content := npyHeader("<f8", rows, cols)
	for k := range rows * cols {
		content = Must(binary.Append(content, binary.LittleEndian, at(k/cols, k%cols)))
	}
	return string(content)
}

func TestLargeFloat32ArraysAreReadAsTheyAre(t *testing.T) {
	const rows, cols = 1100, 4000
	values := make([]float32, rows*cols)
	for k := range values {
		values[k] = float32(Noise(k/cols, k%cols))
	}
	for mark, order := range map[string]binary.ByteOrder{"<f4": binary.LittleEndian, ">f4": binary.BigEndian} {
		whole := string(Must(binary.Append(npyHeader(mark, rows, cols), order, values)))
		d := Must(data.Read(WriteFile(t, whole), data.Options{Unlabelled: true, Layout: "rows"}))
		if got, _ := d.X.(dataset.Matrix[float32]); !slices.Equal(slices.Concat(got...), values) {
			t.Errorf("%s: the values differ: %s", mark, d.Summary)
		}
		Expect(t, WriteFile(t, whole[:len(whole)-1]), data.Options{Unlabelled: true}, "!cut short")
	}
}

func TestAnAxisInTheMatrix(t *testing.T) {
	belowAxis := func(i, j int) float64 {
		if i == 0 {
			return 400 + 2*float64(j)
		}
		return float64((j-20)*(j-20)) + Noise(i, j)/10
	}
	inRows := WriteFile(t, npy(5, 40, belowAxis))
	inColumns := WriteFile(t, npy(40, 5, func(i, j int) float64 { return belowAxis(j, i) }))
	for _, file := range []string{inRows, inColumns} {
		Expect(t, file, data.Options{Unlabelled: true}, "4x40 axis=400")
		Expect(t, file, data.Options{LabelsFile: WriteFile(t, "a\na\nb\nb\n")}, "4x40 axis=400 label=a")
	}
	Expect(t, inRows, data.Options{Unlabelled: true, Header: "no"}, "5x40")
}
