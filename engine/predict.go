package engine

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// PredictOptions changes how scores become classes. The zero value takes the best score.
type PredictOptions struct {
	// Bias is θ, which is taken off the positive class's distance. The scores stay as they are.
	Bias float64
	// Reject leaves a sample whose margin is below it without a class.
	Reject float64
	// PerGroup gives one result for each specimen, from its replicates. docs/verdicts.md says how.
	PerGroup bool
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

// Rejected is the class of a sample that gets none: its margin is too small, or it is Unknown or Unusable.
const Rejected = -1

// SampleVerdict says whether a sample's prediction can be used.
type SampleVerdict = verdict.Kind

const (
	// OK is the verdict on a sample that is like those of the training, or whose model has no verdicts.
	OK SampleVerdict = verdict.OK
	// Atypical is that on one whose typicality is under 0.05. It keeps its class.
	Atypical SampleVerdict = verdict.Atypical
	// Unknown is that on one that is far beyond all held-out samples. Its class is Rejected.
	Unknown SampleVerdict = verdict.Unknown
	// Unusable is that on one that can't be processed. Its class is Rejected, and its numbers are NaN.
	Unusable SampleVerdict = verdict.Unusable
)

// Specimen has the Name of a group, and its Rows of the dataset. Of those, Pooled counts the ones that its result
// rests on, and Agreeing those of them that have its class by themselves.
type Specimen = predict.Specimen

// Predictions has an entry, or a row with an entry for each class, for each sample.
type Predictions struct {
	// Specimens is set by PredictOptions.PerGroup, in the order of their first rows. They are then the samples.
	Specimens []Specimen
	// Classes are positions in Model.Classes, or Rejected.
	Classes []int
	// Likeliest is the Classes, but Rejected only for a sample that is Unusable. Under a CostMatrix, both have the
	// class with the least expected cost.
	Likeliest []int
	// Scores is the distance to the nearest prototype of another class, less that to the class's own
	// nearest. For RSLVQ it is 2σ² times the log odds against the likeliest other class.
	Scores Matrix
	// Probabilities are calibrated on held-out rows. Without those only RSLVQ has any, and else it has no rows.
	Probabilities Matrix
	// Margins is (dK - dJ)/(dK + dJ) for the predicted class J and the runner-up K; for RSLVQ, the
	// same of their probabilities. It is from 0 to 1, but negative where the bias or the costs decided.
	Margins []float64
	// Prototypes has the row of Model.Prototypes that is the nearest of the Likeliest class, or Rejected.
	// Distances has the model's own distance to that.
	Prototypes []int
	Distances  []float64
	// Typicality is the share of held-out samples that were less typical. It is NaN unless the model HasVerdicts.
	Typicality []float64
	// Verdicts has each sample's, and Reasons says why it is not OK, or is nil for one that is.
	Verdicts []SampleVerdict
	Reasons  []error
}

func newPredictions(r *predict.Result, reject float64) *Predictions {
	p := &Predictions{
		Classes: slices.Clone(r.Classes), Likeliest: r.Classes, Specimens: r.Specimens,
		Prototypes: r.Prototypes, Distances: r.Distances,
		Scores: plain(r.Scores), Probabilities: plain(r.Probabilities), Margins: r.Margins,
		Typicality: r.Verdicts.Typicality, Verdicts: r.Verdicts.Kinds, Reasons: r.Verdicts.Reasons,
	}
	for i := range p.Classes {
		if p.Verdicts[i] == Unknown || p.tooClose(i, reject) {
			p.Classes[i] = Rejected
		}
	}
	return p
}

func (p *Predictions) tooClose(i int, reject float64) bool {
	return reject > 0 && p.Margins[i] < reject
}

// usable gives the rows of d that could be processed, and names the others. It is an error if there are none.
func (p *Predictions) usable(d *data.Dataset) (rows []int, refusals []error, err error) {
	for i, verdict := range p.Verdicts {
		if verdict == Unusable {
			refusals = append(refusals, p.refusal(d, i))
		} else {
			rows = append(rows, i)
		}
	}
	if rows == nil {
		return nil, nil, fmt.Errorf("no sample can be processed: %w", refusals[0])
	}
	return rows, refusals, nil
}

// toScore gives the scores of some rising rows, in the Scores' own memory, and their likeliest classes.
func (p *Predictions) toScore(rows []int, reject float64) (classes []int, scores []float64) {
	classes = dataset.Pick(p.Likeliest, rows)
	for i, row := range rows {
		if p.tooClose(row, reject) {
			classes[i] = Rejected
		}
		copy(p.Scores.Row(i), p.Scores.Row(row))
	}
	return classes, p.Scores.Data[:len(rows)*p.Scores.Cols]
}

// refusal gives a sample's reason with its place.
func (p *Predictions) refusal(d *data.Dataset, i int) error {
	row := i
	if p.Specimens != nil {
		row = p.Specimens[i].Rows[0]
	}
	return fmt.Errorf("%s: %w", d.Place(row), p.Reasons[i])
}

// Predict classifies the samples. It matches their columns to the model's by name or by axis. A sample that
// can't be processed is no error: its verdict is Unusable.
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
	var result *predict.Result
	if threads := parallel.Threads(o.Threads); o.PerGroup {
		result, err = predictor.PredictSpecimens(ctx, threads, samples, d, o.Bias)
	} else {
		result, err = predictor.Predict(ctx, threads, samples, source.Every(samples.Count), o.Bias)
	}
	if err != nil {
		return nil, err
	}
	return newPredictions(result, o.Reject), nil
}

// Classify gives the class of each row of x, whose columns are those that the model learnt from.
// That of an Unknown row is "". A row that can't be processed is an error. Predict goes on past it, and gives more.
func (m *Model) Classify(ctx context.Context, x mat.Matrix) ([]string, error) {
	d := data.FromMatrix(x, nil)
	p, err := m.Predict(ctx, d, PredictOptions{})
	if err != nil {
		return nil, err
	}
	names := make([]string, len(p.Classes))
	for i, class := range p.Classes {
		if p.Verdicts[i] == Unusable {
			return nil, p.refusal(d, i)
		}
		if class != Rejected {
			names[i] = m.Classes[class]
		}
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

// Align gives a view of the samples in the model's Input columns, as Predict matches them. Its Summary says how.
func (m *Model) Align(d *data.Dataset) (*data.Dataset, error) {
	behind, err := model.Behind(m)
	if err != nil {
		return nil, err
	}
	return behind.Align(d)
}

// samples checks the model and the dataset, and gives the rows in the model's Columns.
func (m *Model) samples(d *data.Dataset) (*model.Model, model.Rows, error) {
	behind, err := model.Behind(m)
	if err != nil {
		return nil, model.Rows{}, err
	}
	samples, err := behind.Samples(d)
	return behind, samples, err
}
