package screen

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

type matrix = dataset.Matrix[float64]

func tabulate(rows, cols int, value func(i, j int) float64) matrix {
	x := dataset.NewMatrix[float64](rows, cols)
	for i, row := range x {
		for j := range row {
			row[j] = value(i, j)
		}
	}
	return x
}

// bands are curves with three peaks, whose heights vary by a share, and with noise of a tenth of that.
func bands(rng *rand.Rand, rows, cols int, variation float64) matrix {
	heights := tabulate(rows, 3, func(_, k int) float64 { return float64(k+1) * (1 + variation*rng.NormFloat64()) })
	return tabulate(rows, cols, func(i, j int) float64 {
		v := 1 + 0.1*variation*rng.NormFloat64()
		for k, height := range heights[i] {
			z := (float64(j)/float64(cols) - [...]float64{0.15, 0.4, 0.8}[k]) / 0.08
			v += height * math.Exp(-z*z/2)
		}
		return v
	})
}

func summaryOf(t testing.TB, x dataset.Rows) *Summary {
	t.Helper()
	s, err := Summarise(t.Context(), source.Raw(&dataset.Dataset{X: x}).Samples, 0)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func sharedSet(t *testing.T, name string) *data.Dataset {
	t.Helper()
	d, err := data.Read(testenv.Shared(t, "data", name+".csv"), data.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func punch(rng *rand.Rand, x matrix, share float64) matrix {
	for _, row := range x {
		for j := range row {
			if rng.Float64() < share {
				row[j] = math.NaN()
			}
		}
	}
	return x
}

func TestWildFindsRowsInOtherUnits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	mixed := func(_, j int) float64 { return math.Pow(100, float64(j%5)) * (3 + rng.NormFloat64()) }
	for trial := range 20 {
		rows := 12 + rng.IntN(100)
		for name, x := range map[string]matrix{
			"parallel": bands(rng, rows, 300, 1e-4),
			"gappy":    punch(rng, bands(rng, rows, 300, 1e-4), 0.01),
			"holey":    punch(rng, bands(rng, rows, 300, 0.01), 0.2),
			"mixed":    punch(rng, tabulate(rows, 8, mixed), 0.03),
			"skewed":   tabulate(rows, 60, func(_, _ int) float64 { return math.Exp(rng.NormFloat64()) }),
		} {
			want, classOf := rng.Perm(rows)[:trial%4], make([]int, rows)
			slices.Sort(want)
			for _, row := range want {
				floats.Scale(1000, x[row])
			}
			if got := summaryOf(t, x).Wild(source.Every(rows), classOf); !slices.Equal(got, want) {
				t.Errorf("%s, %d rows: got %v, want %v", name, rows, got, want)
			}
		}
	}
}

func TestARareClassFarOffIsNotWild(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for rare := 1; rare < 8; rare++ {
		x, classOf := bands(rng, 100, 50, 0.01), make([]int, 100)
		for row := range rare {
			floats.Scale(100*(1+rng.Float64()), x[row])
			classOf[row] = 1
		}
		if got := summaryOf(t, x).Wild(source.Every(100), classOf); got != nil {
			t.Errorf("a class of %d: got %v", rare, got)
		}
		floats.Scale(1000, x[0])
		if got := summaryOf(t, x).Wild(source.Every(100), classOf); len(got) != min(rare-1, 1) {
			t.Errorf("a class of %d with a wild row: got %v", rare, got)
		}
	}
}

func TestNoRowsSummaryDependsOnAnother(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	x := bands(rng, 30, 90, 0.1)
	all, some := summaryOf(t, x), summaryOf(t, x[20:])
	if !reflect.DeepEqual(all.sketches[20:], some.sketches) || !reflect.DeepEqual(all.probes[20:], some.probes) ||
		!slices.Equal(all.rows[20:], some.rows) {
		t.Error("the summaries differ")
	}
}

func TestCurves(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		rows, cols := 40+rng.IntN(60), 40+rng.IntN(300)
		dilution := tabulate(rows, 1, func(_, _ int) float64 { return 1 + 0.03*rng.NormFloat64() })
		table := func(value func(place, noise, dilution float64) float64) matrix {
			return tabulate(rows, cols, func(i, j int) float64 {
				return value(float64(j)/float64(cols), rng.NormFloat64(), dilution[i][0])
			})
		}
		wild := bands(rng, rows, cols, 0.1)
		floats.Scale(1000, wild[0])
		clear(wild[1])
		for name, c := range map[string]struct {
			x    matrix
			want bool
		}{
			"spectra":       {bands(rng, rows, cols, 0.3), true},
			"parallel":      {punch(rng, bands(rng, rows, cols, 1e-5), 0.02), true},
			"some wild":     {wild, true},
			"too short":     {bands(rng, rows, 19, 0.1), false},
			"noise":         {table(func(_, noise, _ float64) float64 { return noise }), false},
			"rising means":  {table(func(place, noise, _ float64) float64 { return 100*place + noise }), false},
			"rising scales": {table(func(place, noise, _ float64) float64 { return math.Exp(5*place) * (9 + noise) }), false},
			"diluted": {table(func(place, noise, dilution float64) float64 {
				return math.Exp(5*place) * (9 + noise) * dilution
			}), false},
			"zeros": {table(func(_, _, _ float64) float64 { return 0 }), false},
		} {
			if got := summaryOf(t, c.x).Curves(source.Every(rows)); got != c.want {
				t.Errorf("%s of %d × %d: got %v", name, rows, cols, got)
			}
		}
	}
}

func TestFlatAndNotNegative(t *testing.T) {
	nan, minusZero := math.NaN(), math.Copysign(0, -1)
	s := summaryOf(t, matrix{{0, minusZero, 0}, {2, nan, 2}, {nan, nan, nan}, {1, 2, 2}, {1, -1, nan}})
	for row, want := range []bool{true, true, true, false, false} {
		if s.Flat(row) != want {
			t.Errorf("row %d is flat: %v", row, !want)
		}
	}
	if !s.NotNegative([]int{0, 1, 2, 3}) || s.NotNegative([]int{3, 4}) ||
		!s.NotNegative(append(slices.Repeat([]int{3}, 33), 4)) {
		t.Error("wrong about negative values")
	}
	if summaryOf(t, matrix{{1}}).Flat(0) {
		t.Error("a single feature is flat")
	}
}

func TestSummariesOfRealSets(t *testing.T) {
	for name, curves := range map[string]bool{
		"ucr_beef": true, "phoneme": true, "mayonnaise_nir": true,
		"pima": false, "lcms_mtbls92": false, "nmr_st001047": false, "segmentation_train": false,
	} {
		d := sharedSet(t, name)
		_, classOf := d.Classes()
		s, rows := summaryOf(t, d.X), source.Every(len(classOf))
		if wild := s.Wild(rows, classOf); s.Curves(rows) != curves || wild != nil {
			t.Errorf("%s: curves is %v, and %v are wild", name, s.Curves(rows), wild)
		}
	}
}

func BenchmarkAskASummary(b *testing.B) {
	s := summaryOf(b, bands(rand.New(rand.NewPCG(1, 2)), 100, 500, 0.1))
	rows, classOf := source.Every(100), make([]int, 100)
	for b.Loop() {
		s.Wild(rows, classOf)
		s.Curves(rows)
	}
}
