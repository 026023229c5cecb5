package dense

import "slices"

// Sampled gives at most so many of the values, evenly spread over their order, in memory of its own.
func Sampled(values []float64, most int) []float64 {
	sample := make([]float64, min(most, len(values)))
	for i := range sample {
		sample[i] = values[i*len(values)/len(sample)]
	}
	return sample
}

// Median sorts some values, and gives the middle one, or the mean of the two.
func Median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]/2 + values[len(values)/2]/2
}
