package engine

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Projection is samples and prototypes, a row each, on the leading axes of a model's metric.
type Projection struct {
	Samples, Prototypes Matrix
	// Shares gives each axis's share of the samples' variance under the metric.
	Shares []float64
	// Discriminative is set where the model has learnt its metric.
	Discriminative bool
}

// Project maps the samples to at most dims axes, and to all that there are if dims is 0. Distances along
// them are the model's own. The first axes are those along which the prototypes lie farthest apart,
// and the rest the principal ones of what that leaves of the samples. Local matrices count by their
// mean, and a divergence by the square roots of the spectra, as every one does between near spectra.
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
	prototypes := centred(m.embed(dense.Clone(m.Prototypes)))
	p := &Projection{Discriminative: m.Omega.Rows > 0 || m.Lambda != nil}
	axes := mapAxes(prototypes, centred(some), dims)
	p.Samples, p.Prototypes = dense.New(len(rows), axes.Rows), dense.Product(0, prototypes, axes, simd.ABt)
	along, total := dense.Product(0, axes, some, simd.ABt), 0.0
	for i := range some.Rows {
		total += floats.Dot(some.Row(i), some.Row(i))
	}
	for i := range along.Rows {
		p.Shares = append(p.Shares, floats.Dot(along.Row(i), along.Row(i))/max(total, math.SmallestNonzeroFloat64))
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

// mapAxes gives at most n orthonormal axes: the prototypes' principal ones, and then the samples'.
func mapAxes(prototypes, samples Matrix, n int) Matrix {
	between, mean := dense.Clone(prototypes), make([]float64, prototypes.Cols)
	for j := range between.Rows {
		floats.AddScaled(mean, 1/float64(between.Rows), between.Row(j))
	}
	for j := range between.Rows {
		floats.Sub(between.Row(j), mean)
	}
	leading := principalAxes(between, min(n, between.Rows-1))
	if n = min(n, samples.Cols); leading.Rows == n {
		return leading
	}
	rest := dense.Clone(samples)
	dense.Update(0, rest, dense.Product(0, samples, leading, simd.ABt), leading, simd.AB, simd.Minus)
	all := slices.Concat(dense.Values(leading), dense.Values(principalAxes(rest, n-leading.Rows)))
	if axes := dense.Orthonormal(dense.Of(all, samples.Cols), n); axes.Rows > 0 {
		return axes
	}
	return leading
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

// principalAxes gives at most n orthonormal directions along which the rows of x reach farthest. It
// gives at least one.
func principalAxes(x Matrix, n int) (axes Matrix) {
	var shares []float64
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
	return axes
}
