package predict_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// fallingFile gives spectra on a falling axis, as a header, the lines below it, and a matrix in the same order.
func fallingFile() (header, lines string, x *mat.Dense) {
	x = mat.NewDense(12, 30, nil)
	for j := range 30 {
		header += fmt.Sprint(900-3*j, ",")
	}
	for i := range 12 {
		for j := range 30 {
			x.Set(i, j, math.Sqrt(float64(j))+0.05*math.Sin(float64(7*i*j+i)))
		}
		x.Set(i, 4+21*(i%2), 7.5)
		for _, v := range x.RawRowView(i) {
			lines += fmt.Sprint(v, ",")
		}
		lines += "ab"[i%2:][:1] + "\n"
	}
	return header + "class\n", lines, x
}

func readText(text string) *data.Dataset {
	return Must(data.Read("-", data.Options{Stdin: strings.NewReader(text)}))
}

func TestAMatrixMayBeInTheOrderOfTheFileOrOfTheAxis(t *testing.T) {
	header, lines, asInFile := fallingFile()
	d := readText(header + lines)
	m := Must(engine.Decode(Encoded(Must(engine.Fit(t.Context(), d, engine.Config{}, OnCPU)))))
	for _, x := range []*mat.Dense{asInFile, MatrixOf(d)} {
		if got := Must(m.Classify(t.Context(), x)); !slices.Equal(got, d.Labels) {
			t.Errorf("got %v", got)
		}
	}
	_, err := m.Classify(t.Context(), MatrixOf(Blobs(12, 30, 2, 1)))
	WantError(t, err, "either order", "Axis")
}

func TestAModelWithoutItsOrderRefusesAFileWithoutAHeader(t *testing.T) {
	header, lines, asInFile := fallingFile()
	d := readText(header + lines)
	m := Must(engine.Fit(t.Context(), d, engine.Config{}, OnCPU))
	Must(model.Behind(m)).Order = dataset.Order{}
	saved := Encoded(m)
	if strings.Contains(string(saved), `"order"`) {
		t.Fatal("the file is not as earlier releases wrote it")
	}
	m = Must(engine.Decode(saved))
	_, err := m.Predict(t.Context(), readText(lines), engine.PredictOptions{})
	WantError(t, err, "rose or fell", "add a header", "813 to 900")
	_, err = m.Classify(t.Context(), asInFile)
	WantError(t, err, "the other way")
	if got := Must(m.Classify(t.Context(), MatrixOf(d))); !slices.Equal(got, d.Labels) {
		t.Errorf("got %v", got)
	}
}

func TestAnUnusableRowChangesNoOther(t *testing.T) {
	header, lines, _ := fallingFile()
	d := readText(header + lines)
	m := Must(engine.Fit(t.Context(), d, engine.Config{Model: "rslvq", Preprocess: "snv+zscore+whiten"}, OnCPU))
	want, x := Predictions(t, m, d), MatrixOf(d)
	clear(x.RawRowView(3))
	spoilt := data.FromMatrix(x, d.Labels)
	got, onMap := Predictions(t, m, spoilt), Must(m.Project(t.Context(), spoilt, 2)).Samples
	for i := range 12 {
		same := got.Classes[i] == want.Classes[i] && slices.Equal(got.Scores.Row(i), want.Scores.Row(i))
		if same != (i != 3) || same != (got.Verdicts[i] == engine.OK) || same == math.IsNaN(onMap.At(i, 0)) {
			t.Errorf("row %d: %s, class %d, at %v", i, got.Verdicts[i], got.Classes[i], onMap.Row(i))
		}
	}
	if got.Classes[3] != engine.Rejected || !math.IsNaN(got.Probabilities.At(3, 1)) {
		t.Errorf("got the class %d with %v", got.Classes[3], got.Probabilities.Row(3))
	}
	WantError(t, got.Reasons[3], "snv", "equal")
	e := Must(m.Evaluate(t.Context(), spoilt, engine.PredictOptions{}))
	if e.Samples != 11 || e.Unusable != 1 || e.Accuracy != 1 || e.AUC != 1 {
		t.Errorf("%+v", e)
	}
	WantError(t, e.Reasons[0], "row 4")
}
