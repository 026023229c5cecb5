package space

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// withinCovariance is the definition, with the drifts and the ridge added.
func withinCovariance(x, drifts dense.Matrix, classOf []int, ridge float64) *mat.SymDense {
	sum := mat.NewSymDense(x.Cols, nil)
	for i := range x.Rows {
		departure, members := make([]float64, x.Cols), 0.0
		for k := range x.Rows {
			if classOf[k] == classOf[i] {
				floats.Add(departure, x.Row(i))
				floats.Sub(departure, x.Row(k))
				members++
			}
		}
		sum.SymRankOne(sum, 1/(members*members*float64(x.Rows)), mat.NewVecDense(x.Cols, departure))
	}
	ridge *= sum.Trace()
	for i := range drifts.Rows {
		sum.SymRankOne(sum, 1, mat.NewVecDense(x.Cols, drifts.Row(i)))
	}
	for j := range x.Cols {
		sum.SetSym(j, j, sum.At(j, j)+ridge)
	}
	return sum
}

func TestWhiteningWithinClassesAndDriftsGivesTheirMahalanobisDistance(t *testing.T) {
	for _, shape := range [][2]int{{60, 12}, {15, 40}} {
		all := random(shape[0]+2, shape[1], 0.3)
		x, drifts := all.Block(0, 0, shape[0], all.Cols), all.Block(shape[0], 0, 2, all.Cols)
		rows := allOf(x, x.Rows)
		rows.Drifts = drifts
		for i := range x.Rows {
			rows.ClassOf = append(rows.ClassOf, i%3)
		}
		recipe := Recipe{Geometry: euclidean, Whiten: true, Ridge: 0.05, Reduce: true, Float64: true}
		s, err := newSpace(t.Context(), 2, rows, recipe)
		if err != nil {
			t.Fatal(err)
		}
		var inverse mat.Dense
		if err := inverse.Inverse(withinCovariance(x, drifts, rows.ClassOf, 0.05/float64(s.Rank))); err != nil {
			t.Fatal(err)
		}
		u := table(s, x.Rows)
		for i := 1; i < x.Rows; i++ {
			apart := mat.NewVecDense(x.Cols, floats.SubTo(make([]float64, x.Cols), x.Row(i), x.Row(0)))
			want, got := math.Sqrt(mat.Inner(apart, &inverse, apart)), floats.Distance(u.Row(i), u.Row(0), 2)/s.Gain
			if math.Abs(got-want) > 1e-8*want {
				t.Fatalf("%v: row %d lies %v from the first, want %v", shape, i, got, want)
			}
		}
		if size := squaredSize(u) / float64(x.Rows); math.Abs(size-1) > 1e-8 {
			t.Errorf("%v: the mean squared length is %v", shape, size)
		}
		if back := s.Points(1, dense.Clone(u.Block(0, 0, 1, u.Cols))); !floats.EqualApprox(back.Row(0), x.Row(0), 1e-8) {
			t.Errorf("%v: the first row comes back as %v", shape, back.Row(0))
		}
	}
}

func TestANearlyConstantFeatureStaysSmallInANewSample(t *testing.T) {
	for _, curves := range []bool{false, true} {
		x := random(51, 30, 0.3)
		for i := range 50 {
			x.Row(i)[0] = 1 + 1e-9*x.Row(i)[0]
			x.Row(i)[1] = 0
		}
		x.Row(7)[1] = 1e-9
		x.Row(50)[0], x.Row(50)[1] = 1.01, 0.01
		s, err := newSpace(t.Context(), 1, Rows{Samples: source.InMemory(x), List: source.Every(51), Fitted: 50},
			Recipe{Geometry: Geometry{Centred: true}, ZScore: true, Curves: curves, Float64: true})
		if err != nil {
			t.Fatal(err)
		}
		if z := table(s, 51).Row(50); max(z[0], z[1]) > 4.01*s.Gain {
			t.Errorf("curves %v: the z-scores are %v and %v", curves, z[0]/s.Gain, z[1]/s.Gain)
		}
	}
}
