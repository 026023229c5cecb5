package op

import "fmt"

func elementwise(kind Kind, args ...Expr) Expr {
	shape := Scalar
	for _, a := range args {
		shape = shape.Join(a.Shape())
	}
	return args[0].graph.apply(Op{Kind: kind, Shape: shape}, args...)
}

// Add is e + f.
func (e Expr) Add(f Expr) Expr { return elementwise(Add, e, f) }

// Sub is e - f.
func (e Expr) Sub(f Expr) Expr { return elementwise(Sub, e, f) }

// Mul is e∘f, entry by entry.
func (e Expr) Mul(f Expr) Expr { return elementwise(Mul, e, f) }

// Div is e/f, entry by entry.
func (e Expr) Div(f Expr) Expr { return elementwise(Div, e, f) }

// Max is the greater of e and f.
func (e Expr) Max(f Expr) Expr { return elementwise(Max, e, f) }

// Min is the lesser of e and f.
func (e Expr) Min(f Expr) Expr { return elementwise(Min, e, f) }

// Less is 1 where e < f, and else 0.
func (e Expr) Less(f Expr) Expr { return elementwise(Less, e, f) }

// AtMost is 1 where e ≤ f, and else 0.
func (e Expr) AtMost(f Expr) Expr { return elementwise(AtMost, e, f) }

// Equal is 1 where e = f, and else 0.
func (e Expr) Equal(f Expr) Expr { return elementwise(Equal, e, f) }

// Select is yes where e is not 0, and else no. What the other holds, even NaN, has no effect.
func (e Expr) Select(yes, no Expr) Expr { return elementwise(Select, e, yes, no) }

// Square is e².
func (e Expr) Square() Expr { return elementwise(Square, e) }

// Sqrt is √e.
func (e Expr) Sqrt() Expr { return elementwise(Sqrt, e) }

// Log is ln e, for e > 0.
func (e Expr) Log() Expr { return elementwise(Log, e) }

// Exp is the exponential of e.
func (e Expr) Exp() Expr { return elementwise(Exp, e) }

// Expm1 is exp(e) - 1, accurate near 0.
func (e Expr) Expm1() Expr { return elementwise(Expm1, e) }

// Number is the constant v in e's graph.
func (e Expr) Number(v float64) Expr { return e.graph.Number(v) }

// Scale is c·e.
func (e Expr) Scale(c float64) Expr { return e.Mul(e.Number(c)) }

// Shift is e + c.
func (e Expr) Shift(c float64) Expr { return e.Add(e.Number(c)) }

// AtLeast is the greater of e and c.
func (e Expr) AtLeast(c float64) Expr { return e.Max(e.Number(c)) }

// Not is 1 - e.
func (e Expr) Not() Expr { return e.Number(1).Sub(e) }

// Detach is e, taken as a constant by the gradient.
func (e Expr) Detach() Expr { return e.graph.apply(Op{Kind: Detach, Shape: e.Shape()}, e) }

// Sloped is e, declared to be an element-wise function of x with the given derivative. It is for
// elementary functions whose accurate evaluation takes steps that should not be differentiated.
func (e Expr) Sloped(x, derivative Expr) Expr {
	return e.graph.apply(Op{Kind: Sloped, Shape: e.Shape()}, e, x, derivative)
}

// Broadcast repeats e along its sides of length 1.
func (e Expr) Broadcast(to Shape) Expr {
	if e.Shape() == to {
		return e
	}
	return e.graph.apply(Op{Kind: Broadcast, Shape: e.Shape().Join(to)}, e)
}

// SumTo sums over each side that is 1 in the given shape.
func (e Expr) SumTo(to Shape) Expr {
	if e.Shape() == to {
		return e
	}
	return e.graph.apply(Op{Kind: Sum, Shape: to}, e)
}

// Sum is the sum of all entries.
func (e Expr) Sum() Expr { return e.SumTo(Scalar) }

// RowSums is the column of each row's sum.
func (e Expr) RowSums() Expr { return e.SumTo(Shape{e.Shape().Rows, 1}) }

// ColumnSums is the row of each column's sum.
func (e Expr) ColumnSums() Expr { return e.SumTo(Shape{1, e.Shape().Cols}) }

