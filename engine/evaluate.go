package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/memory"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Evaluation is how a model does on labelled samples. A sample of a class that the model doesn't know counts
// in every figure: it is wrong, and a false positive of the class that it was given.
type Evaluation struct {
	// Samples were scored. Unusable counts the others, which can't be processed, and Reasons names each.
	Samples  int     `json:"samples"`
	Unusable int     `json:"unusable"`
	Reasons  []error `json:"-"`
	// Verdicts counts those of the Samples, if the model has any. They change no figure.
	Verdicts *VerdictCounts `json:"verdicts,omitempty"`
	// Accuracy is of the samples that PredictOptions.Reject leaves, and so are all figures but the AUC.
	Accuracy metrics.Float `json:"accuracy"`
	metrics.Majority
	Rejected         int           `json:"rejected"`
	BalancedAccuracy metrics.Float `json:"balanced_accuracy"`
	// AUC is the mean of each of the model's classes against all other samples.
	AUC     metrics.Float `json:"auc"`
	Classes []string      `json:"classes"`
	// Positive is empty if the model has no positive class.
	Positive string `json:"positive"`
	// Sensitivity and Specificity are by class, and Confusion has a row for each true class.
	Sensitivity []metrics.Float   `json:"sensitivity"`
	Specificity []metrics.Float   `json:"specificity"`
	Confusion   metrics.Confusion `json:"confusion"`
	// Unknown counts the samples of each class that the model doesn't know. UnknownAs is their row of the
	// Confusion: how many were given each of the model's classes.
	Unknown   map[string]int `json:"unknown_classes,omitempty"`
	UnknownAs []int          `json:"unknown_as,omitempty"`
}

// VerdictCounts has the numbers of samples that are OK, Atypical and Unknown.
type VerdictCounts = verdict.Counts

// CountVerdicts gives nil if no sample has a Typicality.
func (p *Predictions) CountVerdicts() *VerdictCounts { return verdict.Count(p.Verdicts, p.Typicality) }

// Evaluate scores the model on labelled samples, each by its likeliest class.
func (m *Model) Evaluate(ctx context.Context, d *data.Dataset, o PredictOptions) (*Evaluation, error) {
	if err := m.checkRoomForScores(d); err != nil {
		return nil, err
	}
	p, err := m.Predict(ctx, d, o)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(d.Source, "the dataset")
	if d.Labels == nil || slices.Contains(d.Labels, "") {
		return nil, fmt.Errorf("%s lacks labels to compare the predictions with", name)
	}
	rows, reasons, err := p.usable(d)
	if err != nil {
		return nil, err
	}
	d = dataset.Subset(d, rows)
	classes, scores := p.toScore(rows, o.Reject)
	names, classOf := m.numberLabels(d.Labels)
	if slices.Min(classOf) >= len(m.Classes) {
		return nil, fmt.Errorf("%s: no label, such as %q, is one of the model's classes: %s",
			name, d.Labels[0], phrase.List(m.Classes))
	}
	e := &Evaluation{Samples: len(rows), Classes: m.Classes, Positive: m.PositiveName()}
	e.Unusable, e.Reasons = len(reasons), reasons
	e.Verdicts = p.CountVerdicts()
	e.count(names, classOf, classes)
	auc, err := metrics.MacroAUCContext(ctx, classOf, scores, len(m.Classes))
	if err != nil {
		return nil, err
	}
	e.AUC = metrics.Float(auc)
	return e, nil
}

// checkRoomForScores refuses more samples than the AUC can hold the scores of.
func (m *Model) checkRoomForScores(d *data.Dataset) error {
	if m == nil || d == nil {
		return nil // Predict names those
	}
	need := 8 * int64(len(d.Labels)) * int64(len(m.Classes))
	if m.Variance > 0 {
		need *= 2 // a mixture has probabilities too
	}
	if available := memory.Budget(0); need > available {
		return fmt.Errorf("the scores of %d samples for %d classes need %s of memory, and %s is available: "+
			"score fewer samples at a time", len(d.Labels), len(m.Classes), memory.Format(need), memory.Format(available))
	}
	return nil
}

// numberLabels gives each label's position among the names, which are the model's classes and then the others.
func (m *Model) numberLabels(labels []string) (names []string, classOf []int) {
	names, classOf = slices.Clone(m.Classes), m.ClassOf(labels)
	others := map[string]int{}
	for i, label := range labels {
		if classOf[i] >= 0 {
			continue
		}
		if _, seen := others[label]; !seen {
			others[label] = len(names)
			names = append(names, label)
		}
		classOf[i] = others[label]
	}
	return names, classOf
}

// count fills in the figures that follow from the true and the predicted classes.
func (e *Evaluation) count(names []string, classOf, predictions []int) {
	known := len(e.Classes)
	e.Unknown = map[string]int{}
	var truth, predicted []int
	for i, class := range classOf {
		if class >= known {
			e.Unknown[names[class]]++
		}
		if predictions[i] == Rejected {
			e.Rejected++
			continue
		}
		truth = append(truth, class)
		predicted = append(predicted, predictions[i])
	}
	all := metrics.NewConfusion(truth, predicted, len(names))
	totals := all.Totals()
	e.Accuracy = metrics.Float(totals.Accuracy())
	e.Majority = totals.Majority(names)
	e.BalancedAccuracy = metrics.Float(totals.BalancedAccuracy())
	e.Sensitivity = totals.Sensitivities()[:known]
	e.Specificity = totals.Specificities()[:known]
	e.Confusion = all[:known]
	if len(e.Unknown) > 0 {
		e.UnknownAs = make([]int, known)
	}
	for _, row := range all[known:] {
		for class, count := range row {
			e.UnknownAs[class] += count
		}
	}
}
