// Package metrics scores predictions, and sums scores up over splits.
//
// Classes are indices from 0. Scores are row-major, a row per sample and a column per class, and
// higher means more likely. A figure that is undefined is NaN, and null in JSON. So is every figure
// of input that is empty, has lengths that don't match, or has a class out of range: nothing panics.
package metrics

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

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

// Confusion counts samples by true class (the row) and predicted class (the column).
type Confusion [][]int

// NewConfusion counts the given predictions, which may be none. It gives nil where Add gives an error.
func NewConfusion(truth, predicted []int, classes int) Confusion {
	if classes < 0 {
		return nil
	}
	c := make(Confusion, 0, classes)
	for row := range slices.Chunk(make([]int, classes*classes), max(classes, 1)) {
		c = append(c, row)
	}
	if c.Add(truth, predicted) != nil {
		return nil
	}
	return c
}

// Add counts further predictions, such as those of another split. After an error it has counted none.
func (c Confusion) Add(truth, predicted []int) error {
	if !c.isSquare() {
		return errors.New("the confusion table is not square")
	}
	if len(truth) != len(predicted) {
		return fmt.Errorf("%d predictions for %d samples", len(predicted), len(truth))
	}
	for i, class := range truth {
		if !c.has(class) || !c.has(predicted[i]) {
			return fmt.Errorf("sample %d has class %d and prediction %d, but there are %d classes",
				i+1, class, predicted[i], len(c))
		}
	}
	for i, class := range truth {
		c[class][predicted[i]]++
	}
	return nil
}

func (c Confusion) isSquare() bool {
	return !slices.ContainsFunc(c, func(row []int) bool { return len(row) != len(c) })
}

func (c Confusion) has(class int) bool { return 0 <= class && class < len(c) }

func (c Confusion) samples(class int) int {
	sum := 0
	for _, n := range c[class] {
		sum += n
	}
	return sum
}

// Accuracy gives the fraction of predictions that are right.
func (c Confusion) Accuracy() float64 {
	if !c.isSquare() {
		return math.NaN()
	}
	right, all := 0, 0
	for class := range c {
		right += c[class][class]
		all += c.samples(class)
	}
	return ratio(right, all)
}

// BalancedAccuracy gives the mean sensitivity of the classes that have samples.
func (c Confusion) BalancedAccuracy() float64 {
	sum, present := 0.0, 0.0
	for class := range c {
		if s := c.Sensitivity(class); !math.IsNaN(s) {
			sum += s
			present++
		}
	}
	return sum / present
}

// Sensitivity gives the fraction of a class's samples that are predicted as that class.
func (c Confusion) Sensitivity(positive int) float64 {
	if !c.has(positive) || !c.isSquare() {
		return math.NaN()
	}
	return ratio(c[positive][positive], c.samples(positive))
}

// Specificity gives the fraction of all other classes' samples that are not predicted as positive.
func (c Confusion) Specificity(positive int) float64 {
	if !c.has(positive) || !c.isSquare() {
		return math.NaN()
	}
	negatives, mistaken := 0, 0
	for class := range c {
		if class != positive {
			negatives += c.samples(class)
			mistaken += c[class][positive]
		}
	}
	return ratio(negatives-mistaken, negatives)
}
