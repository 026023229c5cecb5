package check

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/op"
)

func TestTheClassMeansAreAsDefined(t *testing.T) {
	const samples, features = 700, 45
	p := Preparation{Program: classMeans(features), Float64: true, length: samples}
	results, err := p.Run(t.Context(), cpu.Backend{})
	if err != nil {
		t.Fatal(err)
	}
	x := mat.NewDense(samples, features, uniform(op.Shape{Rows: samples, Cols: features}, 1, 0))
	for run, got := range results {
		in, means := p.inputs(run, 0), mat.NewDense(meansClasses, features, nil)
		shares := make([]float64, meansClasses)
		for i, w := range in[graph.Weights] {
			floats.AddScaled(means.RawRowView(i%meansClasses), w, x.RawRowView(i))
			shares[i%meansClasses] += w
		}
		means.Apply(func(class, _ int, v float64) float64 { return v / shares[class] }, means)
		var departures, within, inverse, scores, own mat.Dense
		departures.Apply(func(i, j int, v float64) float64 {
			return (v - means.At(i%meansClasses, j)) * in[graph.RootWeights][i]
		}, x)
		within.Mul(departures.T(), &departures)
		ridge := in[graph.Ridges][1] * within.Trace() / in[graph.Dimension][0]
		drifts := mat.NewDense(2, features, in[graph.Drifts])
		inverse.Mul(drifts.T(), drifts)
		within.Add(&within, &inverse)
		for j := range features {
			within.Set(j, j, within.At(j, j)+ridge)
		}
		if err := inverse.Inverse(&within); err != nil {
			t.Fatal(err)
		}
		scores.Product(means, &inverse, x.T())
		own.Product(means, &inverse, means.T())
		scores.Apply(func(class, _ int, v float64) float64 { return v - own.At(class, class)/2 }, &scores)
		if off := RelativeError(got.Outputs[1], scores.RawMatrix().Data); !(off <= 1e-10) {
			t.Errorf("run %d is off by %g", run, off)
		}
	}
}
