package interval

import (
	"slices"
	"sort"
)

// Placements gives each sample's part in the mean AUC of the classes that have a column of scores: the share of its
// comparisons with samples of the other side that come out right (DeLong et al., 1988). The truth numbers columns,
// and any other class is among the rest for all of them.
func Placements(truth []int, scores []float64, columns int) []float32 {
	sums, weights := make([]float64, len(truth)), make([]float64, len(truth))
	var own, ahead []float64
	for column := range columns {
		own = own[:0]
		for i, class := range truth {
			if class == column {
				own = append(own, scores[i*columns+column])
			}
		}
		positives, negatives := float64(len(own)), float64(len(truth)-len(own))
		if positives == 0 || negatives == 0 {
			continue
		}
		// Only the class itself is sorted, which among many classes is a small part. ahead counts the negatives that
		// each of its samples outscores, at first as the steps from one to the next.
		slices.Sort(own)
		ahead = append(ahead[:0], make([]float64, len(own)+1)...)
		for i, class := range truth {
			if class != column {
				below, notAbove := rank(own, scores[i*columns+column])
				ahead[below] += 0.5
				ahead[notAbove] += 0.5
				sums[i] += (1 - float64(below+notAbove)/2/positives) / negatives
				weights[i] += 1 / negatives
			}
		}
		for k := range own {
			ahead[k+1] += ahead[k]
		}
		for i, class := range truth {
			if class == column {
				below, _ := rank(own, scores[i*columns+column])
				sums[i] += ahead[below] / negatives / positives
				weights[i] += 1 / positives
			}
		}
	}
	placements := make([]float32, len(truth))
	for i, weight := range weights {
		if weight > 0 {
			placements[i] = float32(sums[i] / weight)
		}
	}
	return placements
}

// rank counts the sorted values below a score, and those not above it.
func rank(sorted []float64, score float64) (below, notAbove int) {
	below, tied := slices.BinarySearch(sorted, score)
	if !tied {
		return below, below
	}
	return below, below + sort.Search(len(sorted)-below, func(i int) bool { return sorted[below+i] > score })
}

// AUC gives the size for the mean AUC of some sets, which are the predictions in their order. It takes each set's
// Placements, of which the first so many classes had scores.
func (t *Tests) AUC(sets [][]float32, scored int) Size {
	var weights, values []float64
	for _, placements := range sets {
		truth := t.truth[len(values):][:len(placements)]
		byClass := aucWeights(countClasses(truth, t.classes), float64(len(truth)), scored)
		for i, class := range truth {
			weights, values = append(weights, byClass[class]), append(values, float64(placements[i]))
		}
	}
	if len(values) != len(t.truth) {
		return Size{}
	}
	auc, variance, squaredWeights := t.meanOfClasses(weights, values)
	// Each side of a comparison has half of its weight here, but moves the AUC by all of it.
	// Among many classes a stray sample spoils one curve, and so costs half as much as between two.
	classes := float64(max(scored, 2))
	return sizeOf(auc, 4*variance, squaredWeights*classes/(2*classes-2), t.mutual()*sharedInAUC)
}

// aucWeights gives the weight in a set's AUC of a sample of each class. All are 0 where the set has no AUC.
func aucWeights(counts []float64, all float64, scored int) []float64 {
	weights := make([]float64, len(counts))
	var curves, asNegative float64
	for class, count := range counts[:scored] {
		if count > 0 && count < all {
			curves++
			asNegative += 1 / (all - count)
			weights[class] = 1/count - 1/(all-count)
		}
	}
	for class := range weights {
		weights[class] = (weights[class] + asNegative) / max(curves, 1)
	}
	return weights
}
