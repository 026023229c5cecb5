package graph

import "github.com/lvqgpu/lvqgpu/graph/op"

// A point is also one long vector, which is how the optimisers see it.

func (p point) with(q point, combine func(a, b op.Expr) op.Expr) point {
	out := make(point, len(p))
	for i := range p {
		out[i] = combine(p[i], q[i])
	}
	return out
}

func (p point) minus(q point) point { return p.with(q, op.Expr.Sub) }

// plus is p + c·q.
func (p point) plus(c op.Expr, q point) point { return p.with(q.times(c), op.Expr.Add) }

func (p point) times(c op.Expr) point {
	return p.with(p, func(a, _ op.Expr) op.Expr { return a.Mul(c) })
}

func (p point) dot(q point) op.Expr {
	sum := p[0].Number(0)
	for i := range p {
		sum = sum.Add(p[i].Mul(q[i]).Sum())
	}
	return sum
}

func choose(condition op.Expr, yes, no point) point { return yes.with(no, condition.Select) }

// orZero is p if the condition holds, and else 0, whatever p holds.
func (p point) orZero(condition op.Expr) point {
	return p.with(p, func(a, _ op.Expr) op.Expr { return condition.Select(a, a.Number(0)) })
}
