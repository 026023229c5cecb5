package modelfile_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

const fixtures = "../../../testdata/models/"

// go test ./engine/internal/modelfile -run EveryFormat -add-fixtures v3
var addFixtures = flag.String("add-fixtures", "", "folder of testdata/models to write today's format's fixtures to")

// fixtureData is what a fixture was trained on. It must not change.
func fixtureData(name string) *data.Dataset {
	switch {
	case strings.HasPrefix(name, "spectra"):
		return data.Spectra(30, 400, 2, 7)
	case strings.HasPrefix(name, "one-class"):
		return Blobs(12, 14, 1, 7)
	}
	return Blobs(12, 14, 3, 7)
}

func TestEveryFormatVersionStillOpens(t *testing.T) {
	for name, flags := range map[string]string{
		"gmlvq":         "rank=3 epochs=4",
		"glvq":          "model=glvq epochs=4",
		"lmrslvq":       "model=lmrslvq rank=2 variances=learnt prototypes=2 matrices=class epochs=4",
		"grlvq-renyi":   "model=grlvq distance=renyi alpha=0.5 preprocess=bin:7+msc+clip+tic epochs=4",
		"lvq1":          "model=lvq1 preprocess=none epochs=4",
		"gmlvq-angle":   "distance=angle rank=3 epochs=4",
		"glvq-whole":    "model=glvq epochs=4",
		"costs":         "model=glvq prototypes=1:2 cost-matrix=0-as-1:5 optimizer=sgd lr-decay=0.5 epochs=4",
		"one-class":     "model=auto",
		"spectra-peaks": "model=glvq preprocess=sqrt+snip:10+align+peaks+zscore epochs=4",
		"spectra-emsc":  "model=glvq preprocess=cut:4000:5000+emsc+zscore epochs=4",
	} {
		if *addFixtures != "" {
			o, stem := Exactly, filepath.Join(fixtures, *addFixtures, name)
			o.KeepMetric = strings.HasSuffix(name, "-whole")
			d := fixtureData(name)
			m := Must(engine.Fit(t.Context(), d, Configs(flags)[0], o))
			Must(0, os.MkdirAll(filepath.Dir(stem), 0o755))
			Must(0, m.Save(stem+".lvq"))
			Must(0, os.WriteFile(stem+".json", Must(json.Marshal(readings(t, m, d))), 0o644))
		}
	}
	files := Must(filepath.Glob(fixtures + "v*/*.lvq"))
	if len(files) < 24 {
		t.Fatalf("found the fixtures %v", files)
	}
	for _, file := range files {
		var want [][]float64
		Must(0, json.Unmarshal(Must(os.ReadFile(strings.TrimSuffix(file, "lvq")+"json")), &want))
		got := readings(t, Must(engine.Load(file)), fixtureData(filepath.Base(file)))
		if len(got) != len(want) {
			t.Fatalf("%s has %d readings, want %d", file, len(got), len(want))
		}
		for i := range got {
			if off := check.RelativeError(got[i], want[i]); !(off <= 1e-9) {
				t.Errorf("%s: reading %d is off by %g", file, i, off)
			}
		}
	}
}

func readings(t *testing.T, m *engine.Model, d *data.Dataset) [][]float64 {
	p := Predictions(t, m, d)
	all := [][]float64{
		p.Scores.Data, p.Probabilities.Data, p.Margins, m.Prototypes.Data, m.Relevances(), m.Importance, m.Eigenvalues(),
	}
	if m.HasVerdicts() {
		all = append(all, p.Typicality)
	}
	for _, b := range m.Bands {
		all = append(all, []float64{b.From, b.To, b.Alone, b.Recurrence, b.Peak, b.Effect, b.P})
	}
	if m.History != nil { // from version 3 on
		all = append(all, p.Distances)
		for _, class := range p.Likeliest {
			all[len(all)-1] = append(all[len(all)-1], float64(class))
		}
	}
	return all
}

func TestAModelSurvivesItsFile(t *testing.T) {
	for _, d := range Shapes {
		for _, c := range Varied {
			m := Must(engine.Fit(t.Context(), d, c, OnCPU))
			read := Must(engine.Decode(Encoded(m)))
			if !bytes.Equal(Encoded(read), Encoded(m)) || !reflect.DeepEqual(readings(t, read, d), readings(t, m, d)) {
				t.Errorf("%v changed", c)
			}
			if got, want := fmt.Sprint(read.History, read.Stopped), fmt.Sprint(m.History, m.Stopped); got != want ||
				len(read.History) < 3 || read.Stopped == "" {
				t.Errorf("%v has the history %s, want %s", c, got, want)
			}
		}
	}
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	whole, rng := Must(os.ReadFile(fixtures+"v1/gmlvq.lvq")), rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		damaged := bytes.Clone(whole)
		damaged[rng.IntN(len(whole))] ^= 1 << rng.IntN(8)
		if m, err := engine.Decode(damaged); err == nil && !bytes.Equal(Encoded(m), Encoded(Must(engine.Decode(whole)))) {
			t.Fatal("a flipped bit changed the model unnoticed")
		}
	}
	_, err := engine.Decode(whole[:len(whole)/2])
	WantError(t, err, "damaged or cut short")
	_, err = engine.Decode([]byte("a,b,class\n"))
	WantError(t, err, "not an lvqgpu model")
	_, err = engine.Decode(reworded(whole, `"version":1`, `"version":99`))
	WantError(t, err, "version 99", "update lvqgpu")
}

