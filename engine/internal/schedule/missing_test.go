package schedule_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

// withHoles gives a copy that lacks 1% of its values.
func withHoles(d *data.Dataset) *data.Dataset {
	x, rng := MatrixOf(d), rand.New(rand.NewPCG(1, 2))
	for i := range x.RawMatrix().Data {
		if rng.IntN(100) == 0 {
			x.RawMatrix().Data[i] = math.NaN()
		}
	}
	holed := data.FromMatrix(x, d.Labels)
	holed.Axis = d.Axis
	return holed
}

func TestTheTrainingRowsDecideHowValuesAreFilledIn(t *testing.T) {
	curves, table := data.Spectra(30, 2000, 2, 1), Blobs(30, 2000, 2, 1)
	x := MatrixOf(curves)
	x.Stack(MatrixOf(curves).Slice(0, 15, 0, 2000), MatrixOf(table).Slice(0, 15, 0, 2000))
	both := data.FromMatrix(x, slices.Repeat([]string{"a", "b"}, 15))
	for _, d := range []*data.Dataset{both, withHoles(both)} {
		for want, rows := range map[string][]int{prep.Interpolate: Span(0, 15), prep.Impute: Span(15, 30)} {
			run := engine.Run{Config: engine.Config{Model: "glvq", Epochs: 1}, Train: rows}
			if steps := FitRuns(t, d, OnCPU, run)[0].Steps; len(steps) != 1 || steps[0].Name != want {
				t.Errorf("got %v, want %s", steps, want)
			}
		}
	}
}

func TestAFewMissingPointsCostNearlyParallelSpectraLittle(t *testing.T) {
	d := Must(data.Read(testenv.Shared(t, "data", "mayonnaise_nir.csv"), data.Options{}))
	train := slices.DeleteFunc(Span(0, len(d.Labels)), func(row int) bool { return row/3%3 == 0 })
	run, holed := engine.Run{Config: engine.Config{Model: "gmlvq"}, Train: train}, withHoles(d)
	want := Predictions(t, FitRuns(t, d, OnCPU, run)[0], d).Classes
	for _, trainedOn := range []*data.Dataset{d, holed} {
		changed := 0
		for row, class := range Predictions(t, FitRuns(t, trainedOn, OnCPU, run)[0], holed).Classes {
			if class != want[row] {
				changed++
			}
		}
		if changed > 2 {
			t.Errorf("%d of %d predictions changed", changed, len(want))
		}
	}
}
