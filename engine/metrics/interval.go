package metrics

import "encoding/json"

// Confidence is the level of every interval.
const Confidence = 0.95

// Interval is a confidence interval of a share. The zero value stands for none. In JSON it is [low, high], or null.
type Interval struct{ Low, High float64 }

// Defined is false for the zero value.
func (i Interval) Defined() bool { return i != Interval{} }

// MarshalJSON implements json.Marshaler.
func (i Interval) MarshalJSON() ([]byte, error) {
	if !i.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal([2]float64{i.Low, i.High})
}

// UnmarshalJSON implements json.Unmarshaler.
func (i *Interval) UnmarshalJSON(text []byte) error {
	var ends [2]float64
	err := json.Unmarshal(text, &ends)
	*i = Interval{ends[0], ends[1]}
	return err
}

// ClassIntervals has the interval of each class's figures.
type ClassIntervals struct {
	Sensitivity []Interval `json:"sensitivity"`
	Specificity []Interval `json:"specificity"`
	PPV         []Interval `json:"ppv"`
	NPV         []Interval `json:"npv"`
}

// Of gives a class's four intervals, in the order of the fields. None is defined where the lists lack the class.
func (c ClassIntervals) Of(class int) (intervals [4]Interval) {
	for i, list := range [][]Interval{c.Sensitivity, c.Specificity, c.PPV, c.NPV} {
		if isClass(class, len(list)) {
			intervals[i] = list[class]
		}
	}
	return intervals
}

// Calibration sets a classifier's probabilities against what came true.
type Calibration struct {
	// Class is the one of two whose probability is judged. Of more it is -1, and that of the predicted class is.
	Class int              `json:"class"`
	Bins  []CalibrationBin `json:"bins"`
}

// CalibrationBin is the predictions with a probability From one value To another.
type CalibrationBin struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Count int     `json:"count"`
	// Probability is their mean, and Observed the share of them that came true.
	Probability float64  `json:"probability"`
	Observed    float64  `json:"observed"`
	Interval    Interval `json:"interval"`
}
