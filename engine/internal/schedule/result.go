package schedule

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lvqgpu/lvqgpu/engine/internal/explain"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/screen"
	"github.com/lvqgpu/lvqgpu/engine/internal/seen"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/internal/verdict"
	"github.com/lvqgpu/lvqgpu/engine/prep"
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

	// trained is in the coordinates of the space. Neither is set after a Failure.
	trained  model.Model
	space    *space.Space
	data     *dataset.Dataset
	training explain.TrainingRows
	// onFeatures maps the model back when it is first called, which takes the time mapping.
	onFeatures func() *model.Model
	mapping    time.Duration
	// complete is what Model gives, once it has been called.
	complete *model.Model

	// mu guards the predictors, which are made at their first use.
	mu                    sync.Mutex
	calibration           map[string]dense.Matrix
	ofLocated, ofFeatures *predict.Predictor
	released              bool
}

func (s *Scheduler) newResult(r *plannedRun, threads parallel.Threads) *Result {
	w := r.workspace
	curve, stopped := r.curve()
	last := curve[len(curve)-1]
	result := &Result{
		Failure: r.failure(curve[0], last), Curve: curve, Stopped: stopped, Rank: r.rank,
		data: s.data, training: explain.TrainingRows{Samples: w.samples.Samples, Rows: r.Train, Threads: threads},
	}
	if result.Failure == nil {
		result.trained, result.space = s.trainedModel(r, last), w.space
		result.onFeatures = sync.OnceValue(result.mapBack)
	}
	return result
}

// Calibrate adds the arrays of a calibrated graph.Prediction to the model, for distances in the unit that Predict
// has given scores in. It must come before Model.
func (r *Result) Calibrate(arrays map[string]dense.Matrix) {
	r.release()
	r.released = false
	r.calibration = arrays
}

// View gives the rows as verdicts see them. Called before Predict, it also has that place them among the prototypes.
func (r *Result) View() verdict.View {
	r.trained.Placed = true
	m := r.trained
	m.Arrays = nil // a view outlasts the result
	m.Scaling = space.Scaling{Mean: r.space.Mean, Scale: r.space.Scale, Limit: r.space.Limit}
	return verdict.View{Model: &m, Raw: source.Raw(r.data), Samples: r.training.Samples, Threads: r.training.Threads}
}

// Predict applies the model to some rows of the training dataset. For a run's own Train and Test rows that seldom
// needs it mapped back.
func (r *Result) Predict(ctx context.Context, rows []int) (*predict.Result, error) {
	if r.Failure != nil {
		return nil, r.Failure
	}
	if count := r.training.Samples.Count; !within(rows, count) {
		return nil, fmt.Errorf("expected rows from 0 to %d", count-1)
	}
	predictor, samples, err := r.predictorFor(rows)
	if err != nil {
		return nil, err
	}
	p, err := predictor.Predict(ctx, r.training.Threads, model.Rows{Samples: samples}, rows, 0)
	if err != nil {
		return nil, err
	}
	return p, source.Located(r.data, p.Check())
}

// predictorFor gives a predictor, and the samples as that takes them.
func (r *Result) predictorFor(rows []int) (_ *predict.Predictor, _ source.Samples, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.released {
		return nil, source.Samples{},
			errors.New("a run's result predicts only during the call that it is given to: keep its Model")
	}
	if samples, ok := r.space.Located(rows); ok {
		if r.ofLocated == nil {
			r.ofLocated, err = predict.New(r.calibrated(r.located()))
		}
		return r.ofLocated, samples, err
	}
	if r.ofFeatures == nil {
		m := r.calibrated(r.onFeatures())
		if m.NeedsCut() {
			m = m.CutDown(model.Cut{})
		}
		r.ofFeatures, err = predict.New(m)
	}
	return r.ofFeatures, r.training.Samples, err
}

func (r *Result) calibrated(m *model.Model) *model.Model {
	maps.Copy(m.Arrays, r.calibration)
	return m
}

// release passes the predictors' memory on to a later run.
func (r *Result) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, predictor := range []*predict.Predictor{r.ofLocated, r.ofFeatures} {
		if predictor != nil {
			predictor.Release()
		}
	}
	r.ofLocated, r.ofFeatures, r.released = nil, nil, true
}

// Relevances gives the model's, at less cost than Model.
func (r *Result) Relevances() ([]float64, error) {
	if r.Failure != nil {
		return nil, r.Failure
	}
	if s := r.space; r.trained.HasMatrix() && s.Reduced() && s.ZScore {
		scaled := model.Model{Deviations: s.Deviations, Scaling: space.Scaling{Scale: s.Scale}}
		return explain.RelevancesOf(&scaled, s.SquaredProjection(r.training.Threads, r.trained.Omega())), nil
	}
	m := r.onFeatures()
	if err := r.training.MeasureDeviations(m); err != nil {
		return nil, err
	}
	return explain.Relevances(m), nil
}

// SharedRelevances gives the Relevances in columns that all splits have. stepsChosen says that other splits may
// have other steps.
func (r *Result) SharedRelevances(stepsChosen bool) ([]float64, error) {
	relevances, err := r.Relevances()
	if err != nil {
		return nil, err
	}
	return source.InSharedColumns(relevances, r.trained.Steps, r.trained.Input, stepsChosen)
}

// Model completes the model with what users read, and with the means that stand in for values that
// new samples lack. Its arrays have no gaps between their rows, and its metric is cut down where it must be.
func (r *Result) Model() (*model.Model, error) {
	if r.Failure != nil {
		return nil, r.Failure
	}
	m := r.calibrated(r.onFeatures())
	if r.complete != nil {
		return r.complete, nil
	}
	if err := r.training.MeasureImportance(m); err != nil {
		return nil, err
	}
	m.Order, m.Units = dataset.AxisOrder(r.data), r.data.Units
	m.Seen = seen.Of(r.training.Threads, r.data.X, r.training.Rows)
	m.History, m.Stopped = r.Curve, r.Stopped
	if fills(m.Steps) {
		m.NoteGaps(r.data.X, r.training.Rows)
	} else {
		steps := screen.Filling(source.Raw(r.data).Samples, r.training.Rows)
		filling, err := prep.Fit(steps, m.Input, r.data.X, r.training.Rows)
		if err != nil {
			return nil, err
		}
		m.Steps = slices.Concat(filling.Steps(), m.Steps)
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
