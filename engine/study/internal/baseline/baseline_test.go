package baseline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/simd"
)

const classes, trained, tested = 3, 20, 5

// problem gives correlated rows, and their z-scores by the training rows.
func problem(rng *rand.Rand, features int) (x dataset.Matrix[float64], z *mat.Dense, r engine.Run) {
	x, z = dataset.NewMatrix[float64](trained+tested, features), mat.NewDense(trained+tested, features, nil)
	for i, row := range x {
		common := rng.NormFloat64()
		for j := range row {
			row[j] = 5 + float64(1+j)*(common+rng.NormFloat64())
		}
		row[i%classes] += float64(3 * (1 + i%classes))
		r.ClassOf = append(r.ClassOf, i%classes)
		z.SetRow(i, row)
	}
	for j := range features {
		column := mat.Col(nil, j, z)
		mean, deviation := stat.PopMeanStdDev(column[:trained], nil)
		floats.AddConst(-mean, column)
		floats.Scale(1/deviation, column)
		z.SetCol(j, column)
	}
	rows := source.Every(trained + tested)
	r.Train, r.Test = rows[:trained], rows[trained:]
	return x, z, r
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

// nipals deflates the rows, and gives what so many components add to each row's indicators.
func nipals(z *mat.Dense, classOf []int, components int) *mat.Dense {
	x, y := mat.DenseCopyOf(z), mat.NewDense(trained, classes, nil)
	_, features := x.Dims()
	for i, class := range classOf[:trained] {
		y.Set(i, class, 1)
	}
	sum := mat.NewDense(trained+tested, classes, nil)
	for range components {
		train := x.Slice(0, trained, 0, features)
		var svd mat.SVD
		var u, loading, effect mat.Dense
		svd.Factorize(product(train.T(), y), mat.SVDThin)
		svd.UTo(&u)
		scores := product(x, u.ColView(0))
		own := scores.Slice(0, trained, 0, 1)
		loading.Scale(1/product(own.T(), own).At(0, 0), product(own.T(), train))
		effect.Scale(1/product(own.T(), own).At(0, 0), product(own.T(), y))
		x.Sub(x, product(scores, &loading))
		sum.Add(sum, product(scores, &effect))
	}
	return sum
}

// ledoitWolf gives each row's product with each class's weights, from the paper's sums over all features.
func ledoitWolf(z *mat.Dense, classOf []int, counts []float64) *mat.Dense {
	_, p := z.Dims()
	means, residuals := mat.NewDense(classes, p, nil), mat.DenseCopyOf(z.Slice(0, trained, 0, p))
	for i, class := range classOf[:trained] {
		floats.AddScaled(means.RawRowView(class), 1/counts[class], z.RawRowView(i))
	}
	for i, class := range classOf[:trained] {
		floats.Sub(residuals.RawRowView(i), means.RawRowView(class))
	}
	var s, gap, weights mat.Dense
	s.Scale(1.0/trained, product(residuals.T(), residuals))
	target, noise := mat.NewDiagDense(p, slices.Repeat([]float64{s.Trace() / float64(p)}, p)), 0.0
	for i := range trained {
		gap.Sub(product(residuals.RowView(i), residuals.RowView(i).T()), &s)
		noise += math.Pow(gap.Norm(2)/trained, 2)
	}
	gap.Sub(target, &s)
	gap.Scale(min(noise/math.Pow(gap.Norm(2), 2), 1), &gap)
	s.Add(&s, &gap)
	_ = weights.Solve(&s, means.T())
	return product(z, &weights)
}

func TestBothEqualTheirTextbookFormsOnNarrowAndWideData(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, features := range []int{4, 20, 21, 70} {
		x, z, r := problem(rng, features)
		table, err := newTable(t.Context(), 2, source.Raw(&dataset.Dataset{X: x}).Samples, r)
		if err != nil || table.Cols > min(features, trained) {
			t.Fatalf("%d features gave %d columns, %v", features, table.Cols, err)
		}
		check := func(what string, weights dense.Matrix, want *mat.Dense, tolerance float64) {
			got := dense.Values(dense.Product(1, table.Matrix, weights, simd.ABt))
			if !floats.EqualApprox(got, want.RawMatrix().Data, tolerance) {
				t.Errorf("%s of %d features: got %.5f, want %.5f", what, features, got[:6], want.RawMatrix().Data[:6])
			}
		}
		classOf := r.ClassOf[:trained]
		counts := count(classOf, classes)
		for components := 1; components <= 4; components++ {
			weights := newPLS(1, table.train(), classOf, counts).regression(components)
			check("PLS", weights, nipals(z, classOf, components), 1e-3) // as near as the power iteration comes
		}
		weights, _ := discriminant(table, classOf, counts)
		check("LDA", weights, ledoitWolf(z, classOf, counts), 1e-8)
	}
}

// predict gives both baselines' scores of some rows.
func predict(t *testing.T, x dataset.Matrix[float64], r engine.Run, rows []int) (scores []float64) {
	groups, _ := split.New(r.ClassOf, nil)
	trainer := &engine.Trainer{Data: &dataset.Dataset{X: x}, Classes: make([]string, classes)}
	l, err := New(trainer, groups, nil, engine.Options{})
	runs := []engine.Run{r, r}
	runs[0].Config.Model, runs[1].Config.Model = PLSDA, LDA
	if err == nil {
		err = l.Fit(t.Context(), runs, func(_ int, m *Model) error {
			_, own, err := m.Predict(rows)
			scores = append(scores, own...)
			return err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return scores
}

func TestTestRowsAndTheirLabelsHaveNoPartInAFit(t *testing.T) {
	x, _, r := problem(rand.New(rand.NewPCG(2, 2)), 30)
	x[3][4] = math.NaN()
	rows := source.Every(trained + 1)
	want := predict(t, x, r, rows)
	for _, row := range r.Test[1:] {
		floats.Scale(-7, x[row])
		r.ClassOf[row] = 0
	}
	if got := predict(t, x, r, rows); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got[:3], want[:3])
	}
}

func TestDegenerateTrainingRowsStillGiveScores(t *testing.T) {
	for _, features := range []int{1, 30} {
		x, _, r := problem(rand.New(rand.NewPCG(3, 3)), 30)
		constant := dataset.NewMatrix[float64](len(x), features)
		for i := range x {
			x[i] = x[i][:features]
		}
		few := r
		few.Train = []int{0, 1} // one of each of two classes, and none of the third
		for _, scores := range [][]float64{predict(t, constant, r, r.Test), predict(t, x, few, r.Test)} {
			if slices.ContainsFunc(scores, math.IsNaN) || math.IsInf(slices.Max(scores), 0) {
				t.Errorf("%d features: %v", features, scores)
			}
		}
	}
}
