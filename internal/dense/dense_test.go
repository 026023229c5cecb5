package dense

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/internal/simd"
)

func random(rows, cols int) Matrix {
	m, rng := New(rows, cols), rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}

func gonum(m Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, Flat(m, m.Rows, m.Cols)) }

func wantProduct(t *testing.T, what string, want mat.Matrix, factors ...mat.Matrix) {
	t.Helper()
	var got mat.Dense
	got.Product(factors...)
	if !mat.EqualApprox(&got, want, 1e-8) {
		t.Errorf("%s is wrong", what)
	}
}

func TestFactorisations(t *testing.T) {
	for _, n := range []int{1, 7, 96, 97, 230} {
		x := random(n, 2*n+1)
		gram, r := gonum(Gram(3, x)), Gram(3, x)
		wantProduct(t, "Gram", gram, gonum(x), gonum(x).T())
		Cholesky(3, r)
		factor := gonum(r)
		wantProduct(t, "Cholesky", gram, factor.T(), factor)

		rows, upper := random(3, n), NewUpper(r)
		before := gonum(rows)
		wantProduct(t, "Full", factor, gonum(upper.Full()))
		wantProduct(t, "TimesTransposed", gonum(upper.TimesTransposed(2, rows)), before, factor.T())
		upper.Multiply(2, rows)
		wantProduct(t, "Multiply", gonum(rows), before, factor)
		upper.Divide(rows)
		wantProduct(t, "Divide", before, gonum(rows))
		InvertUpper(3, r)
		wantProduct(t, "InvertUpper", gonum(Identity(n, n)), gonum(r), factor)
	}
}

func TestRankIsFound(t *testing.T) {
	for _, rank := range []int{1, 20, 130} {
		x := Product(2, random(rank+25, rank), random(rank, 1000), simd.AB)
		factor, pivots := PivotedCholesky(2, Gram(2, x), 1e-11, x.Rows)
		basis := Orthonormal(x, x.Rows)
		if len(pivots) != rank || basis.Rows != rank {
			t.Fatalf("ranks %d and %d, want %d", len(pivots), basis.Rows, rank)
		}
		wantProduct(t, "PivotedCholesky", gonum(Gram(1, x)), gonum(factor).T(), gonum(factor))
		wantProduct(t, "Orthonormal", gonum(Identity(rank, rank)), gonum(basis), gonum(basis).T())
		wantProduct(t, "the basis's span", gonum(x), gonum(x), gonum(basis).T(), gonum(basis))
	}
}

func TestBlocksLeaveOutOnlyZerosAndTheLowerTriangle(t *testing.T) {
	for _, n := range []int{5, 50, 97, 420} {
		u := Gram(2, random(n, n+9))
		Cholesky(2, u)
		l, product := Transpose(u), New(n, n)
		UpdateSparse(2, product, l, u, simd.AB, simd.Set)
		wantProduct(t, "UpdateSparse", gonum(product), gonum(l), gonum(u))
		scatter := Scatter(2, l)
		Mirror(scatter)
		wantProduct(t, "Scatter", gonum(scatter), gonum(u), gonum(l))

		rows := random(3, n)
		before := gonum(rows)
		Divide(2, rows, u)
		wantProduct(t, "Divide", before, gonum(rows), gonum(u))
		before = gonum(rows)
		DivideTransposed(2, rows, u)
		wantProduct(t, "DivideTransposed", before, gonum(rows), gonum(l))
		InvertUpper(2, u)
		wantProduct(t, "InvertUpper", gonum(Identity(n, n)), gonum(u), gonum(l).T())
	}
}
