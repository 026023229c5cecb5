package engine

import (
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
)

// Model is a trained classifier. Fit and Load make one, and its fields are for reading only.
//
// A sample goes from the Input columns through the Steps to the Columns, in whose units the Prototypes
// are. Both are then standardised to z = (x - Mean)∘Scale.
type Model struct {
	// Config, Seed and Cost say how it was trained. Cost is NaN for LVQ1, and for one class.
	Config Config
	Seed   uint64
	Cost   float64
	// History and Stopped are its run's Curve and Stopped. Files before version 3 lack them, and none has a TestError.
	History []CurvePoint
	Stopped string
	// Choice is set where the model auto chose the Config. It is not saved.
	Choice *Choice
	// Classes are the class names, Counts their training samples, and Positive the positive one.
	Classes  []string
	Counts   []int
	Positive int
	// NoPositive says that nothing singles out a class. Positive is then only the class that a bias favours.
	NoPositive bool
	// LabelName is the column that the labels came from, if it had a name.
	LabelName      string
	Input, Columns prep.Columns
	Steps          []prep.Step
	// Units are those of the training data, as far as they were known.
	Units data.Units
	// Distance is that of the Config, or the one that it stood for, such as generalized-kl.
	Distance string
	// Normalised says that the distance ignores a sample's size. Samples and Prototypes are then scaled:
	// to a sum of 1 for a divergence, and else to a length of 1.
	Normalised bool

	// Prototypes has a row for each entry of PrototypeClasses.
	Prototypes       Matrix
	PrototypeClasses []int
	// Mean is nil where the distance depends on the origin, and Scale is nil without zscore.
	Mean, Scale []float64
	// Omega acts on z, any whitening included. Local matrices are stacked, and MatrixOf gives each
	// prototype's. It has no rows if the model has no matrix.
	Omega    Matrix
	MatrixOf []int
	// Cut says that the model keeps only that part of its Ω, or its whitening, which lies along the prototypes'
	// differences, since the whole would hold the training rows. Relevances, Eigenvalues and Importance are still
	// those of the whole.
	Cut bool
	// Lambda is GRLVQ's weight for each column.
	Lambda []float64
	// Variance is RSLVQ's σ².
	Variance float64

	// Deviations are the columns' standard deviations over the training rows, and Importance is
	// ‖cov(z_j, Ωz)‖² over those rows, for z of deviation 1, scaled to sum to 1. A model with Omega or
	// Lambda has them, unless its distance is a divergence.
	Deviations, Importance []float64
	// Bands are where the classes differ, the best first. There are none if no rows were held out in training.
	Bands []Band

	handle
	predictor func() (*predict.Predictor, error)
}

// Band is a stretch of a spectrum, or one feature of a table, with the evidence that it tells the classes apart.
type Band = model.Band

type handle = model.Handle

func newModel(m *model.Model) *Model {
	face := &Model{
		Config: Config(m.Config), Seed: m.Seed, Cost: m.Cost, History: newCurve(m.History), Stopped: m.Stopped,
		Classes: m.Classes, Counts: m.Counts, Positive: m.Positive, NoPositive: m.NoPositive,
		LabelName: m.LabelName, Input: m.Input, Columns: m.Columns, Steps: m.Steps,
		Distance: m.Distance.Name, Normalised: m.Geometry().Normalised,
		Prototypes: plain(m.Prototypes()), PrototypeClasses: m.PrototypeClasses,
		Mean: m.Scaling.Mean, Scale: m.Scaling.Scale,
		MatrixOf: m.MatrixOf, Cut: m.Cut != nil,
		Lambda: m.Values(graph.Relevances), Variance: m.Number(graph.Variance),
		Deviations: m.Deviations, Importance: m.Importance, Bands: m.Bands, Units: m.Units,
		handle: model.NewHandle(m), predictor: predict.Lazily(m),
	}
	if m.HasMatrix() {
		face.Omega = plain(m.Omega())
	}
	return face
}

// read gives what a function reads of the model, or the zero value for a nil or empty one.
func read[T any](m *Model, reading func(*model.Model) T) (value T) {
	if behind, err := model.Behind(m); err == nil {
		value = reading(behind)
	}
	return value
}

// Rank gives the rows of each matrix in Omega, or 0 if the model has none.
func (m *Model) Rank() int { return read(m, (*model.Model).Rank) }

// TrainedRank is the Rank that the model had before it was Cut.
func (m *Model) TrainedRank() int { return read(m, (*model.Model).TrainedRank) }

// HoldsRows reports whether the model has enough combinations of its training rows to give much of them away.
func (m *Model) HoldsRows() bool { return read(m, (*model.Model).SpansRows) }

// PositiveName gives the positive class, or "" if there is none.
func (m *Model) PositiveName() string {
	if m.NoPositive {
		return ""
	}
	return m.Classes[m.Positive]
}

// Describe says in a line what the model is.
func (m *Model) Describe() string { return read(m, (*model.Model).Describe) }

// FeatureName gives one of the Columns by its name, its place on the axis, or its number from 1.
func (m *Model) FeatureName(j int) string { return model.FeatureName(m.Columns, j) }

// HasVerdicts reports whether the model tells typical samples from others. It needs held-out rows for that.
func (m *Model) HasVerdicts() bool { return read(m, (*model.Model).HasVerdicts) }

// ReadOptions adds to o what helps to find the model's columns in a file.
func (m *Model) ReadOptions(o data.Options) data.Options {
	o.Features, o.Axis, o.Count = m.Input.Names, m.Input.Axis, m.Input.Count
	o.LabelName, o.Units = m.LabelName, m.Units
	return o
}

// ClassOf gives the number of each label's class, and -1 where the model doesn't know it.
func (m *Model) ClassOf(labels []string) []int {
	fromOne := make(map[string]int, len(m.Classes))
	for class, name := range m.Classes {
		fromOne[name] = class + 1
	}
	classes := make([]int, len(labels))
	for i, label := range labels {
		classes[i] = fromOne[label] - 1
	}
	return classes
}
