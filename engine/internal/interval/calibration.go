package interval

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

// Calibration sorts the predictions into bins by the probability that each gave its class. If a class is named, which
// must be one of two, that class's probability is judged instead. Otherwise class is -1.
func (t *Tests) Calibration(predicted []int, confidence []float32, class int) *metrics.Calibration {
	const manyGroups = 200
	count := 5
	if len(t.groups) >= manyGroups {
		count = 10
	}
	bins, tallies := make([]metrics.CalibrationBin, count), make([]tally, count)
	cases, misses := make([]float64, count), make([]float64, count)
	for _, members := range t.groups {
		clear(cases)
		clear(misses)
		for _, i := range members {
			probability, claimed := float64(confidence[i]), predicted[i]
			if !(probability >= 0 && probability <= 1) {
				continue
			}
			if class >= 0 && claimed != class {
				probability, claimed = 1-probability, class
			}
			b := min(int(probability*float64(count)), count-1)
			bins[b].Count++
			bins[b].Probability += probability
			cases[b]++
			misses[b] += one(t.truth[i] != claimed)
		}
		for b := range tallies {
			tallies[b].add(1, cases[b], misses[b])
		}
	}
	for b := range bins {
		bin := &bins[b]
		bin.From, bin.To = float64(b)/float64(count), float64(b+1)/float64(count)
		bin.Probability /= float64(bin.Count)
		bin.Observed, bin.Interval = tallies[b].share(), t.intervalOf(tallies[b])
	}
	bins = slices.DeleteFunc(bins, func(bin metrics.CalibrationBin) bool { return bin.Count == 0 })
	if len(bins) == 0 {
		return nil
	}
	return &metrics.Calibration{Class: class, Bins: bins}
}

// Confidence gives the probability of each sample's predicted class, or nil where there are no probabilities.
func Confidence(predicted []int, probabilities []float64) []float32 {
	if len(probabilities) == 0 {
		return nil
	}
	confidence, classes := make([]float32, len(predicted)), len(probabilities)/len(predicted)
	for i, class := range predicted {
		if class >= 0 {
			confidence[i] = float32(probabilities[i*classes+class])
		}
	}
	return confidence
}

// Judged gives the class for Calibration: of two the positive one, or the second if positive is -1.
func Judged(classes, positive int) int {
	switch {
	case classes > 2:
		return -1
	case positive < 0:
		return 1
	}
	return positive
}
