package start

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// kMeans parts some of a table's rows into k clusters, none empty, by Lloyd's method from a k-means++
// start. A few hundred rows are enough for a start.
func kMeans(s *space.Space, members []int, k int, rng *rand.Rand) [][]int {
	const mostRounds = 20
	members = pick(rng, members, max(400, 20*k))
	x := s.Pick(members)
	centres, clusters := dense.New(k, x.Cols), make([][]int, k)
	for c, seed := range spreadSeeds(x, k, rng) {
		copy(centres.Row(c), x.Row(seed))
		clusters[c] = []int{seed}
	}
	for range mostRounds {
		coefficients, settled := dense.New(k, x.Rows), true
		for c, nearest := range assign(x, centres) {
			if nearest != nil && !slices.Equal(nearest, clusters[c]) {
				clusters[c] = nearest
				settled = false
			}
			addMean(coefficients.Row(c), clusters[c], 1)
		}
		if settled {
			break
		}
		centres = dense.Product(1, coefficients, x, simd.AB)
	}
	for _, cluster := range clusters {
		for i, row := range cluster {
			cluster[i] = members[row]
		}
	}
	return clusters
}

// spreadSeeds draws k rows, each in proportion to its squared distance from the nearest of those before.
func spreadSeeds(x dense.Matrix, k int, rng *rand.Rand) (seeds []int) {
	nearest, seed := slices.Repeat([]float64{math.Inf(1)}, x.Rows), 0
	for range k {
		seeds = append(seeds, seed)
		for i := range nearest {
			nearest[i] = min(nearest[i], math.Pow(floats.Distance(x.Row(i), x.Row(seed), 2), 2))
		}
		cumulative := floats.CumSum(make([]float64, x.Rows), nearest)
		seed, _ = slices.BinarySearch(cumulative, rng.Float64()*cumulative[x.Rows-1])
	}
	return seeds
}

// assign lists, for each centre, the rows of x that are nearest to it.
func assign(x, centres dense.Matrix) [][]int {
	halfSquares := make([]float64, centres.Rows)
	for c := range halfSquares {
		halfSquares[c] = floats.Dot(centres.Row(c), centres.Row(c)) / 2
	}
	closeness, clusters := dense.Product(1, x, centres, simd.ABt), make([][]int, centres.Rows)
	for i := range x.Rows {
		floats.Sub(closeness.Row(i), halfSquares)
		c := floats.MaxIdx(closeness.Row(i))
		clusters[c] = append(clusters[c], i)
	}
	return clusters
}
