package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// parseClassWeights gives the weights that are named. Other classes have 1.
func parseClassWeights(text string) (map[string]float64, error) {
	if text == unweighted || text == balanced {
		return nil, nil
	}
	weights := map[string]float64{}
	// A name may hold + and :, as in "HER2+:3+ER-:1", so a pair ends only where a number does.
	pending := ""
	for part := range strings.SplitSeq(text, "+") {
		pending += part
		colon := strings.LastIndex(pending, ":")
		weight, err := strconv.ParseFloat(pending[colon+1:], 64)
		if colon < 1 || err != nil {
			pending += "+"
			continue
		}
		if !(weight > 0) || math.IsInf(weight, 0) {
			return nil, usage.Mistakef("{class-weights}: expected a weight above 0, got %q", pending)
		}
		weights[pending[:colon]] = weight
		pending = ""
	}
	if pending != "" {
		return nil, usage.Mistakef(
			"{class-weights}: expected none, balanced, or pairs such as cancer:3+control:1, got %q", text)
	}
	return weights, nil
}

// WeighsClasses reports whether a resolved Config has class weights.
func (c Config) WeighsClasses() bool { return c.ClassWeights != unweighted }

// ForCalibration gives the Config whose class weights say what priors are wanted.
func (c Config) ForCalibration() Config {
	if c.Priors == uniform && !c.WeighsClasses() {
		c.ClassWeights = balanced
	}
	return c
}

// TrainingWeights are the Weights, but raised for a rare class, which training would give up altogether. That is only
// done where a calibration puts the priors back.
func (c Config) TrainingWeights(names []string, counts []int) ([]float64, error) {
	const leastShare = 0.2 // of an average class's
	weights, err := c.Weights(names, counts)
	if err != nil || c.Calibrate == Off {
		return weights, err
	}
	least, added := leastShare/float64(len(names)), 0.0
	for class, count := range counts {
		if share := weights[class] * float64(count); count > 0 && share < least {
			weights[class] = least / float64(count)
			added += least - share
		}
	}
	floats.Scale(1/(1+added), weights)
	return weights, nil
}

// Weights gives the weight of one training sample of each class. Over all samples they sum to 1.
func (c Config) Weights(names []string, counts []int) ([]float64, error) {
	named, err := parseClassWeights(c.ClassWeights)
	if err != nil {
		return nil, err
	}
	for name := range named {
		if !slices.Contains(names, name) {
			return nil, usage.Mistakef("{class-weights}: there is no class %q; the classes are %s",
				name, strings.Join(names, ", "))
		}
	}
	weights, total := make([]float64, len(names)), 0.0
	for class, name := range names {
		weight, ok := named[name]
		if !ok {
			weight = 1
		}
		if c.ClassWeights == balanced {
			weight = 1 / float64(max(counts[class], 1))
		}
		weights[class] = weight
		total += weight * float64(counts[class])
	}
	for class := range weights {
		weights[class] /= total
	}
	return weights, nil
}
