package engine

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// FitMatrix is Fit for a matrix with a row for each sample. NaN marks a missing value.
func FitMatrix(ctx context.Context, x mat.Matrix, labels []string, c Config, o Options) (*Model, error) {
	return Fit(ctx, data.FromMatrix(x, labels), c, o)
}

// Classify gives the class of each row of x, whose columns are those that the model learnt from.
// Predict also gives scores and margins.
func (m *Model) Classify(ctx context.Context, x mat.Matrix) ([]string, error) {
	p, err := m.Predict(ctx, data.FromMatrix(x, nil), PredictOptions{})
	if err != nil {
		return nil, err
	}
	names := make([]string, len(p.Classes))
	for i, class := range p.Classes {
		names[i] = m.Classes[class]
	}
	return names, nil
}

// Dense copies a Matrix into a gonum matrix, which is empty if the Matrix has no rows.
func Dense(m Matrix) *mat.Dense {
	if m.Rows == 0 {
		return &mat.Dense{}
	}
	return mat.NewDense(m.Rows, m.Cols, dense.Flat(m, m.Rows, m.Cols))
}
