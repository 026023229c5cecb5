package engine_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

// bestPeer is the best test accuracy of sklvq, prosemble, logistic regression and ridge on each set's folds.
var bestPeer = map[string]float64{
	"arcene": 87.5, "isolates_maldi": 93.2, "mayonnaise_nir": 99.4, "coffee_ftir": 100,
	"strawberry_ftir": 97.6, "leaf_margin_hist": 81.4, "pima": 77.7,
}

func realSet(t *testing.T, name string) *data.Dataset {
	return must(data.Read(shared(t, "data/"+name+".csv"), data.Options{}))
}

func TestDefaultsOnRealData(t *testing.T) {
	var mean float64
	for name, peer := range bestPeer {
		d := realSet(t, name)
		trainer := must(engine.NewTrainer(d, onCPU))
		folds := must(must(split.New(trainer.ClassOf, d.Groups)).Given(must(os.Open(shared(t, "data/folds/"+name+".txt")))))
		runs, accuracies := make([]engine.Run, len(folds)), make([]float64, len(folds))
		for i, fold := range folds {
			runs[i].Train = fold.Train
		}
		must(0, trainer.Fit(t.Context(), runs, func(i int, f *engine.Fitted) error {
			for k, class := range must(f.Predict(t.Context(), folds[i].Test)).Classes {
				if class == trainer.ClassOf[folds[i].Test[k]] {
					accuracies[i] += 100 / float64(len(folds[i].Test))
				}
			}
			return nil
		}))
		accuracy := stat.Mean(accuracies, nil)
		if mean += accuracy / float64(len(bestPeer)); accuracy < peer-3 {
			t.Errorf("%s: %.1f%%, against the best peer's %.1f%%", name, accuracy, peer)
		}
	}
	if mean < 90 {
		t.Errorf("the mean accuracy is %.2f%%", mean)
	}
}

func TestEveryDefaultLearnsAtAnyScale(t *testing.T) {
	for name := range bestPeer {
		d := realSet(t, name)
		scaled := func(by float64) *data.Dataset {
			x := matrixOf(d)
			x.Scale(by, x)
			return data.FromMatrix(x, d.Labels)
		}
		versions := []*data.Dataset{d, scaled(1e-6), scaled(1e6)}
		for _, c := range configs(everyModel) {
			var errorRates []float64
			for _, version := range versions {
				err := must(engine.NewTrainer(version, onCPU)).Fit(t.Context(), []engine.Run{{Config: c}}, func(_ int, f *engine.Fitted) error {
					first, last := f.Curve[0], f.Curve[1]
					if errorRates = append(errorRates, last.TrainError); last.Cost >= first.Cost || last.TrainError > first.TrainError+0.01 {
						t.Errorf("%s, %s %s: from %+v to %+v", name, c.Model, c.Distance, first, last)
					}
					return f.Failure
				})
				if err != nil && (c.Distance == "euclidean" || !strings.Contains(err.Error(), "negative") && !strings.Contains(err.Error(), "zero")) {
					t.Errorf("%s, %v: %v", name, c, err)
				}
			}
			if errorRates != nil && slices.Max(errorRates)-slices.Min(errorRates) > 1e-6 {
				t.Errorf("%s, %s %s: errors of %v at three scales", name, c.Model, c.Distance, errorRates)
			}
		}
	}
}

func TestGradientsOnNearlyParallelSpectra(t *testing.T) {
	verdicts := 0
	must(0, engine.GradCheck(t.Context(), realSet(t, "mayonnaise_nir"), onCPU, func(v engine.Verdict) {
		if verdicts++; !v.OK {
			t.Errorf("%+v", v)
		}
	}))
	if verdicts != 54 {
		t.Errorf("%d verdicts", verdicts)
	}
}

func TestImportanceFindsPlantedPeaks(t *testing.T) {
	const samples, features, width = 300, 3696, 6
	peaks := []int{700, 1900, 3100}
	for seed := range uint64(3) {
		// With one class, nothing but the planted peaks tells the labels apart.
		x, labels, rng := matrixOf(data.Spectra(samples, features, 1, seed)), make([]string, samples), rand.New(rand.NewPCG(seed, 1))
		for i := range samples {
			labels[i] = strconv.Itoa(i % 2)
			for _, peak := range peaks {
				height := math.Exp(0.4*rng.NormFloat64() + 0.8*float64(i%2))
				for j := -4 * width; j <= 4*width; j++ {
					x.RawRowView(i)[peak+j] += height * math.Exp(-0.5*float64(j*j)/(width*width))
				}
			}
		}
		for _, j := range must(engine.FitMatrix(t.Context(), x, labels, engine.Config{}, onCPU)).TopFeatures(20) {
			if !slices.ContainsFunc(peaks, func(peak int) bool { return max(j-peak, peak-j) <= 3*width }) {
				t.Errorf("seed %d: feature %d is on no peak", seed, j)
			}
		}
	}
}

func TestWhatUsersReadIsAsDefined(t *testing.T) {
	for name, d := range shapes {
		for _, c := range configs("model=gmlvq,lgmlvq,grlvq preprocess=none,zscore,zscore+whiten epochs=5") {
			m, z := must(engine.Fit(t.Context(), d, c, exactly)), matrixOf(d)
			_, n := z.Dims()
			omega := engine.Dense(m.Omega)
			if m.Lambda != nil {
				omega = mat.NewDense(n, n, nil)
				for j, lambda := range m.Lambda {
					omega.Set(j, j, math.Sqrt(lambda))
				}
			}
			for j := range n {
				mean, deviation := stat.PopMeanStdDev(mat.Col(nil, j, z), nil)
				column := z.Slice(0, z.RawMatrix().Rows, j, j+1).(*mat.Dense)
				column.Apply(func(_, _ int, v float64) float64 { return (v - mean) / deviation }, column)
				if column = omega.Slice(0, omega.RawMatrix().Rows, j, j+1).(*mat.Dense); m.Scale == nil {
					column.Scale(deviation, column)
				}
			}
			var lambda, covariance, outer mat.Dense
			lambda.Mul(omega.T(), omega)
			covariance.Product(omega, z.T(), z)
			outer.Mul(covariance.T(), &covariance)
			var relevances, importance []float64
			for j := range n {
				relevances, importance = append(relevances, lambda.At(j, j)/mat.Trace(&lambda)), append(importance, outer.At(j, j)/mat.Trace(&outer))
			}
			off := max(check.RelativeError(m.Relevances(), relevances), check.RelativeError(m.Importance, importance))
			if got := m.Eigenvalues(); m.Lambda == nil {
				var svd mat.SVD
				svd.Factorize(&lambda, mat.SVDNone)
				off = max(off, math.Abs(got[0]-svd.Values(nil)[0]/mat.Trace(&lambda)))
			}
			if !(off <= 1e-9) {
				t.Errorf("%s, %v: off by %g", name, c, off)
			}
		}
	}
}
