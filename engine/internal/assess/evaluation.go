package assess

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/interval"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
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
	// GroupsInDoubt is set if the file may have replicates that were not taken as such.
	GroupsInDoubt error `json:"-"`
	// PerGroup says that each sample is a whole specimen.
	PerGroup bool `json:"per_group,omitempty"`
	// TrainingRows estimates how many of the dataset's Rows the model was trained on. It is 0 where there are too
	// few to tell, and -1 for an older model, which can't.
	Rows         int `json:"rows"`
	TrainingRows int `json:"training_rows"`
	// Verdicts counts those of the Samples, if the model has any. They change no figure.
	Verdicts *verdict.Counts `json:"verdicts,omitempty"`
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
	// Calibration is nil for a model without probabilities.
	Calibration *metrics.Calibration `json:"calibration,omitempty"`
	// ROC has the positive class first, and of more than 40 classes no other.
	ROC []metrics.ClassROC `json:"-"`
	// Acceptance has an entry for each label, if the model is of one class. It then has no other figures.
	Acceptance []Acceptance `json:"acceptance,omitempty"`
	// Mistakes has the samples that were given a wrong class.
	Mistakes []Mistake `json:"-"`
}

// Mistake names a Sample by its id or its place, with its true Class and its Prediction.
type Mistake struct{ Sample, Class, Prediction string }

// Intervals has the 95% interval of each figure of an Evaluation.
type Intervals struct {
	Accuracy         metrics.Interval `json:"accuracy"`
	BalancedAccuracy metrics.Interval `json:"balanced_accuracy"`
	AUC              metrics.Interval `json:"auc"`
	metrics.ClassIntervals
}

// Acceptance counts the Samples with a Label, and those of them that a model of one class gave the verdict OK.
type Acceptance struct {
	Label    string           `json:"label"`
	Samples  int              `json:"samples"`
	Accepted int              `json:"accepted"`
	Share    float64          `json:"share"`
	Interval metrics.Interval `json:"interval"`
}

// Overlap says in words that the model was trained on some of the rows, or else is empty.
func (e *Evaluation) Overlap() string {
	switch {
	case e.TrainingRows <= 0:
		return ""
	case e.TrainingRows >= e.Rows:
		return "these samples are the model's training data, so the figures are far too good"
	}
	return fmt.Sprintf("about %d of these %d samples are in the model's training data, so the figures are too good",
		e.TrainingRows, e.Rows)
}

// Answers are a model's for a dataset's rows or, unless those are nil, for its Specimens.
type Answers struct {
	Specimens []predict.Specimen
	// Usable lists those that could be processed, and Reasons names the others.
	Usable  []int
	Reasons []error
	// Classes, which are negative where a sample is rejected, and Scores are of the Usable alone.
	Classes []int
	Scores  []float64
	// The rest is of all.
	Likeliest                 []int
	Probabilities, Typicality []float64
	Verdicts                  []verdict.Kind
}

