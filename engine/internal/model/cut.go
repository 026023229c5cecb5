package model

import (
	"maps"

	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// The rows of a trained Ω, and those of a whitening's basis, are combinations of the training rows. Where the
// features are many, enough of them give those rows away. So a model keeps only its Subspace.

// Cut is what people read of an Ω, measured before it was cut down. It is empty for a whitening.
type Cut struct {
	// Rank is the rows that Ω had.
	Rank                    int
	Relevances, Eigenvalues []float64
	Pairs                   Pairs
}

// Pairs is Λ between some bins of columns.
type Pairs struct {
	Bins []dataset.Span
	// Means has the mean of Λ between each two bins, without its diagonal. It is 0 where that leaves nothing.
	Means dense.Matrix
}

// TrainingRows counts the rows that the model was trained on.
func (m *Model) TrainingRows() (rows int) {
	for _, count := range m.Counts {
		rows += count
	}
	return rows
}

// HasFewRows reports whether the training rows were too few to be lost among each other in a covariance.
func (m *Model) HasFewRows() bool { return m.TrainingRows() <= 2*m.Columns.Count }

// Guarded reports whether nothing that could span the training rows may leave the model.
func (m *Model) Guarded() bool { return m.HasFewRows() && !m.KeepMetric }

// metricRows counts the rows of Ω, or of the whitening.
func (m *Model) metricRows() int { return m.Omega().Rows + m.Scaling.Whitening.Map.Rows }

// NeedsCut reports whether the model has a metric that must, and can, give way to its Subspace. An Ω of very
// few rows is as harmless as that, and stays.
func (m *Model) NeedsCut() bool { return m.WouldNeedCut(m.Scaling.Whitens()) }

// WouldNeedCut is NeedsCut for a model that has yet to be given its Scaling.
func (m *Model) WouldNeedCut(whitens bool) bool {
	harmless := m.TrainingRows() / 10
	return m.Guarded() && m.Cut == nil && m.Structure().SharesRemainder() &&
		(whitens || m.Omega().Rows > harmless)
}

// CutDown gives a copy that has the Subspace as its Ω, and no whitening. It shares all else with m.
func (m *Model) CutDown(readings Cut) *Model {
	cut := *m
	cut.Arrays = maps.Clone(m.Arrays)
	cut.Arrays[graph.Omega] = m.Subspace()
	cut.Scaling.Whitening = space.Whitening{}
	cut.Cut = &readings
	return &cut
}

// Combinations counts the combinations of training rows that the model holds.
func (m *Model) Combinations() int { return len(m.PrototypeClasses) + m.metricRows() }

// SpansRows reports whether those are enough to give much of each training row away.
func (m *Model) SpansRows() bool {
	rows := m.TrainingRows()
	return rows <= m.Columns.Count && 2*m.Combinations() > rows
}

func (m *Model) cutFits() bool {
	c, n := m.Cut, m.Columns.Count
	switch {
	case c == nil:
		return true
	case !m.Structure().SharesRemainder():
		return false
	case !m.HasMatrix():
		return m.plan().Whiten && c.Rank == 0 && c.Relevances == nil && c.Eigenvalues == nil && c.Pairs.Bins == nil
	}
	for _, bin := range c.Pairs.Bins {
		if bin[0] < 0 || bin[1] <= bin[0] || bin[1] > n {
			return false
		}
	}
	return len(c.Relevances) == n && c.Rank > 0 && len(c.Eigenvalues) == c.Rank &&
		len(c.Pairs.Bins) > 0 && c.Pairs.Means.Rows == len(c.Pairs.Bins)
}
