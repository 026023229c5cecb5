package metrics

import (
	"context"
	"math"
	"slices"
	"sort"
	"sync"
)

// ranking holds one class's scores for its own samples, sorted, and for the rest.
type ranking struct{ positives, negatives []float64 }

var rankings = sync.Pool{New: func() any { return new(ranking) }}

// fill reports false if a score is NaN, or the arguments don't fit each other.
func (r *ranking) fill(truth []int, scores []float64, classes, positive int) bool {
	if len(scores) != len(truth)*classes || positive < 0 || positive >= classes {
		return false
	}
	r.positives, r.negatives = r.positives[:0], r.negatives[:0]
	for i, class := range truth {
		switch score := scores[i*classes+positive]; {
		case math.IsNaN(score):
			return false
		case class == positive:
			r.positives = append(r.positives, score)
		default:
			r.negatives = append(r.negatives, score)
		}
	}
	slices.Sort(r.positives)
	return true
}

// AUC gives the area under the ROC curve of one class against the rest: the chance that one of its
// samples outscores one of the others, a tie counting half. It is NaN if either side has no
// sample, or a score is NaN.
func AUC(truth []int, scores []float64, classes, positive int) float64 {
	r, _ := rankings.Get().(*ranking)
	defer rankings.Put(r)
	if !r.fill(truth, scores, classes, positive) {
		return math.NaN()
	}
	// Only the class itself is sorted, which among many classes is a small part.
	halves := 0
	for _, score := range r.negatives {
		below, tied := slices.BinarySearch(r.positives, score)
		notAbove := below
		if tied {
			notAbove += sort.Search(len(r.positives)-below, func(i int) bool { return r.positives[below+i] > score })
		}
		halves += 2*len(r.positives) - below - notAbove
	}
	return ratio(halves, 2*len(r.positives)*len(r.negatives))
}

// MacroAUC gives the mean AUC of the classes that have samples. For two classes whose scores are
// each other's negatives, it is the AUC of either.
func MacroAUC(truth []int, scores []float64, classes int) float64 {
	auc, _ := MacroAUCContext(context.Background(), truth, scores, classes)
	return auc
}

// MacroAUCContext is MacroAUC, but stops with the context. A sample whose class has no column of scores
// is among the rest for every class.
func MacroAUCContext(ctx context.Context, truth []int, scores []float64, classes int) (float64, error) {
	sum, present := 0.0, 0.0
	for class := range classes {
		if err := ctx.Err(); err != nil {
			return math.NaN(), err
		}
		if slices.Contains(truth, class) {
			sum += AUC(truth, scores, classes, class)
			present++
		}
	}
	return sum / present, nil
}
