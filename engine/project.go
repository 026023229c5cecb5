package engine

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/cpu/dense"
	"github.com/lvqgpu/lvqgpu/cpu/simd"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/space"
)

// Projection is samples and prototypes, a row each, on the leading axes of a model's metric.
type Projection struct {
	Samples, Prototypes Matrix
	// Shares gives each axis's share of the samples' variance under the metric.
	Shares []float64
	// Discriminative is set where the axes come from a learnt metric, and not from the samples alone.
	Discriminative bool
}

// Project maps the samples to at most dims axes, and to all that there are if dims is 0. The axes are
// the principal ones of the samples under the model's metric, so that distances along them are the
// model's own. Local matrices count by their mean, and a divergence by the square roots of the
// spectra, as every divergence does between near ones. Without a metric that is plain PCA.
func (m *Model) Project(ctx context.Context, d *data.Dataset, dims int) (*Projection, error) {
	source, rows, err := m.source(d)
	if err != nil {
		return nil, err
	}
	if err := m.Prepare(); err != nil {
		return nil, err
	}
	if m.predictor.geometry >= space.Simplex {
		source = space.Spectra(source, m.predictor.geometry)
	}
	embed := func(rows []int) (Matrix, error) {
		x := dense.New(len(rows), source.Features)
		for i, row := range rows {
			if err := source.Row(x.Row(i), row); err != nil {
				return x, located(d, err)
			}
		}
		return m.embed(x), ctx.Err()
	}
	// A few hundred samples are enough to find the axes.
	some, err := embed(space.Evenly(rows, 500))
	if err != nil {
		return nil, err
	}
	centre := make([]float64, some.Cols)
	for i := range some.Rows {
		floats.AddScaled(centre, 1/float64(some.Rows), some.Row(i))
	}
	centred := func(x Matrix) Matrix {
		for i := range x.Rows {
			floats.Sub(x.Row(i), centre)
		}
		return x
	}
	if dims <= 0 {
		dims = some.Cols
	}
	axes, shares := principalAxes(centred(some), dims)
	prototypes := m.embed(dense.Clone(m.Prototypes))
	p := &Projection{
		Samples: dense.New(len(rows), axes.Rows), Prototypes: dense.Product(0, centred(prototypes), axes, simd.ABt),
		Shares: shares, Discriminative: m.Omega.Rows > 0 || m.Lambda != nil,
	}
	const atATime = 256
	for first := 0; first < len(rows); first += atATime {
		x, err := embed(rows[first:min(first+atATime, len(rows))])
		if err != nil {
			return nil, err
		}
		dense.Update(0, p.Samples.Block(first, 0, x.Rows, axes.Rows), centred(x), axes, simd.ABt, simd.Set)
	}
	return p, nil
}

// embed maps rows of the Columns, which it may overwrite, to where the metric is Euclidean.
func (m *Model) embed(x Matrix) Matrix {
	x = m.predictor.toMetric(x)
	for i := 0; i < x.Rows && m.Config.divergence(); i++ {
		for j, v := range x.Row(i) {
			x.Row(i)[j] = math.Sqrt(v)
		}
	}
	if m.Omega.Rows == 0 && m.Lambda == nil {
		return x
	}
	return m.project(0, x)
}

// principalAxes gives at most n orthonormal directions along which the rows of x reach farthest, and
// each one's share of the sum of squares. It gives at least one.
func principalAxes(x Matrix, n int) (axes Matrix, shares []float64) {
	if x.Rows > x.Cols {
		shares, axes = eigen(dense.Gram(0, dense.Transpose(x)), true)
	} else {
		var combinations Matrix
		shares, combinations = eigen(dense.Gram(0, x), true)
		axes = dense.Product(0, combinations.Block(0, 0, min(n, x.Rows), x.Rows), x, simd.AB)
	}
	normalised(shares)
	axes.Rows = min(n, axes.Rows)
	for axes.Rows > 1 && !(shares[axes.Rows-1] > 1e-14) {
		axes.Rows--
	}
	for i := range axes.Rows {
		// An eigenvector's sign is the factorisation's whim.
		row := axes.Row(i)
		if norm := floats.Norm(row, 2); norm > 0 {
			floats.Scale(math.Copysign(1/norm, floats.Max(row)+floats.Min(row)), row)
		}
	}
	return axes, shares[:axes.Rows]
}
