package baseline

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// discriminant fits linear discriminant analysis, with the classes' shares as their priors.
func discriminant(t *table, classOf []int, counts []float64) (weights dense.Matrix, offsets []float64) {
	means, residuals := dense.New(len(counts), t.Cols), dense.Clone(t.train())
	for i, class := range classOf {
		floats.AddScaled(means.Row(class), 1/counts[class], residuals.Row(i))
	}
	for i, class := range classOf {
		floats.Sub(residuals.Row(i), means.Row(class))
	}
	weights = dense.Clone(means)
	dense.Solve(t.threads, shrunkCovariance(t, residuals), weights)
	for class, count := range counts {
		offsets = append(offsets, math.Log(count)-floats.Dot(weights.Row(class), means.Row(class))/2)
	}
	return weights, offsets
}

// shrunkCovariance gives the upper triangle of the estimate of Ledoit and Wolf (2004): the covariance S, drawn towards
// its mean variance times I by the part of their squared distance that is S's own sampling error. All that they need
// is blind to a rotation, but for the number of features.
func shrunkCovariance(t *table, residuals dense.Matrix) dense.Matrix {
	const least = 1e-10 // keeps it positive definite where there is nothing to shrink by
	scatter, n, features := dense.Scatter(t.threads, residuals), float64(residuals.Rows), float64(t.features)
	var trace, squares, fourthPowers float64
	for j := range scatter.Rows {
		row := scatter.Row(j)[j:]
		floats.Scale(1/n, row)
		trace += row[0]
		squares += 2*floats.Dot(row, row) - row[0]*row[0]
	}
	for i := range residuals.Rows {
		fourthPowers += math.Pow(floats.Dot(residuals.Row(i), residuals.Row(i)), 2)
	}
	variance, shrinkage := trace/features, 1.0
	if distance, noise := squares-trace*variance, (fourthPowers/n-squares)/n; noise < distance {
		shrinkage = max(noise/distance, 0)
	}
	for j := range scatter.Rows {
		row := scatter.Row(j)[j:]
		floats.Scale(1-shrinkage, row)
		row[0] += max(shrinkage*variance, least)
	}
	return scatter
}
