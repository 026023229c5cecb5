package export

import (
	"encoding/json"
	"io"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/export/internal/onnx"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// ONNX writes the model with its preprocessing as an ONNX file that computes in float64, or names
// the step that it can't write.
//
// The input "features" has a row for each sample, in the order of m.Input. The outputs are "class",
// "class_index", "scores" and, for RSLVQ, "probabilities". A row that Predict would refuse gets an
// empty class, the index -1, and NaN.
func ONNX(w io.Writer, m *engine.Model) error {
	g := &onnx.Graph{}
	r := newRows(g.Input("features", m.Input.Count), m.Input.Count)
	if err := r.preprocess(m); err != nil {
		return err
	}
	r.toMetric(m)
	distances, shared := m.Distances()
	tables, err := translate(distances, shared, r.x)
	if err != nil {
		return err
	}
	// RSLVQ has a second table, of energies.
	byPrototype, soft := tables[len(tables)-1].Apply("Transpose"), len(tables) > 1
	r.requireFinite(byPrototype)
	decide(m, byPrototype, r.valid, soft)

	metadata := map[string]string{}
	for key, v := range map[string]any{"classes": m.Classes, "features": m.Input.Names, "axis": m.Input.Axis, "settings": m.Config.Params()} {
		text, err := json.Marshal(v)
		if err != nil {
			return err
		}
		metadata[key] = string(text)
	}
	return g.Write(w, onnx.About{Producer: "lvqgpu", Version: engine.Version(), Doc: m.Describe(), Metadata: metadata})
}

// toMetric brings preprocessed rows to the samples that Model.Distances expects.
func (r *rows) toMetric(m *engine.Model) {
	r.requireFinite(r.x)
	if distance := graph.Distance(m.Distance); distance != graph.Euclidean {
		r.requireNotNegative()
		sum := r.x.Sum(1)
		r.require(sum.Above(sum.Number(0)))
		if distance != graph.GeneralizedKL {
			r.x = r.x.Div(sum)
		}
	}
	if m.Mean != nil {
		r.x = r.x.Sub(r.x.Doubles(m.Mean))
	}
	if m.Scale != nil {
		r.x = r.x.Mul(r.x.Doubles(m.Scale))
	}
	matrix := func(a engine.Matrix) onnx.Value { return r.x.Doubles(dense.Flat(a, a.Rows, a.Cols), a.Rows, a.Cols) }
	switch w := m.Whitening; {
	case w.Map.Rows == 0:
	case w.Basis.Rows == 0:
		r.x = r.x.Times(matrix(w.Map), false, false)
	default:
		basis := matrix(w.Basis)
		inSpan := r.x.Times(basis, false, true)
		change := inSpan.Times(matrix(w.Map), false, false).Sub(inSpan.Scale(w.Rest))
		r.x = change.Times(basis, false, false).Add(r.x.Scale(w.Rest))
	}
}

// decide adds the outputs, given each sample's row of distances or, if soft, of energies.
func decide(m *engine.Model, byPrototype, valid onnx.Value, soft bool) {
	g, classes := valid.Graph, len(m.Classes)
	byClass := perClass(m, byPrototype, soft)
	// Older runtimes have no ArgMin for doubles.
	best := g.Op("ArgMax", []onnx.Value{byClass.Apply("Neg")}, onnx.Int("axis", 1))
	index := valid.Choose(best, g.Ints([]int{engine.Rejected})).Drop(1)
	// Gather counts a negative index from the end.
	g.Output("class", g.Strings(slices.Concat(m.Classes, []string{""})).Take(0, index), onnx.String)
	g.Output("class_index", index, onnx.Int64)

	numbers := make([]int, classes)
	for c := range numbers {
		numbers[c] = c
	}
	isBest, least := best.Apply("Equal", g.Ints(numbers)), byClass.Least(1)
	runnerUp := isBest.Choose(g.Number(math.Inf(1)), byClass).Least(1)
	scores := isBest.Choose(runnerUp, least).Sub(byClass)
	output := func(name string, v onnx.Value) {
		g.Output(name, valid.Choose(v, g.Number(math.NaN())), onnx.Double, classes)
	}
	if !soft {
		output("scores", scores)
		return
	}
	odds := least.Sub(byClass).Apply("Exp")
	output("scores", scores.Scale(2*m.Variance))
	output("probabilities", odds.Div(odds.Sum(1)))
}

// perClass gives the least value of each class's prototypes, or if soft -ln Σ exp(-value). A class
// without a prototype is infinitely far.
func perClass(m *engine.Model, byPrototype onnx.Value, soft bool) onnx.Value {
	g, members, most := byPrototype.Graph, make([][]int, len(m.Classes)), 0
	for j, c := range m.PrototypeClasses {
		members[c] = append(members[c], j)
		most = max(most, len(members[c]))
	}
	index, padding := make([]int, len(members)*most), slices.Repeat([]float64{math.Inf(1)}, len(members)*most)
	for c, prototypes := range members {
		copy(index[c*most:], prototypes)
		clear(padding[c*most:][:len(prototypes)])
	}
	grouped := byPrototype.Take(1, g.Ints(index, len(members), most)).Add(g.Doubles(padding, len(members), most))
	least := grouped.Least(2)
	if soft {
		shift := least.Apply("Min", g.Number(math.MaxFloat64))
		least = shift.Sub(shift.Sub(grouped).Apply("Exp").Sum(2).Apply("Log"))
	}
	return least.Drop(2)
}
