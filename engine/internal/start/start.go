// Package start gives the prototypes and the Ω that a run starts from. Every start is a combination of
// training rows, so that it is the same in any coordinates.
package start

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/principal"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Run is what a start depends on.
type Run struct {
	Config settings.Config
	Model  graph.Model
	// Rank is that of Ω. The Model's may be padded beyond it.
	Rank  int
	Space *space.Space
	// Train lists the training rows' places in the space's table, and Members does so for each class.
	Train   []int
	Members [][]int
	Seed    uint64
	Threads parallel.Threads
}

// Parameters gives the start of the Model's parameters by name. One that starts at 0 is left out, and so
// is an Ω that is given.
func (r Run) Parameters() map[string][]float64 {
	m := r.Model
	parameters := map[string][]float64{graph.Prototypes: r.prototypes()}
	switch {
	case m.Metric == graph.Diagonal:
		parameters[graph.Relevances] = slices.Repeat([]float64{1 / float64(m.Features)}, m.Features)
	case m.Metric.HasMatrix() && r.Config.OmegaInit != settings.Given:
		omega := dense.Flat(r.omega(), m.Rank, m.Features)
		floats.Scale(1/math.Sqrt(floats.Dot(omega, omega)), omega)
		parameters[graph.Omega] = slices.Repeat(omega, m.Matrices())
	}
	return parameters
}

// addMean adds a multiple of the members' mean to a combination of rows.
func addMean(coefficients []float64, members []int, weight float64) {
	for _, place := range members {
		coefficients[place] += weight / float64(len(members))
	}
}

// pick draws n of the members.
func pick(rng *rand.Rand, members []int, n int) []int {
	picked := slices.Clone(members)
	rng.Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	return picked[:min(n, len(picked))]
}

func (r Run) prototypes() []float64 {
	rng, classes := rand.New(rand.NewPCG(r.Seed, 1)), r.Model.Classes
	coefficients := dense.New(len(classes), r.Space.Fitted)
	for first := 0; first < len(classes); {
		end, _ := slices.BinarySearch(classes, classes[first]+1)
		r.placeClass(coefficients.Block(first, 0, end-first, coefficients.Cols), r.Members[classes[first]], rng)
		first = end
	}
	prototypes := r.Space.Combine(r.Threads, coefficients)
	if r.Space.Positive {
		for j := range prototypes.Rows {
			liftFromZero(prototypes.Row(j))
		}
	}
	return dense.Flat(prototypes, prototypes.Rows, r.Model.Features)
}

// placeClass fills in a row of coefficients for each of a class's prototypes.
func (r Run) placeClass(coefficients dense.Matrix, members []int, rng *rand.Rand) {
	several := coefficients.Rows > 1
	if several && r.Config.Init == settings.KMeans {
		for k, cluster := range kMeans(r.Space, members, coefficients.Rows, rng) {
			addMean(coefficients.Row(k), cluster, 1)
		}
		return
	}
	for k := range coefficients.Rows {
		switch row := coefficients.Row(k); {
		case r.Config.Init == settings.HalfMean:
			addMean(row, pick(rng, members, (len(members)+1)/2), 1)
		case several: // prototypes that start in one place would never part
			addMean(row, members, 0.95)
			addMean(row, pick(rng, members, 1), 0.05)
		default:
			addMean(row, members, 1)
		}
	}
}

// liftFromZero mixes a little of the uniform distribution into a prototype with an entry near 0. Beside
// that, one count in a sample would outweigh all else.
func liftFromZero(prototype []float64) {
	const uniformShare = 0.01
	if least := uniformShare / float64(len(prototype)); floats.Min(prototype) < least {
		floats.Scale(1-uniformShare, prototype)
		floats.AddConst(least, prototype)
	}
}

// omega is, by default, the identity on the span of the training rows. At a lower rank it is that on
// the directions between the class means, filled up with random ones of the span.
func (r Run) omega() dense.Matrix {
	s := r.Space
	if r.Config.OmegaInit == settings.Random {
		directions, _ := r.directions(nil)
		return directions
	}
	if s.FindSpan && r.Rank == s.Rank {
		return s.Basis()
	}
	directions, between := r.directions(r.Members)
	if between.Rows-1 > r.Rank {
		keepLeading(between, r.Rank)
	}
	return dense.Orthonormal(directions, r.Rank)
}

// directions lead from the training rows' mean to each class's mean, which are also given as between,
// and then to Rank random points. Where the origin matters, the direction of that mean comes first.
func (r Run) directions(classes [][]int) (all, between dense.Matrix) {
	first := 0
	if !r.Space.Centred {
		first = 1
	}
	coefficients := dense.New(first+len(classes)+r.Rank, r.Space.Fitted)
	if first > 0 {
		addMean(coefficients.Row(0), r.Train, 1)
	}
	for class, members := range classes {
		addMean(coefficients.Row(first+class), members, 1)
	}
	rng := rand.New(rand.NewPCG(r.Seed, 2))
	for i := first + len(classes); i < coefficients.Rows; i++ {
		for _, place := range r.Train {
			coefficients.Row(i)[place] = rng.NormFloat64()
		}
	}
	for i := first; i < coefficients.Rows; i++ {
		addMean(coefficients.Row(i), r.Train, -floats.Sum(coefficients.Row(i)))
	}
	all = r.Space.Combine(r.Threads, coefficients)
	return all, all.Block(first, 0, len(classes), all.Cols)
}

// keepLeading replaces the rows of m by their n leading directions, and zeros.
func keepLeading(m dense.Matrix, n int) {
	// By way of the Gram matrix, which has the same eigenvectors, signs included, in any coordinates.
	leading := dense.Product(1, principal.Axes(dense.Gram(1, m), n), m, simd.AB)
	for i := range m.Rows {
		if i < leading.Rows {
			copy(m.Row(i), leading.Row(i))
		} else {
			clear(m.Row(i))
		}
	}
}
