package graph

import (
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// secant is a step s and the change y of the gradient along it, with all the inner products that L-BFGS
// needs of them. Those are all 0 in an empty one.
type secant struct {
	s, y point
	// rho is 1/(s·y), and sg and yg are the products with the gradient.
	rho, sg, yg op.Expr
	// sy and yy are the products of s and of y with the y of each newer secant, and last with its own.
	sy, yy []op.Expr
}

// curvature is the last secants, the newest first. They imply an inverse Hessian.
type curvature []secant

// remember puts a secant before those of the steps before, and keeps all but the oldest for the next step.
// The gradient has changed by the new y where moved holds. So one sweep over the old secants, which takes
// their products with that y, brings all their products up to date.
func (t *trainer) remember(s, y, gradient point, usable, moved op.Expr, memory int) curvature {
	zero := t.g.Number(0)
	orZero := func(product op.Expr) op.Expr { return usable.Select(product, zero) }
	c := curvature{{
		s: s, y: y.orZero(usable),
		rho: orZero(t.g.Number(1).Div(s.dot(y))), sg: orZero(s.dot(gradient)), yg: orZero(y.dot(gradient)),
		sy: []op.Expr{orZero(s.dot(y))}, yy: []op.Expr{orZero(y.dot(y))},
	}}
	for age := 1; age < memory; age++ {
		old := t.age(c[age-1], age)
		sy, yy := y.dot(old.s), y.dot(old.y)
		old.sg, old.yg = old.sg.Add(moved.Select(sy, zero)), old.yg.Add(moved.Select(yy, zero))
		old.sy, old.yy = slices.Insert(old.sy, 0, orZero(sy)), slices.Insert(old.yy, 0, orZero(yy))
		c = append(c, old)
	}
	return c
}

// age gives the states that hold, in the next step, what a secant is in this one.
func (t *trainer) age(now secant, age int) secant {
	keep := func(name string, value op.Expr) op.Expr {
		state := t.scalar(fmt.Sprint(name, age))
		t.next(state, value)
		return state
	}
	old := secant{
		s: t.inputs(fmt.Sprint(":s", age)), y: t.inputs(fmt.Sprint(":y", age)),
		rho: keep("rho", now.rho), sg: keep("g·s", now.sg), yg: keep("g·y", now.yg),
	}
	t.moveTo(old.s, now.s)
	t.moveTo(old.y, now.y)
	for i := range now.sy {
		old.sy = append(old.sy, keep(fmt.Sprintf("y%d·s", i+1), now.sy[i]))
		old.yy = append(old.yy, keep(fmt.Sprintf("y%d·y", i+1), now.yy[i]))
	}
	return old
}

// times multiplies the gradient by the inverse Hessian, which starts from scale times the identity. It is the
// two-loop recursion in its compact form (Byrd, Nocedal and Schnabel 1994): the loops work on inner products
// alone, and one sweep then combines the vectors.
func (c curvature) times(gradient point, scale op.Expr) point {
	alpha, beta := make([]op.Expr, len(c)), make([]op.Expr, len(c))
	for i, h := range c {
		sq := h.sg // s·q, where q = g - Σ α y
		for newer := range i {
			sq = sq.Sub(alpha[newer].Mul(h.sy[newer]))
		}
		alpha[i] = h.rho.Mul(sq)
	}
	for i, h := range slices.Backward(c) {
		yq := h.yg
		for j := range c {
			yq = yq.Sub(alpha[j].Mul(c[max(i, j)].yy[min(i, j)]))
		}
		yr := yq.Mul(scale) // y·r, where r = scale·q + Σ β s
		for older := i + 1; older < len(c); older++ {
			yr = yr.Add(beta[older].Mul(c[older].sy[i]))
		}
		beta[i] = alpha[i].Sub(h.rho.Mul(yr))
	}
	r := gradient.times(scale)
	for i, h := range c {
		r = r.plus(alpha[i].Mul(scale).Scale(-1), h.y).plus(beta[i], h.s)
	}
	return r
}
