package data

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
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
			var o Options
			if c.labels != "" {
				o.LabelsFile = fixture(c.labels)
			}
			d, err := Read(fixture(c.file), o)
			check(t, err)
			_, of := d.Classes()
			same(t, d.Summary, []any{shape(d), valuesOf(d), of}, []any{c.shape, want, "[0 0 0 1 1 1]"})
			whole := string(must(os.ReadFile(fixture(c.file))))
			same(t, "gzip", valuesOf(must(readText(gzipped(whole), o))), want)
			_, err = readText(whole[:len(whole)-9], o)
			refused(t, err, "cut short")
		})
	}
	expect(t, fixture("split.npz"), Options{}, `!"X_train" (6 × 4)|--sheet`)
	expect(t, fixture("split.npz"), Options{Sheet: "X_train"}, "6x4 label=-1")
	expect(t, fixture("x.npy"), Options{LabelsFile: fixture("pickled.npy")}, "!pickled")
	huge := strings.Replace(string(must(os.ReadFile(fixture("x.npy")))), "(6, 4), }            ", "(6000000, 4000000), }", 1)
	expect(t, writeFile(t, huge), Options{}, "!limit")
	infinite := string(must(os.ReadFile(fixture("x.npy"))))
	expect(t, writeFile(t, infinite[:len(infinite)-2]+"\xf0\x7f"), Options{Unlabelled: true}, "!row 6, column 4|infinite")
}

func TestARFF(t *testing.T) {
	const header = "% c\n@RELATION r\n@attribute 'a b' REAL\n@attribute flag {0,1}\n@attribute note string\n@attribute kind {x, 'y, z'}\n@data\n"
	d := must(readText(header+"1.5,1,'it\\'s',x % c\n?, 0, q, 'y, z'\n{0 2, 3 'y, z'}\n{1 1}\n", Options{}))
	same(t, d.Summary, []any{d.Features, valuesOf(d), d.Labels}, "[[a b flag] [[1.5 1] [NaN 0] [2 0] [0 1]] [x y, z y, z x]]")
	for row, want := range map[string]string{"1,1,q,w": "!line 8|declared", "1,1": "!line 8 is cut short", "{9 1}": "!index", "{0 1": "!cut short"} {
		expect(t, writeFile(t, header+row), Options{}, want)
	}
}

func TestWorkbook(t *testing.T) {
	table := sheet{"Data", [][]any{{"Study"}, {}, {nil, "id", "measured", "a", "b", "ill"}}}
	for i := range 40 {
		table.rows = append(table.rows, []any{nil, i + 500, time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC), noise(i, 0), noise(i, 1), i%2 == 0})
	}
	table.rows[5][4] = nil
	notes := sheet{"Notes", [][]any{{"version", 2}}}
	d := must(readText(workbookOf(notes, table), Options{}))
	same(t, d.Summary, []any{shape(d), d.Labels[39], valuesOf(d)[2], d.Place(2)},
		[]any{"40x2 label=TRUE id=500", "FALSE", fmt.Sprint("[", noise(2, 0), " NaN]"), "standard input, row 6 (id 502)"})
	two := writeFile(t, workbookOf(table, sheet{"Test", table.rows[:8]}))
	expect(t, two, Options{}, `!"Data", "Test"|--sheet`)
	expect(t, two, Options{Sheet: "test"}, "5x2 label=TRUE id=500")
	sideways := sheet{"S", [][]any{{"nm", "a", "a", "b", "b"}, {400, 1, 2, 3, 4}, {402, 2, 3, 4, 5}, {404, 1, 1, 2, 2}}}
	expect(t, writeFile(t, workbookOf(sideways)), Options{}, "4x3 axis=400 label=a")
}

func TestMzML(t *testing.T) {
	profiles := mzMLOf(mzSpectrumXML("one", 1, false, []float64{100, 101, 102, 103, 104}, []float32{0, 1, 2, 3, 4}),
		mzSpectrumXML("fragment", 2, true, []float64{50}, []float32{1}),
		mzSpectrumXML("two", 1, false, []float64{100, 102, 104}, []float32{8, 4, 8}))
	d := must(readText(profiles, Options{Unlabelled: true}))
	same(t, d.Summary, []any{d.IDs, d.Axis, valuesOf(d)}, "[[one two] [100 101 102 103 104] [[0 1 2 3 4] [8 6 4 6 8]]]")
	refused(t, errors.New(d.Summary), "above MS level 1")

	peaks := mzMLOf(mzSpectrumXML("one", 1, true, []float64{99.99, 100.02, 100.3}, []float32{1, 2, 5}))
	same(t, "binned", valuesOf(must(readText(peaks, Options{Unlabelled: true}))), "[[3 0 0 5]]")
	same(t, "the model's bins", valuesOf(must(readText(peaks, Options{Unlabelled: true, Axis: []float64{99.9, 100, 100.1}}))), "[[0 3 0]]")
	expect(t, writeFile(t, strings.Replace(peaks, `Length="3"`, `Length="2"`, 1)), Options{}, "!2 values declared")
	expect(t, writeFile(t, strings.Replace(peaks, "MS:1000574", "MS:1002312", 1)), Options{}, "!Numpress")
	far := mzSpectrumXML("far", 1, true, []float64{1, 2e5}, []float32{1, 1})
	expect(t, writeFile(t, mzMLOf(strings.Repeat(far, 500))), Options{Unlabelled: true}, "!nearly empty")
	expect(t, writeFile(t, profiles[:len(profiles)-40]), Options{}, "!EOF")
}

