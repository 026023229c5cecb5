// Package interval gives confidence intervals of test figures, where replicates and repeated splits make the
// predictions depend on each other.
//
// Every figure is a share. Its variance is taken between whole groups, each with all predictions of all its rows.
// That says how many independent samples the predictions are worth, and the interval is Wilson's for so many.
package interval

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

// Size is what some predictions are worth for a figure. The zero value gives no interval.
type Size struct {
	samples float64
	// shared times 4p(1 - p) is the part by which shared training rows raise the variance of a figure p. They can at
	// most double it.
	shared float64
}

// doubt is the squared deviation, in whole groups, that is assumed beside what was seen. Where there are few errors,
// they can't show how alike replicates are, and a group then counts as hardly more than one sample.
const doubt = 0.25

// In cross-validation two samples each help to predict the other, which the variance between groups misses. Where the
// models learn nothing but noise, that doubles the variance of the accuracy and of the AUC. These values, and
// those in OfSplits, are set by the simulations in package study.
const sharedInAccuracy, sharedInAUC, sharedInClass = 1.3, 1.6, 0.5

// sizeOf takes a share, its variance, and the sum of the squares of its groups' weights, which themselves sum to 1.
func sizeOf(share, variance, squaredWeights, shared float64) Size {
	assumed := doubt * squaredWeights * squaredWeights
	ofWholeGroups := share * (1 - share) * squaredWeights
	return Size{(ofWholeGroups + assumed) / (variance + assumed) / squaredWeights, shared}
}

// Around gives the interval of a figure.
func (s Size) Around(share float64) metrics.Interval {
	if !(s.samples > 0) || math.IsNaN(share) {
		return metrics.Interval{}
	}
	share = min(max(share, 0), 1)
	variance := share * (1 - share)
	z := distuv.UnitNormal.Quantile((1 + metrics.Confidence) / 2)
	reach := z * z * (1 + min(s.shared*4*variance, 1)) / s.samples
	centre, half := (share+reach/2)/(1+reach), math.Sqrt(reach*variance+reach*reach/4)/(1+reach)
	// More digits would mean nothing, and swell the results of many classes.
	const steps = 1e6
	low, high := math.Round(steps*(centre-half))/steps, math.Round(steps*(centre+half))/steps
	return metrics.Interval{Low: min(max(low, 0), share), High: max(high, share)}
}

// AroundMeanSpecificity gives the interval of the mean specificity of some classes. That falls short of 1 by about
// the error rate over the number of other classes, so the Size is that of the accuracy.
func (s Size) AroundMeanSpecificity(mean float64, classes int) metrics.Interval {
	others := float64(classes - 1)
	accuracy := s.Around(1 - (1-mean)*others)
	if !accuracy.Defined() {
		return accuracy
	}
	return metrics.Interval{Low: min(1-(1-accuracy.Low)/others, mean), High: 1 - (1-accuracy.High)/others}
}

// tally adds up, group by group, the cases of a share and the misses among them.
type tally struct{ cases, misses, squaredCases, squaredMisses, products float64 }

// add counts a group, or with a sign of -1 takes it out again.
func (t *tally) add(sign, cases, misses float64) {
	t.cases += sign * cases
	t.misses += sign * misses
	t.squaredCases += sign * cases * cases
	t.squaredMisses += sign * misses * misses
	t.products += sign * cases * misses
}

func (t *tally) share() float64 { return 1 - t.misses/t.cases }

func (t *tally) size(shared float64) Size {
	rate, scale := t.misses/t.cases, 1/(t.cases*t.cases)
	deviations := t.squaredMisses - 2*rate*t.products + rate*rate*t.squaredCases
	return sizeOf(rate, max(deviations, 0)*scale, t.squaredCases*scale, shared)
}

// sizeOfPart is for a share of some predictions, such as one class's. Training rows move the boundary between the
// classes, which matters as much in a single split as in cross-validation.
func (t *Tests) sizeOfPart(c tally) Size { return c.size(t.instability * min(t.tested, sharedInClass)) }

func (t *Tests) intervalOf(c tally) metrics.Interval { return t.sizeOfPart(c).Around(c.share()) }
