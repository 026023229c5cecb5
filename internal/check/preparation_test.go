package check

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/op"
)

func TestTheDiscriminantIsAsDefined(t *testing.T) {
	const samples, features = 700, 45
	p := Preparation{Program: discriminant(features), Float64: true, length: samples}
	results, err := p.Run(t.Context(), cpu.Backend{})
	if err != nil {
		t.Fatal(err)
	}
	x := mat.NewDense(samples, features, uniform(op.Shape{Rows: samples, Cols: features}, 1, 0))
	for run, got := range results {
		in := p.inputs(run, 0)
		var weighted, covariance, inverse, scores mat.Dense
		weighted.Mul(mat.NewDiagDense(samples, in[graph.Factor]), x)
		covariance.Mul(weighted.T(), &weighted)
		for j := range features {
			covariance.Set(j, j, covariance.At(j, j)+0.1)
		}
		if err := inverse.Inverse(&covariance); err != nil {
			t.Fatal(err)
		}
		scores.Product(mat.NewDense(3, samples, in[graph.Mean]), x, &inverse, x.T())
		if off := RelativeError(got.Outputs[1], scores.RawMatrix().Data); !(off <= 1e-10) {
			t.Errorf("run %d is off by %g", run, off)
		}
	}
}
