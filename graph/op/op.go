// Package op is the closed set of rank-2 Gorgonia operations that every formula is written in.
//
// Gorgonia holds the graph, merges equal nodes, derives the gradients and, through its tape machine,
// is the reference executor. Its stock operations are unexported, so they could not be lowered.
//
// Element-wise operations broadcast any side of length 1. A malformed expression is a fault in a
// formula, never in a user's input, and panics: that keeps error plumbing out of the formulas.
package op

import (
	"fmt"
	"hash"
	"hash/fnv"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Samples is the length of the sample axis. It stays symbolic, so that a back end can cut the axis
// into tiles or mini-batches.
const Samples = -1

// Shape is the size of a matrix. At most one side is Samples.
type Shape struct{ Rows, Cols int }

// Scalar is the shape of one number.
var Scalar = Shape{1, 1}

// Sampled reports whether a side is the sample axis.
func (s Shape) Sampled() bool { return s.Rows == Samples || s.Cols == Samples }

// With gives the shape for n samples.
func (s Shape) With(n int) Shape {
	if s.Rows == Samples {
		s.Rows = n
	}
	if s.Cols == Samples {
		s.Cols = n
	}
	return s
}

// Size is the number of elements of a shape that is not Sampled.
func (s Shape) Size() int { return s.Rows * s.Cols }

// Join gives the shape that both s and t broadcast to.
func (s Shape) Join(t Shape) Shape {
	side := func(a, b int) int {
		if a == 1 {
			return b
		}
		if b != 1 && b != a {
			panic(fmt.Sprintf("op: shapes %v and %v do not broadcast", s, t))
		}
		return a
	}
	return Shape{side(s.Rows, t.Rows), side(s.Cols, t.Cols)}
}

// Kind names an operation.
type Kind uint8

// The operations. Those from Add to Expm1 are element-wise, and Apply defines them.
const (
	Input    Kind = iota // Name
	Constant             // Values

	Add
	Sub
	Mul
	Div
	Max
	Min
	Less   // 1 or 0
	AtMost // 1 or 0
	Equal  // 1 or 0
	Select // the second argument where the first is not 0, else the third
	Square
	Sqrt
	Log // of positive numbers
	Exp
	Expm1

	Broadcast // to Shape
	Sum       // over each side that is 1 in Shape
	ColumnMin // the least entry of each column
	MatMul    // TransA, TransB; never both. With Upper, what is below the diagonal may be anything
	TakeRows  // row i is the argument's row Index[i]
	AddRows   // the argument's row i is added to row Index[i]
	Pick      // row i is the row of the first argument that entry i of the second, a column, names
	LogDet    // Σ ln det(AAᵀ) over the blocks A of Block rows, worked in float64
	GramSolve // (AAᵀ)⁻¹A for each block A of Block rows, worked in float64
	Solve     // the first argument times the inverse of the second plus the third·I, worked in float64
	Detach    // its argument, with no gradient
	Sloped    // its first argument, whose derivative by the second is the third
)

var kindNames = [...]string{
	"input", "constant", "add", "sub", "mul", "div", "max", "min", "less", "atmost", "equal", "select",
	"square", "sqrt", "log", "exp", "expm1", "broadcast", "sum", "columnmin", "matmul", "takerows",
	"addrows", "pick", "logdet", "gramsolve", "solve", "detach", "sloped",
}

func (k Kind) String() string { return kindNames[k] }

// Elementwise reports whether each entry of the result depends on one entry of each argument.
func (k Kind) Elementwise() bool { return k >= Add && k <= Expm1 }

// Op is an operation with its attributes.
type Op struct {
	Kind           Kind
	Shape          Shape
	Name           string
	Values         []float64
	TransA, TransB bool
	Upper          bool
	// Rough lets a back end multiply in float32, and keep only long sums in float64.
	Rough bool
	Index []int
	Block int
}

// Key is equal for equal operations.
func (o Op) Key() string {
	key := fmt.Sprintf("%s %d×%d %s", kindNames[o.Kind], o.Shape.Rows, o.Shape.Cols, o.Name)
	if o.Kind.Elementwise() {
		return key
	}
	return fmt.Sprint(key, o.Values, o.TransA, o.TransB, o.Upper, o.Rough, o.Index, o.Block)
}

// applied is an Op as Gorgonia sees it.
type applied struct {
	Op
	graph *Graph
	arity int
	key   string
}

var _ gorgonia.SDOp = (*applied)(nil)

func (a *applied) Arity() int           { return a.arity }
func (a *applied) ReturnsPtr() bool     { return false }
func (a *applied) CallsExtern() bool    { return false }
func (a *applied) OverwritesInput() int { return -1 }
func (a *applied) String() string       { return a.key }

func (a *applied) Type() hm.Type {
	types := make([]hm.Type, a.arity+1)
	for i := range types {
		types[i] = gorgonia.TensorType{Dims: 2, Of: hm.TypeVariable('a')}
	}
	return hm.NewFnType(types...)
}

func (a *applied) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	s := a.Shape.With(a.graph.samples)
	return tensor.Shape{s.Rows, s.Cols}, nil
}

func (a *applied) WriteHash(h hash.Hash) { _, _ = h.Write([]byte(a.key)) }

func (a *applied) Hashcode() uint32 {
	h := fnv.New32a()
	a.WriteHash(h)
	return h.Sum32()
}
