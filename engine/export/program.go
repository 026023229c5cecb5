package export

import (
	"fmt"
	"math"

	"github.com/lvqgpu/lvqgpu/engine/export/internal/onnx"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// translator is a back end for a program that only evaluates: it turns instructions into ONNX nodes.
// All samples are one part of the sweep.
type translator struct {
	samples onnx.Value
	ofSet   map[string]onnx.Value
	shared  map[string][]float64
	// latest is what each buffer was last given, since a program reuses its buffers.
	latest map[*program.Buffer]onnx.Value
}

// translate gives the program's Tables for a set's inputs, without a bias.
func translate(p *program.Program, shared map[string][]float64, ofSet map[string]onnx.Value) ([]onnx.Value, error) {
	t := translator{ofSet[graph.Samples], ofSet, shared, map[*program.Buffer]onnx.Value{}}
	for _, instr := range p.Setup.Instructions() {
		switch in := instr.(type) {
		case *program.Map:
			for _, s := range in.Statements {
				t.latest[s.Dst] = t.statement(s, in.Domain)
			}
		case *program.Product:
			t.latest[in.Dst] = t.read(in.A).Times(t.read(in.B), in.TransA, in.TransB)
		case *program.RowMap:
			t.latest[in.Dst] = t.rowMap(in)
		default:
			return nil, fmt.Errorf("the model needs the instruction %q, which ONNX lacks", fmt.Sprint(instr))
		}
	}
	var tables []onnx.Value
	for _, b := range p.Tables {
		tables = append(tables, t.read(b))
	}
	return tables, nil
}

func (t translator) read(b *program.Buffer) onnx.Value {
	v, ok := t.latest[b]
	switch {
	case ok:
	case t.ofSet[b.Name].Graph != nil:
		v = t.ofSet[b.Name]
	case b.Name == graph.Bias:
		v = t.samples.Number(0)
	case b.Name != "":
		v = t.samples.Doubles(t.shared[b.Name], b.Shape.Rows, b.Shape.Cols)
	default:
		v = t.samples.Doubles(b.Values, b.Shape.Rows, b.Shape.Cols)
	}
	t.latest[b] = v
	return v
}

func (t translator) expand(v onnx.Value, to op.Shape) onnx.Value {
	side := func(n int) onnx.Value {
		if n == op.Samples {
			return t.samples.Apply("Shape").Take(0, v.Ints([]int{0}))
		}
		return v.Ints([]int{n})
	}
	return v.Apply("Expand", side(to.Rows).Join(0, side(to.Cols)))
}

func (t translator) statement(s *program.Statement, domain op.Shape) onnx.Value {
	v, shape := t.term(s.Value)
	if shape != domain {
		v = t.expand(v, domain)
	}
	switch s.Reduction {
	case program.Least:
		return v.Least(0)
	case program.Total:
		for axis, side := range []int{s.Dst.Shape.Rows, s.Dst.Shape.Cols} {
			if side == 1 {
				v = v.Sum(axis)
			}
		}
	}
	return v
}

func (t translator) rowMap(in *program.RowMap) onnx.Value {
	src := t.read(in.Src)
	if in.Kind == op.TakeRows {
		return src.Take(0, src.Ints(in.Index))
	}
	zeros := t.expand(src.Number(0), in.Dst.Shape)
	index := t.expand(src.Ints(in.Index, len(in.Index), 1), in.Src.Shape)
	return src.Op("ScatterElements", []onnx.Value{zeros, index, src}, onnx.Text("reduction", "add"))
}

func (t translator) term(term *program.Term) (onnx.Value, op.Shape) {
	switch term.Kind {
	case op.Input:
		return t.read(term.Buffer), term.Buffer.Shape
	case op.Constant:
		return t.samples.Number(term.Number), op.Scalar
	}
	args, shape := make([]onnx.Value, len(term.Args)), op.Scalar
	for i, arg := range term.Args {
		v, s := t.term(arg)
		args[i] = v
		shape = shape.Join(s)
	}
	return elementwise(term.Kind, args[0], args[1:]), shape
}

var operators = [...]string{
	op.Add: "Add", op.Sub: "Sub", op.Mul: "Mul", op.Div: "Div", op.Max: "Max", op.Min: "Min",
	op.Less: "Less", op.AtMost: "LessOrEqual", op.Equal: "Equal", op.Sqrt: "Sqrt", op.Log: "Log", op.Exp: "Exp",
}

func elementwise(kind op.Kind, a onnx.Value, rest []onnx.Value) onnx.Value {
	switch kind {
	case op.Less, op.AtMost, op.Equal:
		return a.Apply(operators[kind], rest...).Count()
	case op.Select:
		return a.Is(0).Choose(rest[1], rest[0])
	case op.Square:
		return a.Mul(a)
	case op.Expm1:
		// Near 0, a/ln u makes up for the rounding of u (Kahan).
		u := a.Apply("Exp")
		plain := u.Sub(a.Number(1))
		corrected := u.Is(1).Choose(a, plain.Mul(a).Div(u.Apply("Log")))
		return a.Apply("Abs").Above(a.Number(math.Ln2)).Choose(plain, corrected)
	}
	return a.Apply(operators[kind], rest...)
}
