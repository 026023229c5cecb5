package interval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
)

func near(t *testing.T, what string, got, want metrics.Interval, tolerance float64) {
	t.Helper()
	if !(math.Abs(got.Low-want.Low) <= tolerance && math.Abs(got.High-want.High) <= tolerance) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// The values are SciPy's: binomtest(right, 20).proportion_ci(method="wilson").
func TestIndependentSamplesAndWholeCopiesGetWilsonsInterval(t *testing.T) {
	for right, want := range map[int]metrics.Interval{
		20: {Low: 0.838875, High: 1}, 15: {Low: 0.531299, High: 0.888138}, 0: {Low: 0, High: 0.161125},
	} {
		predicted := append(make([]int, right), slices.Repeat([]int{1}, 20-right)...)
		for _, copies := range []int{1, 7} {
			tests := OfModel(make([]int, 20*copies), slices.Repeat(source.Every(20), copies), 2)
			near(t, "accuracy", tests.Accuracy(slices.Repeat(predicted, copies)).Around(float64(right)/20), want, 1e-6)
		}
	}
}

func TestAClassFigureIsTheAccuracyOfItsCases(t *testing.T) {
	const classes, samples = 4, 120
	rng := rand.New(rand.NewPCG(1, 1))
	var truth, predicted, groupOf []int
	for i := range samples {
		truth, groupOf = append(truth, rng.IntN(classes)), append(groupOf, rng.IntN(50))
		predicted = append(predicted, []int{truth[i], rng.IntN(classes)}[rng.IntN(2)])
	}
	all := OfModel(truth, groupOf, classes).ByClass(predicted, classes)
	for class := range classes {
		for k, got := range all.Of(class) {
			var is, given, groups []int
			for i := range truth {
				has, gets := truth[i] == class, predicted[i] == class
				if []bool{has, !has, gets, !gets}[k] {
					is, given, groups = append(is, int(one(has))), append(given, int(one(gets))), append(groups, groupOf[i])
				}
			}
			near(t, "a class", got, OfModel(is, groups, 2).Accuracy(given).Around(metrics.Accuracy(is, given)), 1e-6)
		}
	}
}

func TestPlacementsGiveTheAUCAndDeLongsVariance(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, classes := range []int{2, 5} {
		var truth []int
		var scores []float64
		for i := range 600 {
			truth = append(truth, rng.IntN(classes+1)%classes)
			for class := range classes {
				scores = append(scores, math.Round(2*rng.NormFloat64()+2*one(class == truth[i]))) // with ties
			}
		}
		auc, placements := metrics.MacroAUC(truth, scores, classes), Placements(truth, scores, classes)
		weights, mean := aucWeights(countClasses(truth, classes), 600, classes), 0.0
		sides := make([][]float64, classes)
		for i, class := range truth {
			mean += weights[class] * float64(placements[i]) / 2
			sides[class] = append(sides[class], float64(placements[i]))
		}
		if math.Abs(mean-auc) > 1e-6 {
			t.Errorf("%d classes: the placements' mean is %v, and the AUC %v", classes, mean, auc)
		}
		if classes == 2 {
			variance := 0.0
			for _, side := range sides {
				variance += stat.Variance(side, nil) / float64(len(side))
			}
			got := OfModel(truth, source.Every(600), 2).AUC([][]float32{placements}, 2).Around(auc)
			half := 1.96 * math.Sqrt(variance)
			near(t, "AUC", got, metrics.Interval{Low: auc - half, High: auc + half}, 0.1*half)
		}
	}
}

func TestTrueProbabilitiesLieOnTheDiagonal(t *testing.T) {
	const samples = 4000
	rng := rand.New(rand.NewPCG(3, 3))
	var truth, predicted []int
	var probabilities []float64
	for range samples {
		p := rng.Float64()
		truth, predicted = append(truth, int(one(rng.Float64() < p))), append(predicted, int(one(p > 0.5)))
		probabilities = append(probabilities, 1-p, p)
	}
	tests := OfModel(truth, source.Every(samples), 2)
	for class, bins := range map[int]int{-1: 5, 0: 10, 1: 10} {
		c, count := tests.Calibration(predicted, Confidence(predicted, probabilities), class), 0
		for _, b := range c.Bins {
			count += b.Count
			if math.Abs(b.Observed-b.Probability) > b.Interval.High-b.Interval.Low || b.Probability < b.From {
				t.Errorf("class %d: %+v", class, b)
			}
		}
		if count != samples || len(c.Bins) != bins {
			t.Errorf("class %d: %d predictions in %d bins", class, count, len(c.Bins))
		}
	}
}
