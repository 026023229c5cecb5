package settings

import "gonum.org/v1/gonum/floats"

var weightPairs = pairs{
	setting: "class-weights", example: "none, balanced, or pairs such as cancer:3+control:1",
	number: "a weight above 0", takes: func(weight float64) bool { return weight > 0 },
}

// parseClassWeights gives the weights that are named. Other classes have 1.
func parseClassWeights(text string) (map[string]float64, error) {
	if text == unweighted || text == balanced {
		return nil, nil
	}
	return weightPairs.parse(text)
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
	if err := weightPairs.checkClasses(named, names); err != nil {
		return nil, err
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
