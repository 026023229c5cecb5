package prep

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestAlignAndPeaksAgreeWithMALDIquant(t *testing.T) {
	var stored struct {
		Axis, Peaks            []float64
		Rows, Aligned, Heights matrix
	}
	text, err := os.ReadFile("../../testdata/prep/maldiquant_peaks.json")
	if err = errors.Join(err, json.Unmarshal(text, &stored)); err != nil {
		t.Fatal(err)
	}
	align := fitAll(t, "align", stored.Axis, stored.Rows)
	peaks := fitAll(t, "align+peaks:5:10:0.5", stored.Axis, stored.Rows)
	step := stored.Axis[len(stored.Axis)-1] - stored.Axis[len(stored.Axis)-2]
	if got := peaks.Out().Axis; len(got) != len(stored.Peaks) || floats.Distance(got, stored.Peaks, math.Inf(1)) > step {
		t.Fatalf("got peaks at %v, want %v", got, stored.Peaks)
	}
	before := 1.0
	for i, row := range stored.Rows {
		before = min(before, stat.Correlation(row, stored.Aligned[i], nil))
		if r := stat.Correlation(apply(t, align, row), stored.Aligned[i], nil); r < 0.998 {
			t.Errorf("spectrum %d: a correlation of %v", i, r)
		}
		requireClose(t, apply(t, peaks, row), stored.Heights[i], 0.02)
	}
	if before > 0.9 {
		t.Errorf("the spectra need no alignment: they correlate by %v without", before)
	}
}

func TestAlignReachesFartherOnAShortAxis(t *testing.T) {
	for last, want := range map[float64]float64{20000: 10, 4000: 16, 2010: 80} {
		axis := floats.Span(make([]float64, 2000), 2000, last)
		requireClose(t, fitAll(t, "align", axis, randomRows(1, 2000)).Steps()[0].Args, []float64{want}, 0)
	}
}

func TestPeaksKeepsNoneThatFewRowsHave(t *testing.T) {
	x := make(matrix, 10)
	for i := range x {
		x[i] = make([]float64, 100)
		x[i][19+i%3] = float64(1 + i)
	}
	x[0][50], x[1][50] = 9, 9
	x[0][80], x[1][80], x[2][80] = 7, 8, 9
	p := fitAll(t, "peaks", nil, x)
	if got := p.Out().Names; !slices.Equal(got, []string{"peak at 21", "peak at 81"}) {
		t.Errorf("got %q", got)
	}
	requireClose(t, apply(t, p, x[2]), []float64{3, 9}, 0)
	requireClose(t, fitAll(t, "peaks:2:2:0.4", nil, x).Steps()[0].Fitted, []float64{20}, 0)
	_, err := Fit(mustParse(t, "peaks"), Columns{Count: 100}, x, []int{0, 1})
	requireError(t, "two rows", err, "peaks: no peak is 2 times the noise in 3 of the 2 training rows")
}

func TestFittedStepsSeeNoOtherRow(t *testing.T) {
	x, other := randomRows(8, 200), randomRows(8, 200)
	slices.Reverse(other[7])
	for _, spec := range []string{"align", "peaks", "emsc"} {
		var fitted [2][]float64
		for i, rows := range []matrix{x, other} {
			p, err := Fit(mustParse(t, spec), Columns{Count: 200}, rows, []int{0, 1, 2, 3, 4, 5, 6})
			if err != nil {
				t.Fatal(err)
			}
			fitted[i] = p.Steps()[0].Fitted
		}
		requireClose(t, fitted[0], fitted[1], 0)
	}
}

func TestSpreadBackKeepsThePlaceAndTheSum(t *testing.T) {
	steps := append(mustParse(t, "cut:3:4+snv+bin:4"), Step{Name: Peaks, Fitted: []float64{0, 2}})
	p, err := New(steps, Columns{Count: 10})
	if err != nil {
		t.Fatal(err)
	}
	requireClose(t, p.SpreadBack([]float64{2, 6}, 0), []float64{1, 1, 0, 0, 0, 0, 3, 3, 0, 0}, 1e-15)
}
