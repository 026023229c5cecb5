package export

import (
	"encoding/json"
	"io"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/export/internal/onnx"
	"github.com/lvqgpu/lvqgpu/engine/internal/explain"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// ONNX writes the model with its preprocessing as an ONNX file that computes in float64, or names
// the step that it can't write.
//
// The input "features" has a row for each sample, in the order of m.Input. The outputs are "class",
// "class_index", "scores", "probabilities" if the model has any, "typicality", "verdict" and "reason".
// An unknown row gets an empty class and the index -1, and an unusable one NaN too.
func ONNX(w io.Writer, m *engine.Model) error {
	behind, err := trained(w, m)
	if err != nil {
		return err
	}
	if behind, err = explain.ToPassOn(behind); err != nil {
		return err
	}
	g := &onnx.Graph{}
	raw := g.Input("features", m.Input.Count)
	r := newRows(raw, m.Input.Count)
	if err := r.preprocess(behind); err != nil {
		return err
	}
	r.admit(behind.Geometry())
	prediction, shared := predict.Program(behind)
	z := standardised(r.x, behind.Scaling)
	tables, err := translate(prediction, shared, map[string]onnx.Value{graph.Samples: scaled(z, behind.Scaling)})
	if err != nil {
		return err
	}
	judged, err := judge(behind, raw, z, tables)
	if err != nil {
		return err
	}
	r.output(behind, tables, judged)
	about, err := describe(m)
	if err != nil {
		return err
	}
	return g.Write(w, about)
}

// admit is the geometry's Admit.
func (r *rows) admit(g space.Geometry) {
	r.requireFinite(r.x)
	if !g.RefusesZero() {
		return
	}
	var size onnx.Value
	if g.Positive {
		r.requireNotNegative()
		size = r.x.Sum(1)
	} else {
		size = r.x.Mul(r.x).Sum(1).Apply("Sqrt")
	}
	r.requireFinite(size)
	r.require(size.Above(size.Number(0)))
	if g.Normalised {
		r.x = r.x.Div(size)
	}
}

// standardised is the start of the scaling's Apply.
func standardised(x onnx.Value, s space.Scaling) onnx.Value {
	if s.Mean != nil {
		x = x.Sub(x.Doubles(s.Mean))
	}
	if s.Scale != nil {
		x = x.Mul(x.Doubles(s.Scale))
	}
	return x
}

// scaled is the rest of that.
func scaled(x onnx.Value, s space.Scaling) onnx.Value {
	if s.Limit != nil {
		limit := x.Doubles(s.Limit)
		bounded := x.Apply("Min", limit).Apply("Max", limit.Scale(-1))
		x = x.Number(space.Absurd).Above(x.Apply("Abs")).Choose(bounded, x.Number(math.Inf(1)))
	}
	if !s.Whitens() {
		return x
	}
	matrix := func(m dense.Matrix) onnx.Value { return x.Doubles(dense.Values(m), m.Rows, m.Cols) }
	w := s.Whitening
	if w.Basis.Rows == 0 {
		return x.Times(matrix(w.Map), false, false)
	}
	basis := matrix(w.Basis)
	inSpan := x.Times(basis, false, true)
	change := inSpan.Times(matrix(w.Map), false, false).Sub(inSpan.Scale(w.Rest))
	return change.Times(basis, false, false).Add(x.Scale(w.Rest))
}

// output names the tables of a graph.Prediction, with a row for each sample, and blanks the invalid rows.
func (r *rows) output(m *model.Model, tables []onnx.Value, judged judgement) {
	g, classes := r.x.Graph, m.Classes
	class := tables[graph.TableClass].Apply("Transpose")
	r.require(class.Above(g.Number(graph.NoClass)))
	class = judged.verdict.Is(graph.VerdictUnknown).Choose(g.Number(graph.NoClass), class)
	index := r.valid.Choose(class, g.Number(graph.NoClass)).Whole().Drop(1)
	// Gather counts a negative index from the end.
	g.Output("class", g.Strings(slices.Concat(classes, []string{""})).Take(0, index), onnx.String)
	g.Output("class_index", index, onnx.Int64)
	byClass := func(name string, table onnx.Value) {
		g.Output(name, r.valid.Choose(table.Apply("Transpose"), g.Number(math.NaN())), onnx.Double, len(classes))
	}
	byClass("scores", tables[graph.TableScores])
	if m.Prediction().HasProbabilities() {
		byClass("probabilities", tables[graph.TableProbabilities])
	}
	judged.output(r.valid)
}

const producer = "lvqgpu"

func describe(m *engine.Model) (onnx.About, error) {
	about := onnx.About{Producer: producer, Version: engine.Version(), Doc: m.Describe(), Metadata: map[string]string{}}
	for key, v := range map[string]any{
		"classes": m.Classes, "features": m.Input.Names, "axis": m.Input.Axis, "settings": m.Config.Params(),
	} {
		text, err := json.Marshal(v)
		if err != nil {
			return about, err
		}
		about.Metadata[key] = string(text)
	}
	return about, nil
}
