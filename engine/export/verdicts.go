package export

import (
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/export/internal/onnx"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
)

// judgement has a column of each of the tables of graph.Verdicts.
type judgement struct{ typicality, verdict, reason onnx.Value }

// signs has a column for each graph.Sign.
type signs [graph.SignCount]onnx.Value

// judge takes the raw rows, their z-scores before any limit, and the tables of their prediction.
func judge(m *model.Model, raw, z onnx.Value, prediction []onnx.Value) (judgement, error) {
	zeros := raw.Apply("Abs").Is(-1).Count().Sum(1)
	if !m.HasVerdicts() {
		return judgement{zeros.Add(raw.Number(math.NaN())), zeros, zeros}, nil
	}
	var s signs
	for sign := range s {
		s[sign] = zeros
	}
	s.readRaw(verdict.NewReader(m, m.Means()), raw)
	z = s.clip(z, m.Scaling.Limit)
	s[graph.SignFar] = prediction[len(prediction)-2].Apply("Transpose")
	s[graph.SignBetween] = prediction[len(prediction)-1].Apply("Transpose")

	lowered, shared := verdict.Program(m.Arrays)
	tables, err := translate(lowered, shared, map[string]onnx.Value{
		graph.Samples: binned(z, m.Columns.Count), graph.Signs: s[0].Join(1, s[1:]...).Apply("Transpose"),
	})
	if err != nil {
		return judgement{}, err
	}
	column := func(table int) onnx.Value { return tables[table].Apply("Transpose") }
	return judgement{column(graph.TableTypicality), column(graph.TableVerdict), column(graph.TableReason)}, nil
}

// readRaw is the reader's method of that name.
func (s *signs) readRaw(r *verdict.Reader, x onnx.Value) {
	x = x.Columns(r.Span[0], r.Span[1])
	n, zero, one := len(r.Shape), x.Number(0), x.Number(1)
	has, values := present(x).Count().Sum(1), present(x).Choose(x, zero)
	s[graph.SignMissing] = x.Number(float64(n)).Sub(has).Div(x.Number(float64(n)))
	s[graph.SignZeros] = values.Apply("Abs").Sum(1).Is(0).Count()

	level := values.Sum(1).Div(has.Apply("Max", one))
	centred := present(x).Choose(x.Sub(level), zero)
	squares := centred.Mul(centred).Sum(1)
	varies := squares.Above(level.Mul(level).Scale(prep.Negligible * prep.Negligible * float64(n)))
	s[graph.SignFlat] = one.Sub(varies.Count())
	if n == 1 {
		return
	}
	noisy := one.Sub(centred.Columns(1, n).Mul(centred.Columns(0, n-1)).Sum(1).Div(squares))
	s[graph.SignNoisy] = varies.Apply("And", has.Is(float64(n))).Choose(noisy, zero)

	correlation := func(shape []float64) onnx.Value {
		return varies.Choose(centred.Mul(x.Doubles(shape)).Sum(1).Div(squares.Apply("Sqrt")), zero)
	}
	against, backwards := correlation(r.Shape).Scale(-1), correlation(r.Backwards)
	s[graph.SignReversed] = backwards.Add(against)
	s[graph.SignShapeless] = varies.Choose(one.Sub(against.Apply("Abs")), zero)
	s[graph.SignInverted] = backwards.Above(against).Choose(against.Apply("Min", zero), against)
}

// clip is what the reader's standardise does to a table's z-scores.
func (s *signs) clip(z onnx.Value, limits []float64) onnx.Value {
	if limits == nil {
		return z
	}
	size, most := z.Apply("Abs"), z.Number(verdict.Extreme)
	extreme := size.Above(most)
	s[graph.SignExtremes] = extreme.Count().Sum(1)
	s[graph.SignOvershoot] = extreme.Choose(size.Div(z.Doubles(limits)), z.Number(0)).Scale(-1).Least(1).Scale(-1)
	return z.Apply("Min", most).Apply("Max", most.Scale(-1))
}

// binned is the reader's bin.
func binned(z onnx.Value, columns int) onnx.Value {
	width := model.BinWidth(columns)
	if width == 1 {
		return z
	}
	var bins []prep.Band
	for first := 0; first < columns; first += width {
		bins = append(bins, prep.Band{First: first, Weights: slices.Repeat([]float64{1}, min(width, columns-first))})
	}
	return banded(z, columns, bins)
}

// output names the columns. The test says which rows can be processed.
func (j judgement) output(valid onnx.Value) {
	g := valid.Graph
	g.Output("typicality", valid.Choose(j.typicality, g.Number(math.NaN())).Drop(1), onnx.Double)
	// Gather counts a negative index from the end.
	words := func(name string, list []string, index onnx.Value) {
		g.Output(name, g.Strings(list).Take(0, valid.Choose(index, g.Number(-1)).Whole().Drop(1)), onnx.String)
	}
	var kinds []string
	for _, kind := range verdict.Kinds {
		kinds = append(kinds, string(kind))
	}
	words("verdict", append(kinds, string(verdict.Unusable)), j.verdict)
	words("reason", slices.Concat(verdict.Reasons[:], []string{"", "it can't be processed"}),
		j.verdict.Is(graph.VerdictOK).Choose(g.Number(float64(graph.SignCount)), j.reason))
}
