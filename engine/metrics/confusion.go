// Package metrics scores predictions, and sums scores up over splits.
//
// Classes are indices from 0. Scores are row-major, a row per sample and a column per class, and
// higher means more likely. A figure that is undefined is NaN, and null in JSON. As in gonum,
// lengths that don't match and indices out of range are the caller's bug, and panic.
package metrics

import "math"

const badLength = "metrics: lengths do not match"

// ratio is NaN for 0 of 0.
func ratio(part, whole int) float64 { return float64(part) / float64(whole) }

// Accuracy gives the fraction of predictions that are right.
func Accuracy(truth, predicted []int) float64 {
	if len(truth) != len(predicted) {
		panic(badLength)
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

// NewConfusion counts the given predictions, which may be none.
func NewConfusion(truth, predicted []int, classes int) Confusion {
	c, cells := make(Confusion, classes), make([]int, classes*classes)
	for i := range c {
		c[i], cells = cells[:classes:classes], cells[classes:]
	}
	c.Add(truth, predicted)
	return c
}

// Add counts further predictions, such as those of another split.
func (c Confusion) Add(truth, predicted []int) {
	if len(truth) != len(predicted) {
		panic(badLength)
	}
	for i, class := range truth {
		c[class][predicted[i]]++
	}
}

func (c Confusion) samples(class int) int {
	sum := 0
	for _, n := range c[class] {
		sum += n
	}
	return sum
}

// Accuracy gives the fraction of predictions that are right.
func (c Confusion) Accuracy() float64 {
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
	return ratio(c[positive][positive], c.samples(positive))
}

// Specificity gives the fraction of all other classes' samples that are not predicted as positive.
func (c Confusion) Specificity(positive int) float64 {
	negatives, mistaken := 0, 0
	for class := range c {
		if class != positive {
			negatives += c.samples(class)
			mistaken += c[class][positive]
		}
	}
	return ratio(negatives-mistaken, negatives)
}
