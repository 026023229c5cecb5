package engine

import (
	"context"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/explain"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// StandardOmega gives Ω as it acts on features of deviation 1, scaled so that Λ = ΩᵀΩ has trace 1.
// Local matrices are stacked, which makes Λ their mean. It has no rows if the model has no matrix.
// Of a Cut model it is only the part that decides the classes.
func (m *Model) StandardOmega() Matrix { return plain(read(m, explain.StandardOmega)) }

// RawOmega gives Omega as it acts on the features in the Prototypes' units.
func (m *Model) RawOmega() Matrix {
	if m.Rank() == 0 {
		return Matrix{}
	}
	return plain(read(m, (*model.Model).RawOmega))
}

// Relevances gives the diagonal of Λ per standardised feature, summing to 1; inside a divergence,
// its weights λ. It is nil for a model that learns no metric.
func (m *Model) Relevances() []float64 { return read(m, explain.Relevances) }

// Eigenvalues gives those of the Λ of Relevances, the largest first, as many as Ω had rank in
// training. It is nil for a model without a matrix.
func (m *Model) Eigenvalues() []float64 { return read(m, explain.Eigenvalues) }

// TopFeatures gives the n columns with the most Importance, or for a model without it the most
// relevance, the first first.
func (m *Model) TopFeatures(n int) []int {
	return read(m, func(m *model.Model) []int { return explain.TopFeatures(m, n) })
}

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
// mean, a divergence by the square roots of the spectra, and an angle by its chord. A sample that can't be
// processed has NaN on each axis.
//
// A model has no more axes than Omega has rows, which in a Cut one is what its prototypes span. Further ones are
// those of the standardised samples without Omega. The model ignores them, and their share is 0.
func (m *Model) Project(ctx context.Context, d *data.Dataset, dims int) (_ *Projection, err error) {
	defer parallel.Recover(&err)
	if p, err := m.project(ctx, d, dims); !source.IsAboutRow(err) {
		return p, err
	}
	predictions, err := m.Predict(ctx, d, PredictOptions{})
	if err != nil {
		return nil, err
	}
	rows, _, err := predictions.usable(d)
	if err != nil {
		return nil, err
	}
	p, err := m.project(ctx, dataset.Subset(d, rows), dims)
	if err != nil {
		return nil, err
	}
	all := Matrix{Rows: len(predictions.Classes), Cols: p.Samples.Cols}
	all.Data = slices.Repeat([]float64{math.NaN()}, all.Rows*all.Cols)
	for i, row := range rows {
		copy(all.Row(row), p.Samples.Row(i))
	}
	p.Samples = all
	return p, nil
}

func (m *Model) project(ctx context.Context, d *data.Dataset, dims int) (*Projection, error) {
	behind, samples, err := m.samples(d)
	if err != nil {
		return nil, err
	}
	p, err := explain.Project(ctx, behind, samples.Samples, dims)
	if err != nil {
		return nil, source.Located(d, err)
	}
	return &Projection{plain(p.Samples), plain(p.Prototypes), p.Shares, behind.LearnsMetric()}, nil
}
