package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

// Evaluation is how a model does on labelled samples.
type Evaluation struct {
	Samples int `json:"samples"`
	// Accuracy is the share that is right of the samples that were not rejected. One of a class that
	// the model doesn't know counts as wrong here, and is left out of all the figures below.
	Accuracy         metrics.Float `json:"accuracy"`
	Rejected         int           `json:"rejected"`
	BalancedAccuracy metrics.Float `json:"balanced_accuracy"`
	// AUC is the mean of each class against the rest; for two classes, that of either.
	AUC      metrics.Float `json:"auc"`
	Classes  []string      `json:"classes"`
	Positive string        `json:"positive"`
	// Sensitivity and Specificity are by class, and Confusion has a row for each true class.
	Sensitivity []metrics.Float   `json:"sensitivity"`
	Specificity []metrics.Float   `json:"specificity"`
	Confusion   metrics.Confusion `json:"confusion"`
	// Unknown counts the samples of each class that the model doesn't know.
	Unknown map[string]int `json:"unknown_classes,omitempty"`
}

// Evaluate scores the model on labelled samples.
func (m *Model) Evaluate(ctx context.Context, d *data.Dataset, o PredictOptions) (*Evaluation, error) {
	p, err := m.Predict(ctx, d, o)
	if err != nil {
		return nil, err
	}
	if len(d.Labels) != len(p.Classes) || slices.Contains(d.Labels, "") {
		return nil, fmt.Errorf("%s lacks labels to compare the predictions with", d.Source)
	}
	e := &Evaluation{Samples: len(p.Classes), Classes: m.Classes, Positive: m.Classes[m.Positive], Unknown: map[string]int{}}
	var scored, truth, predicted []int
	var scores []float64
	right := 0
	for i, class := range m.ClassOf(d.Labels) {
		if p.Classes[i] == Rejected {
			e.Rejected++
		}
		if class < 0 {
			e.Unknown[d.Labels[i]]++
			continue
		}
		scored, scores = append(scored, class), append(scores, p.Scores.Row(i)...)
		if p.Classes[i] != Rejected {
			truth, predicted = append(truth, class), append(predicted, p.Classes[i])
		}
		if p.Classes[i] == class {
			right++
		}
	}
	if len(scored) == 0 {
		return nil, fmt.Errorf("%s: no label, such as %q, is one of the model's classes %q", d.Source, d.Labels[0], m.Classes)
	}
	e.Accuracy = metrics.Float(float64(right) / float64(e.Samples-e.Rejected))
	e.Confusion = metrics.NewConfusion(truth, predicted, len(m.Classes))
	e.BalancedAccuracy = metrics.Float(e.Confusion.BalancedAccuracy())
	e.AUC = metrics.Float(metrics.MacroAUC(scored, scores, len(m.Classes)))
	for c := range m.Classes {
		e.Sensitivity = append(e.Sensitivity, metrics.Float(e.Confusion.Sensitivity(c)))
		e.Specificity = append(e.Specificity, metrics.Float(e.Confusion.Specificity(c)))
	}
	return e, nil
}
