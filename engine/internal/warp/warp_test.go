package warp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// instrument draws curves with peaks at the same places, of varying heights, on a baseline and with noise.
type instrument struct {
	*rand.Rand
	columns int
	width   float64
	places  []float64
}

func newInstrument(seed uint64, columns int, width float64) instrument {
	in := instrument{rand.New(rand.NewPCG(seed, 1)), columns, width, nil}
	for k := range 30 {
		in.places = append(in.places, (float64(k)+1+0.5*in.Float64())/32*float64(columns))
	}
	return in
}

// draw shifts the peaks by a function of their place, which is from 0 to 1.
func (in instrument) draw(shift func(place float64) float64) []float64 {
	curve, baseline := make([]float64, in.columns), 2*in.Float64()
	for j := range curve {
		curve[j] = baseline*math.Exp(-3*float64(j)/float64(in.columns)) + 0.02*in.Float64()
	}
	for _, place := range in.places {
		height, at := math.Exp(0.5*in.NormFloat64()), place+shift(place/float64(in.columns-1))
		for j := max(int(at-6*in.width), 0); j < min(int(at+6*in.width), in.columns); j++ {
			away := (float64(j) - at) / in.width
			curve[j] += height * math.Exp(-away*away/2)
		}
	}
	return curve
}

func constant(shift float64) func(float64) float64 { return func(float64) float64 { return shift } }

func measure(t *testing.T, reference, curve []float64, reach int) Shift {
	t.Helper()
	r, err := NewReference(reference, reach)
	if err != nil {
		t.Fatal(err)
	}
	return r.Measure(curve, make([]float64, r.Work()))
}

func TestASmoothShiftIsFoundWithinAFifthOfAPeaksWidth(t *testing.T) {
	for seed := range uint64(30) {
		columns := []int{1500, 4000, 20000}[seed%3]
		in, reach := newInstrument(seed, columns, float64(columns)/1000), columns/200
		left, right := float64(reach)*(2*in.Float64()-1), float64(reach)*(2*in.Float64()-1)
		bow := in.width * (2*in.Float64() - 1)
		want := func(place float64) float64 { return left + (right-left)*place + bow*place*(1-place) }
		shift := measure(t, in.draw(constant(0)), in.draw(want), reach)
		for knot := 1; knot < Spans; knot++ {
			if want := want(float64(knot) / Spans); math.Abs(shift[knot]-want) > in.width/5 {
				t.Errorf("seed %d, knot %d: got %.2f, want %.2f", seed, knot, shift[knot], want)
			}
		}
	}
}

// Strains differ by the mass of single proteins, which alignment must not take away.
func TestOnePeakThatHasMovedMovesNothingElse(t *testing.T) {
	in := newInstrument(1, 2000, 1.5)
	reference, curve := in.draw(constant(0)), in.draw(constant(0))
	for j := range 7 {
		height := 20 * math.Exp(-math.Pow(float64(j-3), 2)/4)
		reference[1000+j] += height
		curve[1007+j] += height
	}
	if shift := measure(t, reference, curve, 10); floats.Norm(shift[:], math.Inf(1)) > 0.3 {
		t.Errorf("got %.2f", shift)
	}
}

func TestGainAndOffsetChangeNoShift(t *testing.T) {
	in := newInstrument(2, 2000, 2)
	reference, curve := in.draw(constant(0)), in.draw(constant(3.3))
	want := measure(t, reference, curve, 10)
	floats.Scale(1e-9, reference)
	floats.Scale(1e12, curve)
	floats.AddConst(1e13, curve)
	if got := measure(t, reference, curve, 10); !floats.EqualApprox(got[:], want[:], 1e-9) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheMeanJoinsTwoPlatesThatLieApart(t *testing.T) {
	for seed := range uint64(5) {
		in := newInstrument(seed, 2000, 1.5)
		var curves [][]float64
		for i := range 20 {
			curves = append(curves, in.draw(constant(float64(i%2*6-3))))
		}
		mean, err := Mean(curves, 10)
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range []float64{-3, 3} {
			if got := measure(t, mean, in.draw(constant(want)), 10)[Spans/2]; math.Abs(got-want) > 0.3 {
				t.Errorf("seed %d: got %.2f, want %v", seed, got, want)
			}
		}
	}
}

func TestUndoMovesPointsAndMakesNoNegativeValue(t *testing.T) {
	curve, got := make([]float64, 50), make([]float64, 50)
	curve[20], curve[21], curve[49] = 5, 1, 2
	var shift Shift
	if shift.Undo(got, curve); !slices.Equal(got, curve) {
		t.Errorf("no shift gives %v", got)
	}
	floats.AddConst(3, shift[:])
	if shift.Undo(got, curve); !slices.Equal(got, append(curve[3:], 2, 2, 2)) {
		t.Errorf("a shift of 3 gives %v", got)
	}
	floats.AddConst(-7.4, shift[:])
	if shift.Undo(got, curve); floats.Min(got) < 0 || floats.MaxIdx(got) != 24 {
		t.Errorf("a shift of -4.4 gives %v", got)
	}
}

func TestAnyCurveOfAnyLengthIsWarpedOrRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func(columns int) []float64 {
		curve, size := make([]float64, columns), []float64{0, 1e-310, 1, 1, 1, 1e308}[rng.IntN(6)]
		for range rng.IntN(2 * columns) {
			curve[rng.IntN(columns)] = size * (2*rng.Float64() - 1)
		}
		return curve
	}
	for range 2000 {
		columns, reach := 1+rng.IntN(200), 1+rng.IntN(30)
		curves := [][]float64{draw(columns), draw(columns), draw(columns)}
		if mean, err := Mean(curves, reach); err == nil && len(mean) != columns || err != nil && columns > 8*reach+18 {
			t.Fatalf("%d columns, a reach of %d: %d values, %v", columns, reach, len(mean), err)
		}
	}
}
