package baseline

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// table has the z-scores of a split's training rows, and then of its test rows, in some orthonormal coordinates.
type table struct {
	dense.Matrix
	// trained counts the training rows, and features the columns that they had.
	trained, features int
	// placeOf gives the place in the table of each of those rows of the dataset.
	placeOf []int
	threads parallel.Threads
}

func newTable(ctx context.Context, threads parallel.Threads, samples source.Samples, r engine.Run) (*table, error) {
	rows := slices.Concat(r.Train, r.Test)
	t := &table{
		Matrix: dense.New(len(rows), samples.Features), trained: len(r.Train), features: samples.Features,
		placeOf: make([]int, samples.Count), threads: threads,
	}
	err := threads.Try(len(rows), func(_, i int) error {
		t.placeOf[rows[i]] = i
		return samples.Read(t.Row(i), rows[i])
	})
	if err != nil {
		return nil, err
	}
	t.standardise()
	if t.features > t.trained && ctx.Err() == nil {
		t.reduce()
	}
	return t, ctx.Err()
}

func (t *table) train() dense.Matrix { return t.Block(0, 0, t.trained, t.Cols) }

// pick copies some rows of the dataset.
func (t *table) pick(rows []int) dense.Matrix {
	picked := dense.New(len(rows), t.Cols)
	for i, row := range rows {
		copy(picked.Row(i), t.Row(t.placeOf[row]))
	}
	return picked
}

func meanOf(x dense.Matrix) []float64 {
	mean := make([]float64, x.Cols)
	for i := range x.Rows {
		floats.Add(mean, x.Row(i))
	}
	floats.Scale(1/float64(x.Rows), mean)
	return mean
}

func subtract(x dense.Matrix, mean []float64) {
	for i := range x.Rows {
		floats.Sub(x.Row(i), mean)
	}
}

// standardise sets a column to 0 that is constant in the training rows. It takes a few columns at a time through all
// its passes, while they are in the cache.
func (t *table) standardise() {
	const columns = 128
	t.threads.Blocks(t.Cols, columns, func(_, from, to int) {
		all, train := t.Block(0, from, t.Rows, to-from), t.Block(0, from, t.trained, to-from)
		mean, scale := meanOf(train), make([]float64, to-from)
		subtract(all, mean)
		for i := range train.Rows {
			for j, v := range train.Row(i) {
				scale[j] += v * v
			}
		}
		for j, squares := range scale {
			scale[j] = 0
			if deviation := math.Sqrt(squares / float64(train.Rows)); deviation > prep.Negligible*math.Abs(mean[j]) {
				scale[j] = 1 / deviation
			}
		}
		for i := range all.Rows {
			floats.Mul(all.Row(i), scale)
		}
	})
}

// reduce moves to the span of the training rows. No weight lies outside it, so what a test row has there is dropped.
func (t *table) reduce() {
	const tolerance = 1e-12
	factor, pivots := dense.PivotedCholesky(t.threads, dense.Gram(t.threads, t.train()), tolerance, t.trained)
	rank, tested := len(pivots), t.Rows-t.trained
	if rank == 0 {
		t.Matrix = dense.New(t.Rows, 1)
		return
	}
	products := dense.Product(t.threads, t.Block(t.trained, 0, tested, t.Cols), t.train(), simd.ABt)
	t.Matrix = dense.New(t.Rows, rank)
	dense.Copy(t.train(), dense.Transpose(factor))
	test, triangle := t.Block(t.trained, 0, tested, rank), dense.New(rank, rank)
	for k, pivot := range pivots {
		for i := range tested {
			test.Row(i)[k] = products.Row(i)[pivot]
		}
		for i := range k + 1 {
			triangle.Row(i)[k] = factor.Row(i)[pivot]
		}
	}
	dense.Divide(t.threads, test, triangle)
}
