package engine

import (
	"context"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/assess"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
)

// Evaluation is how a model does on labelled samples: its Accuracy, BalancedAccuracy and AUC; by class, its
// Sensitivity, Specificity, PPV, NPV and Confusion; and the 95% Intervals of those. A model of one class has an
// Acceptance for each label instead. Overlap says if the samples are training data. docs/studies.md has all fields.
type Evaluation = assess.Evaluation

// VerdictCounts has the numbers of samples that are OK, Atypical and Unknown.
type VerdictCounts = verdict.Counts

// CountVerdicts gives nil if no sample has a Typicality.
func (p *Predictions) CountVerdicts() *VerdictCounts { return verdict.Count(p.Verdicts, p.Typicality) }

// Evaluate scores the model on labelled samples, each by its likeliest class.
func (m *Model) Evaluate(ctx context.Context, d *data.Dataset, o PredictOptions) (*Evaluation, error) {
	behind, _, err := m.samples(d)
	if err != nil {
		return nil, err
	}
	if err := assess.CheckRoom(len(d.Labels), len(m.Classes)); err != nil {
		return nil, err
	}
	p, err := m.Predict(ctx, d, o)
	if err != nil {
		return nil, err
	}
	a := assess.Answers{
		Specimens: p.Specimens, Likeliest: p.Likeliest, Probabilities: p.Probabilities.Data,
		Typicality: p.Typicality, Verdicts: p.Verdicts,
	}
	if a.Usable, a.Reasons, err = p.usable(d); err != nil {
		return nil, err
	}
	a.Classes, a.Scores = p.toScore(a.Usable, o.Reject)
	return assess.Evaluate(ctx, behind, d, a, o.Threads)
}
