package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// constraint is the set that a parameter stays in. Plain gradient descent steps in the parameter and
// returns to the set; the other optimisers work on a free matrix that maps into it.
type constraint interface {
	// descend moves v against the gradient g at the given rate, and rescale then returns it to the set.
	descend(v, g, rate op.Expr) op.Expr
	rescale(v op.Expr) op.Expr
	fromFree(free op.Expr) op.Expr
	toFree(v op.Expr) op.Expr
}

type unconstrained struct{}

func (unconstrained) descend(v, g, rate op.Expr) op.Expr { return v.Add(g.Mul(rate.Scale(-1))) }
func (unconstrained) rescale(v op.Expr) op.Expr          { return v }
func (unconstrained) fromFree(free op.Expr) op.Expr      { return free }
func (unconstrained) toFree(v op.Expr) op.Expr           { return v }

// positive keeps each entry above a floor.
type positive struct{ floor float64 }

func (p positive) descend(v, g, rate op.Expr) op.Expr {
	return unconstrained{}.descend(v, g, rate).AtLeast(p.floor)
}

func (positive) rescale(v op.Expr) op.Expr { return v }

func (p positive) fromFree(free op.Expr) op.Expr { return free.Exp().Shift(p.floor) }

func (p positive) toFree(v op.Expr) op.Expr { return v.Shift(-p.floor).AtLeast(p.floor / 1e3).Log() }

// simplex keeps each row's sum at 1, and its entries above a floor.
type simplex positive

// descend first removes the gradient's mean: rescaling alone would move the optimum.
func (s simplex) descend(v, g, rate op.Expr) op.Expr {
	mean := g.RowSums().Scale(1 / float64(g.Shape().Cols))
	return positive(s).descend(v, g.Sub(mean), rate)
}

func (simplex) rescale(v op.Expr) op.Expr { return v.Div(v.RowSums()) }

// fromFree is a softmax, lifted onto the floor.
func (s simplex) fromFree(free op.Expr) op.Expr {
	return s.rescale(free.Exp()).Scale(1 - s.floor*float64(free.Shape().Cols)).Shift(s.floor)
}

// toFree puts the logits near 0, where they are the most precise.
func (s simplex) toFree(v op.Expr) op.Expr {
	n := float64(v.Shape().Cols)
	return positive{s.floor * n}.toFree(v.Scale(n))
}

// unitNorm keeps tr(ΩᵀΩ) = 1 for each matrix of a stack.
type unitNorm struct {
	unconstrained
	rank int
}

func (u unitNorm) rescale(omega op.Expr) op.Expr {
	rows := omega.Shape().Rows
	if rows == u.rank {
		return omega.Div(omega.Square().Sum().Sqrt())
	}
	matrixOf := make([]int, rows)
	for i := range matrixOf {
		matrixOf[i] = i / u.rank
	}
	return omega.Div(omega.Square().RowSums().AddRows(matrixOf, rows/u.rank).Sqrt().TakeRows(matrixOf))
}

func (u unitNorm) fromFree(free op.Expr) op.Expr { return u.rescale(free) }
