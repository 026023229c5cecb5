package export

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// opened is an array as a runtime gave it.
type opened struct {
	Shape  []int
	Values []string
}

func openInPython(t *testing.T, paths ...string) (files []map[string]opened) {
	t.Helper()
	args := append([]string{"../../testdata/export/open.py"}, paths...)
	command := exec.CommandContext(t.Context(), testenv.Python(t), args...)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatal(err, complaints.String())
	}
	must(t, json.Unmarshal(printed, &files))
	return files
}

func numbers(t *testing.T, texts []string) []float64 {
	t.Helper()
	values := make([]float64, len(texts))
	for i, text := range texts {
		var err error
		values[i], err = strconv.ParseFloat(text, 64)
		must(t, err)
	}
	return values
}

func save(t *testing.T, path string, write func(io.Writer) error) string {
	t.Helper()
	var contents bytes.Buffer
	must(t, write(&contents))
	must(t, os.WriteFile(path, contents.Bytes(), 0o600))
	return path
}

// exported is an ONNX file with the samples to run it on.
type exported struct {
	write func(io.Writer) error
	x     *mat.Dense
}

// inEachRuntime gives the files' outputs to a test: the interpreter's, and onnxruntime's if that is at hand.
func inEachRuntime(t *testing.T, files []exported, test func(t *testing.T, outputs []map[string]opened)) {
	t.Run("interpreted", func(t *testing.T) {
		var outputs []map[string]opened
		for _, file := range files {
			var contents bytes.Buffer
			must(t, file.write(&contents))
			outputs = append(outputs, interpret(contents.Bytes(), file.x))
		}
		test(t, outputs)
	})
	t.Run("onnxruntime", func(t *testing.T) {
		testenv.Python(t)
		var paths []string
		for _, file := range files {
			stem := filepath.Join(t.TempDir(), "model")
			save(t, stem+".npy", func(w io.Writer) error { return npy.Write(w, file.x) })
			paths = append(paths, save(t, stem+".onnx", file.write))
		}
		test(t, openInPython(t, paths...))
	})
}

// spectra gives positive samples on an uneven axis, of three classes with awkward names.
func spectra(samples, features int) *data.Dataset {
	drawn := data.Spectra(samples, features, 3, 1)
	x := enginetest.MatrixOf(drawn)
	x.Apply(func(_, _ int, v float64) float64 { return math.Abs(v) + 1e-3 }, x)
	_, classOf := drawn.Classes()
	labels := make([]string, samples)
	for i, class := range classOf {
		labels[i] = []string{"=1+1", "crème, \"brûlée\"", "癌😀"}[class]
	}
	d := data.FromMatrix(x, labels)
	for j := range features {
		d.Axis = append(d.Axis, 100+float64(j)+float64(j*j)/64)
	}
	return d
}

func fit(t *testing.T, d *data.Dataset, c engine.Config) *engine.Model {
	t.Helper()
	c.Epochs = 5
	m, err := engine.Fit(t.Context(), d, c, engine.Options{Device: "cpu"})
	if err != nil {
		t.Fatalf("%+v: %v", c, err)
	}
	return m
}
