package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// positions gives the training rows' places in the site's table.
func (t *task) positions() []int {
	if t.site.shared {
		return t.Train
	}
	return everyRow(len(t.Train))
}

// inputs gives a run's start and its settings. Every start is a combination of training rows, so
// that it is the same in any coordinates.
func (t *task) inputs(threads parallel.Threads) map[string][]float64 {
	m, c := t.training.Model, t.Config
	weights, heldOut := make([]float64, len(t.site.rows)), make([]float64, len(t.site.rows))
	members := make([][]int, len(t.counts))
	for i, position := range t.positions() {
		class := t.ClassOf[t.Train[i]]
		weights[position], members[class] = t.weights[class], append(members[class], position)
	}
	for i, row := range t.Test {
		if t.site.shared {
			heldOut[row] = 1 / float64(len(t.Test))
		} else if t.Curve {
			heldOut[len(t.Train)+i] = 1 / float64(len(t.Test))
		}
	}
	in := map[string][]float64{
		graph.Weights: weights, graph.HeldOut: heldOut, graph.Beta: {c.Beta}, graph.Eta: {c.LogDet},
		graph.Variance: {c.Sigma2 * t.distanceGain()}, graph.LogPriors: t.logPriors(), graph.Dimension: {t.dimension()},
		graph.Prototypes: t.startPrototypes(threads, members),
	}
	if c.Sigma2 > 0 { // rounded to 0, it would ask for the default
		in[graph.Variance][0] = max(in[graph.Variance][0], math.SmallestNonzeroFloat32)
	}
	for _, p := range m.Parameters() {
		in[graph.Rate(p.Name)] = []float64{t.rate(p.Name)}
	}
	if m.Metric == graph.Diagonal {
		in[graph.Relevances] = slices.Repeat([]float64{1 / float64(m.Features)}, m.Features)
	}
	if m.Matrices() > 0 {
		omega := dense.Flat(t.startOmega(threads, members), m.Rank, m.Features)
		floats.Scale(1/math.Sqrt(floats.Dot(omega, omega)), omega)
		in[graph.Omega] = slices.Repeat(omega, m.Matrices())
		in[graph.Anchor], in[graph.Rho] = in[graph.Omega], []float64{c.Anchor}
	}
	return in
}

func (t *task) logPriors() []float64 {
	priors := make([]float64, len(t.training.Classes))
	for j, class := range t.training.Classes {
		if priors[j] = -math.Log(float64(len(priors))); t.Config.Priors == "classes" {
			priors[j] = math.Log(t.weights[class] * float64(t.counts[class]) / float64(t.Config.Prototypes))
		}
	}
	return priors
}

// dimension is that of RSLVQ's Gaussians. A divergence's have no known normalisation.
func (t *task) dimension() float64 {
	switch {
	case t.training.Distance != graph.Euclidean || !t.training.LearnVariances:
		return 0
	case t.rank > 0:
		return float64(t.rank)
	}
	return float64(t.site.space.Rank)
}

func addMean(coefficients []float64, members []int, weight float64) {
	for _, position := range members {
		coefficients[position] += weight / float64(len(members))
	}
}

func (t *task) startPrototypes(threads parallel.Threads, members [][]int) []float64 {
	m, rng := t.training.Model, rand.New(rand.NewPCG(t.Seed, 1))
	coefficients, each := dense.New(len(m.Classes), t.site.fitted), t.Config.Prototypes
	for first := 0; first < len(m.Classes); first += each {
		own := members[m.Classes[first]]
		var clusters [][]int
		if t.Config.Init == "kmeans" && each > 1 {
			clusters = kMeans(t.site.space, own, each, rng)
		}
		for k := range each {
			row := coefficients.Row(first + k)
			switch {
			case clusters != nil:
				addMean(row, clusters[k], 1)
			case t.Config.Init == "half-mean":
				addMean(row, pick(rng, own, (len(own)+1)/2), 1)
			case each > 1: // prototypes that start in one place would never part
				addMean(row, own, 0.95)
				addMean(row, pick(rng, own, 1), 0.05)
			default:
				addMean(row, own, 1)
			}
		}
	}
	prototypes := t.site.space.Combine(threads, coefficients)
	for j := 0; j < prototypes.Rows && m.Distance != graph.Euclidean; j++ {
		// Beside a prototype's zero, one count in a sample would outweigh all else.
		const uniformShare = 0.01
		if row, least := prototypes.Row(j), uniformShare/float64(m.Features); floats.Min(row) < least {
			floats.Scale(1-uniformShare, row)
			floats.AddConst(least, row)
		}
	}
	return dense.Flat(prototypes, prototypes.Rows, m.Features)
}

// pick draws n of the members.
func pick(rng *rand.Rand, members []int, n int) []int {
	picked := slices.Clone(members)
	rng.Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	return picked[:min(n, len(picked))]
}

// startOmega is, by default, the identity on the span of the training rows. At a lower rank it is
// that on the directions between the class means, filled up with random ones of the span.
func (t *task) startOmega(threads parallel.Threads, members [][]int) dense.Matrix {
	s, positions := t.site.space, t.positions()
	if t.Config.OmegaInit == "auto" && t.rank == s.Rank && s.FindSpan {
		return s.Basis()
	}
	classes := len(members)
	if t.Config.OmegaInit == "random" {
		classes = 0
	}
	rng, coefficients := rand.New(rand.NewPCG(t.Seed, 2)), dense.New(classes+t.rank, t.site.fitted)
	for i := range coefficients.Rows {
		row := coefficients.Row(i)
		if i < classes {
			addMean(row, members[i], 1)
		} else {
			for _, position := range positions {
				row[position] = rng.NormFloat64()
			}
		}
		addMean(row, positions, -floats.Sum(row))
	}
	directions := s.Combine(threads, coefficients)
	if classes == 0 {
		return directions
	}
	if classes-1 > t.rank {
		between := directions.Block(0, 0, classes, directions.Cols)
		// By way of the Gram matrix, which has the same eigenvectors, signs included, in any coordinates.
		leading := principalAxes(dense.Gram(1, between), t.rank)
		leading = dense.Product(1, leading, between, simd.AB)
		for i := range classes {
			if clear(between.Row(i)); i < leading.Rows {
				copy(between.Row(i), leading.Row(i))
			}
		}
	}
	return dense.Orthonormal(directions, t.rank)
}

// eigen gives a symmetric matrix's eigenvalues, the largest first, and if asked its eigenvectors as rows.
func eigen(m dense.Matrix, withVectors bool) (values []float64, vectors dense.Matrix) {
	n := m.Rows
	var decomposition mat.EigenSym
	if !decomposition.Factorize(mat.NewSymDense(n, dense.Flat(m, n, n)), withVectors) {
		return make([]float64, n), dense.Identity(n, n)
	}
	values = decomposition.Values(nil)
	if slices.Reverse(values); withVectors {
		var columns mat.Dense
		decomposition.VectorsTo(&columns)
		vectors = dense.New(n, n)
		for i := range n {
			mat.Col(vectors.Row(i), n-1-i, &columns)
		}
	}
	return values, vectors
}
