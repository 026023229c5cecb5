package screen

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func suspectsOf(t testing.TB, x dataset.Rows, classOf []int) []Suspect {
	t.Helper()
	found, err := Suspects(t.Context(), source.Raw(&dataset.Dataset{X: x}).Samples, classOf, 0)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func set(row []float64, value func(v float64) float64) {
	for j, v := range row {
		row[j] = value(v)
	}
}

func TestEachFaultIsNamedAndNoSoundRow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 20 {
		rows, cols := 80+rng.IntN(100), 150+rng.IntN(300)
		x, spikeAt := bands(rng, rows, cols, 0.05), []int{0, cols - 1, rng.IntN(cols), rng.IntN(cols)}[trial%4]
		damages := []func(row []float64){
			Infinite:      func(row []float64) { row[7] = math.Inf(-1) },
			MostlyMissing: func(row []float64) { set(row[cols/3:], func(float64) float64 { return math.NaN() }) },
			AllZero:       func(row []float64) { clear(row) },
			FlatLine:      func(row []float64) { set(row, func(float64) float64 { return 2 }) },
			UpsideDown:    func(row []float64) { set(row, func(v float64) float64 { return math.Pow(10, -v/4) }) },
			Reversed:      slices.Reverse[[]float64],
			WildRow:       func(row []float64) { floats.Scale(1000, row) },
			Saturated:     func(row []float64) { set(row, func(v float64) float64 { return min(v, 3.3) }) },
			Spike:         func(row []float64) { row[spikeAt] += 1 },
			Noise:         func(row []float64) { set(row, func(float64) float64 { return 2 + 0.2*rng.NormFloat64() }) },
		}
		damaged := rng.Perm(rows)
		for fault, damage := range damages[1:] {
			damage(x[damaged[fault]])
		}
		punch(rng, x[damaged[len(damages)]:][:1], 0.02)
		found := suspectsOf(t, x, nil)
		if len(found) != len(damages)-1 {
			t.Fatalf("got %v", found)
		}
		for k, s := range found {
			if s.Row != damaged[k] || s.Fault != Fault(k+1) || s.Fault == Spike && s.Column != spikeAt {
				t.Errorf("trial %d: got %v, want %v in row %d", trial, s, Fault(k+1), damaged[k])
			}
		}
	}
}

func TestAMislabelledRowIsFarFromItsClass(t *testing.T) {
	rng, classOf := rand.New(rand.NewPCG(1, 2)), slices.Repeat([]int{0, 1}, 30)
	x := tabulate(60, 10, func(i, _ int) float64 { return 20*float64(i%2) + rng.NormFloat64() })
	classOf[7] = 0
	if got := suspectsOf(t, x, classOf); !slices.Equal(got, []Suspect{{7, FarFromClass, -1}}) {
		t.Errorf("got %v", got)
	}
	if got := suspectsOf(t, x, nil); len(got) > 0 {
		t.Errorf("without labels: got %v", got)
	}
}

func TestRoundedTopsAreNotSaturated(t *testing.T) {
	x := bands(rand.New(rand.NewPCG(1, 2)), 50, 400, 0.02)
	for _, row := range x {
		set(row, func(v float64) float64 { return math.Round(100 * v) })
	}
	if got := suspectsOf(t, x, nil); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestOddDataHasOnlyItsOwnRowsAsSuspects(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	odd := []float64{0, 1, math.NaN(), math.Inf(1), 1e308, -1e308, 5e-324}
	for range 300 {
		x := bands(rng, 1+rng.IntN(12), 1+rng.IntN(45), 0.1)
		for _, row := range x {
			value, share := odd[rng.IntN(len(odd))], []float64{0, 0, 0.05, 0.9, 1}[rng.IntN(5)]
			for j := range row {
				if rng.Float64() < share {
					row[j] = value
				}
			}
		}
		seen := make([]bool, len(x))
		for _, s := range suspectsOf(t, x, nil) {
			if seen[s.Row] || s.Column >= len(x[0]) {
				t.Fatalf("got %v for %v", s, x)
			}
			seen[s.Row] = true
		}
	}
}

func TestRealSetsHaveFewSuspects(t *testing.T) {
	for _, name := range []string{"isolates_maldi", "mayonnaise_nir", "phoneme", "nmr_st001047", "ucr_beef"} {
		d := sharedSet(t, name)
		_, classOf := d.Classes()
		found := suspectsOf(t, d.X, classOf)
		if name == "isolates_maldi" {
			if len(found) == 0 || len(found) > 5 || found[0] != (Suspect{86, AllZero, -1}) {
				t.Errorf("%s: got %v", name, found)
			}
		} else if len(found) > 0 {
			t.Errorf("%s: got %v", name, found)
		}
	}
}

func BenchmarkSuspects(b *testing.B) {
	x := bands(rand.New(rand.NewPCG(1, 2)), 2000, 3696, 0.1)
	for b.Loop() {
		suspectsOf(b, x, nil)
	}
}
