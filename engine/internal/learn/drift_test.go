package learn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

func disturbances(spread float64) map[string]func(spectrum []float64) {
	rng := rand.New(rand.NewPCG(1, 1))
	return map[string]func([]float64){
		"none": func([]float64) {},
		"shift": func(x []float64) {
			for j := range len(x) - 1 {
				x[j] += (x[j+1] - x[j]) / 8
			}
		},
		"offset": func(x []float64) { floats.AddConst(0.02*spread, x) },
		"gain":   func(x []float64) { floats.Scale(1.05, x) },
		"holes": func(x []float64) {
			for range len(x) / 100 {
				x[rng.IntN(len(x))] = math.NaN()
			}
		},
	}
}

func TestTheDefaultWithstandsAnInstrumentsDrift(t *testing.T) {
	for _, name := range []string{"mayonnaise_nir", "ucr_beef", "ucr_oliveoil"} {
		d := Must(data.Read(testenv.Shared(t, "data/"+name+".csv"), data.Options{}))
		x, right := MatrixOf(d), map[string]float64{}
		_, classOf := d.Classes()
		for _, fold := range Must(Must(split.New(classOf, d.Groups)).KFold(5, 1, 1)) {
			m := FitRuns(t, d, OnCPU, engine.Run{Train: fold.Train})[0]
			for what, disturb := range disturbances(mat.Max(x) - mat.Min(x)) {
				var rows data.Matrix[float64]
				for _, row := range fold.Test {
					rows = append(rows, slices.Clone(x.RawRowView(row)))
					disturb(rows[len(rows)-1])
				}
				for i, class := range Predictions(t, m, &data.Dataset{X: rows, Axis: d.Axis}).Classes {
					if class == classOf[fold.Test[i]] {
						right[what] += 100 / float64(len(classOf))
					}
				}
			}
		}
		for what := range disturbances(0) {
			if right[what] < right["none"]-3 || right[what] < 85 {
				t.Errorf("%s, %s: %.1f%% are right, and %.1f%% as measured", name, what, right[what], right["none"])
			}
		}
	}
}
