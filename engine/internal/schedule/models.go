package schedule

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// trainedModel gives the run's model as the device left it: its prototypes and Ω are in the table's coordinates,
// and it has no Scaling.
func (s *Scheduler) trainedModel(r *plannedRun, last CurvePoint) model.Model {
	w, t := r.workspace, r.training
	m := model.Model{
		Config: r.Config, Seed: r.Seed, Cost: last.Cost,
		Classes: s.Classes, Counts: r.counts, Positive: s.Positive, NoPositive: s.NoPositive,
		LabelName: s.data.LabelName, KeepMetric: s.options.KeepMetric,
		Input: source.Raw(s.data).Columns, Steps: w.samples.Steps, Columns: w.samples.Columns,
		Distance: t.Distance, PrototypeClasses: t.Classes, MatrixOf: t.MatrixOf,
		Arrays: r.arrays(),
	}
	if t.Cost.Activated && t.Activation != graph.Identity {
		m.Config.Beta = cmp.Or(m.Config.Beta, r.softness())
	}
	m.Config.Epochs = cmp.Or(m.Config.Epochs, last.Epoch)
	return m
}

// softness is the value that training gave the cost's Softness.
func (r *plannedRun) softness() float64 { return r.trained.Outputs[len(r.trained.Outputs)-1][0] }

// arrays gives all that the model's structure declares.
func (r *plannedRun) arrays() map[string]dense.Matrix {
	arrays := map[string]dense.Matrix{}
	for i, p := range r.training.Parameters() {
		values := r.trained.Outputs[i]
		if p.Name == graph.Omega {
			values = r.withoutPadding(values)
		}
		arrays[p.Name] = dense.Of(values, p.Shape.Cols)
	}
	if r.training.Cost.Mixture {
		arrays[graph.Variance] = dense.Of([]float64{r.softness() / r.distanceGain()}, 1)
		arrays[graph.Dimension] = dense.Of([]float64{r.dimension()}, 1)
		arrays[graph.LogPriors] = dense.Of(r.logPriors(), 1)
	}
	return arrays
}

// withoutPadding drops the rows of zeros that follow each matrix, in place.
func (r *plannedRun) withoutPadding(omega []float64) []float64 {
	kept, cols := omega[:0], r.training.Features
	for matrix := range slices.Chunk(omega, r.training.Rank*cols) {
		kept = append(kept, matrix[:r.rank*cols]...)
	}
	return kept
}

// withArrays gives the trained model with other prototypes and another Ω.
func (r *Result) withArrays(prototypes, omega func(dense.Matrix) dense.Matrix) *model.Model {
	m := r.trained
	m.Arrays = maps.Clone(m.Arrays)
	m.Arrays[graph.Prototypes] = prototypes(m.Prototypes())
	if m.HasMatrix() {
		m.Arrays[graph.Omega] = omega(m.Omega())
	}
	return &m
}

// whitens reports whether the model has a whitening, and no Ω to take that up.
func (r *Result) whitens() bool { return r.space.Whiten && !r.trained.HasMatrix() }

// mapBack gives the model on the features. It has its whole metric, and lacks what only users and new samples need.
func (r *Result) mapBack() *model.Model {
	began, s, threads := time.Now(), r.space, r.training.Threads
	m := r.withArrays(
		func(prototypes dense.Matrix) dense.Matrix { return s.Points(threads, dense.Clone(prototypes)) },
		func(omega dense.Matrix) dense.Matrix { return s.Projection(threads, omega) })
	m.Scaling = space.Scaling{Mean: s.Mean, Scale: s.Scale, Limit: s.Limit}
	if m.WeighsFeatures() && s.ZScore {
		m.Deviations = s.Deviations
	}
	if r.whitens() {
		m.Scaling.Whitening = s.Whitening()
	}
	r.mapping = time.Since(began)
	return m
}

// located gives the model for the samples that the space has Located, cut down as the saved one would be.
func (r *Result) located() *model.Model {
	width := r.trained.Prototypes().Cols + 1
	widen := func(m dense.Matrix) dense.Matrix { return dense.Of(dense.Flat(m, m.Rows, width), width) }
	m := r.withArrays(widen, widen)
	floats.Scale(1/r.space.Gain, m.Prototypes().Data)
	needsCut := m.WouldNeedCut(r.whitens())
	m.Columns = prep.Columns{Count: width}
	if needsCut {
		return m.CutDown(model.Cut{})
	}
	return m
}
