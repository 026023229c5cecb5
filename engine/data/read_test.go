package data_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/data/internal/readtest"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// census gives the samples, the features and the size of each class.
func census(d *data.Dataset) string {
	names, of := d.Classes()
	counts := make([]int, len(names))
	for _, k := range of {
		counts[k]++
	}
	rows, cols := d.X.Dims()
	return fmt.Sprint(rows, cols, counts)
}

func TestExamples(t *testing.T) {
	for _, e := range []struct{ name, census, credit string }{
		{"wbc", "683 9 [444 239]", "Wolberg and Mangasarian"},
		{"pima", "768 8 [500 268]", "Smith et al. 1988"},
		{"segmentation", "2310 19 [330 330 330 330 330 330 330]", "UMass Vision Group, Brodley"},
		{"spectra", "100 3696 [50 50]", "synthetic, not measured data"},
	} {
		d := Must(data.Read("example:"+e.name, data.Options{}))
		Same(t, e.name, census(d), e.census)
		Refused(t, errors.New(d.Summary), e.credit)
	}
	Expect(t, "example:iris", data.Options{}, "!wbc, pima, segmentation, spectra")
}

func TestSpectraDependOnTheSeedAlone(t *testing.T) {
	want := ValuesOf(data.Spectra(7, 500, 3, 1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	Same(t, "other cores", ValuesOf(data.Spectra(7, 500, 3, 1)), want)
	otherSeed := ValuesOf(data.Spectra(7, 500, 3, 2))
	if slices.Equal(otherSeed[0], want[0]) || slices.Equal(want[0], want[3]) || slices.Min(want[0]) <= 0 {
		t.Error("spectra must be positive, and differ by seed and by sample")
	}
}

func TestSharedFiles(t *testing.T) {
	shared := testenv.Shared(t)
	path := func(name string) string { return filepath.Join(shared, "data", name) }
	free := data.Options{Unlabelled: true}
	for _, c := range []struct {
		file string
		o    data.Options
		want string
	}{
		{"arcene.csv", data.Options{}, "200 10000 [88 112]"},
		{"mayonnaise_nir.csv", data.Options{}, "162 351 [42 24 24 24 24 24]"},
		{"as-saved/breast-cancer-wisconsin.csv", data.Options{}, "699 9 [458 241]"},
		{"as-saved/biopsy.csv", data.Options{}, "699 9 [458 241]"},
		{"as-saved/segmentation.data", data.Options{}, "210 19 [30 30 30 30 30 30 30]"},
		{"as-saved/vins.csv", data.Options{}, "21 29 [6 4 11]"},
		{"as-saved/FTIR_Spectra_instant_coffee.csv", data.Options{}, "56 286 [29 27]"},
		{"as-saved/nir_data.csv", data.Options{Label: "SP1"}, "48 1557 [24 24]"},
		{"as-saved/ST001047.xlsx", data.Options{}, "140 149 [40 43 40 17]"},
		{"as-saved/diabetes.arff", data.Options{}, "768 8 [500 268]"},
		{"as-saved/colon.mat", data.Options{}, "62 2000 [40 22]"},
		{"as-saved/features.npy", data.Options{LabelsFile: path("as-saved/target.npy")}, "122 1456 [90 32]"},
		{"as-saved/peach_juice.dpt", free, "1 1816 []"},
		{"as-saved/nir_raw.csv", free, "1 1557 []"},
		{"as-saved/example.mzML.gz", free, "11 8288 []"},
	} {
		d, err := data.Read(path(c.file), c.o)
		Check(t, err)
		Same(t, c.file, census(d), c.want)
	}
	Expect(t, path("as-saved/nir_data.csv"), data.Options{}, "!--label SP1")
	for source, clean := range map[string]string{
		"example:wbc":  "wbc_683.csv",
		"example:pima": "pima.csv",
		path("as-saved/FTIR_Spectra_instant_coffee.csv"): "coffee_ftir.csv",
	} {
		Same(t, source, ValuesOf(Must(data.Read(source, data.Options{}))),
			ValuesOf(Must(data.Read(path(clean), data.Options{}))))
	}
}

func TestOptionsAreSpelledByTheCaller(t *testing.T) {
	const content = "a,b,class\n1,2,x\n3,4,y\n"
	o := data.Options{Ignore: []string{"a"}}
	Refused(t, errors.New(Must(ReadText(content, o)).Summary), `left out "a" (Ignore)`)
	o.Spell = strings.ToUpper
	Refused(t, errors.New(Must(ReadText(content, o)).Summary), `left out "a" (IGNORE)`)
	_, err := ReadText(content, data.Options{Label: "kind"})
	Same(t, "error", err, `standard input: Label kind: there is no such column among "a", "b", "class"`)
}

func TestWrongOptionsCarryTheirName(t *testing.T) {
	for setting, o := range map[string]data.Options{
		"layout": {Layout: "diagonal"}, "label-case": {LabelCase: "upper"}, "axis": {Axis: []float64{}},
	} {
		_, err := data.Read("example:wbc", o)
		mistake, _ := errors.AsType[usage.Error](err)
		Same(t, "setting", mistake.Setting, setting)
	}
	Refused(t, data.Stream("example:wbc", data.Options{}, nil), "nil")
}

func TestFormatsThatAreNotReadAreNamed(t *testing.T) {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	Must(archive.Create("a.csv"))
	Check(t, archive.Close())
	for content, words := range map[string]string{
		zipped.String():                  "unpack it first",
		"MATLAB 7.3 MAT-file":            "'-v7'",
		"\xd0\xcf\x11\xe0":               "old .xls",
		`<?xml version="1.0"?><mzData/>`: "neither mzML",
		"\x89HDF\r\n":                    "HDF5",
		Gzipped("X\n\x00\x00\x00\x03"):   "R's own",
		"\x00\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00X\x0012345678": "level 4",
		strings.Repeat("\x93\x02a\xf1", 100):       "a binary file",
		strings.Repeat("1\x00,\x002\x00\n\x00", 9): "--encoding utf-16le",
		"##TITLE=a\n##XYDATA=(X++(Y..Y))\n":        "JCAMP-DX",
	} {
		_, err := ReadText(content, data.Options{})
		Refused(t, err, words)
	}
	Expect(t, WriteFiles(t, "a/juice.sp", "PEPE2D "), data.Options{}, "!juice.sp|PerkinElmer")
}
