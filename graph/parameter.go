package graph

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/graph/op"
)

// Array declares a matrix that a trained model holds.
type Array struct {
	Name  string
	Shape op.Shape
	// Positive says that every entry is above 0.
	Positive bool
}

// Parameter is an array that training adapts.
type Parameter struct {
	Array
	constraint
	// rowsEach is the number of rows that make one prototype, or one matrix.
	rowsEach int
	// naturalSize is the length of a change of those rows, in free coordinates, that changes the model much.
	naturalSize func(*trainer) op.Expr
}

// Floor is the least entry that training allows a positive parameter.
func Floor(features int) float64 { return 1e-5 / float64(features) }

// Parameters lists what the model learns.
func (m Model) Parameters() []Parameter {
	list := []Parameter{m.prototypes()}
	switch {
	case m.Metric == Diagonal:
		list = append(list, m.relevances())
	case m.Metric.HasMatrix():
		list = append(list, m.omega())
	}
	if m.Cost.parameters != nil {
		list = append(list, m.Cost.parameters(m)...)
	}
	return list
}

// Arrays lists all that a prediction reads of a trained model: its Parameters, and its cost's constants.
func (m Model) Arrays() (list []Array) {
	for _, p := range m.Parameters() {
		list = append(list, p.Array)
	}
	if m.Cost.constants == nil {
		return list
	}
	return slices.Concat(list, m.Cost.constants(m))
}

// prototypes lie in the distance's domain.
func (m Model) prototypes() Parameter {
	p := Parameter{
		Array:    Array{Prototypes, op.Shape{Rows: len(m.Classes), Cols: m.Features}, m.Distance.Domain != Real},
		rowsEach: 1,
	}
	switch m.Distance.Domain {
	case Real:
		p.constraint = unconstrained{}
	case Positive:
		p.constraint = positive{Floor(m.Features)}
	case Simplex:
		p.constraint = simplex{Floor(m.Features)}
	}
	p.naturalSize = func(t *trainer) op.Expr {
		switch {
		case p.Positive: // the free coordinates are N logarithms, each of which may move by the radius
			return t.radius.Scale(math.Sqrt(float64(m.Features)))
		case m.Distance.Invariant.Has(Shift): // the samples are centred, so their length of 1 is their spread
			return t.g.Number(0.3)
		}
		return t.radius
	}
	return p
}

func (m Model) relevances() Parameter {
	return Parameter{
		Array:       Array{Relevances, op.Shape{Rows: 1, Cols: m.Features}, true},
		constraint:  simplex{Floor(m.Features)},
		rowsEach:    1,
		naturalSize: fixedSize(0.3 * math.Sqrt(float64(m.Features))),
	}
}

func (m Model) omega() Parameter {
	return Parameter{
		Array:       Array{Name: Omega, Shape: op.Shape{Rows: m.Matrices() * m.Rank, Cols: m.Features}},
		constraint:  unitNorm{rank: m.Rank},
		rowsEach:    m.Rank,
		naturalSize: fixedSize(1),
	}
}

func fixedSize(size float64) func(*trainer) op.Expr {
	return func(t *trainer) op.Expr { return t.g.Number(size) }
}