// ColumnMin is the row of each column's least entry. Among ties the first gets the gradient.
func (e Expr) ColumnMin() Expr {
	return e.graph.apply(Op{Kind: ColumnMin, Shape: Shape{1, e.Shape().Cols}}, e)
}

// ArgMin is 1 at the first least entry of each column, and else 0.
func (e Expr) ArgMin() Expr {
	rows := e.Shape().Rows
	numbers := e.graph.RowNumbers(rows)
	first := e.AtMost(e.ColumnMin()).Select(numbers, e.Number(float64(rows))).ColumnMin()
	return numbers.Equal(first)
}

// Times is the matrix product e·f.
func (e Expr) Times(f Expr) Expr { return product(e, f, false, false) }

// TimesT is e·fᵀ: the inner product of each row of e with each row of f.
func (e Expr) TimesT(f Expr) Expr { return product(e, f, false, true) }

// TTimes is eᵀ·f.
func (e Expr) TTimes(f Expr) Expr { return product(e, f, true, false) }

// RowProducts is the upper triangle of e·eᵀ. What lies below the diagonal may be anything. It has no gradient.
// See Op for rough.
func (e Expr) RowProducts(rough bool) Expr {
	n := e.Shape().Rows
	return e.graph.apply(Op{Kind: MatMul, Shape: Shape{n, n}, TransB: true, Upper: true, Rough: rough}, e, e)
}

// ColumnProducts is RowProducts for eᵀ·e.
func (e Expr) ColumnProducts() Expr {
	n := e.Shape().Cols
	return e.graph.apply(Op{Kind: MatMul, Shape: Shape{n, n}, TransA: true, Upper: true}, e, e)
}

func product(a, b Expr, transA, transB bool) Expr {
	left, right := a.Shape().Flipped(transA), b.Shape().Flipped(transB)
	if left.Cols != right.Rows {
		panic(fmt.Sprintf("op: product of %v and %v", left, right))
	}
	return a.graph.apply(Op{Kind: MatMul, Shape: Shape{left.Rows, right.Cols}, TransA: transA, TransB: transB}, a, b)
}

// Flipped gives the transpose's shape if flip is set.
func (s Shape) Flipped(flip bool) Shape {
	if flip {
		return Shape{s.Cols, s.Rows}
	}
	return s
}

// TakeRows is the matrix whose row i is row index[i] of e.
func (e Expr) TakeRows(index []int) Expr { return e.mapRows(TakeRows, index, len(index)) }

// Pick is TakeRows by a column of row numbers, which each run may have its own of. It has no gradient.
func (e Expr) Pick(rows Expr) Expr {
	return e.graph.apply(Op{Kind: Pick, Shape: Shape{rows.Shape().Rows, e.Shape().Cols}}, e, rows)
}

// AddRows adds each row i of e to row index[i] of a zero matrix with the given number of rows.
func (e Expr) AddRows(index []int, rows int) Expr { return e.mapRows(AddRows, index, rows) }

func (e Expr) mapRows(kind Kind, index []int, rows int) Expr {
	identity := rows == e.Shape().Rows
	for i, row := range index {
		identity = identity && row == i
	}
	if identity {
		return e
	}
	return e.graph.apply(Op{Kind: kind, Shape: Shape{rows, e.Shape().Cols}, Index: index}, e)
}

// LogDet is the sum of ln det(AAᵀ) over the blocks A of e that have the given number of rows.
func (e Expr) LogDet(block int) Expr {
	return e.graph.apply(Op{Kind: LogDet, Shape: Scalar, Block: block}, e)
}

// Solve is e·(m + ridge·I)⁻¹, which must be positive definite. It reads the upper triangle of m. It has no gradient.
func (e Expr) Solve(m, ridge Expr) Expr {
	if n := e.Shape().Cols; m.Shape() != (Shape{n, n}) || e.Shape().Sampled() || ridge.Shape() != Scalar {
		panic(fmt.Sprintf("op: solving %v by %v", e.Shape(), m.Shape()))
	}
	return e.graph.apply(Op{Kind: Solve, Shape: e.Shape()}, e, m, ridge)
}
