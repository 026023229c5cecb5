// Package model is a trained classifier as plain data, with a check that its parts fit each other.
package model

import (
	"errors"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/seen"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// Model is a trained classifier. engine.Model documents the fields that users see.
//
// A sample goes from the Input columns through the Steps to the Columns. The Geometry admits it, and it
// is then in the prototypes' units. The Scaling takes both to where the Distance compares them.
type Model struct {
	Config         settings.Config
	Seed           uint64
	Cost           float64
	Classes        []string
	Counts         []int
	Positive       int
	NoPositive     bool
	LabelName      string
	Input, Columns prep.Columns
	Steps          []prep.Step
	Units          dataset.Units
	// Order is that of the Input's axis in the training data, and Gaps are where those lacked a run of points.
	Order dataset.Order
	Gaps  []dataset.Span
	// Seen lets the model tell that it is given its training rows.
	Seen seen.Sketch
	// History and Stopped say how its training went.
	History []CurvePoint
	Stopped string
	// Distance is that of the Config, or the one that stood in for it.
	Distance                   *graph.Distance
	PrototypeClasses, MatrixOf []int

	// Arrays holds by name what the Prediction and any verdicts declare. A model with Ω has any whitening in that.
	Arrays  map[string]dense.Matrix
	Scaling space.Scaling

	// Deviations and Importance are by column, in a model that WeighsFeatures.
	Deviations, Importance []float64
	// Bands are there if rows were held out in training.
	Bands []Band

	// Cut is set if Ω is only the Subspace of the trained Ω, or of a whitening.
	Cut *Cut
	// KeepMetric says that the user wants the metric whole, although it may hold the training rows.
	KeepMetric bool
	// Unscreened marks a model from a file that was written before models were cut down.
	Unscreened bool
	// Placed makes the Prediction so, although the model has no verdicts. It is for an inner fold, and is not saved.
	Placed bool
}

// CurvePoint is engine.CurvePoint, which documents the fields.
type CurvePoint struct {
	Epoch                       int
	Cost, TrainError, TestError float64
}

// Structure gives the model as package graph knows it.
func (m *Model) Structure() graph.Model {
	s := graph.Model{
		Cost: m.Config.Cost(), Metric: m.Config.Metric(), Distance: m.Distance, Order: m.Config.Order(),
		Features: m.Columns.Count, Classes: m.PrototypeClasses, MatrixOf: m.MatrixOf,
		LearnVariances: m.Config.LearnsVariances(), Costed: m.Config.CostMatrix != "", Float64: true,
	}
	if m.Cut != nil && s.Metric == graph.Plain {
		s.Metric = graph.GlobalMatrix
	}
	if s.Metric.HasMatrix() {
		s.Rank = m.Omega().Rows / s.Matrices()
	}
	return s
}

// Prediction gives the graph that the model predicts by.
func (m *Model) Prediction() graph.Prediction {
	_, calibrated := m.Arrays[graph.Temperature]
	return graph.Prediction{
		Model: m.Structure(), ClassCount: len(m.Classes), Positive: m.Positive,
		Calibrated: calibrated, Placed: m.Placed || m.HasVerdicts(),
	}
}

// Geometry gives what the model's samples must be.
func (m *Model) Geometry() space.Geometry {
	return space.GeometryOf(m.Structure(), m.Scaling.Scale != nil)
}

// Prototypes has a row for each entry of PrototypeClasses.
func (m *Model) Prototypes() dense.Matrix { return m.Arrays[graph.Prototypes] }

// Omega has no rows unless the model HasMatrix or is Cut. Local matrices are stacked.
func (m *Model) Omega() dense.Matrix { return m.Arrays[graph.Omega] }

// RawOmega gives a copy of Ω as it acts on the prototypes' units.
func (m *Model) RawOmega() dense.Matrix {
	omega := dense.Clone(m.Omega())
	for i := 0; i < omega.Rows && m.Scaling.Scale != nil; i++ {
		floats.Mul(omega.Row(i), m.Scaling.Scale)
	}
	return omega
}

// Values gives an array row by row, or nil if the model has none of that name.
func (m *Model) Values(name string) []float64 { return dense.Values(m.Arrays[name]) }

// Number gives an array of one entry, or 0 if the model has none of that name.
func (m *Model) Number(name string) float64 {
	if values := m.Values(name); len(values) > 0 {
		return values[0]
	}
	return 0
}

// FeatureName gives one of the columns by its name, its place on the axis, or its number from 1.
func FeatureName(c prep.Columns, j int) string {
	switch {
	case c.Names != nil:
		return c.Names[j]
	case c.Axis != nil:
		return strconv.FormatFloat(c.Axis[j], 'g', 7, 64)
	}
	return strconv.Itoa(j + 1)
}

// HasMatrix reports whether the model has learnt one Ω or more.
func (m *Model) HasMatrix() bool { return m.Config.Metric().HasMatrix() }

// LearnsMetric reports whether the model has relevances or a matrix.
func (m *Model) LearnsMetric() bool { return m.Config.Metric() != graph.Plain }

// WeighsFeatures reports whether the model has learnt a linear map of the features, whose weights only
// compare beside the features' deviations.
func (m *Model) WeighsFeatures() bool { return m.LearnsMetric() && m.Distance.Domain == graph.Real }

// Handle is embedded in engine.Model. It lets the packages under engine reach the Model behind that,
// and gives users nothing.
type Handle struct{ model *Model }

// NewHandle gives a handle on m.
func NewHandle(m *Model) Handle { return Handle{m} }

func (h *Handle) held() *Model { return h.model }

// Behind gives the Model behind an engine.Model. It refuses a nil or an empty one.
func Behind[T any, P interface {
	*T
	held() *Model
}](face P) (*Model, error) {
	if face == nil || face.held() == nil {
		return nil, errors.New("the model is nil or empty: train one with Fit, or Load one")
	}
	return face.held(), nil
}
