package choose

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/heldout"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// classMeans answers for the untrained candidates of one view: the classes' means, under the covariance within the
// classes plus each of the ridges. All folds share the view's coordinates, and all ridges a fold's covariance.
type classMeans struct {
	*space.Space
	threads parallel.Threads
	// entries has one for each ridge, all of one contest.
	entries []entry
}

func (c classMeans) answer(ctx context.Context) error {
	first := c.entries[0]
	all := c.rowsOf(first.Train)
	squares := dense.New(all.Cols, all.Cols)
	dense.UpdateUpper(c.threads, squares, all, all, simd.AtB, simd.Set)
	covariance, ridged := dense.New(all.Cols, all.Cols), dense.New(all.Cols, all.Cols)
	for fold, rows := range first.folds {
		test, some := c.rowsOf(rows.Test), c.rowsOf(heldout.LeadRows(rows.Train))
		means, counts := c.meansOf(all, rows.Train)
		copy(covariance.Data, squares.Data)
		dense.UpdateUpper(c.threads, covariance, test, test, simd.AtB, simd.Minus)
		eigenvalue := c.leaveWithin(covariance, means, counts)
		for _, e := range c.entries {
			if err := ctx.Err(); err != nil {
				return err
			}
			copy(ridged.Data, covariance.Data)
			for j := range ridged.Rows {
				ridged.Row(j)[j] += e.ridge * eigenvalue
			}
			weights := dense.Clone(means)
			dense.Solve(c.threads, ridged, weights)
			scores := func(x dense.Matrix) dense.Matrix { return scoresOf(x, means, weights, counts) }
			e.trial.Record(fold, scores(test), heldout.TypicalLead(scores(some)))
		}
	}
	return nil
}

// place gives a row's place in the table.
func (c classMeans) place(row int) int {
	place, _ := slices.BinarySearch(c.entries[0].Train, row)
	return place
}

func (c classMeans) rowsOf(rows []int) dense.Matrix {
	x := dense.New(len(rows), c.Coordinates)
	for i, row := range rows {
		c.Table.Row(x.Row(i), c.place(row))
	}
	return x
}

func (c classMeans) meansOf(all dense.Matrix, rows []int) (means dense.Matrix, counts []float64) {
	classes := c.entries[0].classes
	means, counts = dense.New(classes, all.Cols), make([]float64, classes)
	for _, row := range rows {
		class := c.entries[0].ClassOf[row]
		floats.Add(means.Row(class), all.Row(c.place(row)))
		counts[class]++
	}
	for class, count := range counts {
		floats.Scale(1/max(count, 1), means.Row(class))
	}
	return means, counts
}

// leaveWithin turns the rows' sums of products into their covariance within the classes, with the drifts. It gives
// the mean eigenvalue without those.
func (c classMeans) leaveWithin(sums, means dense.Matrix, counts []float64) float64 {
	weighted, rows := dense.Clone(means), floats.Sum(counts)
	for class, count := range counts {
		floats.Scale(count, weighted.Row(class))
	}
	dense.UpdateUpper(c.threads, sums, weighted, means, simd.AtB, simd.Minus)
	floats.Scale(1/rows, sums.Data)
	trace := 0.0
	for j := range sums.Rows {
		trace += sums.Row(j)[j]
	}
	if c.Drifts > 0 {
		dense.UpdateUpper(c.threads, sums, c.DriftRows, c.DriftRows, simd.AtB, simd.Plus)
	}
	return max(trace, space.LeastWithin) / min(float64(c.Rank), rows-1+float64(c.Drifts))
}

// scoresOf gives minus each row's squared distance from each mean, but for a term that all classes share.
func scoresOf(x, means, weights dense.Matrix, counts []float64) dense.Matrix {
	halves := make([]float64, means.Rows)
	for class := range halves {
		halves[class] = floats.Dot(means.Row(class), weights.Row(class)) / 2
		if counts[class] == 0 {
			halves[class] = math.MaxFloat32
		}
	}
	scores := dense.Product(1, x, weights, simd.ABt)
	for i := range scores.Rows {
		floats.Sub(scores.Row(i), halves)
	}
	return scores
}