// Evaluate scores a model's answers.
func Evaluate(ctx context.Context, m *model.Model, d *dataset.Dataset, a Answers, threads int) (*Evaluation, error) {
	name := cmp.Or(d.Source, "the dataset")
	if d.Labels == nil || slices.Contains(d.Labels, "") {
		return nil, fmt.Errorf("%s lacks labels to compare the predictions with", name)
	}
	s, err := label(d, a.Specimens, a.Usable, m.Classes)
	if err != nil {
		return nil, err
	}
	e := &Evaluation{
		Samples: len(a.Usable), Unusable: len(a.Reasons), Reasons: a.Reasons, Groups: s.Groups, Rows: len(d.Labels),
		Verdicts: verdict.Count(a.Verdicts, a.Typicality), Classes: m.Classes, PerGroup: a.Specimens != nil,
		GroupsInDoubt: s.doubt,
	}
	if e.TrainingRows, err = trainingRows(m, d, parallel.Threads(threads)); err != nil {
		return nil, err
	}
	if s.Known == 1 {
		e.accept(s, dataset.Pick(a.Verdicts, a.Usable))
		return e, nil
	}
	if slices.Min(s.Truth) >= s.Known {
		return nil, fmt.Errorf("%s: no label, such as %q, is one of the model's classes: %s",
			name, s.Names[s.Known], phrase.List(m.Classes))
	}
	positive := -1
	if !m.NoPositive {
		positive, e.Positive = m.Positive, m.Classes[m.Positive]
	}
	e.count(s, s.decide(a.Classes))
	auc, err := metrics.MacroAUCContext(ctx, s.Truth, a.Scores, s.Known)
	if err != nil {
		return nil, err
	}
	tests, placements := s.tests(), interval.Placements(s.Truth, a.Scores, s.Known)
	e.AUC, e.Intervals.AUC = metrics.Float(auc), tests.AUC([][]float32{placements}, s.Known).Around(auc)
	if confidence := interval.Confidence(a.Likeliest, a.Probabilities); confidence != nil {
		e.Calibration = tests.Calibration(dataset.Pick(a.Likeliest, a.Usable), dataset.Pick(confidence, a.Usable),
			interval.Judged(s.Known, positive))
	}
	e.ROC, e.Mistakes = s.roc(a.Scores, positive), s.mistakes(a.Classes)
	return e, nil
}

func trainingRows(m *model.Model, d *dataset.Dataset, threads parallel.Threads) (int, error) {
	if len(m.Seen.Bits) == 0 {
		return -1, nil
	}
	aligned, err := m.Align(d)
	if err != nil {
		return 0, err
	}
	return m.Seen.Among(threads, aligned.X, source.Every(len(d.Labels))), nil
}

// accept fills in the figures of a model of one class.
func (e *Evaluation) accept(s *samples, verdicts []verdict.Kind) {
	undefined := metrics.Float(math.NaN())
	e.Accuracy, e.BalancedAccuracy, e.AUC, e.MajorityShare = undefined, undefined, undefined, undefined
	// With a class of its own for all that are refused, a label's sensitivity is its share that is accepted.
	refused, given := len(s.Names), slices.Clone(s.Truth)
	for i, kind := range verdicts {
		if kind != verdict.OK {
			given[i] = refused
		}
	}
	totals := metrics.NewTotals(s.Truth, given, refused+1)
	intervals := interval.OfModel(s.Truth, s.GroupOf, refused+1).ByClass(given, refused).Sensitivity
	for class, name := range s.Names {
		if t := totals[class]; t.Samples > 0 {
			share := float64(t.Right) / float64(t.Samples)
			e.Acceptance = append(e.Acceptance, Acceptance{name, t.Samples, t.Right, share, intervals[class]})
		}
	}
}

// count fills in the figures that follow from the true and the predicted classes.
func (e *Evaluation) count(s *samples, d decided) {
	totals := d.Confusion.Totals()
	e.Rejected, e.Majority = e.Samples-len(d.Predicted), totals.Majority(s.Names)
	e.Accuracy, e.BalancedAccuracy = metrics.Float(totals.Accuracy()), metrics.Float(totals.BalancedAccuracy())
	e.Sensitivity, e.Specificity = totals.Sensitivities()[:s.Known], totals.Specificities()[:s.Known]
	e.PPV, e.NPV = totals.PPVs()[:s.Known], totals.NPVs()[:s.Known]
	e.Confusion = d.Confusion[:s.Known]
	e.Unknown, e.UnknownAs = s.unknown(d.Confusion)
	e.Intervals = Intervals{
		Accuracy:         d.Accuracy(d.Predicted).Around(totals.Accuracy()),
		BalancedAccuracy: d.Balanced(d.Predicted).Around(totals.BalancedAccuracy()),
		ClassIntervals:   d.ByClass(d.Predicted, s.Known),
	}
}
