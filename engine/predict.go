package engine

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// PredictOptions changes how scores become classes. The zero value takes the best score.
type PredictOptions struct {
	// Bias is θ, which is taken off the positive class's distance. The scores stay as they are.
	Bias float64
	// Reject leaves a sample whose margin is below it without a class.
	Reject float64
	// Threads is the number of cores to use, by default all.
	Threads int
}

func (o PredictOptions) check() error {
	switch {
	case !(o.Reject >= 0 && o.Reject <= 1):
		return usage.Mistakef("{reject}: expected a margin from 0 to 1, got %v", o.Reject)
	case math.IsNaN(o.Bias):
		return usage.Mistakef("{bias}: expected a number")
	}
	return nil
}

// Rejected is the class of a sample whose margin is too small.
const Rejected = -1

// Predictions has an entry, or a row with an entry for each class, for each sample.
type Predictions struct {
	// Classes are positions in Model.Classes, or Rejected.
	Classes []int
	// Scores is the distance to the nearest prototype of another class, less that to the class's own
	// nearest. For RSLVQ it is 2σ² times the log odds against the likeliest other class.
	Scores Matrix
	// Probabilities are RSLVQ's posteriors. Other models have none, and it has no rows.
	Probabilities Matrix
	// Margins is (dK - dJ)/(dK + dJ) for the predicted class J and the runner-up K; for RSLVQ, the
	// same of their probabilities. It is from 0 to 1, but negative where the bias decided.
	Margins []float64
}

func newPredictions(r *predict.Result) *Predictions {
	return &Predictions{r.Classes, plain(r.Scores), plain(r.Probabilities), r.Margins}
}

// Predict classifies the samples. It matches their columns to the model's by name or by axis.
func (m *Model) Predict(ctx context.Context, d *data.Dataset, o PredictOptions) (_ *Predictions, err error) {
	defer parallel.Recover(&err)
	if err := o.check(); err != nil {
		return nil, err
	}
	_, samples, err := m.samples(d)
	if err != nil {
		return nil, err
	}
	predictor, err := m.predictor()
	if err != nil {
		return nil, err
	}
	result, err := predictor.Predict(ctx, parallel.Threads(o.Threads), samples, source.Every(samples.Count), o.Bias)
	if err != nil {
		return nil, source.Located(d, err)
	}
	for i, margin := range result.Margins {
		if o.Reject > 0 && margin < o.Reject {
			result.Classes[i] = Rejected
		}
	}
	return newPredictions(result), nil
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

// Prepare compiles the model, which its first use would otherwise do.
func (m *Model) Prepare() error {
	if _, err := model.Behind(m); err != nil {
		return err
	}
	_, err := m.predictor()
	return err
}

// samples checks the model and the dataset, and gives the rows in the model's Columns.
func (m *Model) samples(d *data.Dataset) (*model.Model, source.Samples, error) {
	behind, err := model.Behind(m)
	if err != nil {
		return nil, source.Samples{}, err
	}
	samples, err := behind.Samples(d)
	return behind, samples, err
}
