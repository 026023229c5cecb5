package export

import (
	"io"
	"math"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine/export/internal/onnx"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/op"
	"github.com/lvqgpu/lvqgpu/graph/program"
)

// Today's distances use only some of the operations. The next one may use any.
func TestEveryOperationTranslates(t *testing.T) {
	x := mat.NewDense(4, 3, []float64{0.5, 1e-12, 2, 3, 0.25, 1e-20, 0, 800, 0.5, 1, 1.5, 0.75})
	inputs := map[string][]float64{graph.Samples: x.RawMatrix().Data, graph.Prototypes: {0.5, 2, 0.125}}
	var lowered *program.Program
	var want [][]float64
	op.Build(4, func(g *op.Graph) {
		a, b := g.Input(graph.Samples, op.Samples, 3), g.Input(graph.Prototypes, 1, 3)
		columns := b.Broadcast(op.Shape{Rows: 3, Cols: 3}).AddRows([]int{2, 0, 2}, 3).TimesT(a)
		tables := []op.Expr{
			a.Add(b), a.Sub(b), a.Mul(b), a.Div(b), a.Max(b), a.Min(b), a.Less(b), a.AtMost(b), a.Equal(b),
			a.Select(b, a.Shift(7)), a.Square(), a.Sqrt(), a.Shift(2).Log(), a.Scale(-0.1).Exp(), a.Expm1(),
			a.Scale(-1).Expm1(), a.RowSums(), columns.Shift(1).ColumnMin(), columns.ColumnSums(),
			columns.TakeRows([]int{2, 2, 0}), columns.AddRows([]int{1, 0, 1}, 3),
		}
		var err error
		want, err = g.Evaluate(inputs, tables...)
		must(t, err)
		lowered = program.Lower(program.Spec{
			Shared: []string{graph.Prototypes}, PerSet: []string{graph.Samples}, Tables: tables,
		})
	})
	g := &onnx.Graph{}
	tables, err := translate(lowered, inputs, map[string]onnx.Value{graph.Samples: g.Input("features", 3)})
	must(t, err)
	for i, table := range tables {
		g.Output(strconv.Itoa(i), table.Apply("Reshape", g.Ints([]int{-1})), onnx.Double)
	}
	write := func(w io.Writer) error { return g.Write(w, onnx.About{Producer: "test"}) }
	inEachRuntime(t, []exported{{write, x}}, func(t *testing.T, outputs []map[string]opened) {
		for i := range want {
			got := numbers(t, outputs[0][strconv.Itoa(i)].Values)
			if len(got) != len(want[i]) {
				t.Fatalf("table %d is %v, want %v", i, got, want[i])
			}
			for j, v := range want[i] {
				if got[j] != v && (math.IsInf(v, 0) || !scalar.EqualWithinRel(got[j], v, 1e-14)) {
					t.Errorf("table %d, entry %d is %v, want %v", i, j, got[j], v)
				}
			}
		}
	})
}
