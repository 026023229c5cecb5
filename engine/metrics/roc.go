package metrics

import (
	"math"
	"slices"
	"sort"
)

// Point holds the false and true positive rates at a bias θ, where a sample counts as positive if
// score + θ > 0. That is the rule d₁ < d₂ + θ of Mwebaze et al. (2010), with the score d₂ - d₁.
type Point struct {
	Theta Float `json:"theta"`
	FPR   Float `json:"fpr"`
	TPR   Float `json:"tpr"`
}

// Curve is a ROC curve from (0, 0) to (1, 1), by rising θ. A point's rates hold for every bias
// above the previous point's, up to its own.
type Curve []Point

// ROC gives the curve of one class against the rest, with a point per distinct score and one more.
// A rate is NaN throughout if its side has no sample. The curve is nil if there is no sample, or
// a score is not finite.
func ROC(truth []int, scores []float64, classes, positive int) Curve {
	r, _ := rankings.Get().(*ranking)
	defer rankings.Put(r)
	if !r.fill(truth, scores, classes, positive) || len(truth) == 0 {
		return nil
	}
	slices.Sort(r.negatives)
	// The samples not yet counted as positive.
	positives, negatives := r.positives, r.negatives
	curve := make(Curve, 0, len(truth)+1)
	add := func(theta float64) {
		curve = append(curve, Point{
			Theta: Float(theta),
			FPR:   Float(ratio(len(r.negatives)-len(negatives), len(r.negatives))),
			TPR:   Float(ratio(len(r.positives)-len(positives), len(r.positives))),
		})
	}
	var score float64
	for len(positives)+len(negatives) > 0 {
		score = max(highest(positives), highest(negatives))
		if math.IsInf(score, 0) {
			return nil
		}
		add(0 - score) // -score would give -0
		for highest(positives) == score {
			positives = positives[:len(positives)-1]
		}
		for highest(negatives) == score {
			negatives = negatives[:len(negatives)-1]
		}
	}
	add(math.Nextafter(-score, math.Inf(1)))
	return curve
}

func highest(sorted []float64) float64 {
	if len(sorted) == 0 {
		return math.Inf(-1)
	}
	return sorted[len(sorted)-1]
}

// At gives the rates at any bias. They are NaN for an empty curve.
func (c Curve) At(theta float64) (fpr, tpr float64) {
	if len(c) == 0 {
		return math.NaN(), math.NaN()
	}
	p := c[sort.Search(len(c)-1, func(i int) bool { return float64(c[i].Theta) >= theta })]
	return float64(p.FPR), float64(p.TPR)
}

// AveragePoint holds the rates of several splits at one bias.
type AveragePoint struct {
	Theta Float  `json:"theta"`
	FPR   Spread `json:"fpr"`
	TPR   Spread `json:"tpr"`
}

// ClassROC is one class's ROC against the rest. In a study it is averaged over the splits at each bias θ.
type ClassROC struct {
	Class  int            `json:"class"`
	Points []AveragePoint `json:"points"`
}

// AverageROC gives the threshold average of curves (Fawcett, 2006): both rates averaged at each
// bias, by rising bias. It takes up to points biases (at least 2) evenly by rank from those of all
// curves, both ends among them, and adds θ = 0, the classifier as trained. A split counts for the
// rates that it has, so leave-one-out gives the curve of the pooled scores.
func AverageROC(curves []Curve, points int) []AveragePoint {
	var all []float64
	for _, c := range curves {
		for _, p := range c {
			all = append(all, float64(p.Theta))
		}
	}
	if len(all) == 0 {
		return nil
	}
	slices.Sort(all)
	points = max(2, min(points, len(all)))
	thetas := make([]float64, points+1) // the last stays 0
	for i := range points {
		thetas[i] = all[i*(len(all)-1)/(points-1)]
	}
	slices.Sort(thetas)
	average := make([]AveragePoint, 0, len(thetas))
	fpr, tpr := make([]float64, len(curves)), make([]float64, len(curves))
	for _, theta := range slices.Compact(thetas) {
		for i, c := range curves {
			fpr[i], tpr[i] = c.At(theta)
		}
		average = append(average, AveragePoint{Theta: Float(theta), FPR: SpreadOf(fpr), TPR: SpreadOf(tpr)})
	}
	return average
}
