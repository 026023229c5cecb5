package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/export"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

// checkReadsBack compares a dataset with the table that was written of it.
func checkReadsBack(t *testing.T, want *data.Dataset, path string) {
	t.Helper()
	got, err := data.Read(path, data.Options{Unlabelled: true, Float64: true})
	if err != nil {
		t.Fatal(err)
	}
	rows, cols := want.X.Dims()
	if r, c := got.X.Dims(); r != rows || c != cols || !slices.Equal(got.Axis, want.Axis) || got.Units != want.Units {
		t.Fatalf("%s\nbecame %s", want.Summary, got.Summary)
	}
	for name, pair := range map[string][2][]string{
		"labels": {got.Labels, want.Labels}, "ids": {got.IDs, want.IDs}, "groups": {got.Groups, want.Groups},
		"features": {got.Features, want.Features},
	} {
		madeUp := name == "ids" && want.IDs == nil || name == "features" && (want.Features == nil || want.Axis != nil)
		if !madeUp && !slices.Equal(pair[0], pair[1]) {
			t.Errorf("the %s %.200q became %.200q", name, fmt.Sprint(pair[1]), fmt.Sprint(pair[0]))
		}
	}
	a, b := make([]float64, cols), make([]float64, cols)
	for i := range rows {
		got.X.Row(a, i)
		want.X.Row(b, i)
		if !slices.EqualFunc(a, b, func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }) {
			t.Fatalf("row %d differs", i+1)
		}
	}
}

func randomDataset(random *rand.Rand) *data.Dataset {
	texts := []string{"a", "+ve", "=A1", `b "c", d`, "é;ü", "#7", "-1", "x|y"}
	rows, cols := 8+random.IntN(8), 3+random.IntN(30)
	d, x := &data.Dataset{}, make(data.Matrix[float64], rows)
	for i := range x {
		for range cols {
			x[i] = append(x[i], random.NormFloat64()*math.Pow10(random.IntN(40)-20))
		}
		x[i][random.IntN(cols)] = []float64{0, 1e6, math.NaN(), -3}[random.IntN(4)]
		d.Labels = append(d.Labels, texts[random.IntN(len(texts))])
		d.IDs = append(d.IDs, fmt.Sprint(texts[random.IntN(len(texts))], "_", i))
		d.Groups = append(d.Groups, fmt.Sprint(texts[i/2], "g"))
	}
	d.X = x
	for j := range cols {
		d.Axis = append(d.Axis, 400+float64(j)+random.Float64())
		d.Features = append(d.Features, fmt.Sprintf("%s %c%c", texts[j%len(texts)], 'a'+j%26, 'a'+j/26))
	}
	if random.IntN(2) == 0 {
		d.Axis = nil
	} else if random.IntN(2) == 0 {
		d.Units = data.Units{Axis: "wavenumber", AxisUnit: "cm-1", Quantity: "absorbance"}
	}
	for _, column := range []*[]string{&d.Labels, &d.IDs, &d.Groups} {
		if random.IntN(3) == 0 {
			*column = nil
		}
	}
	return d
}

func TestAnyTableReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	for seed := range uint64(100) {
		d := randomDataset(rand.New(rand.NewPCG(seed, 0)))
		table, err := export.NewTable(t.Context(), d, "")
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		if _, err := table.Write(t.Context(), &text); err != nil {
			t.Fatal(err)
		}
		mustWrite(t, path, text.String())
		if checkReadsBack(t, d, path); t.Failed() {
			t.Fatalf("seed %d:\n%.600s", seed, &text)
		}
	}
}

func TestRealDataReadsBack(t *testing.T) {
	sources := []string{"example:wbc", "example:spectra"}
	for _, name := range []string{"mayonnaise_nir", "nmr_st001047", "ucr_beef", "coffee_ftir"} {
		sources = append(sources, testenv.Shared(t, "data", name+".csv"))
	}
	for _, source := range sources {
		t.Chdir(t.TempDir())
		d, err := data.Read(source, data.Options{})
		if status, _, stderr := shell(t, "convert "+source+" -o t.csv", ""); status != done || err != nil {
			t.Fatal(stderr, err)
		}
		checkReadsBack(t, d, "t.csv")
	}
}

const smallSpectra = "id,130,120,110,100,class\na,9,1,1,2,x\nb,9,0,0,0,y\nc,9,2,NA,2,y\n"

func TestConvertAppliesStepsAndNamesWhatItLeavesOut(t *testing.T) {
	_, stdout, stderr := shell(t, "convert - --preprocess impute+crop:100:120+tic", smallSpectra)
	want := fmt.Sprintf("id,100,110,120,class\na,0.5,0.25,0.25,x\nc,%v,%v,%[1]v,y\n", 2/4.5, 0.5/4.5)
	if stdout != want || !strings.Contains(stderr, "line 3 (id b)") || !strings.Contains(stderr, "fitting impute") {
		t.Errorf("got %s%s", stdout, stderr)
	}
}

func TestConvertReplacesOnlyItsOwnTable(t *testing.T) {
	t.Chdir(t.TempDir())
	mustWrite(t, "d.csv", smallSpectra)
	mustWrite(t, "zeros.csv", "100,110,120,class\n0,0,0,x\n0,0,0,y\n")
	for _, step := range []struct {
		line   string
		status int
		says   string
	}{
		{"d.csv -o t.csv", done, "wrote 3 samples × 4 features"},
		{"d.csv -o t.csv", done, "wrote"},
		{"d.csv -o t.csv --preprocess tic", failed, "--force"},
		{"d.csv -o t.csv --preprocess tic --force", done, "wrote"},
		{"d.csv -o d.csv --force", failed, "it is the input"},
		{"zeros.csv -o u.csv --preprocess tic", failed, "no sample can be processed"},
		{"d.csv -o u.xlsx", wrongUsage, ".csv"},
		{"d.csv -o u.csv --preprocess snv+zscore", wrongUsage, "part of a model"},
	} {
		status, _, stderr := shell(t, "convert "+step.line, "")
		if status != step.status || !strings.Contains(stderr, step.says) {
			t.Errorf("%s: status %d: %s", step.line, status, stderr)
		}
	}
	if left, _ := os.ReadDir("."); len(left) != 3 {
		t.Errorf("left %v", left)
	}
}
