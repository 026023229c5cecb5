package op

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Apply defines the element-wise operations. Arguments beyond an operation's own are ignored.
func (k Kind) Apply(a, b, c float64) float64 {
	truth := func(holds bool) float64 {
		if holds {
			return 1
		}
		return 0
	}
	switch k {
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div:
		return a / b
	case Max:
		return max(a, b)
	case Min:
		return min(a, b)
	case Less:
		return truth(a < b)
	case AtMost:
		return truth(a <= b)
	case Equal:
		return truth(a == b)
	case Select:
		if a != 0 {
			return b
		}
		return c
	case Square:
		return a * a
	case Sqrt:
		return math.Sqrt(a)
	case Log:
		return math.Log(a)
	case Exp:
		return math.Exp(a)
	case Expm1:
		return math.Expm1(a)
	}
	panic("op: " + k.String() + " is not element-wise")
}

// Evaluate runs the graph on Gorgonia's tape machine, in float64, and gives the results row by row.
func (g *Graph) Evaluate(inputs map[string][]float64, results ...Expr) ([][]float64, error) {
	// Read copies a value when it is computed; the machine may overwrite the node's own later.
	values := make([]gorgonia.Value, len(results))
	roots := make(gorgonia.Nodes, len(results))
	for i, r := range results {
		roots[i] = gorgonia.Read(r.node, &values[i])
	}
	needed := g.graph.SubgraphRoots(roots...)
	for _, n := range needed.AllNodes() {
		leaf, ok := g.leaves[n]
		if !ok {
			continue
		}
		if leaf.Kind == Input {
			leaf.Values = inputs[leaf.Name]
		}
		s := leaf.Shape.With(g.samples)
		if len(leaf.Values) != s.Size() {
			return nil, fmt.Errorf("input %s has %d values, expected %d", leaf.Name, len(leaf.Values), s.Size())
		}
		if err := gorgonia.Let(n, toTensor(mat.NewDense(s.Rows, s.Cols, slices.Clone(leaf.Values)))); err != nil {
			return nil, err
		}
	}
	machine := gorgonia.NewTapeMachine(needed)
	defer func() { _ = machine.Close() }()
	if err := machine.RunAll(); err != nil {
		return nil, err
	}
	out := make([][]float64, len(values))
	for i, v := range values {
		out[i] = slices.Clone(v.(*tensor.Dense).Float64s())
	}
	return out, nil
}

func toTensor(m *mat.Dense) *tensor.Dense {
	return tensor.New(tensor.WithShape(m.Dims()), tensor.WithBacking(m.RawMatrix().Data))
}

// Do is the plain reference of each operation, for the tape machine.
func (a *applied) Do(values ...gorgonia.Value) (gorgonia.Value, error) {
	args := make([]*mat.Dense, len(values))
	for i, v := range values {
		args[i] = mat.NewDense(v.Shape()[0], v.Shape()[1], v.(*tensor.Dense).Float64s())
	}
	s := a.Shape.With(a.graph.samples)
	x, out := args[0], mat.NewDense(s.Rows, s.Cols, nil)
	rows, cols := x.Dims()
	at := func(arg, i, j int) float64 {
		if arg >= len(args) {
			return 0
		}
		r, c := args[arg].Dims()
		return args[arg].At(i%r, j%c)
	}
	fill := func(entry func(i, j int) float64) {
		out.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, out)
	}
	switch a.Kind {
	case Broadcast, Detach, Sloped:
		fill(func(i, j int) float64 { return at(0, i, j) })
	case Sum:
		for n := range rows * cols {
			i, j := n/cols, n%cols
			out.Set(i%s.Rows, j%s.Cols, out.At(i%s.Rows, j%s.Cols)+x.At(i, j))
		}
	case ColumnMin:
		fill(func(_, j int) float64 { return floats.Min(mat.Col(nil, j, x)) })
	case MatMul:
		out.Mul(transposed(x, a.TransA), transposed(args[1], a.TransB))
	case TakeRows:
		fill(func(i, j int) float64 { return x.At(a.Index[i], j) })
	case Pick:
		fill(func(i, j int) float64 { return x.At(int(args[1].At(i, 0)), j) })
	case AddRows:
		for i, row := range a.Index {
			floats.Add(out.RawRowView(row), x.RawRowView(i))
		}
	case Solve:
		var inverse mat.Dense
		ridged := mat.NewSymDense(cols, mat.DenseCopyOf(args[1]).RawMatrix().Data)
		for j := range cols {
			ridged.SetSym(j, j, ridged.At(j, j)+args[2].At(0, 0))
		}
		if err := inverse.Inverse(ridged); err != nil {
			return nil, err
		}
		out.Mul(x, &inverse)
	case LogDet, GramSolve:
		for first := 0; first < rows; first += a.Block {
			block := x.Slice(first, first+a.Block, 0, cols)
			var gram mat.Dense
			gram.Mul(block, block.T())
			if a.Kind == LogDet {
				logDet, _ := mat.LogDet(&gram)
				out.Set(0, 0, out.At(0, 0)+logDet)
				continue
			}
			solution := out.Slice(first, first+a.Block, 0, cols).(*mat.Dense)
			if err := solution.Solve(&gram, block); err != nil {
				return nil, err
			}
		}
	default:
		fill(func(i, j int) float64 { return a.Kind.Apply(at(0, i, j), at(1, i, j), at(2, i, j)) })
	}
	return toTensor(out), nil
}

func transposed(m *mat.Dense, flip bool) mat.Matrix {
	if flip {
		return m.T()
	}
	return m
}
