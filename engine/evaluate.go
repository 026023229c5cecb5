package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/assess"
	"github.com/lvqgpu/lvqgpu/engine/internal/interval"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Evaluation is how a model does on labelled samples. A sample of a class that the model doesn't know counts
// in every figure: it is wrong, and a false positive of the class that it was given.
type Evaluation struct {
	// Samples were scored. Unusable counts the others, which can't be processed, and Reasons names each.
	Samples  int     `json:"samples"`
	Unusable int     `json:"unusable"`
	Reasons  []error `json:"-"`
	// Groups counts the specimens among the Samples. Replicates count together in the Intervals.
	Groups int `json:"groups"`
	// PerGroup says that each sample is a whole specimen.
	PerGroup bool `json:"per_group,omitempty"`
	// TrainingRows estimates how many of the dataset's Rows the model was trained on. It is 0 where there are too
	// few to tell, and -1 for an older model, which can't.
	Rows         int `json:"rows"`
	TrainingRows int `json:"training_rows"`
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
	// Sensitivity, Specificity and the predictive values are by class, and Confusion has a row for each true class.
	Sensitivity []metrics.Float   `json:"sensitivity"`
	Specificity []metrics.Float   `json:"specificity"`
	PPV         []metrics.Float   `json:"ppv"`
	NPV         []metrics.Float   `json:"npv"`
	Confusion   metrics.Confusion `json:"confusion"`
	// Unknown counts the samples of each class that the model doesn't know. UnknownAs is their row of the
	// Confusion: how many were given each of the model's classes.
	Unknown   map[string]int `json:"unknown_classes,omitempty"`
	UnknownAs []int          `json:"unknown_as,omitempty"`
	Intervals Intervals      `json:"intervals"`
	// Calibration is nil for a model without probabilities. ROC has the classes that a study's would.
	Calibration *metrics.Calibration `json:"calibration,omitempty"`
	ROC         []metrics.ClassROC   `json:"-"`
	// Mistakes has the samples that were given a wrong class.
	Mistakes []Mistake `json:"-"`
}

// Mistake names a Sample by its id or its place, with its true Class and its Prediction.
type Mistake = assess.Mistake

// Intervals has the 95% interval of each figure of an Evaluation.
type Intervals struct {
	Accuracy         metrics.Interval `json:"accuracy"`
	BalancedAccuracy metrics.Interval `json:"balanced_accuracy"`
	AUC              metrics.Interval `json:"auc"`
	metrics.ClassIntervals
}

// VerdictCounts has the numbers of samples that are OK, Atypical and Unknown.
type VerdictCounts = verdict.Counts

// CountVerdicts gives nil if no sample has a Typicality.
func (p *Predictions) CountVerdicts() *VerdictCounts { return verdict.Count(p.Verdicts, p.Typicality) }

// Evaluate scores the model on labelled samples, each by its likeliest class.
func (m *Model) Evaluate(ctx context.Context, d *data.Dataset, o PredictOptions) (*Evaluation, error) {
	behind, err := model.Behind(m)
	if err == nil && d != nil { // Predict names a nil one
		err = assess.CheckRoom(len(d.Labels), len(m.Classes))
	}
	if err != nil {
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
	s, err := assess.Label(d, p.Specimens, rows, m.Classes)
	if err != nil {
		return nil, err
	}
	if slices.Min(s.Truth) >= s.Known {
		return nil, fmt.Errorf("%s: no label, such as %q, is one of the model's classes: %s",
			name, s.Names[s.Known], phrase.List(m.Classes))
	}
	e := &Evaluation{
		Samples: len(rows), Unusable: len(reasons), Reasons: reasons, Groups: s.Groups, Verdicts: p.CountVerdicts(),
		Classes: m.Classes, Positive: m.PositiveName(), PerGroup: o.PerGroup, Rows: len(d.Labels),
	}
	if e.TrainingRows, err = assess.TrainingRows(behind, d, o.Threads); err != nil {
		return nil, err
	}
	classes, scores := p.toScore(rows, o.Reject)
	e.count(s, s.Decide(classes))
	auc, err := metrics.MacroAUCContext(ctx, s.Truth, scores, s.Known)
	if err != nil {
		return nil, err
	}
	e.AUC, e.Intervals.AUC = metrics.Float(auc), s.AroundAUC(auc, scores)
	positive, confidence := slices.Index(m.Classes, e.Positive), interval.Confidence(p.Likeliest, p.Probabilities.Data)
	e.Calibration = s.Calibration(dataset.Pick(p.Likeliest, rows), dataset.Pick(confidence, rows), positive)
	e.ROC, e.Mistakes = s.ROC(scores, positive), s.Mistakes(classes)
	return e, nil
}

// Overlap says in words that the model was trained on some of the rows, or else is empty.
func (e *Evaluation) Overlap() string { return assess.Overlap(e.TrainingRows, e.Rows) }

// count fills in the figures that follow from the true and the predicted classes.
func (e *Evaluation) count(s *assess.Samples, d assess.Decided) {
	totals := d.Confusion.Totals()
	e.Rejected, e.Majority = e.Samples-len(d.Predicted), totals.Majority(s.Names)
	e.Accuracy, e.BalancedAccuracy = metrics.Float(totals.Accuracy()), metrics.Float(totals.BalancedAccuracy())
	e.Sensitivity, e.Specificity = totals.Sensitivities()[:s.Known], totals.Specificities()[:s.Known]
	e.PPV, e.NPV = totals.PPVs()[:s.Known], totals.NPVs()[:s.Known]
	e.Confusion = d.Confusion[:s.Known]
	e.Unknown, e.UnknownAs = s.Unknown(d.Confusion)
	e.Intervals = Intervals{
		Accuracy:         d.Accuracy(d.Predicted).Around(totals.Accuracy()),
		BalancedAccuracy: d.Balanced(d.Predicted).Around(totals.BalancedAccuracy()),
		ClassIntervals:   d.ByClass(d.Predicted, s.Known),
	}
}