func TestArraysMustBeThoseThatTheModelDeclares(t *testing.T) {
	for _, c := range []struct{ fixture, from, to, want string }{
		{"lmrslvq", `"variances":"learnt"`, `"variances":"shared"`, "its log-variances"},
		{"lmrslvq", `"variance":`, `"variance":-`, "its variance"},
		{"lvq1", `"model":"lvq1"`, `"model":"rslvq"`, "its variance"},
		{"lvq1", `"prototype_classes":[0,`, `"prototype_classes":[0,0,`, "its prototypes"},
		{"grlvq-renyi", `"model":"grlvq"`, `"model":"glvq"`, "its relevances"},
		{"gmlvq", `"distance":"euclidean","prototype_`, `"distance":"angle","prototype_`, "its settings"},
		{"gmlvq-angle", `"angle"`, `"euclidean"`, "its standardisation"},
	} {
		_, err := engine.Decode(reworded(Must(os.ReadFile(fixtures+"v1/"+c.fixture+".lvq")), c.from, c.to))
		WantError(t, err, "damaged", c.want)
	}
}

func TestACutMustFitItsModel(t *testing.T) {
	for _, c := range [][3]string{
		{"gmlvq", `"cut":{"rank":3`, `"cut":{"rank":4`},
		{"gmlvq", `"bins":[[`, `"bins":[[-`},
		{"glvq", `"cut":{}`, `"cut":{"rank":1}`},
		{"lvq1", `"counts"`, `"cut":{},"counts"`},
		{"lmrslvq", `"counts"`, `"cut":{},"counts"`},
	} {
		_, err := engine.Decode(reworded(Must(os.ReadFile(fixtures+"v2/"+c[0]+".lvq")), c[1], c[2]))
		WantError(t, err, "damaged", "its cut")
	}
}

// spectralModel is a model file that has an axis, with its order and a gap.
func spectralModel() []byte {
	x := MatrixOf(fixtureData(""))
	copy(x.RawRowView(0)[2:], slices.Repeat([]float64{math.NaN()}, 5))
	d := data.FromMatrix(x, fixtureData("").Labels)
	d.Axis = floats.Span(make([]float64, 14), 100, 113)
	return Encoded(Must(engine.Fit(context.Background(), d, engine.Config{Epochs: 2}, Exactly)))
}

func TestTheOrderAndTheGapsMustFitTheColumns(t *testing.T) {
	file := spectralModel()
	if !bytes.Equal(Encoded(Must(engine.Decode(file))), file) {
		t.Error("the model changed on its way through the file")
	}
	for _, c := range [][2]string{
		{`"rising"`, `"upwards"`}, {`"rising"`, `"shuffled"`}, {`"rising"`, `"falling","places":[0]`},
		{`"rising"`, `"shuffled","places":[1,2,3,4,5,6,7,8,9,10,11,12,13,14]`},
		{`[[2,7]]`, `[[2,15]]`}, {`[[2,7]]`, `[[-1,7]]`}, {`[[2,7]]`, `[[7,2]]`},
	} {
		_, err := engine.Decode(reworded(file, c[0], c[1]))
		WantError(t, err, "damaged", "its input")
	}
}

// reworded replaces some text of a model's header.
func reworded(file []byte, from, to string) []byte {
	return withHeader(file, bytes.ReplaceAll(headerOf(file), []byte(from), []byte(to)), 0)
}

func headerOf(file []byte) []byte {
	return Must(io.ReadAll(Must(Must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File[0].Open())))
}

// withHeader packs a model anew, with right checksums, another header, and one array cut by a value.
func withHeader(file, header []byte, cut uint8) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i, entry := range Must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		contents := Must(io.ReadAll(Must(entry.Open())))
		if i == 0 {
			contents = header
		} else if i == int(cut) {
			contents = contents[8:]
		}
		Must(Must(archive.CreateHeader(&zip.FileHeader{Name: entry.Name})).Write(contents))
	}
	Must(0, archive.Close())
	return out.Bytes()
}

func FuzzModelFile(f *testing.F) {
	var files [][]byte
	for i, name := range Must(filepath.Glob(fixtures + "v*/*.lvq")) {
		files = append(files, Must(os.ReadFile(name)))
		f.Add(uint8(i), headerOf(files[i]), uint8(0))
		f.Add(uint8(i), files[i], uint8(1))
	}
	files = append(files, spectralModel())
	f.Add(uint8(len(files)-1), headerOf(files[len(files)-1]), uint8(0))
	d := fixtureData("")
	f.Fuzz(func(_ *testing.T, which uint8, text []byte, cut uint8) {
		for _, contents := range [][]byte{text, withHeader(files[int(which)%len(files)], text, cut)} {
			if m, err := engine.Decode(contents); err == nil {
				_, _ = m.Predict(context.Background(), d, engine.PredictOptions{Bias: 1})
				_, _ = m.Project(context.Background(), d, 2)
				_, _, _ = m.Describe(), m.Eigenvalues(), m.TopFeatures(3)
			}
		}
	})
}
