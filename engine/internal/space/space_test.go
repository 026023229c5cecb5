package space

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

var (
	euclidean = Geometry{Centred: true, Rotatable: true}
	angular   = Geometry{Normalised: true, Rotatable: true}
	simplex   = Geometry{Positive: true, Normalised: true}
	positive  = Geometry{Positive: true}
)

// random gives positive rows whose features differ in size.
func random(rows, cols int, spread float64) dense.Matrix {
	rng, x := rand.New(rand.NewPCG(1, 2)), dense.Of(make([]float64, rows*cols), cols)
	for i := range x.Data {
		x.Data[i] = float64(1+i%cols%5) * math.Exp(spread*rng.NormFloat64())
	}
	return x
}

func build(t *testing.T, x dense.Matrix, fitted int, recipe Recipe) *Space {
	t.Helper()
	recipe.Ridge = 0.3
	rows := Rows{Samples: source.InMemory(x), List: source.Every(x.Rows), Fitted: fitted}
	s, err := newSpace(t.Context(), 2, rows, recipe)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func gonum(m dense.Matrix) *mat.Dense {
	return mat.NewDense(m.Rows, m.Cols, dense.Flat(m, m.Rows, m.Cols))
}

// table gives the table's first rows.
func table(s *Space, rows int) dense.Matrix {
	m := dense.New(rows, s.Table.Cols)
	for i := range rows {
		s.Table.Row(m.Row(i), i)
	}
	return m
}

func requireClose(t *testing.T, what string, got, want mat.Matrix) {
	t.Helper()
	var difference mat.Dense
	difference.Sub(got, want)
	if off := mat.Norm(&difference, 2) / mat.Norm(want, 2); !(off <= 1e-9) {
		t.Errorf("%s: off by %g", what, off)
	}
}

// eachSpace makes every kind of real space, of wide and of tall rows. The last 5 are not fitted.
func eachSpace(t *testing.T, test func(t *testing.T, x dense.Matrix, s *Space)) {
	for _, x := range []dense.Matrix{random(25, 43, 0.3), random(130, 7, 0.3)} {
		for _, recipe := range []Recipe{{Geometry: euclidean}, {Geometry: euclidean, ZScore: true}, {Geometry: angular}} {
			for options := range 8 {
				recipe.Whiten, recipe.Reduce, recipe.FindSpan = options&1 > 0, options&2 > 0, options&4 > 0
				recipe.Float64, recipe.Unrounded = true, true
				t.Run(fmt.Sprintf("%d×%d %+v", x.Rows, x.Cols, recipe), func(t *testing.T) {
					test(t, x, build(t, x, x.Rows-5, recipe))
				})
			}
		}
	}
}

// byDefinition gives the rows admitted, and standardised as well, and the metric that whitens those.
func byDefinition(x dense.Matrix, s *Space) (admitted, z, metric *mat.Dense) {
	admitted = gonum(x)
	if s.Normalised {
		admitted.Apply(func(i, _ int, v float64) float64 { return v / floats.Norm(x.Row(i), 2) }, admitted)
	}
	z = mat.DenseCopyOf(admitted)
	z.Apply(func(_, j int, v float64) float64 {
		mean, deviation := stat.PopMeanStdDev(mat.Col(nil, j, admitted)[:s.Fitted], nil)
		switch {
		case s.ZScore:
			return min(max((v-mean)/deviation, -s.Limit[j]), s.Limit[j])
		case s.Centred:
			return v - mean
		}
		return v
	}, z)
	metric = gonum(dense.Identity(x.Cols, x.Cols))
	if s.Whiten {
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, z.Slice(0, s.Fitted, 0, x.Cols), nil)
		covariance.ScaleSym(float64(s.Fitted-1)/float64(s.Fitted), &covariance)
		metric.Scale(0.3*covariance.Trace()/float64(s.MostRank(s.Fitted, x.Cols)), metric)
		metric.Add(metric, &covariance)
		_ = metric.Inverse(metric)
	}
	return admitted, z, metric
}

func TestTheTableHasTheInnerProductsOfTheDefinition(t *testing.T) {
	eachSpace(t, func(t *testing.T, x dense.Matrix, s *Space) {
		_, z, metric := byDefinition(x, s)
		var got, want mat.Dense
		got.Mul(gonum(table(s, x.Rows)), gonum(table(s, s.Fitted)).T())
		want.Product(z, metric, z.Slice(0, s.Fitted, 0, x.Cols).T())
		want.Scale(s.Gain*s.Gain, &want)
		requireClose(t, "inner products", &got, &want)
		if length := mat.Trace(got.Slice(0, s.Fitted, 0, s.Fitted)) / float64(s.Fitted); math.Abs(length-1) > 1e-9 {
			t.Errorf("the mean squared length is %v", length)
		}
		if wide := x.Rows < x.Cols; s.Reduced() != (wide && s.Reduce) || s.Reduced() && s.Coordinates > s.Fitted {
			t.Errorf("%d coordinates", s.Coordinates)
		}
	})
}

