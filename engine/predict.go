package engine

import (
	"context"
	"errors"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/cpu"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/graph/program"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// PredictOptions changes how scores become classes. The zero value takes the best score.
type PredictOptions struct {
	// Bias is θ, which is taken off the positive class's distance. The scores stay as they are.
	Bias float64
	// Reject leaves a sample whose margin is below it without a class.
	Reject float64
	// Threads is the number of cores to use, by default all.
	Threads int
}

// Rejected is the class of a sample whose margin is too small.
const Rejected = -1

// Predictions has an entry, or a row with an entry for each class, for each sample.
type Predictions struct {
	// Classes are positions in Model.Classes, or Rejected.
	Classes []int
	// Scores is the distance to the nearest prototype of another class, less that to the class's own
	// nearest. For RSLVQ it is 2σ² times the log odds against the likeliest other class. Its Data
	// holds the rows without gaps.
	Scores Matrix
	// Probabilities are RSLVQ's posteriors. Other models have none, and it has no rows.
	Probabilities Matrix
	// Margins is (dK - dJ)/(dK + dJ) for the predicted class J and the runner-up K; for RSLVQ, the
	// same of their probabilities. It is from 0 to 1, but negative where the bias decided.
	Margins []float64
}

// Predict classifies the samples. It matches their columns to the model's by name or by axis.
func (m *Model) Predict(ctx context.Context, d *data.Dataset, o PredictOptions) (*Predictions, error) {
	if !(o.Reject >= 0 && o.Reject <= 1) {
		return nil, Usagef("--reject: expected a margin from 0 to 1, got %v", o.Reject)
	}
	if math.IsNaN(o.Bias) {
		return nil, Usagef("--bias: expected a number")
	}
	source, rows, err := m.source(d)
	if err != nil {
		return nil, err
	}
	p, err := m.predict(ctx, source, rows, o)
	return p, located(d, err)
}

// source gives all of a dataset's rows in the model's Columns.
func (m *Model) source(d *data.Dataset) (space.Source, []int, error) {
	aligned, err := d.Align(m.Input.Names, m.Input.Axis, m.Input.Count)
	if err != nil {
		return space.Source{}, nil, err
	}
	pipeline, err := prep.New(m.Steps, m.Input)
	if err != nil {
		return space.Source{}, nil, err
	}
	raw := rawFeatures(aligned)
	raw.Row = func(dst []float64, sample int) error {
		aligned.X.Row(dst, sample)
		_, err := inspectRow(dst, sample)
		return err
	}
	samples, _ := aligned.X.Dims()
	return raw.through(pipeline).Source, everyRow(samples), nil
}

// predictor runs the same graph of the distance that training differentiates.
type predictor struct {
	*cpu.Evaluator
	geometry    space.Geometry
	mean, scale []float64
	whitening   space.Whitening
}

const predictedAtATime = 48

// Prepare compiles the model, which its first use would otherwise do.
func (m *Model) Prepare() error {
	m.prepare.Do(m.newPredictor)
	return m.broken
}

func (m *Model) newPredictor() {
	m.predictor = m.metric()
	p, inputs := m.Distances()
	m.predictor.Evaluator, m.broken = cpu.NewEvaluator(p, inputs, predictedAtATime)
}

func (m *Model) metric() *predictor {
	return &predictor{geometry: geometryOf(m.structure()), mean: m.Mean, scale: m.Scale, whitening: m.Whitening}
}

// Distances gives the program that Predict runs, with its shared inputs. Its samples are rows of the
// Columns: standardised and whitened, or for any divergence but generalized-kl scaled to sum to 1.
func (m *Model) Distances() (*program.Program, map[string][]float64) {
	prototypes := m.metric().toMetric(dense.Clone(m.Prototypes))
	return m.structure().Prediction(), map[string][]float64{
		graph.Prototypes: dense.Values(prototypes), graph.Omega: dense.Values(m.Omega),
		graph.Relevances: m.Lambda, graph.LogVariances: m.LogVariances, graph.LogPriors: m.LogPriors,
		graph.Variance: {m.Variance}, graph.Dimension: {m.Dimension},
	}
}

// toMetric standardises and whitens rows, reusing their memory where it can.
func (p *predictor) toMetric(x Matrix) Matrix {
	for i := range x.Rows {
		space.Standardize(x.Row(i), p.mean, p.scale)
	}
	if p.whitening.Map.Rows > 0 {
		return p.whitening.Apply(1, x)
	}
	return x
}

// spareTables spares a study from allocating a table for each of its thousands of models.
var spareTables sync.Pool

func (m *Model) predict(ctx context.Context, source space.Source, rows []int, o PredictOptions) (*Predictions, error) {
	if err := m.Prepare(); err != nil {
		return nil, err
	}
	if m.predictor.geometry >= space.Simplex {
		source = space.Spectra(source, m.predictor.geometry)
	}
	perClass := func() Matrix { return dense.Of(make([]float64, len(rows)*len(m.Classes)), len(m.Classes)) }
	p := &Predictions{Classes: make([]int, len(rows)), Margins: make([]float64, len(rows)), Scores: perClass()}
	if m.Config.family().cost == graph.RSLVQ {
		p.Probabilities = perClass()
	}
	blocks := (len(rows) + predictedAtATime - 1) / predictedAtATime
	return p, parallel.Threads(o.Threads).Try(blocks, func(_, block int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		first := block * predictedAtATime
		samples := rows[first:min(first+predictedAtATime, len(rows))]
		table, ok := spareTables.Get().(*program.Table)
		if !ok || table.Cols != source.Features {
			table = program.NewTable(predictedAtATime, source.Features, true)
		}
		defer spareTables.Put(table)
		x := Matrix{Data: table.F64, Rows: len(samples), Cols: table.Cols, Stride: table.Stride}
		for i, sample := range samples {
			if err := source.Row(x.Row(i), sample); err != nil {
				return err
			}
		}
		if mapped := m.predictor.toMetric(x); &mapped.Data[0] != &x.Data[0] {
			for i := range x.Rows {
				table.SetRow(i, mapped.Row(i))
			}
		}
		tables := m.predictor.Tables(&program.Set{Samples: x.Rows, Inputs: map[string]*program.Table{graph.Samples: table}})
		byPrototype, byClass := make([]float64, len(m.PrototypeClasses)), make([]float64, len(m.Classes))
		for i, sample := range samples {
			for j, last := 0, tables[len(tables)-1]; j < last.Rows; j++ {
				byPrototype[j] = last.F64[j*last.Stride+i]
			}
			if !finite(byPrototype) {
				return &prep.RowError{Row: sample, Err: errors.New("its distance to a prototype is not finite: its values are far too large")}
			}
			m.decide(p, first+i, byPrototype, byClass, o)
		}
		return nil
	})
}

// decide fills in one sample's predictions from its distances, or for RSLVQ its energies.
func (m *Model) decide(p *Predictions, sample int, byPrototype, byClass []float64, o PredictOptions) {
	soft, unit := p.Probabilities.Rows > 0, 1.0
	for c := range byClass {
		byClass[c] = math.Inf(1)
	}
	for j, c := range m.PrototypeClasses {
		least := min(byClass[c], byPrototype[j])
		if soft {
			least -= math.Log1p(math.Exp(least - max(byClass[c], byPrototype[j])))
		}
		byClass[c] = least
	}
	best := floats.MinIdx(byClass)
	if soft {
		unit = 2 * m.Variance
		probabilities := p.Probabilities.Row(sample)
		for c, energy := range byClass {
			probabilities[c] = math.Exp(byClass[best] - energy)
		}
		floats.Scale(1/floats.Sum(probabilities), probabilities)
	}
	nearestBut := func(class int) float64 {
		if class != best {
			return byClass[best]
		}
		least := math.Inf(1)
		for c, d := range byClass {
			if c != class {
				least = min(least, d)
			}
		}
		return least
	}
	for c, d := range byClass {
		p.Scores.Row(sample)[c] = unit * (nearestBut(c) - d)
	}

	chosen, unbiased := best, byClass[m.Positive]
	if o.Bias != 0 && !math.IsInf(unbiased, 1) {
		byClass[m.Positive] -= o.Bias / unit
		chosen, byClass[m.Positive] = floats.MinIdx(byClass), unbiased
	}
	dJ, dK := byClass[chosen], nearestBut(chosen)
	if soft {
		p.Margins[sample] = math.Tanh((dK - dJ) / 2)
	} else if dJ+dK > 0 {
		p.Margins[sample] = (dK - dJ) / (dK + dJ)
	}
	if p.Classes[sample] = chosen; o.Reject > 0 && p.Margins[sample] < o.Reject {
		p.Classes[sample] = Rejected
	}
}
