package engine

import (
	"cmp"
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
	name := cmp.Or(d.Source, "the dataset")
	if d.Labels == nil || slices.Contains(d.Labels, "") {
		return nil, fmt.Errorf("%s lacks labels to compare the predictions with", name)
	}
	e := &Evaluation{Samples: len(p.Classes), Classes: m.Classes, Positive: m.Classes[m.Positive]}
	classOf := m.ClassOf(d.Labels)
	e.count(d.Labels, classOf, p.Classes)
	var known []int
	var scores []float64
	for i, class := range classOf {
		if class >= 0 {
			known = append(known, class)
			scores = append(scores, p.Scores.Row(i)...)
		}
	}
	if len(known) == 0 {
		return nil, fmt.Errorf("%s: no label, such as %q, is one of the model's classes %q", name, d.Labels[0], m.Classes)
	}
	e.AUC = metrics.Float(metrics.MacroAUC(known, scores, len(m.Classes)))
	return e, nil
}

// count fills in the figures that follow from the true and the predicted classes.
func (e *Evaluation) count(labels []string, classOf, predictions []int) {
	e.Unknown = map[string]int{}
	var truth, predicted []int
	right := 0
	for i, class := range classOf {
		if class < 0 {
			e.Unknown[labels[i]]++
		}
		switch {
		case predictions[i] == Rejected:
			e.Rejected++
		case class >= 0:
			truth = append(truth, class)
			predicted = append(predicted, predictions[i])
			if predictions[i] == class {
				right++
			}
		}
	}
	e.Accuracy = metrics.Float(float64(right) / float64(e.Samples-e.Rejected))
	e.Confusion = metrics.NewConfusion(truth, predicted, len(e.Classes))
	e.BalancedAccuracy = metrics.Float(e.Confusion.BalancedAccuracy())
	for class := range e.Classes {
		e.Sensitivity = append(e.Sensitivity, metrics.Float(e.Confusion.Sensitivity(class)))
		e.Specificity = append(e.Specificity, metrics.Float(e.Confusion.Specificity(class)))
	}
}
