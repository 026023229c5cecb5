package metrics

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
)

// Confusion counts samples by true class and predicted class: c[true][predicted]. It holds only the pairs
// that occur, so it grows with the samples and not with the square of the classes.
//
// In JSON a row is a list of counts. Beyond MostDense classes it is an object, keyed by the predicted class.
type Confusion []map[int]int

// MostDense is the most classes for which a Confusion is written out with its zeros.
const MostDense = 256

// NewConfusion counts the given predictions, which may be none. It gives nil where Add gives an error.
func NewConfusion(truth, predicted []int, classes int) Confusion {
	if classes < 0 {
		return nil
	}
	c := make(Confusion, classes)
	if c.Add(truth, predicted) != nil {
		return nil
	}
	return c
}

// Add counts further predictions, such as those of another split. After an error it has counted none.
func (c Confusion) Add(truth, predicted []int) error {
	if err := checkPredictions(truth, predicted, len(c)); err != nil {
		return err
	}
	for i, class := range truth {
		c.add(class, predicted[i], 1)
	}
	return nil
}

func (c Confusion) add(class, predicted, count int) {
	if c[class] == nil {
		c[class] = map[int]int{}
	}
	c[class][predicted] += count
}

func isClass(class, classes int) bool { return 0 <= class && class < classes }

func checkPredictions(truth, predicted []int, classes int) error {
	if len(truth) != len(predicted) {
		return fmt.Errorf("%d predictions for %d samples", len(predicted), len(truth))
	}
	for i, class := range truth {
		if !isClass(class, classes) || !isClass(predicted[i], classes) {
			return fmt.Errorf("sample %d has class %d and prediction %d, but there are %d classes",
				i+1, class, predicted[i], classes)
		}
	}
	return nil
}

// Row gives a true class's counts by rising predicted class. Beyond MostDense classes it leaves out the zeros.
func (c Confusion) Row(class int) iter.Seq2[int, int] {
	if !isClass(class, len(c)) {
		return slices.All([]int{})
	}
	if len(c) <= MostDense {
		return slices.All(c.dense(class))
	}
	return func(yield func(int, int) bool) {
		for _, predicted := range slices.Sorted(maps.Keys(c[class])) {
			if !yield(predicted, c[class][predicted]) {
				return
			}
		}
	}
}

func (c Confusion) dense(class int) []int {
	counts := make([]int, len(c))
	for predicted := range counts {
		counts[predicted] = c[class][predicted]
	}
	return counts
}

// Totals adds the table up by class. It gives nil if a prediction is out of range.
func (c Confusion) Totals() Totals {
	totals := make(Totals, len(c))
	for class, row := range c {
		for predicted, count := range row {
			if !isClass(predicted, len(c)) {
				return nil
			}
			totals.add(class, predicted, count)
		}
	}
	return totals
}

// MarshalJSON implements json.Marshaler.
func (c Confusion) MarshalJSON() ([]byte, error) {
	rows := make([]any, len(c))
	for class := range c {
		if len(c) <= MostDense {
			rows[class] = c.dense(class)
		} else {
			rows[class] = maps.Collect(c.Row(class))
		}
	}
	return json.Marshal(rows)
}

// UnmarshalJSON implements json.Unmarshaler. It takes either form of a row at any size.
func (c *Confusion) UnmarshalJSON(text []byte) error {
	var rows []json.RawMessage
	if err := json.Unmarshal(text, &rows); err != nil {
		return err
	}
	*c = make(Confusion, len(rows))
	for class, row := range rows {
		counts, err := decodeRow(row, len(rows))
		if err != nil {
			return err
		}
		for predicted, count := range counts {
			if !isClass(predicted, len(rows)) || count < 0 {
				return fmt.Errorf("a confusion table of %d classes has the count %d for class %d", len(rows), count, predicted)
			}
			if count > 0 {
				c.add(class, predicted, count)
			}
		}
	}
	return nil
}

func decodeRow(text []byte, classes int) (iter.Seq2[int, int], error) {
	if bytes.HasPrefix(text, []byte("{")) {
		var counts map[int]int
		err := json.Unmarshal(text, &counts)
		return maps.All(counts), err
	}
	var counts []int
	err := json.Unmarshal(text, &counts)
	if err == nil && len(counts) != classes {
		err = errors.New("the confusion table is not square")
	}
	return slices.All(counts), err
}
