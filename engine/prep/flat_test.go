package prep

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func applyText(t *testing.T, steps string, row []float64) error {
	t.Helper()
	plan, err := Parse(steps)
	if err != nil {
		t.Fatal(err)
	}
	p, err := New(plan.Steps, Columns{Count: len(row)})
	if err != nil {
		t.Fatal(err)
	}
	return p.Apply(make([]float64, p.Out().Count), row)
}

func TestAFlatRowIsRefusedAtAnyLevel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, steps := range []string{
		"savgol+snip+tic", "savgol+snip", "sqrt+savgol:21:4+snip+sqrt+area", "bin:77+snip+tic", "als+clip+tic",
		"savgol+als:1e10+snv", "savgol:11:2:1+area", "savgol:101:6:4+snv", "savgol+log:0+snv", "bin:50+log:0+snv",
		"tic+savgol+snip+log+tic",
	} {
		for trial := range 60 {
			level := math.Pow(10, 24*rng.Float64()-12)
			if trial < 4 {
				level = float64(trial)
			}
			if applyText(t, steps, slices.Repeat([]float64{level}, 120+trial)) == nil {
				t.Fatalf("%s took %d values of %g", steps, 120+trial, level)
			}
		}
	}
}

func TestABareSlopeIsRefusedButATinyPeakOnItIsNot(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, steps := range []string{"savgol+snip+tic", "als+area", "savgol:11:2:2+snv"} {
		for range 40 {
			level, slope := math.Pow(10, 12*rng.Float64()-6), rng.Float64()/200
			row := make([]float64, 200)
			for j := range row {
				row[j] = level * (1 + slope*float64(j))
			}
			if applyText(t, steps, row) == nil {
				t.Fatalf("%s took a line from %g with the slope %g", steps, level, slope)
			}
			row[100] += 1e-5 * level
			if err := applyText(t, steps, row); err != nil {
				t.Fatalf("%s refused a peak on a line from %g: %v", steps, level, err)
			}
		}
	}
}
