package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/explain"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

func (v *modelView) matrixFigures() []figure.Figure {
	eigenvalues := v.eigenvalueFigure()
	if v.Columns.Count < 2 {
		return []figure.Figure{eigenvalues}
	}
	pairs := v.offDiagonal()
	if pairs.Width == figure.Narrow {
		eigenvalues.Height = pairs.Height
	}
	return []figure.Figure{eigenvalues, pairs}
}

func (v *modelView) eigenvalueFigure() figure.Figure {
	const mostEigenvalues = 20
	all := v.Eigenvalues()
	shown := all[:min(len(all), mostEigenvalues)]
	places := max(len(shown), min(v.Columns.Count, 5))
	f := figure.Figure{
		Name: "eigenvalues", Title: "Eigenvalues of Λ", Width: figure.Narrow, Height: 220,
		Caption: "They sum to 1, and the first two hold " + percent(floats.Sum(all[:min(len(all), 2)])) + " of that. " +
			"A few large ones mean that the classes part in a few directions.",
		X: figure.Axis{Title: "Eigenvalue number", Whole: true, Range: []float64{0.4, float64(places) + 0.6}},
		Y: figure.Axis{Title: "Eigenvalue"},
		Series: []figure.Series{
			{Kind: figure.Bars, Style: figure.Nth(0), Size: 0.76, X: figure.Steps(1, len(shown)), Y: shown},
		},
	}
	if len(shown) < len(all) {
		f.Caption += fmt.Sprintf(" These are the first %d of %d.", len(shown), len(all))
	}
	return f
}

// offDiagonal draws Λ between columns, or between bins of them.
func (v *modelView) offDiagonal() figure.Figure {
	pairs, features := explain.Pairs(v.behind), v.features
	count := len(pairs.Bins)
	var firsts []int
	cells := make([]figure.Numbers, count)
	for g, bin := range pairs.Bins {
		firsts = append(firsts, bin[0])
		cells[g] = slices.Clone(pairs.Means.Row(g))
		if bin[1]-bin[0] == 1 {
			cells[g][g] = math.NaN()
		}
	}
	features.shown = firsts
	f := figure.Figure{
		Name: "off-diagonal", Title: "Off-diagonal of Λ", Width: figure.Narrow, Height: 190,
		Caption: "How pairs of standardised features act together: " +
			"red ones add up, and blue ones count by their difference." + features.selection(),
		X: features.axis(), Y: features.axis(),
	}
	edges := figure.Steps(-0.5, count+1)
	switch {
	case features.alongLine():
		edges = features.edges(append(firsts, v.Columns.Count))
		if v.Columns.Count > count {
			f.Caption += fmt.Sprintf(" A cell is the mean over two of %d bins of features.", count)
		}
	case count > 20:
		f.Width, f.Height = figure.Wide, 450
	case count > 12:
		f.Height = 235
	default:
		f.Height = 220
	}
	f.Grid = figure.NewGrid(edges, edges, cells, true, "Entry of Λ")
	return f
}