func TestPointsAndMatricesMapBack(t *testing.T) {
	eachSpace(t, func(t *testing.T, x dense.Matrix, s *Space) {
		admitted, z, metric := byDefinition(x, s)
		requireClose(t, "points", gonum(s.Points(1, table(s, s.Fitted))), admitted.Slice(0, s.Fitted, 0, x.Cols))

		omega := s.Combine(1, random(3, s.Fitted, 1))
		var got, want mat.Dense
		want.Mul(gonum(omega), gonum(table(s, x.Rows)).Slice(0, x.Rows, 0, s.Coordinates).T())
		got.Mul(gonum(s.Projection(1, omega)), z.T())
		got.Scale(s.Gain, &got)
		requireClose(t, "Ωz", &got, &want)

		if s.Whiten {
			root := gonum(s.Whitening().Apply(1, dense.Identity(x.Cols, x.Cols)))
			var square mat.Dense
			square.Mul(root, root.T())
			requireClose(t, "the whitening", &square, metric)
		}
	})
}

func TestRowsThatAreNotFittedChangeNoBit(t *testing.T) {
	eachSpace(t, func(t *testing.T, x dense.Matrix, s *Space) {
		other := dense.Clone(x)
		other.Row(x.Rows - 1)[3] = 1000
		changed := build(t, other, s.Fitted, s.Recipe)
		if !slices.Equal(table(changed, s.Fitted).Data, table(s, s.Fitted).Data) || changed.Gain != s.Gain {
			t.Error("the fitted rows changed")
		}
	})
}

func TestTheBasisSpansTheFittedRows(t *testing.T) {
	// The rows are combinations of 4 others.
	for _, size := range [][2]int{{12, 30}, {90, 9}} {
		var product mat.Dense
		product.Mul(gonum(random(size[0], 4, 1)), gonum(random(4, size[1], 1)))
		x := dense.Of(product.RawMatrix().Data, size[1])
		for _, geometry := range []Geometry{euclidean, angular} {
			for options := range 4 {
				recipe := Recipe{Geometry: geometry, FindSpan: true, Float64: true, Unrounded: true}
				recipe.Whiten, recipe.Reduce = options&1 > 0, options&2 > 0
				s := build(t, x, x.Rows, recipe)
				if s.Rank != 4 || s.Basis().Rows != 4 {
					t.Fatalf("%v, %+v: rank %d", size, recipe, s.Rank)
				}
				basis, rows := gonum(s.Basis()), gonum(table(s, x.Rows)).Slice(0, x.Rows, 0, s.Coordinates)
				var projected mat.Dense
				projected.Product(rows, basis.T(), basis)
				requireClose(t, fmt.Sprintf("%v, %+v", size, recipe), &projected, rows)
			}
		}
	}
}

func TestTheDatasUnitChangesNoBit(t *testing.T) {
	x := random(40, 6, 0.3)
	other := dense.Clone(x)
	floats.Scale(1e-3, other.Data)
	for _, recipe := range []Recipe{{Geometry: euclidean, ZScore: true}, {Geometry: angular, Float64: true}} {
		recipe.Whiten = true
		if !slices.Equal(table(build(t, x, 40, recipe), 40).Data, table(build(t, other, 40, recipe), 40).Data) {
			t.Errorf("%+v: the tables differ", recipe)
		}
	}
}

func TestAConstantFeatureIsLeftOutAndComesBack(t *testing.T) {
	x := random(30, 4, 0.3)
	for i := range x.Rows {
		x.Row(i)[2] = 0.1
	}
	s := build(t, x, x.Rows, Recipe{Geometry: euclidean, ZScore: true, Float64: true, Unrounded: true})
	if s.Scale[2] != 0 || s.Rank != 3 {
		t.Errorf("scale %v, rank %d", s.Scale, s.Rank)
	}
	requireClose(t, "points", gonum(s.Points(1, table(s, x.Rows))), gonum(x))
}

func TestMomentsKeepTheirDigitsFarFromTheOrigin(t *testing.T) {
	x := random(1500, 3, 0.3)
	near := gonum(x)
	floats.AddConst(1e9, x.Data)
	mean, deviation, err := Moments(3, source.InMemory(x), source.Every(x.Rows))
	for j := range x.Cols {
		wantMean, wantDeviation := stat.PopMeanStdDev(mat.Col(nil, j, near), nil)
		if err != nil || math.Abs(mean[j]-1e9-wantMean) > 1e-6 || math.Abs(deviation[j]-wantDeviation) > 1e-6 {
			t.Errorf("feature %d: %v ± %v, %v", j, mean[j], deviation[j], err)
		}
	}
}

