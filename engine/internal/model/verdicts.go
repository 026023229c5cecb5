package model

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// mostBins is part of the model file's format. A coarse outline finds as many strangers as a fine one, costs
// less, and holds less of the training rows.
const mostBins = 256

// BinWidth counts the neighbours, among so many columns, that the verdicts add up. The last bin may have fewer.
func BinWidth(columns int) int { return (columns + mostBins - 1) / mostBins }

// Bins counts those bins.
func Bins(columns int) int { return (columns + BinWidth(columns) - 1) / BinWidth(columns) }

// VerdictsOf gives the graph that reads some arrays.
func VerdictsOf(arrays map[string]dense.Matrix) graph.Verdicts {
	return graph.Verdicts{Bins: arrays[graph.Outline].Cols, Directions: arrays[graph.Outline].Rows}
}

// HasVerdicts reports whether the model has the arrays of graph.Verdicts.
func (m *Model) HasVerdicts() bool { return m.Arrays[graph.Outline].Rows > 0 }

// declared lists the arrays that the model must have.
func (m *Model) declared() []graph.Array {
	if !m.HasVerdicts() {
		return m.Prediction().Arrays()
	}
	return slices.Concat(m.Prediction().Arrays(), VerdictsOf(m.Arrays).Arrays())
}

// limitsFit reports whether the verdicts divide by nothing but positive differences.
func (m *Model) limitsFit() bool {
	usual, percentiles := m.Values(graph.Usual), m.Values(graph.Percentiles)
	for sign, unusual := range m.Values(graph.Unusual) {
		if unusual <= usual[sign] {
			return false
		}
	}
	for i := 1; i < len(percentiles); i++ {
		if percentiles[i] <= percentiles[i-1] {
			return false
		}
	}
	return true
}
