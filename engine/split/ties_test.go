package split

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func drawn(rows, cols int, value func() float64) dataset.Matrix[float64] {
	x := dataset.NewMatrix[float64](rows, cols)
	for _, row := range x {
		for j := range row {
			row[j] = value()
		}
	}
	return x
}

func tiesOf(t *testing.T, d *dataset.Dataset) (Ties, *Samples) {
	t.Helper()
	ties, err := TiesOf(d)
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := d.X.Dims()
	samples, err := New(make([]int, rows), ties.Groups)
	if err != nil {
		t.Fatal(err)
	}
	return ties, samples
}

func TestCopiesOfWideRowsAreAGroup(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		originals, levels := 8+rng.IntN(100), []int{2, 1000}[rng.IntN(2)]
		x := drawn(originals, 12+150/(levels-1), func() float64 { return float64(rng.IntN(levels)) })
		copies := 1 + rng.IntN(2*originals)
		for range copies {
			x = append(x, x[rng.IntN(len(x))])
		}
		if ties, s := tiesOf(t, &dataset.Dataset{X: x}); ties.Copies != copies || s.Groups() != originals {
			t.Fatalf("%d rows and %d copies gave %d groups and %d copies", originals, copies, s.Groups(), ties.Copies)
		}
		ties, s := tiesOf(t, &dataset.Dataset{X: x, Independent: true})
		if ties.Duplicates != copies || s.Groups() != len(x) {
			t.Fatalf("%d independent rows gave %d groups and %d duplicates", len(x), s.Groups(), ties.Duplicates)
		}
	}
}

func TestCopiesByChanceAreNoGroup(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for name, x := range map[string]dataset.Matrix[float64]{
		"scores":  drawn(700, 5, func() float64 { return float64(rng.IntN(10)) }),
		"answers": drawn(700, 14, func() float64 { return float64(rng.IntN(2)) }),
		"sparse":  drawn(700, 200, func() float64 { return float64(rng.IntN(200) / 199) }),
	} {
		if ties, s := tiesOf(t, &dataset.Dataset{X: x}); ties.Duplicates == 0 || s.Groups() != len(x) {
			t.Errorf("%s: %d duplicates, and %d groups", name, ties.Duplicates, s.Groups())
		}
	}
}

func TestACopyJoinsTheGroupsOfItsRows(t *testing.T) {
	x := drawn(8, 30, rand.New(rand.NewPCG(5, 6)).Float64)
	x[5] = x[0]
	names := []string{"p", "p", "q", "q", "r", "r", "", ""}
	for _, d := range []*dataset.Dataset{{X: x, Groups: names}, {X: x, IDs: names}} {
		_, s := tiesOf(t, d)
		got := s.Separate(Split{Train: []int{0, 2, 3, 4, 5, 6}, Test: []int{1, 7}})
		if s.Groups() != 4 || !slices.Equal(got.Train, []int{2, 3, 6}) {
			t.Errorf("%d groups, and the training rows %v", s.Groups(), got.Train)
		}
	}
}
