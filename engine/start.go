package engine

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine/internal/given"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
)

// Start is where training begins: at a Model, or at any of the other parts. It fills in the settings that follow
// from it. Its numbers are in the units of the samples after their steps, and before zscore.
type Start struct {
	// Model also gives its steps, and the settings of its distance and cost that a Config leaves open.
	Model *Model
	// Prototypes has a row for each entry of Classes. A class that has none starts as usual.
	Prototypes mat.Matrix
	Classes    []string
	// Omega gives the distance ‖Ω(x - w)‖², up to a factor. Local matrices are stacked in the order of the Prototypes,
	// unless Config.Rank says that Omega is one matrix for all of them.
	Omega mat.Matrix
	// Relevances gives GRLVQ the distance Σ λ(x - w)², up to a factor.
	Relevances []float64
}

func (s *Start) checked() (*given.Start, error) {
	switch {
	case s == nil:
		return nil, nil
	case s.Model == nil:
		return given.OfArrays(s.Prototypes, s.Classes, s.Omega, s.Relevances)
	case s.Prototypes != nil || s.Classes != nil || s.Omega != nil || s.Relevances != nil:
		return nil, errors.New("a start is a model, or prototypes and a metric, but not both")
	}
	behind, err := model.Behind(s.Model)
	if err != nil {
		return nil, err
	}
	return given.OfModel(behind), nil
}
