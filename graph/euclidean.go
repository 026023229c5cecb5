package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// Euclidean is the squared Euclidean distance, and its forms with relevances and with matrices.
var Euclidean = &Distance{
	Name:      "euclidean",
	Domain:    Real,
	Invariant: Shift | Rotation,
	Degree:    2,
	Metrics:   []Metric{Plain, Diagonal, GlobalMatrix, LocalMatrices},
	Quadratic: true,
	between: func(o operands) (d, size op.Expr) {
		switch o.Metric {
		case GlobalMatrix:
			return quadraticForm(o.x, o.w, o.omega)
		case LocalMatrices:
			return localQuadraticForms(o)
		}
		return weightedEuclidean(o.x, o.w, o.weights())
	},
}

// weightedEuclidean is Σ λ (x - w)² (Hammer and Villmann 2002), and with λ = 1 the squared
// Euclidean distance.
func weightedEuclidean(x, w, lambda op.Expr) (d, size op.Expr) {
	xx := sampleSums(lambda, x.Square())
	xw := lambda.Mul(w).TimesT(x)
	ww := lambda.Mul(w.Square()).RowSums()
	return xx.Add(ww).Add(xw.Scale(-2)), xx
}

// quadraticForm is ‖Ω(x - w)‖² (Schneider, Biehl and Hammer 2009).
func quadraticForm(x, w, omega op.Expr) (d, size op.Expr) {
	z := omega.TimesT(x) // rank × P
	v := w.TimesT(omega) // M × rank
	zz := z.Square().ColumnSums()
	return zz.Add(v.Square().RowSums()).Add(v.Times(z).Scale(-2)), zz
}

// localQuadraticForms is ‖Ω_j(x - w_j)‖². The difference is taken before it is squared, so little cancels.
func localQuadraticForms(o operands) (d, size op.Expr) {
	z, v, sumEach := o.mappedLocally()
	return sumEach(z.Sub(v).Square()), o.g.Number(0)
}
