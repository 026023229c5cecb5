package prep

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func lacking(row []float64, from, to int) []float64 {
	row = slices.Clone(row)
	copy(row[from:to], slices.Repeat([]float64{math.NaN()}, to-from))
	return row
}

func plus(row []float64, f func(j float64) float64) []float64 {
	row = slices.Clone(row)
	for j := range row {
		row[j] += f(float64(j))
	}
	return row
}

func TestInterpolateIsExactForGainAndOffset(t *testing.T) {
	rng, x := rand.New(rand.NewPCG(1, 2)), randomRows(1, 60)
	p := fitAll(t, "interpolate", nil, x)
	for range 200 {
		want := make([]float64, 60)
		floats.ScaleTo(want, math.Exp(3*rng.NormFloat64()), x[0])
		floats.AddConst(floats.Max(want)*(1+rng.Float64()), want)
		got := want
		for range 3 {
			from := rng.IntN(60)
			got = lacking(got, from, min(from+1+rng.IntN(12), 60))
		}
		requireClose(t, apply(t, p, got), want, 1e-13)
	}
}

func TestInterpolateIsCubicInShortGapsAndStraightInLongOnes(t *testing.T) {
	level := slices.Repeat([]float64{5}, 30)
	p := fitAll(t, "interpolate", nil, matrix{level})
	cubic := plus(level, func(j float64) float64 { return (j - 3) * (j - 14) * (j - 20) })
	for gap := 1; gap <= 3; gap++ {
		for from := 2; from+gap <= 28; from++ {
			requireClose(t, apply(t, p, lacking(cubic, from, from+gap)), cubic, 1e-14)
		}
	}
	requireClose(t, apply(t, p, lacking(cubic, 9, 14))[11:12], []float64{(cubic[8] + cubic[14]) / 2}, 1e-14)
	requireClose(t, apply(t, p, lacking(cubic, 0, 2))[:2], []float64{cubic[2], cubic[2]}, 1e-14)
	requireClose(t, apply(t, p, lacking(cubic, 0, 30)), level, 0)
}

func TestInterpolateKeepsARowPositive(t *testing.T) {
	p := fitAll(t, "interpolate", nil, matrix{{1, 1, 1, 1, 1}})
	requireClose(t, apply(t, p, []float64{90, 2, math.NaN(), 2, 90})[2:3], []float64{1}, 0)
	if got := apply(t, p, []float64{90, -2, math.NaN(), 2, 90})[2]; got > -20 {
		t.Errorf("a row of either sign got %g", got)
	}
}

func TestInterpolateFitsASmoothMean(t *testing.T) {
	rng, shape := rand.New(rand.NewPCG(1, 2)), randomRows(1, 200)[0]
	var whole, gappy matrix
	for range 40 {
		offset, slope := 10*rng.Float64(), 0.01*rng.NormFloat64()
		row := plus(shape, func(j float64) float64 { return offset + slope*j })
		whole = append(whole, row)
		for range 4 {
			j := 1 + rng.IntN(198)
			row = lacking(row, j, j+1)
		}
		gappy = append(gappy, row)
	}
	want := fitAll(t, "impute", nil, whole).Steps()[0].Fitted
	off := func(spec string) float64 {
		return floats.Distance(fitAll(t, spec, nil, gappy).Steps()[0].Fitted, want, 2)
	}
	if off("interpolate") > off("impute")/50 {
		t.Errorf("off by %g, and the columns' means by %g", off("interpolate"), off("impute"))
	}
}

func TestInterpolateWherePointsWereNeverMeasured(t *testing.T) {
	line := plus(make([]float64, 30), func(j float64) float64 { return 10 + j })
	row := lacking(lacking(line, 5, 7), 15, 25)
	want := slices.Clone(line)
	clear(want[15:25])
	p := fitAll(t, "interpolate", nil, matrix{row, row})
	requireClose(t, apply(t, p, row), want, 1e-14)
	// A value where training had none must not pull its neighbour.
	requireClose(t, apply(t, p, lacking(line, 14, 15)), line, 1e-14)
}