// ramp is a spectrum whose value is its position, which interpolation keeps.
func ramp(start, step float64, n int) string {
	return lines("", n, func(i int) string { x := start + step*float64(i); return fmt.Sprint(x, "\t", x) })
}

func TestFolder(t *testing.T) {
	dir := writeFiles(t, "oil/1.txt", ramp(100, 1, 41), "oil/2.dpt", ramp(140, -2, 21), "wax/1.csv.gz", gzipped("x\ty\n"+ramp(100.5, 2, 21)),
		"README.txt", "hello", "wax/.DS_Store", "\x00", "wax/plot.png", "", "log.txt", "done")
	d := must(Read(dir, Options{}))
	same(t, d.Summary, []any{shape(d), d.Labels, valuesOf(d)[1], valuesOf(d)[2], d.Place(2), len(d.Files)},
		[]any{"3x40 axis=101 label=oil id=oil/1.txt", "[oil oil wax]", d.Axis, d.Axis, filepath.Join(dir, "wax", "1.csv.gz"), 4})
	same(t, "the model's axis", valuesOf(must(Read(dir, Options{Axis: []float64{110, 120.25}})))[2], "[110 120.25]")

	one := ramp(100, 1, 40)
	flat := writeFiles(t, "a.txt", one, "b.txt", one, "c.txt", one, "sheet.csv", "file,class,group\nc,y,2\nB.txt,x,1\na.txt,x,1\n")
	expect(t, flat, Options{}, "!sheet.csv|--labels")
	expect(t, flat, Options{Ignore: []string{"*.csv"}}, "!subfolder|--labels")
	expect(t, flat, Options{LabelsFile: filepath.Join(flat, "sheet.csv")}, "3x40 axis=100 label=x id=a.txt group=1")
	expect(t, flat, Options{LabelsFile: writeFile(t, "x\nx\ny\n"), Ignore: []string{"*.csv"}}, "!names of the files")
	expect(t, writeFiles(t, "ill/p1/a.txt", one, "well/p2/a.txt", one), Options{}, "2x40 axis=100 label=ill id=ill/p1/a.txt group=ill/p1")
	split := writeFiles(t, "test/ill/a.txt", one, "train/ill/a.txt", one, "train/well/a.txt", one)
	expect(t, split, Options{}, "!--label 1 or --label 2")
	expect(t, split, Options{Label: "2"}, "3x40 axis=100 label=ill id=test/ill/a.txt")
	expect(t, writeFiles(t, "a/1.txt", one, "a/2.txt", one, "b/cut.txt", ramp(100, 1, 9)), Options{}, "!cut.txt runs from 100 to 108")
	expect(t, writeFiles(t, "a/1.txt", one, "b/twice.txt", one+one), Options{}, "!twice.txt|turns back")
	expect(t, writeFiles(t, "a/1.txt", one, "A /1.txt", one), Options{}, "!--label-case")
}

func TestSharedFiles(t *testing.T) {
	shared := testenv.Shared(t)
	path := func(name string) string { return filepath.Join(shared, "data", name) }
	free := Options{Unlabelled: true}
	for _, c := range []struct {
		file string
		o    Options
		want string
	}{
		{"arcene.csv", Options{}, "200 10000 [88 112]"},
		{"mayonnaise_nir.csv", Options{}, "162 351 [42 24 24 24 24 24]"},
		{"as-saved/breast-cancer-wisconsin.csv", Options{}, "699 9 [458 241]"},
		{"as-saved/biopsy.csv", Options{}, "699 9 [458 241]"},
		{"as-saved/segmentation.data", Options{}, "210 19 [30 30 30 30 30 30 30]"},
		{"as-saved/vins.csv", Options{}, "21 29 [6 4 11]"},
		{"as-saved/FTIR_Spectra_instant_coffee.csv", Options{}, "56 286 [29 27]"},
		{"as-saved/nir_data.csv", Options{Label: "SP1"}, "48 1557 [24 24]"},
		{"as-saved/ST001047.xlsx", Options{}, "140 149 [40 43 40 17]"},
		{"as-saved/diabetes.arff", Options{}, "768 8 [500 268]"},
		{"as-saved/colon.mat", Options{}, "62 2000 [40 22]"},
		{"as-saved/features.npy", Options{LabelsFile: path("as-saved/target.npy")}, "122 1456 [90 32]"},
		{"as-saved/peach_juice.dpt", free, "1 1816 []"},
		{"as-saved/nir_raw.csv", free, "1 1557 []"},
		{"as-saved/example.mzML.gz", free, "11 8288 []"},
	} {
		d, err := Read(path(c.file), c.o)
		check(t, err)
		same(t, c.file, census(d), c.want)
	}
	expect(t, path("as-saved/nir_data.csv"), Options{}, "!--label SP1")
	for source, clean := range map[string]string{"example:wbc": "wbc_683.csv", "example:pima": "pima.csv", path("as-saved/FTIR_Spectra_instant_coffee.csv"): "coffee_ftir.csv"} {
		same(t, source, valuesOf(must(Read(source, Options{}))), valuesOf(must(Read(path(clean), Options{}))))
	}
}

// census gives the samples, the features and the size of each class.
func census(d *Dataset) string {
	names, of := d.Classes()
	counts := make([]int, len(names))
	for _, k := range of {
		counts[k]++
	}
	rows, cols := d.X.Dims()
	return fmt.Sprint(rows, cols, counts)
}
