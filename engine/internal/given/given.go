// Package given is a start that the user gives: prototypes and a metric, or a trained model to go on from.
//
// It holds both in the units of the samples after their steps, which no training rows have a part in. Unlike the usual
// starts it may lie outside the span of those rows, so its runs train in all features.
package given

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Start is engine.Start, which documents the parts. One that is not given has no rows.
type Start struct {
	prototypes, omega, relevances dense.Matrix
	// classes has each prototype's.
	classes []string
	// Model is nil unless the parts are a model's.
	Model *model.Model
}

// OfModel gives the start at which a model has ended.
func OfModel(m *model.Model) *Start {
	s := &Start{Model: m, prototypes: m.Prototypes(), classes: dataset.Pick(m.Classes, m.PrototypeClasses)}
	if m.HasMatrix() {
		s.omega = m.RawOmega()
	}
	if m.Config.Metric() == graph.Diagonal {
		s.relevances = dense.Clone(m.Arrays[graph.Relevances])
		for j, scale := range m.Scaling.Scale {
			s.relevances.Data[j] *= scale * scale
		}
	}
	return s
}

// OfArrays copies and checks the parts, of which any may be nil.
func OfArrays(prototypes mat.Matrix, classes []string, omega mat.Matrix, relevances []float64) (*Start, error) {
	s := &Start{prototypes: copyOf(prototypes), classes: slices.Clone(classes), omega: copyOf(omega)}
	if len(relevances) > 0 {
		s.relevances = dense.Of(slices.Clone(relevances), len(relevances))
	}
	switch {
	case s.prototypes.Rows+s.omega.Rows+s.relevances.Rows == 0:
		return nil, errors.New("the start is empty: give it a model, prototypes or a metric")
	case len(classes) != s.prototypes.Rows || slices.Contains(classes, ""):
		return nil, fmt.Errorf("the start needs a class for each of its %s", phrase.Count(s.prototypes.Rows, "prototype"))
	case !source.Finite(s.prototypes.Data...) || !source.Finite(s.omega.Data...) || !source.Finite(relevances...):
		return nil, errors.New("the start has a value that is missing or not finite")
	case len(relevances) > 0 && (floats.Min(relevances) < 0 || s.omega.Rows > 0):
		return nil, errors.New("the start's relevances can't be negative, nor stand beside an Ω")
	}
	return s, nil
}

func copyOf(m mat.Matrix) dense.Matrix {
	if d, isDense := m.(*mat.Dense); m == nil || isDense && d == nil {
		return dense.Matrix{}
	}
	rows, cols := m.Dims()
	if rows*cols == 0 {
		return dense.Matrix{}
	}
	return dense.Of(mat.DenseCopyOf(m).RawMatrix().Data, cols)
}

// Align gives training data in the columns of the start's model, if it has one.
func (s *Start) Align(d *dataset.Dataset) (*dataset.Dataset, error) {
	if s == nil || s.Model == nil {
		return d, nil
	}
	return s.Model.Align(d)
}

// Positive gives the class that is named as the positive one, or else that of the start's model.
func (s *Start) Positive(named string) string {
	if s == nil || s.Model == nil || s.Model.NoPositive {
		return named
	}
	return cmp.Or(named, s.Model.Classes[s.Model.Positive])
}

// ServesFolds reports whether inner folds of some rows may begin from the start. Where it may have learnt from those
// rows, they would find it surer than it is. The text says which, and why.
func (s *Start) ServesFolds(threads parallel.Threads, x dataset.Rows, rows []int) (serves bool, why usage.Text) {
	const afresh = ", so the inner folds behind the probabilities and verdicts begin from the usual start instead"
	if s.Model == nil || len(s.Model.Seen.Bits) == 0 {
		return false, usage.Textf("the start may have seen these samples" + afresh)
	}
	if seen := s.Model.Seen.Among(threads, x, rows); seen > 0 {
		return false, usage.Textf("the start was trained on about %d of these samples"+afresh, seen)
	}
	return true, usage.Textf("these samples look new to the start, so the inner folds begin from it too: if it has " +
		"seen them in another form, or their replicates, the probabilities and verdicts will be too sure")
}

// Shortfalls says what a start, which may be nil, lacks of the model that was trained.
func (s *Start) Shortfalls() []usage.Text {
	if s == nil || s.Model == nil || s.Model.Cut == nil || s.Model.Cut.Rank <= s.omega.Rows {
		return nil
	}
	return []usage.Text{usage.Textf("the start is cut down, so training goes on with %d of its Ω's %d rows: "+
		"a model that was saved with {keep-metric} has all", s.omega.Rows, s.Model.Cut.Rank)}
}
