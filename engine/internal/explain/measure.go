package explain

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

// TrainingRows is what a model was trained on, in its Columns.
type TrainingRows struct {
	Samples source.Samples
	Rows    []int
	Threads parallel.Threads
}

// MeasureDeviations gives a model that weighs its features their Deviations, unless it has them.
func (t TrainingRows) MeasureDeviations(m *model.Model) error {
	if m.Deviations != nil || !m.WeighsFeatures() {
		return nil
	}
	mean, deviations, err := space.Moments(t.Threads, m.Geometry().Admit(t.Samples), t.Rows)
	if err != nil {
		return err
	}
	m.Deviations = deviations
	if m.Geometry().Centred {
		m.Scaling.Mean = mean // the origin may have been an estimate, or that of all samples; it changes no distance
	}
	return nil
}

// MeasureImportance gives a model that weighs its features their Deviations and Importance.
func (t TrainingRows) MeasureImportance(m *model.Model) error {
	if err := t.MeasureDeviations(m); err != nil || !m.WeighsFeatures() {
		return err
	}
	covariance, err := t.covarianceUnderMetric(m)
	if err != nil {
		return err
	}
	m.Importance = make([]float64, m.Columns.Count)
	for i := range covariance.Rows {
		for j, v := range covariance.Row(i) {
			if s := spread(m, j); s > 0 {
				m.Importance[j] += (v / s) * (v / s)
			}
		}
	}
	toShares(m.Importance)
	return nil
}

// covarianceUnderMetric gives cov(Ωz, z), up to a factor and a rotation of its rows.
func (t TrainingRows) covarianceUnderMetric(m *model.Model) (covariance dense.Matrix, err error) {
	samples, rows, mean := m.Geometry().Admit(t.Samples), t.Rows, m.Scaling.Mean
	if mean == nil {
		if mean, _, err = space.Moments(t.Threads, samples, rows); err != nil {
			return covariance, err
		}
	}
	n, height, byGram := m.Columns.Count, 256, false
	if m.Config.Metric() == graph.Diagonal {
		// Here Ω is features × features. Its product with the covariance goes by way of a Gram matrix,
		// of few enough rows to stay cheap.
		height = 1000
		if n > height {
			rows = source.Evenly(rows, height)
		}
		byGram = len(rows) <= height
	}
	buffer := dense.New(min(height, len(rows)), n)
	for block := range slices.Chunk(rows, height) {
		z := buffer.Block(0, 0, len(block), n)
		err := t.Threads.Try(len(block), func(_, i int) error {
			err := samples.Read(z.Row(i), block[i])
			space.Standardize(z.Row(i), mean, m.Scaling.Scale)
			return err
		})
		if err != nil {
			return covariance, err
		}
		mapped := m.UnderMetric(t.Threads, z)
		if byGram {
			factor, _ := dense.PivotedCholesky(t.Threads, dense.Gram(t.Threads, mapped), 1e-12, z.Rows)
			mapped = dense.Transpose(factor)
		}
		if covariance.Data == nil {
			covariance = dense.New(mapped.Cols, n)
		}
		if mapped.Cols > 0 {
			dense.Update(t.Threads, covariance, mapped, z, simd.AtB, simd.Plus)
		}
	}
	return covariance, nil
}
