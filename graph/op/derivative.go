package op

import "gorgonia.org/gorgonia"

// DiffWRT tells Gorgonia which arguments the gradient flows to.
func (a *applied) DiffWRT(inputs int) []bool {
	flows := make([]bool, inputs)
	for i := range flows {
		switch a.Kind {
		case Less, AtMost, Equal, Detach, GramSolve, Solve, Pick:
		case MatMul:
			flows[i] = !a.Upper
		case Select:
			flows[i] = i > 0
		case Sloped:
			flows[i] = i == 1
		default:
			flows[i] = true
		}
	}
	return flows
}

// SymDiff gives Gorgonia the chain rule of one operation.
func (a *applied) SymDiff(inputs gorgonia.Nodes, output, grad *gorgonia.Node) (gorgonia.Nodes, error) {
	args := make([]Expr, len(inputs))
	for i, n := range inputs {
		args[i] = Expr{a.graph, n}
	}
	nodes := make(gorgonia.Nodes, len(inputs))
	for i, flows := range a.DiffWRT(len(inputs)) {
		switch {
		case !flows:
		case args[i].Op().Kind == Constant:
			nodes[i] = inputs[i] // Gorgonia wants a node, and never reads this one
		default:
			broadcast := a.pullBack(i, args, Expr{a.graph, output}, Expr{a.graph, grad})
			nodes[i] = broadcast.SumTo(args[i].Shape()).node
		}
	}
	return nodes, nil
}

// pullBack gives the gradient by argument i, before it is summed over broadcast sides, from the
// gradient g by the result y.
func (a *applied) pullBack(i int, args []Expr, y, g Expr) Expr {
	x := args[i]
	where := func(condition Expr, first bool) Expr {
		if first {
			return condition.Select(g, g.Number(0))
		}
		return condition.Select(g.Number(0), g)
	}
	switch a.Kind {
	case Add, Broadcast:
		return g
	case Sub:
		return g.Scale(float64(1 - 2*i))
	case Mul:
		return g.Mul(args[1-i])
	case Div:
		if i == 0 {
			return g.Div(args[1])
		}
		return g.Div(x).Mul(y).Scale(-1)
	case Max:
		return where(args[1].AtMost(args[0]), i == 0)
	case Min:
		return where(args[0].AtMost(args[1]), i == 0)
	case Select:
		return where(args[0], i == 1)
	case Square:
		return g.Scale(2).Mul(x)
	case Sqrt:
		return g.Scale(0.5).Div(y)
	case Log:
		return g.Div(x)
	case Exp:
		return g.Mul(y)
	case Expm1:
		return g.Mul(x.Exp())
	case Sloped:
		return g.Mul(args[2])
	case Sum:
		return g.Broadcast(x.Shape())
	case ColumnMin:
		return where(x.ArgMin(), true)
	case MatMul:
		return a.pullBackProduct(i, args[0], args[1], g)
	case TakeRows:
		return g.AddRows(a.Index, x.Shape().Rows)
	case AddRows:
		return g.TakeRows(a.Index)
	case LogDet:
		return g.Scale(2).Mul(a.graph.apply(Op{Kind: GramSolve, Shape: x.Shape(), Block: a.Block}, x))
	}
	panic("op: no derivative of " + a.Kind.String())
}

func (a *applied) pullBackProduct(i int, left, right, g Expr) Expr {
	switch {
	case i == 0 && a.TransA:
		return right.TimesT(g)
	case i == 0:
		return product(g, right, false, !a.TransB)
	case a.TransB:
		return g.TTimes(left)
	default:
		return product(left, g, !a.TransA, false)
	}
}
