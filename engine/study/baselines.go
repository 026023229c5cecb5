package study

import (
	"context"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/baseline"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Baseline is a classifier that went through the same splits for comparison alone: it is never ranked or chosen.
type Baseline struct {
	// Name is plsda or lda. Preprocess has the steps before its z-scores: those that all settings share.
	Name       string `json:"name"`
	Preprocess string `json:"preprocess"`
	// The Commonest of PLS-DA's Outcome are its numbers of components.
	Outcome
	// Difference is the figure that Design.SelectBy names, of the Headline less this.
	Difference metrics.Difference `json:"difference"`
}

// Title gives the name as a paper has it.
func (b Baseline) Title() string {
	if b.Name == baseline.LDA {
		return "shrinkage LDA"
	}
	return "PLS-DA"
}

// baselines is the learner of all baselines, which therefore share their work on a split.
type baselines struct{ *baseline.Learner }

func (baselines) Name() string { return "baselines" }

func (l baselines) Fit(ctx context.Context, runs []engine.Run, each func(int, Fitted) error) error {
	return l.Learner.Fit(ctx, runs, func(run int, m *baseline.Model) error {
		f := Fitted{Predict: func(_ context.Context, rows []int) (p Predictions, err error) {
			p.Classes, p.Scores, err = m.Predict(rows)
			return p, err
		}}
		if m.Components > 0 {
			components := phrase.Count(m.Components, "component")
			f.choice = &Choice{What: components, Settings: components}
		}
		return each(run, f)
	})
}

func (t *tally) baselines(headline *Outcome, details bool) (list []Baseline) {
	for i, name := range t.BaselineNames {
		b := Baseline{Name: name, Preprocess: baseline.SharedSteps(t.Settings).String(), Outcome: t.outcome(t.cells() + i)}
		t.addDetails(&b.Outcome, t.cells()+i, details)
		b.Difference = t.compare(headline, &b.Outcome)
		list = append(list, b)
	}
	return list
}
