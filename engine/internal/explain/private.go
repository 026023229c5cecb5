package explain

import (
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// CutDown gives a model that NeedsCut without its whole metric, but with what people read of that. It gives
// any other as it is.
func CutDown(m *model.Model) *model.Model {
	switch {
	case !m.NeedsCut():
		return m
	case !m.HasMatrix():
		return m.CutDown(model.Cut{})
	}
	return m.CutDown(model.Cut{
		Rank: m.Omega().Rows, Relevances: Relevances(m), Eigenvalues: Eigenvalues(m), Pairs: Pairs(m),
	})
}

// ToPassOn gives a model as it may be saved or exported. That differs only for an Unscreened one.
func ToPassOn(m *model.Model) (*model.Model, error) {
	if !m.Unscreened {
		return m, nil
	}
	if m.Guarded() && m.SpansRows() && !m.Structure().SharesRemainder() && (m.HasMatrix() || m.Scaling.Whitens()) {
		return nil, usage.Errorf("this older model's metric holds much of its training rows, and its " +
			"classes depend on all of that: train it again, or pass the rows on with {keep-metric}")
	}
	return CutDown(m), nil
}
