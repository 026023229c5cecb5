package prep

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// peakTable is skewed, in mixed units, and half zeros.
func peakTable(rng *rand.Rand, rows, cols int) matrix {
	x := dataset.NewMatrix[float64](rows, cols)
	for j := range cols {
		unit := math.Exp(5 * rng.NormFloat64())
		for _, row := range x {
			row[j] = float64(rng.IntN(2)) * unit * math.Exp(rng.NormFloat64())
		}
	}
	return x
}

func TestAsinhFollowsItsFormula(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		x := peakTable(rng, 40+rng.IntN(40), 1+rng.IntN(200))
		floats.Scale(-1, x[0])
		p := fitAll(t, "asinh", nil, x)
		for j, c := range p.Steps()[0].Fitted {
			var positive []float64
			for _, row := range x {
				if row[j] > 0 {
					positive = append(positive, row[j])
				}
			}
			slices.Sort(positive)
			if median := positive[(len(positive)-1)/2]; math.Abs(5*c/median-1) > 0.063 {
				t.Fatalf("c is %g for a median of %g", c, median)
			}
		}
		for _, row := range x {
			for j, got := range apply(t, p, row) {
				want := math.Asinh(row[j] / p.Steps()[0].Fitted[j])
				if math.Abs(got-want) > 1e-14 || row[j] == 0 && got != 0 {
					t.Fatalf("got %g for %g, want %g", got, row[j], want)
				}
			}
		}
	}
}

func TestAsinhIsBlindToUnits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, units := peakTable(rng, 60, 50), randomRows(1, 50)[0]
	want := apply(t, fitAll(t, "asinh", nil, x), x[0])
	for _, row := range x {
		floats.Mul(row, units)
	}
	requireClose(t, apply(t, fitAll(t, "asinh", nil, x), x[0]), want, 1e-13)
}

func TestAsinhOfRareFeatures(t *testing.T) {
	x := dataset.NewMatrix[float64](3000, 6)
	for _, row := range x {
		copy(row, []float64{100, 100, 100, 0, -3, 0})
	}
	x[0][5] = 1e-9
	requireClose(t, fitAll(t, "asinh", nil, x).Steps()[0].Fitted, slices.Repeat([]float64{20}, 6), 0.063)
	for _, v := range []float64{0, -1, 5e-324, 1e308} {
		row := []float64{v, v}
		apply(t, fitAll(t, "asinh", nil, slices.Repeat(matrix{row}, 6)), []float64{0, min(v, 1)})
	}
	_, err := New([]Step{{Name: Asinh, Fitted: []float64{0}}}, Columns{Count: 1})
	requireError(t, "a divisor of 0", err, "can't be divided by")
}

func TestAsinhDoesNotStoreTheMiddleSpectrum(t *testing.T) {
	x := randomRows(7, 200)
	for i, row := range x {
		floats.AddConst(float64(2*i), row)
	}
	for j, c := range fitAll(t, "asinh", nil, x).Steps()[0].Fitted {
		if math.Abs(5*c-x[3][j]) < 1e-9 {
			t.Fatalf("feature %d has the middle row's value", j)
		}
	}
}

func BenchmarkFitAsinh(b *testing.B) {
	x := peakTable(rand.New(rand.NewPCG(1, 2)), 160, 10000)
	for b.Loop() {
		fitAll(b, "asinh", nil, x)
	}
}
