package engine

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
	members = pick(rng, members, max(400, 20*k))
	x := dense.New(len(members), s.Coordinates)
	for i, position := range members {
		s.Table.Row(x.Row(i), position)
	}
	centres, nearest := dense.New(k, x.Cols), slices.Repeat([]float64{math.Inf(1)}, x.Rows)
	clusters, seed := make([][]int, k), 0
	for c := range k {
		copy(centres.Row(c), x.Row(seed))
		clusters[c] = []int{seed}
		for i := range nearest {
			nearest[i] = min(nearest[i], math.Pow(floats.Distance(x.Row(i), centres.Row(c), 2), 2))
		}
		cumulative := floats.CumSum(make([]float64, x.Rows), nearest)
		seed, _ = slices.BinarySearch(cumulative, rng.Float64()*cumulative[x.Rows-1])
	}
	for range 20 {
		closeness, lengths := dense.Product(1, x, centres, simd.ABt), make([]float64, k)
		for c := range lengths {
			lengths[c] = floats.Dot(centres.Row(c), centres.Row(c)) / 2
		}
		next := make([][]int, k)
		for i := range x.Rows {
			floats.Sub(closeness.Row(i), lengths)
			c := floats.MaxIdx(closeness.Row(i))
			next[c] = append(next[c], i)
		}
		coefficients, settled := dense.New(k, x.Rows), true
		for c := range next {
			if next[c] != nil {
				settled, clusters[c] = settled && slices.Equal(next[c], clusters[c]), next[c]
			}
			addMean(coefficients.Row(c), clusters[c], 1)
		}
		if centres = dense.Product(1, coefficients, x, simd.AB); settled {
			break
		}
	}
	for _, cluster := range clusters {
		for i, row := range cluster {
			cluster[i] = members[row]
		}
	}
	return clusters
}
