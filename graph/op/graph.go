package op

import (
	"fmt"
	"slices"
	"sync"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// gorgoniaMu serialises all use of Gorgonia, whose pools and type variables are global.
var gorgoniaMu sync.Mutex

// Graph is a Gorgonia graph of this package's operations.
type Graph struct {
	graph   *gorgonia.ExprGraph
	samples int
	leaves  map[*gorgonia.Node]Op
	derived bool
}

// Expr is a node of a Graph. It is comparable.
type Expr struct {
	graph *Graph
	node  *gorgonia.Node
}

// Build calls use with a new graph, which must not be kept. Its tape machine takes the sample axis
// to be of the given length; a lowered program works for any.
func Build(samples int, use func(*Graph)) {
	gorgoniaMu.Lock()
	defer gorgoniaMu.Unlock()
	use(&Graph{graph: gorgonia.NewGraph(), samples: samples, leaves: map[*gorgonia.Node]Op{}})
}

// Input is a named matrix that is given when the graph runs.
func (g *Graph) Input(name string, rows, cols int) Expr {
	return g.leaf(Op{Kind: Input, Name: name, Shape: Shape{rows, cols}})
}

// Number is a constant scalar.
func (g *Graph) Number(v float64) Expr { return g.Column(v) }

// Column is a constant column vector.
func (g *Graph) Column(values ...float64) Expr {
	return g.leaf(Op{Kind: Constant, Values: values, Shape: Shape{len(values), 1}})
}

// RowNumbers is the column 0, 1, …, n-1.
func (g *Graph) RowNumbers(n int) Expr {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	return g.Column(values...)
}

// leaf makes constants inputs too, named by all their values: Gorgonia merges large constants that
// differ only in the middle.
func (g *Graph) leaf(o Op) Expr {
	s := o.Shape.With(g.samples)
	shape, name := gorgonia.WithShape(s.Rows, s.Cols), gorgonia.WithName(o.Key())
	n := gorgonia.NewMatrix(g.graph, tensor.Float64, shape, name)
	g.leaves[n] = o
	return Expr{g, n}
}

func (g *Graph) apply(o Op, args ...Expr) Expr {
	children := make([]*gorgonia.Node, len(args))
	for i, a := range args {
		children[i] = a.node
	}
	// Gorgonia merges nodes whose 32-bit hashes collide; a changed key hashes elsewhere.
	for key := o.Key(); ; key += "'" {
		n, err := gorgonia.ApplyOp(&applied{Op: o, graph: g, arity: len(args), key: key}, children...)
		if err != nil {
			panic(fmt.Sprintf("op: %s: %v", key, err))
		}
		if got, ok := n.Op().(*applied); ok && got.key == key && slices.Equal(Expr{g, n}.Args(), args) {
			return Expr{g, n}
		}
	}
}

// Graph gives the graph that e is part of.
func (e Expr) Graph() *Graph { return e.graph }

// Valid reports whether e is not the zero Expr.
func (e Expr) Valid() bool { return e.node != nil }

// Shape gives the size of e.
func (e Expr) Shape() Shape { return e.Op().Shape }

// Op gives the operation that computes e.
func (e Expr) Op() Op {
	if o, ok := e.graph.leaves[e.node]; ok {
		return o
	}
	if a, ok := e.node.Op().(*applied); ok {
		return a.Op
	}
	// The one foreign operation is the addition with which Gorgonia accumulates gradients.
	if name := e.node.Op().String(); name[0] != '+' {
		panic("op: foreign operation " + name)
	}
	return Op{Kind: Add, Shape: e.Args()[0].Shape()}
}

// Args gives the arguments of e, in order.
func (e Expr) Args() []Expr {
	var args []Expr
	for children := e.graph.graph.From(e.node.ID()); children.Next(); {
		args = append(args, Expr{e.graph, children.Node().(*gorgonia.Node)})
	}
	return args
}

// Gradients has Gorgonia derive the gradient of a scalar by each of the given expressions. It may
// be called once a graph, since a second call would silently reuse the first one's results.
func (g *Graph) Gradients(cost Expr, inputs ...Expr) []Expr {
	if g.derived || cost.Shape() != Scalar {
		panic("op: a graph has one gradient, of a scalar")
	}
	g.derived = true
	by := make(gorgonia.Nodes, len(inputs))
	for i, in := range inputs {
		by[i] = in.node
	}
	nodes, err := gorgonia.Backpropagate(gorgonia.Nodes{cost.node}, gorgonia.Nodes{g.Number(1).node}, by)
	if err != nil {
		panic(fmt.Sprintf("op: differentiating: %v", err))
	}
	gradients := make([]Expr, len(nodes))
	for i, n := range nodes {
		gradients[i] = Expr{g, n}
	}
	return gradients
}
