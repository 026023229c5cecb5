// Package metrics scores predictions, and sums scores up over splits.
//
// Classes are indices from 0. Scores are row-major, a row per sample and a column per class, and
// higher means more likely. A figure that is undefined is NaN, and null in JSON. So is every figure
// of input that is empty, has lengths that don't match, or has a class out of range: nothing panics.
package metrics

import "math"

// ratio is NaN for 0 of 0.
func ratio(part, whole int) float64 { return float64(part) / float64(whole) }

// Accuracy gives the fraction of predictions that are right.
func Accuracy(truth, predicted []int) float64 {
	if len(truth) != len(predicted) {
		return math.NaN()
	}
	right := 0
	for i, class := range truth {
		if predicted[i] == class {
			right++
		}
	}
	return ratio(right, len(truth))
}

// Totals has an entry for each class. It is all that the figures need of a Confusion.
type Totals []Total

// Total counts a class's samples, the samples that were predicted as it, and those that are both.
type Total struct{ Samples, Predicted, Right int }

// NewTotals counts predictions. It gives nil where NewConfusion does.
func NewTotals(truth, predicted []int, classes int) Totals {
	if classes < 0 || checkPredictions(truth, predicted, classes) != nil {
		return nil
	}
	t := make(Totals, classes)
	for i, class := range truth {
		t.add(class, predicted[i], 1)
	}
	return t
}

func (t Totals) add(class, predicted, count int) {
	t[class].Samples += count
	t[predicted].Predicted += count
	if predicted == class {
		t[class].Right += count
	}
}

func (t Totals) sum() (all Total) {
	for _, class := range t {
		all.Samples += class.Samples
		all.Right += class.Right
	}
	return all
}

// Accuracy gives the fraction of predictions that are right.
func (t Totals) Accuracy() float64 {
	all := t.sum()
	return ratio(all.Right, all.Samples)
}

// BalancedAccuracy gives the mean sensitivity of the classes that have samples.
func (t Totals) BalancedAccuracy() float64 { return Mean(t.Sensitivities()) }

// Sensitivities gives for each class the fraction of its samples that are predicted as it.
func (t Totals) Sensitivities() []Float {
	shares := make([]Float, len(t))
	for i, class := range t {
		shares[i] = Float(ratio(class.Right, class.Samples))
	}
	return shares
}

// Specificities gives for each class the fraction of all other samples that are not predicted as it.
func (t Totals) Specificities() []Float {
	shares, all := make([]Float, len(t)), t.sum()
	for i, class := range t {
		others, mistaken := all.Samples-class.Samples, class.Predicted-class.Right
		shares[i] = Float(ratio(others-mistaken, others))
	}
	return shares
}

// PPVs gives each class's positive predictive value: the fraction of the samples predicted as it that are of it.
func (t Totals) PPVs() []Float {
	shares := make([]Float, len(t))
	for i, class := range t {
		shares[i] = Float(ratio(class.Right, class.Predicted))
	}
	return shares
}

// NPVs gives each class's negative predictive value: the fraction of all other predictions that are not of it.
func (t Totals) NPVs() []Float {
	shares, all := make([]Float, len(t)), t.sum()
	for i, class := range t {
		others, missed := all.Samples-class.Predicted, class.Samples-class.Right
		shares[i] = Float(ratio(others-missed, others))
	}
	return shares
}

// Mean gives the mean of the figures that are defined.
func Mean(figures []Float) float64 {
	sum, defined := 0.0, 0.0
	for _, f := range figures {
		if !math.IsNaN(float64(f)) {
			sum += float64(f)
			defined++
		}
	}
	return sum / defined
}

// Majority is the largest class's share of the samples: the accuracy of always naming that class.
type Majority struct {
	MajorityShare Float `json:"majority_share"`
	// MajorityClass is empty where several classes are the largest.
	MajorityClass string `json:"majority_class,omitempty"`
}

// Majority takes the names of the classes.
func (t Totals) Majority(names []string) Majority {
	if len(names) != len(t) {
		return Majority{MajorityShare: Float(math.NaN())}
	}
	most, name := 0, ""
	for i, class := range t {
		switch {
		case class.Samples > most:
			most, name = class.Samples, names[i]
		case class.Samples == most:
			name = ""
		}
	}
	return Majority{Float(ratio(most, t.sum().Samples)), name}
}
