package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// ErrFailedRun marks a run that is not finite, or whose cost ends clearly above where it began. Too
// high a rate can also fling the prototypes to where the cost is low but the classes are lost, so
// gradient descent fails too if its training error rises by a quarter of the samples, and by more than
// chance would move it.
var ErrFailedRun = errors.New("training failed")

// Fitted is the result of a Run.
type Fitted struct {
	// Failure is nil, or says why the run failed. A failed run has only its Curve, and its
	// methods give this error.
	Failure error
	// Curve starts at epoch 0, and ends at the last.
	Curve []CurvePoint
	// Rank is the rows of each of the model's matrices.
	Rank int

	model    *Model
	data     *data.Dataset
	features features
	train    []int
	threads  parallel.Threads
}

// CurvePoint is how a run stood after some epochs. Errors are shares of the samples, and the training
// error is weighted as the classes are. Cost is NaN for LVQ1, and TestError without Run.Curve.
type CurvePoint struct {
	Epoch                       int
	Cost, TrainError, TestError float64
}

func (t *task) curve() (curve []CurvePoint) {
	lookAhead := t.epochs() - max(t.Config.Epochs, 0)
	for i, epoch := range t.checkpoints() {
		trace := t.result.Traces[i]
		p := CurvePoint{max(epoch-lookAhead, 0), trace[graph.TraceCost], trace[graph.TraceTrainError], trace[graph.TraceTestError]}
		if t.training.Cost == graph.LVQ1 {
			p.Cost = math.NaN()
		}
		if !t.Curve || len(t.Test) == 0 {
			p.TestError = math.NaN()
		}
		curve = append(curve, p)
	}
	return curve
}

func finite(values []float64) bool { return floats.Sum(values)*0 == 0 }

func (t *task) failure(first, last CurvePoint) error {
	advice := "try --precision float64"
	if lr := t.Config.LR; lr > 0 {
		advice = fmt.Sprintf("try a lower rate, such as --lr %.1g, or leave --lr out", lr/100)
	} else if t.Config.Optimizer != "lbfgs" {
		advice = "try a low rate, such as --lr 1e-4"
	}
	hasCost := t.training.Cost != graph.LVQ1
	switch {
	case hasCost && !finite([]float64{last.Cost}) || slices.ContainsFunc(t.result.Outputs, func(v []float64) bool { return !finite(v) }):
		return fmt.Errorf("%w: the model is no longer finite; %s", ErrFailedRun, advice)
	case last.Cost > first.Cost+0.002+0.02*math.Abs(first.Cost):
		return fmt.Errorf("%w: the cost rose from %.4g to %.4g; %s", ErrFailedRun, first.Cost, last.Cost, advice)
	case t.Config.Optimizer == "sgd" && last.TrainError > first.TrainError+max(0.25, 2/math.Sqrt(float64(len(t.Train)))):
		return fmt.Errorf("%w: the training error rose from %.3g to %.3g; %s", ErrFailedRun, first.TrainError, last.TrainError, advice)
	}
	return nil
}

// mapBack takes the results of some tasks of one site back to the features.
func (tr *Trainer) mapBack(tasks []*task, threads parallel.Threads) (fitted []*Fitted) {
	var stacked []float64
	for _, t := range tasks {
		stacked = append(stacked, t.result.Outputs[0]...)
	}
	prototypes, first := tasks[0].site.space.Points(threads, dense.Of(stacked, tasks[0].training.Features)), 0
	for _, t := range tasks {
		own := prototypes.Block(first, 0, len(t.training.Classes), prototypes.Cols)
		fitted, first = append(fitted, tr.newFitted(t, own, threads)), first+own.Rows
	}
	return fitted
}

func (tr *Trainer) newFitted(t *task, prototypes Matrix, threads parallel.Threads) *Fitted {
	f := &Fitted{Curve: t.curve(), Rank: t.rank, data: tr.data, features: t.site.features, train: t.Train, threads: threads}
	last := f.Curve[len(f.Curve)-1]
	if f.Failure = t.failure(f.Curve[0], last); f.Failure != nil {
		return f
	}
	s, structure := t.site.space, t.training.Model
	m := &Model{
		Config: t.Config, Seed: t.Seed, Cost: last.Cost, Classes: tr.Classes, Counts: t.counts, Positive: tr.Positive,
		PrototypeClasses: structure.Classes, MatrixOf: structure.MatrixOf, Distance: string(structure.Distance),
		LabelName: tr.data.LabelName, Input: rawFeatures(tr.data).columns, Steps: f.features.steps, Columns: f.features.columns,
		Prototypes: prototypes, Mean: s.Mean, Scale: s.Scale,
	}
	for i, p := range structure.Parameters() {
		values := t.result.Outputs[i]
		switch p.Name {
		case graph.Relevances:
			m.Lambda = values
		case graph.LogVariances:
			m.LogVariances = values
		case graph.Omega:
			var unpadded []float64
			for matrix := range slices.Chunk(values, structure.Rank*p.Shape.Cols) {
				unpadded = append(unpadded, matrix[:t.rank*p.Shape.Cols]...)
			}
			m.Omega = s.Projection(threads, dense.Of(unpadded, p.Shape.Cols))
		}
	}
	if s.Whiten && structure.Matrices() == 0 {
		m.Whitening = s.Whitening()
	}
	if softness := t.result.Outputs[len(t.result.Outputs)-1][0]; structure.Cost == graph.RSLVQ {
		m.Variance, m.LogPriors, m.Dimension = softness/t.distanceGain(), t.logPriors(), t.dimension()
	} else if structure.Activation != graph.Identity {
		m.Config.Beta = cmp.Or(m.Config.Beta, softness)
	}
	f.model = m
	return f
}

// Predict applies the model to some rows of the training dataset, as Model.Predict would.
func (f *Fitted) Predict(ctx context.Context, rows []int) (*Predictions, error) {
	if f.Failure != nil {
		return nil, f.Failure
	}
	p, err := f.model.predict(ctx, f.features.Source, rows, PredictOptions{Threads: int(f.threads)})
	return p, located(f.data, err)
}

// Relevances gives the model's Relevances, at less cost than Model.
func (f *Fitted) Relevances() ([]float64, error) {
	if f.Failure != nil {
		return nil, f.Failure
	}
	if err := f.model.measureDeviations(f.threads, f.features.Source, f.train); err != nil {
		return nil, err
	}
	return f.model.Relevances(), nil
}

// Model completes the model with what users read, and with the means that stand in for values that
// new samples lack.
func (f *Fitted) Model() (*Model, error) {
	if f.Failure != nil {
		return nil, f.Failure
	}
	m := f.model
	if err := m.measureImportance(f.threads, f.features.Source, f.train); err != nil {
		return nil, err
	}
	if len(m.Steps) == 0 || m.Steps[0].Name != prep.Impute {
		imputing, err := prep.Fit([]prep.Step{{Name: prep.Impute}}, m.Input, f.data.X, f.train)
		if err != nil {
			return nil, err
		}
		m.Steps = slices.Concat(imputing.Steps(), m.Steps)
	}
	return m, nil
}