func TestPositiveSamplesAreOnlyScaled(t *testing.T) {
	x := random(20, 9, 0.5)
	for _, geometry := range []Geometry{simplex, positive} {
		s := build(t, x, 15, Recipe{Geometry: geometry, Float64: true})
		meanSum, want := floats.Sum(x.Data[:15*9])/15, gonum(x)
		want.Apply(func(i, _ int, v float64) float64 {
			if geometry.Normalised {
				return v / floats.Sum(x.Row(i))
			}
			return v / meanSum
		}, want)
		requireClose(t, fmt.Sprintf("%+v", geometry), gonum(table(s, x.Rows)), want)
	}
}

func TestOnlyNearSpectraInFloat32GetAReference(t *testing.T) {
	near, far := random(20, 9, 0.01), random(20, 9, 0.5)
	if got := build(t, near, 20, Recipe{Geometry: simplex}).Reference; math.Abs(floats.Sum(got)-1) > 1e-12 {
		t.Errorf("the reference is %v", got)
	}
	if build(t, far, 20, Recipe{Geometry: simplex}).Reference != nil ||
		build(t, near, 20, Recipe{Geometry: simplex, Float64: true}).Reference != nil {
		t.Error("a needless reference")
	}
}

func TestGeometryFollowsTheDistancesProperties(t *testing.T) {
	for _, c := range []struct {
		model  graph.Model
		zscore bool
		want   Geometry
	}{
		{graph.Model{Distance: graph.Euclidean}, false, euclidean},
		{graph.Model{Distance: graph.Euclidean, Metric: graph.Diagonal}, false, Geometry{Centred: true}},
		{graph.Model{Distance: graph.Angle, Metric: graph.GlobalMatrix}, false, angular},
		{graph.Model{Distance: graph.Angle}, true, euclidean},
		{graph.Model{Distance: graph.Renyi}, false, simplex},
		{graph.Model{Distance: graph.GeneralizedKL}, false, positive},
	} {
		if got := GeometryOf(c.model, c.zscore); got != c.want {
			t.Errorf("%v %s: got %+v", c.model.Distance, c.model.Metric, got)
		}
	}
}

func TestARowThatTheGeometryRefusesIsNamed(t *testing.T) {
	for _, c := range []struct {
		geometry Geometry
		row      []float64
		want     string
	}{
		{simplex, []float64{1, -1, 1}, "feature 2 is negative"},
		{positive, []float64{0, 0, 0}, "all zero"},
		{angular, []float64{0, 0, 0}, "all zero"},
		{angular, []float64{1e308, -1e308, 0}, "too large"},
		{angular, []float64{1, -1, 0}, ""},
		{euclidean, []float64{0, 0, 0}, ""},
	} {
		x := random(10, 3, 0.3)
		copy(x.Row(6), c.row)
		_, err := newSpace(t.Context(), 1, allOf(x, 10), Recipe{Geometry: c.geometry})
		bad, refused := errors.AsType[*prep.RowError](err)
		named := refused && bad.Row == 6 && strings.Contains(err.Error(), c.want)
		if c.want == "" && err != nil || c.want != "" && !named {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestCancellingStopsTheFit(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x := random(300, 5, 0.3)
	_, err := newSpace(ctx, 1, allOf(x, 300), Recipe{Geometry: euclidean, Whiten: true})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestALargeTableIsDroppedWithoutACollection(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	x := random(40, 8200, 0.3)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	rows := Rows{Samples: source.InMemory(x), List: slices.Repeat(source.Every(40), 52), Fitted: 40}
	s, err := newSpace(t.Context(), 1, rows, Recipe{Geometry: simplex})
	if err != nil {
		t.Fatal(err)
	}
	s.DropTable()
	runtime.ReadMemStats(&after)
	if s.Table != nil || after.NumForcedGC != before.NumForcedGC {
		t.Errorf("%d forced collections", after.NumForcedGC-before.NumForcedGC)
	}
}

func TestDiscardingSparesTheNeighbours(t *testing.T) {
	all := slices.Repeat([]float64{1}, 3<<20)
	const edge = 100
	discard(all[edge : len(all)-edge])
	if floats.Sum(all[:edge])+floats.Sum(all[len(all)-edge:]) != 2*edge {
		t.Error("values outside the slice were lost")
	}
	if runtime.GOOS == "linux" && all[len(all)/2] != 0 {
		t.Error("the pages were kept")
	}
}

func allOf(x dense.Matrix, rows int) Rows {
	return Rows{Samples: source.InMemory(x), List: source.Every(rows), Fitted: rows}
}

func onCPU(threads parallel.Threads) Builder {
	return Builder{Device: cpu.Backend{Threads: threads}, Threads: threads}
}

func newSpace(ctx context.Context, threads parallel.Threads, rows Rows, recipe Recipe) (*Space, error) {
	spaces, err := onCPU(threads).Build(ctx, Request{rows, recipe})
	if err != nil {
		return nil, err
	}
	return spaces[0], nil
}
