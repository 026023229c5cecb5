// Package modelfile writes and reads models, in the format that docs/model-file.md describes. Every
// version must stay readable.
package modelfile

import (
	"fmt"
	"math"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/seen"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

const (
	format      = "lvqgpu model"
	version     = 3
	headerEntry = "model.json"
	arraySuffix = ".f64"
)

type header struct {
	Format           string          `json:"format"`
	Version          int             `json:"version"`
	Config           settings.Config `json:"settings"`
	Seed             uint64          `json:"seed"`
	Cost             *float64        `json:"cost"`
	Classes          []string        `json:"classes"`
	Counts           []int           `json:"counts"`
	Positive         int             `json:"positive"`
	NoPositive       bool            `json:"no_positive,omitempty"`
	LabelName        string          `json:"label_name,omitempty"`
	Input            columns         `json:"input"`
	Steps            []step          `json:"steps"`
	Distance         string          `json:"distance"`
	Floor            float64         `json:"floor,omitempty"`
	PrototypeClasses []int           `json:"prototype_classes"`
	MatrixOf         []int           `json:"matrix_of,omitempty"`
	Rest             float64         `json:"whitening_rest,omitempty"`
	Variance         float64         `json:"variance,omitempty"`
	Dimension        float64         `json:"dimension,omitempty"`
	KeepMetric       bool            `json:"keep_metric,omitempty"`
	Cut              *cut            `json:"cut,omitempty"`
	Units            dataset.Units   `json:"units,omitzero"`
	Bands            []model.Band    `json:"bands,omitempty"`
	Seen             seen.Sketch     `json:"seen,omitzero"`
	History          []point         `json:"history,omitempty"`
	Stopped          string          `json:"stopped,omitempty"`
}

type point struct {
	Epoch      int      `json:"epoch"`
	Cost       *float64 `json:"cost"`
	TrainError *float64 `json:"train_error"`
}

// orNull and orNaN carry a number through JSON, which has only finite ones.
func orNull(v float64) *float64 {
	if !source.Finite(v) {
		return nil
	}
	return &v
}

func orNaN(v *float64) float64 {
	if v == nil {
		return math.NaN()
	}
	return *v
}

type cut struct {
	Rank int            `json:"rank,omitempty"`
	Bins []dataset.Span `json:"bins,omitempty"`
}

type columns struct {
	Count int            `json:"count"`
	Names []string       `json:"names,omitempty"`
	Axis  []float64      `json:"axis,omitempty"`
	Order dataset.Order  `json:"order,omitzero"`
	Gaps  []dataset.Span `json:"gaps,omitempty"`
}

type step struct {
	Name string    `json:"name"`
	Args []float64 `json:"args,omitempty"`
}

// entry is an array of the file, and its place in a model. The file holds no shapes.
type entry struct {
	name string
	// get gives a matrix without rows if the model lacks the array.
	get func() dense.Matrix
	// set reports whether the values fill whole rows.
	set func(values []float64) bool
}

// entries lists a model's arrays in the file's order.
func entries(m *model.Model) []entry {
	features := func() int { return m.Columns.Count }
	one := func() int { return 1 }
	whitened := func() int {
		if basis := m.Scaling.Whitening.Basis; basis.Rows > 0 {
			return basis.Rows
		}
		return m.Columns.Count
	}
	bins := func() int { return model.Bins(m.Columns.Count) }
	directions := func() int { return max(m.Arrays[graph.Outline].Rows, 1) }
	list := []entry{
		declared("prototypes", m, graph.Prototypes, features),
		declared("omega", m, graph.Omega, features),
		matrix("whitening_basis", &m.Scaling.Whitening.Basis, features),
		matrix("whitening_map", &m.Scaling.Whitening.Map, whitened),
		vector("mean", &m.Scaling.Mean),
		vector("scale", &m.Scaling.Scale),
		vector("limit", &m.Scaling.Limit),
		declared("lambda", m, graph.Relevances, features),
		declared("log_priors", m, graph.LogPriors, one),
		declared("log_variances", m, graph.LogVariances, one),
		declared("offsets", m, graph.Offsets, one),
		declared("temperature", m, graph.Temperature, one),
		declared("doubt", m, graph.Doubt, one),
		declared("centre", m, graph.Centre, bins),
		declared("outline", m, graph.Outline, bins),
		declared("precision", m, graph.Precision, directions),
		declared("usual", m, graph.Usual, one),
		declared("unusual", m, graph.Unusual, one),
		declared("farthest", m, graph.Farthest, one),
		declared("percentiles", m, graph.Percentiles, one),
		vector("deviations", &m.Deviations),
		vector("importance", &m.Importance),
	}
	if c := m.Cut; c != nil && c.Pairs.Bins != nil {
		list = append(list,
			vector("relevances", &c.Relevances),
			vector("eigenvalues", &c.Eigenvalues),
			matrix("pairs", &c.Pairs.Means, func() int { return max(len(c.Pairs.Bins), 1) }),
		)
	}
	return list
}

// stepEntries lists what a model's steps have fitted. They follow the other entries.
func stepEntries(m *model.Model) (list []entry) {
	for i := range m.Steps {
		list = append(list, vector(fmt.Sprint("step", i), &m.Steps[i].Fitted))
	}
	return list
}

// declared is the entry for one of the arrays that package graph names.
func declared(name string, m *model.Model, array string, cols func() int) entry {
	get := func() dense.Matrix { return m.Arrays[array] }
	return entry{name, get, func(values []float64) bool {
		m.Arrays[array] = dense.Of(values, cols())
		return len(values)%cols() == 0
	}}
}

func matrix(name string, place *dense.Matrix, cols func() int) entry {
	get := func() dense.Matrix { return *place }
	return entry{name, get, func(values []float64) bool {
		*place = dense.Of(values, cols())
		return len(values)%cols() == 0
	}}
}

func vector(name string, place *[]float64) entry {
	get := func() dense.Matrix { return dense.Of(*place, max(len(*place), 1)) }
	return entry{name, get, func(values []float64) bool {
		*place = values
		return true
	}}
}
