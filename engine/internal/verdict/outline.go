package verdict

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/drift"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// Plan is what the outlines of a model and of its inner folds have in common.
type Plan struct {
	// Components is the most principal components.
	Components int
	// Curves adds the directions in which an instrument drifts.
	Curves bool
}

// PlanFor keeps the components too few to give away any of so many rows, of so many specimens.
func PlanFor(rows, specimens int, curves bool) Plan {
	const most, rowsEach, specimensEach = 8, 10, 5
	return Plan{min(most, rows/rowsEach, specimens/specimensEach), curves}
}

// outlineRows picks those that an outline is fitted to. They are all or at most half, since a mean of nearly all
// would give the others away beside the model's own mean.
func outlineRows(train []int) []int {
	const enough = 128
	if len(train) <= 2*enough {
		return train
	}
	return source.Evenly(train, enough)
}

// outline is what is fitted to training rows alone.
type outline struct {
	reader *Reader
	// arrays has the graph.Centre, Outline and Precision.
	arrays map[string]dense.Matrix
	// spread is the rows' mean squared distance from that centre.
	spread float64
}

func (p Plan) outline(v View, train []int) (outline, error) {
	rows := outlineRows(train)
	mean, err := rawMean(v.Raw.Samples, rows)
	if err != nil {
		return outline{}, err
	}
	reader := NewReader(v.Model, mean)
	binned, err := reader.binRows(v, rows)
	if err != nil {
		return outline{}, err
	}
	centre := subtractMean(binned)
	spanning := dense.Values(components(binned, min(p.Components, (binned.Cols+1)/2)))
	drifts := dense.New(0, binned.Cols)
	if p.Curves && !drift.TakenAway(v.Model.Steps) {
		if drifts, err = reader.binDrifts(v, rows); err != nil {
			return outline{}, err
		}
		spanning = slices.Concat(spanning, dense.Values(drifts))
	}
	// Rows of zeros give all folds one program.
	count := max(p.Components+drifts.Rows, 1)
	directions := dense.Of(make([]float64, count*binned.Cols), binned.Cols)
	copy(directions.Data, dense.Values(dense.Orthonormal(dense.Of(spanning, binned.Cols), binned.Cols)))
	return outline{reader, map[string]dense.Matrix{
		graph.Centre: centre, graph.Outline: directions, graph.Precision: precision(directions, binned, drifts),
	}, floats.Dot(binned.Data, binned.Data) / float64(binned.Rows)}, nil
}

// rawMean averages the values that the rows have. Of long rows a few show the shape.
func rawMean(raw source.Samples, rows []int) ([]float64, error) {
	const long, few = 16384, 16
	if raw.Features > long {
		rows = source.Evenly(rows, few)
	}
	sums, missing, values := make([]float64, raw.Features), make([]int, raw.Features), make([]float64, raw.Features)
	for _, row := range rows {
		if err := raw.Read(values, row); err != nil {
			return nil, err
		}
		if !source.Finite(values...) {
			for j, v := range values {
				if math.IsNaN(v) {
					values[j] = 0
					missing[j]++
				}
			}
		}
		floats.Add(sums, values)
	}
	for j := range sums {
		sums[j] /= float64(max(len(rows)-missing[j], 1))
	}
	return sums, nil
}

func (r *Reader) binRows(v View, rows []int) (dense.Matrix, error) {
	samples := v.Model.Geometry().Admit(v.Samples)
	binned, z := dense.New(len(rows), model.Bins(samples.Features)), make([]float64, samples.Features)
	for i, row := range rows {
		if err := samples.Read(z, row); err != nil {
			return binned, err
		}
		r.standardise(&signs{}, z)
		r.bin(binned.Row(i), z)
	}
	return binned, nil
}

func (r *Reader) binDrifts(v View, rows []int) (dense.Matrix, error) {
	m := v.Model
	drifts, err := drift.Of(v.Raw, m.Steps, m.Geometry(), rows)
	binned := dense.New(drifts.Rows, model.Bins(m.Columns.Count))
	for i := range drifts.Rows {
		if m.Scaling.Scale != nil {
			floats.Mul(drifts.Row(i), m.Scaling.Scale)
		}
		r.bin(binned.Row(i), drifts.Row(i))
	}
	return binned, err
}

func subtractMean(x dense.Matrix) dense.Matrix {
	mean := make([]float64, x.Cols)
	for i := range x.Rows {
		floats.AddScaled(mean, 1/float64(x.Rows), x.Row(i))
	}
	for i := range x.Rows {
		floats.Sub(x.Row(i), mean)
	}
	return dense.Of(mean, x.Cols)
}

// components gives about the leading principal directions of the rows, by subspace iteration. Each row counts as
// if it had length 1, so that no direction is one odd sample.
func components(x dense.Matrix, count int) dense.Matrix {
	const rounds = 3
	if count == 0 {
		return dense.New(0, x.Cols)
	}
	unit := dense.Clone(x)
	for i := range unit.Rows {
		if length := floats.Norm(unit.Row(i), 2); length > 0 {
			floats.Scale(1/length, unit.Row(i))
		}
	}
	weights, rng := dense.New(count, x.Rows), rand.New(rand.NewPCG(1, 2))
	for i := range weights.Data {
		weights.Data[i] = rng.NormFloat64()
	}
	directions := dense.Orthonormal(dense.Product(1, weights, unit, simd.AB), count)
	for round := 0; round < rounds && directions.Rows > 0; round++ {
		weights = dense.Product(1, directions, unit, simd.ABt)
		directions = dense.Orthonormal(dense.Product(1, weights, unit, simd.AB), count)
	}
	return directions
}

// precision inverts the covariance of the centred rows along the directions, with the drifts as further variance.
func precision(directions, x, drifts dense.Matrix) dense.Matrix {
	const ridge, least = 1e-3, 1e-200
	n := directions.Rows
	covariance := dense.Gram(1, dense.Product(1, directions, x, simd.ABt))
	floats.Scale(1/float64(x.Rows), covariance.Data)
	if drifts.Rows > 0 {
		along := dense.Product(1, directions, drifts, simd.ABt)
		dense.Update(1, covariance, along, along, simd.ABt, simd.Plus)
	}
	trace := least
	for i := range n {
		trace += covariance.Row(i)[i]
	}
	for i := range n {
		covariance.Row(i)[i] += ridge * trace / float64(n)
	}
	inverse := dense.Identity(n, n)
	dense.Solve(1, covariance, inverse)
	return dense.Clone(inverse)
}
