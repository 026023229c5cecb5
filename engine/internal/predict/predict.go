// Package predict runs a model's prediction graph on the CPU, in float64.
package predict

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Program gives a model's graph.Prediction with its shared inputs. Its samples are those that the model's
// Geometry has admitted, after its Scaling.
func Program(m *model.Model) (*program.Program, map[string][]float64) {
	inputs, prediction := sharedInputs(m), m.Prediction()
	if prediction.Placed && m.Cut == nil {
		subspace := m.ScaledSubspace()
		prediction.SubspaceRank, inputs[graph.Subspace] = subspace.Rows, subspace.Data
	}
	return prediction.Program(), inputs
}

func sharedInputs(m *model.Model) map[string][]float64 {
	costs, _ := m.Config.Costs(m.Classes) // a model has been checked
	inputs := map[string][]float64{graph.MistakeCosts: slices.Concat(costs...)}
	for name := range m.Arrays {
		if name == graph.Prototypes {
			inputs[name] = dense.Values(m.Scaling.ForPrototypes().Apply(dense.Clone(m.Prototypes())))
		} else {
			inputs[name] = m.Values(name)
		}
	}
	return inputs
}

// Predictor is a compiled model. It is safe for concurrent use.
type Predictor struct {
	evaluator     *cpu.Evaluator
	model         *model.Model
	probabilities bool
	placed        bool
	// judge is nil unless the Predictor gives verdicts.
	judge *verdict.Judge
	// atATime is the most samples that a thread takes through the program together.
	atATime int
}

// blockSize is small enough for the cache, and for a small model large enough to repay a pass of the program.
func blockSize(m graph.Model) int {
	const unit, cached = 48, 1 << 14 // samples, and values
	perSample := m.Features + len(m.Classes)*(1+m.Rank)
	return unit * min(max(cached/(unit*perSample), 1), verdict.MostInBlock/unit)
}

// New compiles a model, without its verdicts.
func New(m *model.Model) (*Predictor, error) {
	lowered, inputs := Program(m)
	atATime := blockSize(m.Structure())
	evaluator, err := cpu.NewEvaluator(lowered, inputs, atATime)
	prediction := m.Prediction()
	return &Predictor{
		evaluator: evaluator, model: m,
		probabilities: prediction.HasProbabilities(), placed: prediction.Placed, atATime: atATime,
	}, err
}

// Lazily gives a function that compiles a complete model, with any verdicts, when it is first called.
func Lazily(m *model.Model) func() (*Predictor, error) {
	return sync.OnceValues(func() (*Predictor, error) {
		p, err := New(m)
		if err == nil && m.HasVerdicts() {
			p.judge, err = verdict.NewJudge(verdict.NewReader(m, m.Means()), m.Arrays)
		}
		return p, err
	})
}

// Release lets a later Predictor have p's memory. It is optional, and must be the last use of p.
func (p *Predictor) Release() { p.evaluator.Release() }

// Result has an entry, or a row with an entry for each class, for each sample. Matrices have no gaps.
// The Probabilities have no rows unless the model gives some.
type Result struct {
	// Specimens is set if those are the samples.
	Specimens []Specimen

	Classes               []int
	Margins               []float64
	Scores, Probabilities dense.Matrix
	// Prototypes has the nearest of each sample's class, and Distances how far that is.
	Prototypes []int
	Distances  []float64
	// Unusable is nil for a sample that could be processed. Any other has graph.NoClass, and NaN for each number.
	Unusable []error
	// Far and Between are the signs of those names, if the prediction is placed.
	Far, Between []float64
	Verdicts     verdict.Result

	prototypeClasses []int
	// toPrototypes and toClasses have rows only in a result that is to be pooled.
	toPrototypes, toClasses dense.Matrix
}

// Check gives the error of the first sample that is unusable.
func (r *Result) Check() error { return cmp.Or(r.Unusable...) }

// Predict classifies some rows of samples that are in the model's Columns. The bias is taken off the
// positive class's distance. Only verdicts need the raw samples.
func (p *Predictor) Predict(
	ctx context.Context, threads parallel.Threads, samples model.Rows, rows []int, bias float64,
) (*Result, error) {
	result := p.newResult(len(rows))
	return result, p.predictInto(ctx, result, threads, samples, rows, bias)
}

func biasTable(samples int, bias float64) *program.Table {
	return program.TableOf(slices.Repeat([]float64{bias}, samples), samples, true)
}

func (p *Predictor) predictInto(
	ctx context.Context, result *Result, threads parallel.Threads, samples model.Rows, rows []int, bias float64,
) error {
	samples.Samples = p.model.Geometry().Admit(samples.Samples)
	atATime, biases := p.atATime, biasTable(p.atATime, bias)
	return threads.Try((len(rows)+atATime-1)/atATime, func(_, block int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		first := block * atATime
		own := rows[first:min(first+atATime, len(rows))]
		table := borrowTable(atATime, samples.Features)
		defer spareTables.Put(table)
		var judged *verdict.Block
		if p.judge != nil {
			judged = p.judge.NewBlock(samples.Raw, len(own))
		}
		if err := p.fill(table, judged, samples.Samples, own, result.Unusable[first:]); err != nil {
			return err
		}
		inputs := map[string]*program.Table{graph.Samples: table, graph.Bias: biases}
		tables := p.evaluator.Tables(&program.Set{Samples: len(own), Inputs: inputs})
		if p.placed {
			result.place(first, len(own), tables, judged)
		}
		result.record(first, own, tables)
		return nil
	})
}

