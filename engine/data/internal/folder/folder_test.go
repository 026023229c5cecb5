package folder_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/folder"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
)

// ramp is a spectrum whose value is its position, which interpolation keeps.
func ramp(start, step float64, n int) string {
	return Lines("", n, func(i int) string { x := start + step*float64(i); return fmt.Sprint(x, "\t", x) })
}

func TestFolder(t *testing.T) {
	dir := WriteFiles(t, "oil/1.txt", ramp(100, 1, 41), "oil/2.dpt", ramp(140, -2, 21),
		"wax/1.csv.gz", Gzipped("x\ty\n"+ramp(100.5, 2, 21)),
		"README.txt", "hello", "wax/.DS_Store", "\x00", "wax/plot.png", "", "log.txt", "done")
	d := Must(data.Read(dir, data.Options{}))
	Same(t, d.Summary, []any{Shape(d), d.Labels, ValuesOf(d)[1], ValuesOf(d)[2], d.Place(2), len(d.Files)},
		[]any{"3x40 axis=101 label=oil id=oil/1.txt", "[oil oil wax]", d.Axis, d.Axis,
			filepath.Join(dir, "wax", "1.csv.gz"), 4})
	d = Must(data.Read(dir, data.Options{Axis: []float64{110, 120.25}}))
	Same(t, "the model's axis", ValuesOf(d)[2], "[110 120.25]")

	one := ramp(100, 1, 40)
	flat := WriteFiles(t, "a.txt", one, "b.txt", one, "c.txt", one,
		"sheet.csv", "file,class,group\nc,y,2\nB.txt,x,1\na.txt,x,1\n")
	Expect(t, flat, data.Options{}, "!sheet.csv|--labels")
	Expect(t, flat, data.Options{Ignore: []string{"*.csv"}}, "!subfolder|--labels")
	Expect(t, flat, data.Options{LabelsFile: filepath.Join(flat, "sheet.csv")}, "3x40 axis=100 label=x id=a.txt group=1")
	Expect(t, flat, data.Options{LabelsFile: WriteFile(t, "x\nx\ny\n"), Ignore: []string{"*.csv"}}, "!names of the files")
	Expect(t, WriteFiles(t, "ill/p1/a.txt", one, "well/p2/a.txt", one), data.Options{},
		"2x40 axis=100 label=ill id=ill/p1/a.txt group=ill/p1")
	split := WriteFiles(t, "test/ill/a.txt", one, "train/ill/a.txt", one, "train/well/a.txt", one)
	Expect(t, split, data.Options{}, "!--label 1 or --label 2")
	Expect(t, split, data.Options{Label: "2"}, "3x40 axis=100 label=ill id=test/ill/a.txt")
	Expect(t, WriteFiles(t, "a/1.txt", one, "a/2.txt", one, "b/cut.txt", ramp(100, 1, 9)), data.Options{},
		"!cut.txt runs from 100 to 108")
	Expect(t, WriteFiles(t, "a/1.txt", one, "b/twice.txt", one+one), data.Options{}, "!twice.txt|turns back")
	if runtime.GOOS != "windows" { // whose folders can't end in a space
		Expect(t, WriteFiles(t, "a/1.txt", one, "A /1.txt", one), data.Options{}, "!--label-case")
	}
}

func TestAFormatsPanicBecomesAnError(t *testing.T) {
	broken := format.Format{
		Matches:    func(*format.File) bool { panic("a bug") },
		Extensions: []string{"txt"},
	}
	_, err := folder.Read(WriteFiles(t, "a.txt", "", "b/c.txt", ""), format.Formats{broken}, option.Options{})
	Refused(t, err, "a bug")
}
