package screen

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func TestOnlyAColumnThatGivesTheClassAwayIsFound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		classes := 2 + rng.IntN(3)
		rows, cols := 15*classes+rng.IntN(300), 2+rng.IntN(300)
		x, classOf := dataset.NewMatrix[float64](rows, cols), make([]int, rows)
		for i, row := range x {
			classOf[i] = i * classes / rows
			for j := range row {
				row[j] = rng.NormFloat64()
			}
			row[0] += float64(classOf[i]) // it tells something, as features do
		}
		if found := DecisiveColumns(0, x, classOf, classes); found != nil {
			t.Fatalf("trial %d: found %v in noise", trial, found)
		}
		column, codes := 1+rng.IntN(cols-1), rng.Perm(classes)
		for i, row := range x {
			row[column] = float64(codes[classOf[i]])
		}
		want := Decisive{column, rows}
		if trial%2 == 0 { // the label with one cell wrong
			x[rng.IntN(10)][column] = float64(codes[1])
			want.Right--
		} else { // a concentration, over many decades
			for _, row := range x {
				row[column] = math.Pow(1000, row[column]+rng.Float64())
			}
		}
		if found := DecisiveColumns(0, x, classOf, classes); len(found) != 1 || found[0] != want {
			t.Fatalf("trial %d: found %v, want %v", trial, found, want)
		}
	}
}

func TestChanceAndEasyDataAreNotNamed(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		rows  int
		apart float64
	}{{10, 0}, {16, 0}, {60, 20}} {
		x, classOf := dataset.NewMatrix[float64](c.rows, 4000), make([]int, c.rows)
		for i, row := range x {
			classOf[i] = i % 2
			for j := range row {
				row[j] = rng.NormFloat64() + c.apart*float64(i%2)
			}
		}
		if found := DecisiveColumns(0, x, classOf, 2); found != nil {
			t.Errorf("%+v: found %v", c, found)
		}
	}
}