func (p *Predictor) newResult(samples int) *Result {
	classes := len(p.model.Classes)
	byClass := func() dense.Matrix { return dense.Of(make([]float64, samples*classes), classes) }
	r := &Result{
		Classes: make([]int, samples), Margins: make([]float64, samples), Scores: byClass(),
		Prototypes: make([]int, samples), Distances: make([]float64, samples), prototypeClasses: p.model.PrototypeClasses,
		Unusable: make([]error, samples), Verdicts: verdict.NewResult(samples),
	}
	if p.placed {
		r.Far, r.Between = make([]float64, samples), make([]float64, samples)
	}
	if p.probabilities {
		r.Probabilities = byClass()
	}
	return r
}

// spareTables spares a study from allocating a table for each of its thousands of models.
var spareTables sync.Pool

func borrowTable(rows, features int) *program.Table {
	if table, ok := spareTables.Get().(*program.Table); ok && table.Rows == rows && table.Cols == features {
		return table
	}
	return program.NewTable(rows, features, true)
}

// fill puts the rows, scaled, at the top of the table, and notes the error of each that can't be processed.
// Any block for the verdicts reads them on the way.
func (p *Predictor) fill(
	table *program.Table, judged *verdict.Block, samples source.Samples, rows []int, unusable []error,
) error {
	x := dense.Matrix{Data: table.F64, Rows: len(rows), Cols: table.Cols, Stride: table.Stride}
	for i, row := range rows {
		err := samples.Read(x.Row(i), row)
		if err == nil && judged != nil {
			err = judged.Read(i, row, x.Row(i))
		}
		if source.IsAboutRow(err) {
			unusable[i] = err
			clear(x.Row(i))
		} else if err != nil {
			return err
		}
	}
	scaled := p.model.Scaling.Apply(x)
	if p.model.Scaling.Whitens() {
		for i := range rows {
			table.SetRow(i, scaled.Row(i))
		}
	}
	return nil
}

// place copies the last two tables to so many samples from first on, and has any block judge those.
func (r *Result) place(first, count int, tables []*program.Table, judged *verdict.Block) {
	far, between := tables[len(tables)-2].F64[:count], tables[len(tables)-1].F64[:count]
	copy(r.Far[first:], far)
	copy(r.Between[first:], between)
	if judged != nil {
		judged.Record(r.Verdicts, first, far, between)
	}
}

var errNotFinite = errors.New("its distance to a prototype is not finite: its values are far too large")

// record copies the tables, which have a column for each of the rows, to the samples from first on.
func (r *Result) record(first int, rows []int, tables []*program.Table) {
	distances := make([]float64, len(r.prototypeClasses))
	for i, row := range rows {
		sample := first + i
		r.Classes[sample] = int(tables[graph.TableClass].F64[i])
		if r.Classes[sample] == graph.NoClass && r.Unusable[sample] == nil {
			r.Unusable[sample] = &prep.RowError{Row: row, Err: errNotFinite}
		}
		if r.Unusable[sample] != nil {
			r.blank(sample)
			continue
		}
		r.Margins[sample] = tables[graph.TableMargin].F64[i]
		copyColumn(r.Scores.Row(sample), tables[graph.TableScores], i)
		if r.Probabilities.Rows > 0 {
			copyColumn(r.Probabilities.Row(sample), tables[graph.TableProbabilities], i)
		}
		copyColumn(distances, tables[graph.TableDistances], i)
		r.findWinner(sample, distances)
		if r.toClasses.Rows > 0 {
			copy(r.toPrototypes.Row(sample), distances)
			copyColumn(r.toClasses.Row(sample), tables[graph.TableByClass], i)
		}
	}
}

// findWinner notes the nearest prototype of a sample's class. Priors or a bias may have passed over a nearer one.
func (r *Result) findWinner(sample int, distances []float64) {
	r.Prototypes[sample] = r.nearestOf(r.Classes[sample], distances)
	r.Distances[sample] = distances[r.Prototypes[sample]]
}

// nearestOf gives the nearest prototype of a class that has some.
func (r *Result) nearestOf(class int, distances []float64) int {
	nearest := slices.Index(r.prototypeClasses, class)
	for j, its := range r.prototypeClasses {
		if its == class && distances[j] < distances[nearest] {
			nearest = j
		}
	}
	return nearest
}

func (r *Result) blank(sample int) {
	r.Verdicts.Refuse(sample, errors.Unwrap(r.Unusable[sample])) // without the row's number
	r.Classes[sample], r.Prototypes[sample] = graph.NoClass, graph.NoClass
	r.Margins[sample], r.Distances[sample] = math.NaN(), math.NaN()
	for class := range r.Scores.Cols {
		r.Scores.Row(sample)[class] = math.NaN()
	}
	if r.Probabilities.Rows > 0 {
		copy(r.Probabilities.Row(sample), r.Scores.Row(sample))
	}
}

func copyColumn(dst []float64, table *program.Table, column int) {
	for i := range dst {
		dst[i] = table.F64[i*table.Stride+column]
	}
}
