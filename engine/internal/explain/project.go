package explain

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/principal"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Projection is samples and prototypes, a row each, on some axes, with each axis's share of the
// samples' variance.
type Projection struct {
	Samples, Prototypes dense.Matrix
	Shares              []float64
}

// Project maps samples in the model's Columns to at most dims axes, and to all if dims is 0 or less.
// Where Ω has too few, the rest are those of the standardised samples, and have a share of 0.
func Project(ctx context.Context, m *model.Model, samples source.Samples, dims int) (*Projection, error) {
	p, err := project(ctx, m, samples, dims)
	if err != nil || m.Omega().Rows == 0 || len(p.Shares) >= dims {
		return p, err
	}
	unweighted := *m
	unweighted.Arrays = map[string]dense.Matrix{graph.Prototypes: m.Prototypes()}
	wider, err := project(ctx, &unweighted, samples, dims)
	if err != nil || len(wider.Shares) <= len(p.Shares) {
		return p, err
	}
	overwrite := func(wide, narrow dense.Matrix) {
		for i := range narrow.Rows {
			copy(wide.Row(i), narrow.Row(i))
		}
	}
	overwrite(wider.Samples, p.Samples)
	overwrite(wider.Prototypes, p.Prototypes)
	clear(wider.Shares)
	copy(wider.Shares, p.Shares)
	return wider, nil
}

func project(ctx context.Context, m *model.Model, samples source.Samples, dims int) (*Projection, error) {
	samples = m.Geometry().Admit(samples)
	embedded := func(rows []int) (dense.Matrix, error) {
		x := dense.New(len(rows), samples.Features)
		for i, row := range rows {
			if err := samples.Read(x.Row(i), row); err != nil {
				return x, err
			}
		}
		return embed(m, m.Scaling.Apply(x)), ctx.Err()
	}
	// A few hundred samples are enough to find the axes.
	rows := source.Every(samples.Count)
	some, err := embedded(source.Evenly(rows, 500))
	if err != nil {
		return nil, err
	}
	if dims <= 0 {
		dims = some.Cols
	}
	centre, prototypes := meanRow(some), embed(m, m.Scaling.ForPrototypes().Apply(dense.Clone(m.Prototypes())))
	subtract(some, centre)
	subtract(prototypes, centre)
	axes := mapAxes(prototypes, some, dims)
	p := &Projection{
		Samples:    dense.New(len(rows), axes.Rows),
		Prototypes: dense.Product(0, prototypes, axes, simd.ABt),
		Shares:     varianceShares(some, axes),
	}
	const atATime = 256
	for block := range slices.Chunk(rows, atATime) {
		x, err := embedded(block)
		if err != nil {
			return nil, err
		}
		subtract(x, centre)
		dense.Update(0, p.Samples.Block(block[0], 0, x.Rows, axes.Rows), x, axes, simd.ABt, simd.Set)
	}
	return p, nil
}

// embed maps scaled rows, which it may overwrite, to where the distance between near points is
// Euclidean: positive ones to their square roots, and those whose length is ignored to a sphere.
func embed(m *model.Model, x dense.Matrix) dense.Matrix {
	positive := m.Distance.Domain != graph.Real
	if positive {
		for i := range x.Rows {
			for j, v := range x.Row(i) {
				x.Row(i)[j] = math.Sqrt(v)
			}
		}
	}
	x = m.UnderMetric(0, x)
	if !positive && m.Distance.Invariant.Has(graph.Scale) {
		for i := range x.Rows {
			if length := floats.Norm(x.Row(i), 2); length > 0 {
				floats.Scale(1/length, x.Row(i))
			}
		}
	}
	return x
}

func meanRow(x dense.Matrix) []float64 {
	mean := make([]float64, x.Cols)
	for i := range x.Rows {
		floats.AddScaled(mean, 1/float64(x.Rows), x.Row(i))
	}
	return mean
}

func subtract(x dense.Matrix, row []float64) {
	for i := range x.Rows {
		floats.Sub(x.Row(i), row)
	}
}

// varianceShares gives each axis's share of the squared lengths of the rows of x.
func varianceShares(x, axes dense.Matrix) (shares []float64) {
	total := 0.0
	for i := range x.Rows {
		total += floats.Dot(x.Row(i), x.Row(i))
	}
	along := dense.Product(0, axes, x, simd.ABt)
	for i := range along.Rows {
		shares = append(shares, floats.Dot(along.Row(i), along.Row(i))/max(total, math.SmallestNonzeroFloat64))
	}
	return shares
}

// mapAxes gives at most n orthonormal axes: the prototypes' principal ones, and then the samples'.
func mapAxes(prototypes, samples dense.Matrix, n int) dense.Matrix {
	between := dense.Clone(prototypes)
	subtract(between, meanRow(between))
	n = min(n, samples.Cols)
	if between.Rows == 1 {
		return principal.Axes(samples, n)
	}
	leading := principal.Axes(between, min(n, between.Rows-1))
	if leading.Rows == n {
		return leading
	}
	rest := dense.Clone(samples)
	dense.Update(0, rest, dense.Product(0, samples, leading, simd.ABt), leading, simd.AB, simd.Minus)
	all := slices.Concat(dense.Values(leading), dense.Values(principal.Axes(rest, n-leading.Rows)))
	if axes := dense.Orthonormal(dense.Of(all, samples.Cols), n); axes.Rows > 0 {
		return axes
	}
	return leading
}
