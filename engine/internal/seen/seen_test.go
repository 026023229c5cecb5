package seen

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func table(rows, cols int, draw func() float64) dataset.Matrix[float64] {
	x := dataset.NewMatrix[float64](rows, cols)
	for _, row := range x {
		for j := range row {
			row[j] = draw()
		}
	}
	return x
}

func between(from, to int) (rows []int) {
	for row := from; row < to; row++ {
		rows = append(rows, row)
	}
	return rows
}

func TestTrainingRowsAreCountedAndOthersAreNot(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		x := table(400, 12, rng.NormFloat64)
		s := Of(2, x, between(0, 200))
		for _, c := range []struct{ from, to, least, most int }{
			{0, 200, 200, 200}, {0, 5, 5, 5}, {160, 260, 30, 50}, {200, 400, 0, 0}, {0, 1, 0, 0},
		} {
			if got := s.Among(1, x, between(c.from, c.to)); got < c.least || got > c.most {
				t.Fatalf("rows %d to %d: got %d, want %d to %d", c.from, c.to, got, c.least, c.most)
			}
		}
	}
}

func TestASearchFindsMostlyStrangers(t *testing.T) {
	x := table(20_100, 3, rand.New(rand.NewPCG(2, 2)).NormFloat64)
	s, matches := Of(1, x, between(0, 100)), 0
	for _, row := range x[100:] {
		if at, bit := s.place(hash(row)); s.Bits[at]&bit != 0 {
			matches++
		}
	}
	if matches < 20_000/20 || matches > 20_000/14 {
		t.Errorf("%d of 20000 strangers match, want about a sixteenth", matches)
	}
}

func TestEqualRowsOfACoarseTableAreNoOverlap(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	x := table(800, 6, func() float64 { return math.Floor(rng.ExpFloat64()) })
	s := Of(1, x, between(0, 400))
	if got := s.Among(1, x, between(400, 800)); got != 0 || s.Twins < 0.3 {
		t.Errorf("got %d training rows among new ones, and %v twins", got, s.Twins)
	}
	if got := s.Among(1, x, between(0, 400)); got != 400 {
		t.Errorf("got %d of the 400 training rows", got)
	}
}

func TestTheHashIgnoresPrecisionAndNeverChanges(t *testing.T) {
	wide := hash([]float64{0.1, math.Copysign(0, -1), -math.NaN(), 1, 2})
	narrow := hash([]float64{float64(float32(0.1)), 0, math.NaN(), 1, 2})
	if wide != narrow || wide != 0x61acb4df2fffa6da {
		t.Errorf("got %#x and %#x", wide, narrow)
	}
}
