package engine_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

var addFixtures = flag.String("add-fixtures", "", "folder to write a new format version's fixtures to")

// fixtureData is what the fixtures were trained on. It must not change.
func fixtureData() *data.Dataset { return blobs(12, 14, 3, 7) }

func TestEveryFormatVersionStillOpens(t *testing.T) {
	d := fixtureData()
	for name, flags := range map[string]string{
		"gmlvq": "rank=3", "glvq": "model=glvq", "lmrslvq": "model=lmrslvq rank=2 variances=learnt prototypes=2 matrices=class",
		"grlvq-renyi": "model=grlvq distance=renyi alpha=0.5 preprocess=bin:7+msc+clip+tic", "lvq1": "model=lvq1 preprocess=none",
	} {
		if *addFixtures != "" {
			m := must(engine.Fit(t.Context(), d, configs(flags + " epochs=4")[0], exactly))
			must(0, m.Save(filepath.Join(*addFixtures, name+".lvq")))
			must(0, os.WriteFile(filepath.Join(*addFixtures, name+".json"), must(json.Marshal(readings(t, m, d))), 0o644))
		}
	}
	files := must(filepath.Glob("../testdata/models/v*/*.lvq"))
	if len(files) < 5 {
		t.Fatalf("found the fixtures %v", files)
	}
	for _, file := range files {
		var want [][]float64
		must(0, json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(file, "lvq")+"json")), &want))
		for i, got := range readings(t, must(engine.Load(file)), d) {
			if off := check.RelativeError(got, want[i]); !(off <= 1e-9) {
				t.Errorf("%s: reading %d is off by %g", file, i, off)
			}
		}
	}
}

func readings(t *testing.T, m *engine.Model, d *data.Dataset) [][]float64 {
	p := must(m.Predict(t.Context(), d, engine.PredictOptions{}))
	return [][]float64{p.Scores.Data, p.Probabilities.Data, p.Margins, flat(m.Prototypes), m.Relevances(), m.Importance, m.Eigenvalues()}
}

func TestAModelSurvivesItsFile(t *testing.T) {
	for _, d := range shapes {
		for _, c := range varied {
			m := must(engine.Fit(t.Context(), d, c, onCPU))
			read := must(engine.Decode(encoded(m)))
			if !bytes.Equal(encoded(read), encoded(m)) || !reflect.DeepEqual(readings(t, read, d), readings(t, m, d)) {
				t.Errorf("%v changed", c)
			}
		}
	}
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	whole, rng := must(os.ReadFile("../testdata/models/v1/gmlvq.lvq")), rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		damaged := bytes.Clone(whole)
		damaged[rng.IntN(len(whole))] ^= 1 << rng.IntN(8)
		if m, err := engine.Decode(damaged); err == nil && !bytes.Equal(encoded(m), encoded(must(engine.Decode(whole)))) {
			t.Fatal("a flipped bit changed the model unnoticed")
		}
	}
	_, err := engine.Decode(whole[:len(whole)/2])
	wantError(t, err, "damaged or cut short")
	_, err = engine.Decode([]byte("a,b,class\n"))
	wantError(t, err, "not an lvqgpu model")
	_, err = engine.Decode(withHeader(whole, bytes.Replace(headerOf(whole), []byte(`"version":1`), []byte(`"version":99`), 1), 0))
	wantError(t, err, "version 99", "update lvqgpu")
}

func headerOf(file []byte) []byte {
	return must(io.ReadAll(must(must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File[0].Open())))
}

// withHeader packs a model anew, with right checksums, another header, and one array cut by a value.
func withHeader(file, header []byte, cut uint8) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i, entry := range must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).File {
		contents := must(io.ReadAll(must(entry.Open())))
		if i == 0 {
			contents = header
		} else if i == int(cut) {
			contents = contents[8:]
		}
		must(must(archive.CreateHeader(&zip.FileHeader{Name: entry.Name})).Write(contents))
	}
	must(0, archive.Close())
	return out.Bytes()
}

func FuzzModelFile(f *testing.F) {
	var files [][]byte
	for i, name := range must(filepath.Glob("../testdata/models/v*/*.lvq")) {
		files = append(files, must(os.ReadFile(name)))
		f.Add(uint8(i), headerOf(files[i]), uint8(0))
		f.Add(uint8(i), files[i], uint8(1))
	}
	d := fixtureData()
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

func TestAModelPredictsConcurrently(t *testing.T) {
	d := blobs(200, 14, 3, 1)
	m, results := must(engine.Load("../testdata/models/v1/lmrslvq.lvq")), make([]*engine.Predictions, 8)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = must(m.Predict(t.Context(), d, engine.PredictOptions{})) })
	}
	group.Wait()
	for _, p := range results {
		if !reflect.DeepEqual(p, results[0]) {
			t.Error("predictions differ")
		}
	}
}
