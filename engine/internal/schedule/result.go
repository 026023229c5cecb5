package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lvqgpu/lvqgpu/engine/internal/explain"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Result is what a run ends with. engine.Fitted documents it.
type Result struct {
	Failure error
	Curve   []CurvePoint
	Stopped string
	Rank    int

	// model is nil after a Failure. It has its whole metric, and lacks what only users and new samples need.
	model *model.Model
	// complete is what Model gives, once it has been called.
	complete  *model.Model
	predictor func() (*predict.Predictor, error)
	// used is the predictor, once it has been.
	used     atomic.Pointer[predict.Predictor]
	data     *dataset.Dataset
	training explain.TrainingRows
}

// newResult takes the run's prototypes, which are mapped back already.
func (s *Scheduler) newResult(r *plannedRun, prototypes dense.Matrix, threads parallel.Threads) *Result {
	w := r.workspace
	curve, stopped := r.curve()
	last := curve[len(curve)-1]
	result := &Result{
		Failure: r.failure(curve[0], last), Curve: curve, Stopped: stopped, Rank: r.rank,
		data: s.data, training: explain.TrainingRows{Samples: w.samples.Samples, Rows: r.Train, Threads: threads},
	}
	if result.Failure != nil {
		return result
	}
	t := r.training
	m := &model.Model{
		Config: r.Config, Seed: r.Seed, Cost: last.Cost,
		Classes: s.Classes, Counts: r.counts, Positive: s.Positive, NoPositive: s.NoPositive,
		LabelName: s.data.LabelName, KeepMetric: s.options.KeepMetric,
		Input: source.Raw(s.data).Columns, Steps: w.samples.Steps, Columns: w.samples.Columns,
		Distance: t.Distance, PrototypeClasses: t.Classes, MatrixOf: t.MatrixOf,
		Arrays:  r.arrays(prototypes, threads),
		Scaling: space.Scaling{Mean: w.space.Mean, Scale: w.space.Scale, Limit: w.space.Limit},
	}
	if m.WeighsFeatures() && w.space.ZScore {
		m.Deviations = w.space.Deviations
	}
	if w.space.Whiten && !t.Metric.HasMatrix() {
		m.Scaling.Whitening = w.space.Whitening()
	}
	if t.Cost.Activated && t.Activation != graph.Identity {
		m.Config.Beta = cmp.Or(m.Config.Beta, r.softness())
	}
	m.Config.Epochs = cmp.Or(m.Config.Epochs, last.Epoch)
	result.model = m
	result.predictor = sync.OnceValues(result.compile)
	return result
}

func (r *Result) compile() (*predict.Predictor, error) {
	if r.model.NeedsCut() {
		return predict.New(r.model.CutDown(model.Cut{}))
	}
	return predict.New(r.model)
}

// Calibrate adds the arrays of a calibrated graph.Prediction to the model, for distances in the unit that Predict
// has given scores in. It must come before Model.
func (r *Result) Calibrate(arrays map[string]dense.Matrix) {
	r.release()
	r.used.Store(nil)
	maps.Copy(r.model.Arrays, arrays)
	r.predictor = sync.OnceValues(r.compile)
}

// softness is the value that training gave the cost's Softness.
func (r *plannedRun) softness() float64 { return r.trained.Outputs[len(r.trained.Outputs)-1][0] }

// arrays gives all that the model's structure declares, in the features' units.
func (r *plannedRun) arrays(prototypes dense.Matrix, threads parallel.Threads) map[string]dense.Matrix {
	arrays := map[string]dense.Matrix{}
	for i, p := range r.training.Parameters() {
		switch p.Name {
		case graph.Prototypes:
			arrays[p.Name] = prototypes
		case graph.Omega:
			arrays[p.Name] = r.omega(r.trained.Outputs[i], threads)
		default:
			arrays[p.Name] = dense.Of(r.trained.Outputs[i], p.Shape.Cols)
		}
	}
	if r.training.Cost.Mixture {
		arrays[graph.Variance] = dense.Of([]float64{r.softness() / r.distanceGain()}, 1)
		arrays[graph.Dimension] = dense.Of([]float64{r.dimension()}, 1)
		arrays[graph.LogPriors] = dense.Of(r.logPriors(), 1)
	}
	return arrays
}

// Predict applies the model to some rows of the training dataset.
func (r *Result) Predict(ctx context.Context, rows []int) (*predict.Result, error) {
	if r.Failure != nil {
		return nil, r.Failure
	}
	samples := r.training.Samples
	if !within(rows, samples.Count) {
		return nil, fmt.Errorf("expected rows from 0 to %d", samples.Count-1)
	}
	predictor, err := r.predictor()
	if err != nil {
		return nil, err
	}
	r.used.Store(predictor)
	p, err := predictor.Predict(ctx, r.training.Threads, samples, rows, 0)
	if err != nil {
		return nil, err
	}
	return p, source.Located(r.data, p.Check())
}

// release passes the predictor's memory on to a later run.
func (r *Result) release() {
	r.predictor = func() (*predict.Predictor, error) {
		return nil, errors.New("a run's result predicts only during the call that it is given to: keep its Model")
	}
	if predictor := r.used.Load(); predictor != nil {
		predictor.Release()
	}
}

// Relevances gives the model's, at less cost than Model.
func (r *Result) Relevances() ([]float64, error) {
	if r.Failure != nil {
		return nil, r.Failure
	}
	if err := r.training.MeasureDeviations(r.model); err != nil {
		return nil, err
	}
	return explain.Relevances(r.model), nil
}

// Model completes the model with what users read, and with the means that stand in for values that
// new samples lack. Its arrays have no gaps between their rows, and its metric is cut down where it must be.
func (r *Result) Model() (*model.Model, error) {
	if r.Failure != nil {
		return nil, r.Failure
	}
	m := r.model
	if r.complete != nil {
		return r.complete, nil
	}
	if err := r.training.MeasureImportance(m); err != nil {
		return nil, err
	}
	m.Order = dataset.AxisOrder(r.data)
	if imputes(m.Steps) {
		m.NoteGaps(r.data.X, r.training.Rows)
	} else {
		imputing, err := prep.Fit([]prep.Step{{Name: prep.Impute}}, m.Input, r.data.X, r.training.Rows)
		if err != nil {
			return nil, err
		}
		m.Steps = slices.Concat(imputing.Steps(), m.Steps)
	}
	for name, array := range m.Arrays {
		m.Arrays[name] = closeGaps(array)
	}
	r.complete = explain.CutDown(m)
	return r.complete, nil
}

// Disclosure says how the Model still gives training rows away, if it does.
func (r *Result) Disclosure(classOf []int) (_ usage.Text, found bool, _ error) {
	m, err := r.Model()
	if err != nil {
		return usage.Text{}, false, err
	}
	return r.training.Disclosure(m, classOf, r.data.Groups)
}

// closeGaps moves a matrix's rows together, within its own memory.
func closeGaps(m dense.Matrix) dense.Matrix {
	size := m.Rows * m.Cols
	packed := dense.Of(m.Data[:size:size], m.Cols)
	if m.Stride != m.Cols {
		for i := range m.Rows {
			copy(packed.Row(i), m.Row(i))
		}
	}
	return packed
}
