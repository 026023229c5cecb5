package engine

import (
	"slices"
	"sync"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/space"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// Matrix is a float64 matrix whose Row method gives a row.
type Matrix = dense.Matrix

// Model is a trained classifier. Its fields are for reading only.
//
// A sample goes from the Input columns through the Steps to the Columns, in whose units the Prototypes
// are. For a Euclidean distance both are then standardised to z = (x - Mean)∘Scale.
type Model struct {
	// Config, Seed and Cost say how it was trained. Cost is NaN for LVQ1.
	Config Config
	Seed   uint64
	Cost   float64
	// Classes are the class names, Counts their training samples, and Positive the positive one.
	Classes  []string
	Counts   []int
	Positive int
	// LabelName is the column that the labels came from, if it had a name.
	LabelName      string
	Input, Columns prep.Columns
	Steps          []prep.Step
	// Distance is that of the Config, or the one that it stood for: kl or generalized-kl.
	Distance string

	// Prototypes has a row for each entry of PrototypeClasses.
	Prototypes       Matrix
	PrototypeClasses []int
	// Mean is nil for a divergence, and Scale is nil without zscore.
	Mean, Scale []float64
	// Omega acts on z, any whitening included. Local matrices are stacked, and MatrixOf gives each
	// prototype's. It has no rows if the model has no matrix.
	Omega    Matrix
	MatrixOf []int
	// Whitening acts on z in a whitened model without a matrix. Otherwise its Map has no rows.
	Whitening space.Whitening
	// Lambda is GRLVQ's weight for each column.
	Lambda []float64
	// Variance, LogPriors, LogVariances (ln σ_j²/σ², if learnt) and Dimension are RSLVQ's.
	Variance, Dimension     float64
	LogPriors, LogVariances []float64

	// Deviations are the columns' standard deviations over the training rows.
	Deviations []float64
	// Importance is ‖cov(z_j, Ωz)‖² over the training rows, for standardised z, scaled to sum to 1. A
	// Euclidean model with a matrix or with Lambda has it.
	Importance []float64

	prepare   sync.Once
	predictor *predictor
	broken    error
}

// structure gives the graph that predicts.
func (m *Model) structure() graph.Model {
	family := m.Config.family()
	s := graph.Model{
		Cost: family.cost, Metric: family.metric, Distance: graph.Distance(m.Distance), Order: m.Config.Alpha + m.Config.Gamma,
		Features: m.Columns.Count, Classes: m.PrototypeClasses, MatrixOf: m.MatrixOf,
		LearnVariances: m.LogVariances != nil, Float64: true,
	}
	if n := s.Matrices(); n > 0 {
		s.Rank = m.Omega.Rows / n
	}
	return s
}

// Rank gives the rows of each matrix, or 0 if the model has none.
func (m *Model) Rank() int { return m.structure().Rank }

// ReadOptions adds to o what helps to find the model's columns in a file.
func (m *Model) ReadOptions(o data.Options) data.Options {
	o.Features, o.Axis, o.Count, o.LabelName = m.Input.Names, m.Input.Axis, m.Input.Count, m.LabelName
	return o
}

// ClassOf gives the number of each label's class, and -1 where the model doesn't know it.
func (m *Model) ClassOf(labels []string) []int {
	classes := make([]int, len(labels))
	for i, label := range labels {
		classes[i] = slices.Index(m.Classes, label)
	}
	return classes
}
