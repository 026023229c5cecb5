package metrics

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// tie is the gap below which two figures differ by rounding alone.
const tie = 1e-12

// Difference compares two settings split by split, as the first less the second.
type Difference struct {
	// Pairs counts the splits where both have a figure.
	Pairs int   `json:"pairs"`
	Mean  Float `json:"mean"`
	SD    Float `json:"sd"`
	// Wins counts the splits where the first is higher, Losses those where it is lower.
	Wins   int `json:"wins"`
	Ties   int `json:"ties"`
	Losses int `json:"losses"`
	// Low and High bound the confidence interval of the mean, and P is the two-sided p-value of a
	// mean of 0. All three are NaN for fewer than 2 pairs.
	Low  Float `json:"low"`
	High Float `json:"high"`
	P    Float `json:"p"`
}

// Compare takes a figure of two settings on the same splits, and leaves out the splits where
// either is NaN. testToTrain is the ratio of test rows to training rows.
//
// Splits share rows, so a plain t-test would call any difference significant given enough of them.
// This is the corrected resampled t of Nadeau and Bengio (2003): the variance of the mean is
// (1/pairs + testToTrain) sd², with pairs - 1 degrees of freedom.
func Compare(first, second []float64, testToTrain float64) Difference {
	return CompareOn(first, second, testToTrain, 0)
}

// CompareOn is Compare for a share of so many independent samples, unless that is 0. Its standard error is at least
// that of one sample on which the two differ, so that splits which all tie are no proof that they are equal.
func CompareOn(first, second []float64, testToTrain float64, samples int) Difference {
	nan := Float(math.NaN())
	d := Difference{Mean: nan, SD: nan, Low: nan, High: nan, P: nan}
	if len(first) != len(second) {
		return d
	}
	gaps := make([]float64, len(first))
	for i := range gaps {
		gaps[i] = first[i] - second[i]
		switch {
		case gaps[i] > tie:
			d.Wins++
		case gaps[i] < -tie:
			d.Losses++
		case !math.IsNaN(gaps[i]):
			gaps[i] = 0
			d.Ties++
		}
	}
	spread := SpreadOf(gaps)
	d.Pairs = d.Wins + d.Ties + d.Losses
	d.Mean, d.SD = Float(spread.Mean), Float(spread.SD)
	standardError := spread.SD * math.Sqrt(1/float64(d.Pairs)+testToTrain)
	if math.IsNaN(standardError) {
		return d
	}
	if samples > 0 {
		standardError = max(standardError, 1/float64(samples))
	}
	// For Student's t, P(|T| > t) is the regularised incomplete beta I(ν/2, 1/2) at ν / (ν + t²).
	freedom := float64(d.Pairs - 1)
	critical := math.Sqrt(freedom/mathext.InvRegIncBeta(freedom/2, 0.5, 1-Confidence) - freedom)
	d.Low, d.High = Float(spread.Mean-critical*standardError), Float(spread.Mean+critical*standardError)
	d.P = 1
	if spread.Mean != 0 {
		t := spread.Mean / standardError
		d.P = Float(mathext.RegIncBeta(freedom/2, 0.5, freedom/(freedom+t*t)))
	}
	return d
}
