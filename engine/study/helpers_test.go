package study

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
)

// blobs makes Gaussian samples, in which sample i has class i mod classes and that feature is shifted.
func blobs(samples, features, classes int, shift float64) *data.Dataset {
	rng, x, labels := rand.New(rand.NewPCG(7, 7)), make(data.Matrix[float64], samples), make([]string, samples)
	for i := range x {
		x[i], labels[i] = make([]float64, features), fmt.Sprint("c", i%classes)
		for j := range x[i] {
			x[i][j] = 10 + rng.NormFloat64()
		}
		x[i][i%classes] += shift
	}
	return &data.Dataset{X: x, Labels: labels, Source: "blobs"}
}

func rowsOf(d *data.Dataset) data.Matrix[float64] { return d.X.(data.Matrix[float64]) }

var smallGrid = []engine.Config{
	{Model: "glvq", Epochs: 5}, {Rank: 2, Epochs: 5}, {Model: "grlvq", Epochs: 5, Init: "half-mean"},
}

// smallStudy has every kind of unit.
func smallStudy(dir string) (*data.Dataset, Spec) {
	spec := Spec{Settings: smallGrid, Splits: 10, TestFraction: 0.2, InnerFolds: 2, Permutations: 2, Dir: dir}
	return blobs(45, 6, 3, 1.5), spec
}

var onCPU = engine.Options{Device: "cpu", Threads: 1}

func mustRun(t testing.TB, d *data.Dataset, spec Spec, o engine.Options) *Result {
	t.Helper()
	r, err := Run(t.Context(), d, spec, o)
	must(t, err)
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func near[F ~float64](t *testing.T, what string, got, want F, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got-want)) <= tolerance) {
		t.Errorf("%s: got %v, want %v ± %v", what, got, want, tolerance)
	}
}

// finished gives a folder with the small study done at one go.
func finished(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	d, spec := smallStudy(dir)
	mustRun(t, d, spec, onCPU)
	return dir
}

func sameResults(t *testing.T, got, want string) {
	t.Helper()
	names := []string{resultsFile, ModelFile}
	for _, table := range tables {
		names = append(names, table.name)
	}
	for _, name := range names {
		a, err := os.ReadFile(filepath.Join(got, name))
		must(t, err)
		b, err := os.ReadFile(filepath.Join(want, name))
		must(t, err)
		if !bytes.Equal(a, b) {
			t.Errorf("%s differs", name)
		}
	}
}

// halfway calls stop when half of the study is done.
func halfway(stop func()) engine.Options {
	o := onCPU
	o.Progress = func(done, total int64) {
		if 2*done > total {
			stop()
		}
	}
	return o
}

// resumes finishes the small study in dir, which must hold a part of it.
func resumes(t *testing.T, dir string) {
	t.Helper()
	_, err := Load(dir)
	wantError(t, err, "not finished")
	d, spec := smallStudy(dir)
	r := mustRun(t, d, spec, engine.Options{Device: "cpu", Threads: 3})
	if r.ResumedRuns == 0 || r.TrainedRuns == 0 || r.ResumedRuns+r.TrainedRuns != smallRuns {
		t.Errorf("resumed %d runs and trained %d, want some of each and %d in all", r.ResumedRuns, r.TrainedRuns, smallRuns)
	}
	sameResults(t, dir, finished(t))
}

// smallRuns is labellings × splits × cells × (outer + inner), the choice on all samples, and the refit.
const smallRuns = 3*10*3*3 + 3*2 + 1
