package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// distances gives d (M × P), and the size of the terms that cancel in it.
func (b builder) distances(at point) (d, size op.Expr) {
	x, w := b.g.Input(Samples, op.Samples, b.Features), b.get(at, Prototypes)
	if b.Distance != Euclidean {
		return b.divergence(x, w, b.get(at, Relevances))
	}
	switch b.Metric {
	case Diagonal:
		return weightedEuclidean(x, w, b.get(at, Relevances))
	case GlobalMatrix:
		return quadraticForm(x, w, b.get(at, Omega))
	case LocalMatrices:
		return localQuadraticForms(x, w, b.get(at, Omega), b.Rank, b.MatrixOf)
	}
	return weightedEuclidean(x, w, b.g.Number(1))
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

// localQuadraticForms is ‖Ω_j(x - w_j)‖², where prototype j has the matrix matrixOf[j] of the stack.
func localQuadraticForms(x, w, omega op.Expr, rank int, matrixOf []int) (d, size op.Expr) {
	var rows, prototypeOf []int // an entry for each row of each prototype's matrix
	for j, matrix := range matrixOf {
		for r := range rank {
			rows, prototypeOf = append(rows, matrix*rank+r), append(prototypeOf, j)
		}
	}
	z := omega.TimesT(x).TakeRows(rows)
	v := omega.TakeRows(rows).Mul(w.TakeRows(prototypeOf)).RowSums()
	// The difference is taken before it is squared, so little cancels.
	return z.Sub(v).Square().AddRows(prototypeOf, len(matrixOf)), x.Number(0)
}

// sampleSums is the row of Σ weight·f over the features of each sample.
func sampleSums(weight, f op.Expr) op.Expr {
	return weight.Broadcast(op.Shape{Rows: 1, Cols: f.Shape().Cols}).TimesT(f)
}
