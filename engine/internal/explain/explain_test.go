package explain_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	. "github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
	"github.com/lvqgpu/lvqgpu/internal/check"
)

func TestImportanceFindsPlantedPeaks(t *testing.T) {
	const samples, features, width = 300, 3696, 6
	peaks := []int{700, 1900, 3100}
	for seed := range uint64(3) {
		// With one class, nothing but the planted peaks tells the labels apart.
		x := MatrixOf(data.Spectra(samples, features, 1, seed))
		labels, rng := make([]string, samples), rand.New(rand.NewPCG(seed, 1))
		for i := range samples {
			labels[i] = strconv.Itoa(i % 2)
			for _, peak := range peaks {
				height := math.Exp(0.4*rng.NormFloat64() + 0.8*float64(i%2))
				for j := -4 * width; j <= 4*width; j++ {
					x.RawRowView(i)[peak+j] += height * math.Exp(-0.5*float64(j*j)/(width*width))
				}
			}
		}
		for _, j := range Must(engine.FitMatrix(t.Context(), x, labels, engine.Config{}, OnCPU)).TopFeatures(20) {
			if !slices.ContainsFunc(peaks, func(peak int) bool { return max(j-peak, peak-j) <= 3*width }) {
				t.Errorf("seed %d: feature %d is on no peak", seed, j)
			}
		}
	}
}

func TestWhatUsersReadIsAsDefined(t *testing.T) {
	for name, d := range Shapes {
		for _, c := range Configs(
			"model=gmlvq,lgmlvq,grlvq distance=euclidean,angle preprocess=none,zscore,zscore+whiten epochs=5",
		) {
			m, z := Must(engine.Fit(t.Context(), d, c, Whole)), MatrixOf(d)
			rows, n := z.Dims()
			if m.Normalised {
				for i := range rows {
					floats.Scale(1/floats.Norm(z.RawRowView(i), 2), z.RawRowView(i))
				}
			}
			omega := engine.Dense(m.Omega)
			if m.Lambda != nil {
				omega = mat.NewDense(n, n, nil)
				for j, lambda := range m.Lambda {
					omega.Set(j, j, math.Sqrt(lambda))
				}
			}
			for j := range n {
				mean, deviation := stat.PopMeanStdDev(mat.Col(nil, j, z), nil)
				column := z.Slice(0, rows, j, j+1).(*mat.Dense)
				column.Apply(func(_, _ int, v float64) float64 { return (v - mean) / deviation }, column)
				if m.Scale == nil {
					column = omega.Slice(0, omega.RawMatrix().Rows, j, j+1).(*mat.Dense)
					column.Scale(deviation, column)
				}
			}
			var lambda, covariance, outer mat.Dense
			lambda.Mul(omega.T(), omega)
			covariance.Product(omega, z.T(), z)
			outer.Mul(covariance.T(), &covariance)
			var relevances, importance []float64
			for j := range n {
				relevances = append(relevances, lambda.At(j, j)/mat.Trace(&lambda))
				importance = append(importance, outer.At(j, j)/mat.Trace(&outer))
			}
			off := max(check.RelativeError(m.Relevances(), relevances), check.RelativeError(m.Importance, importance))
			if m.Lambda == nil {
				var svd mat.SVD
				svd.Factorize(&lambda, mat.SVDNone)
				off = max(off, math.Abs(m.Eigenvalues()[0]-svd.Values(nil)[0]/mat.Trace(&lambda)))
			}
			if !(off <= 1e-9) {
				t.Errorf("%s, %v: off by %g", name, c, off)
			}
		}
	}
}

func TestProjectionKeepsTheModelsDistances(t *testing.T) {
	d := Shapes["tall"]
	for _, c := range Configs("model=glvq,grlvq,gmlvq distance=euclidean,angle epochs=3") {
		m := Must(engine.Fit(t.Context(), d, c, Exactly))
		projection, p := Must(m.Project(t.Context(), d, 0)), Predictions(t, m, d)
		var distances []float64
		for j := range projection.Prototypes.Rows {
			distance := math.Pow(floats.Distance(projection.Samples.Row(0), projection.Prototypes.Row(j), 2), 2)
			if c.Distance == "angle" { // half the squared chord is 1 - cos
				distance = math.Expm1(distance/2) / math.Expm1(2)
			}
			distances = append(distances, distance)
		}
		if want := slices.Min(distances[1:]) - distances[0]; math.Abs(p.Scores.Row(0)[0]-want) > 1e-9 {
			t.Errorf("%s: the score is %v, and on the axes %v", c.Model, p.Scores.Row(0)[0], want)
		}
	}
}
