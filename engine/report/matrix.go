package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/internal/explain"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
)

func (v *modelView) matrixSection() Section {
	s, pairs := Section{Title: "The learnt matrix"}, v.offDiagonal()
	untrained := prose.Untrained(v.Config)
	if untrained {
		s.Title, s.Text = "The matrix", "The matrix Λ weighs the features in the distance. This one was not trained."
	}
	switch {
	case len(v.Eigenvalues()) == 1:
		s.Figures = append(s.Figures, v.directionFigure())
	case untrained:
		s.Text += " Its eigenvalues would show the preprocessing rather than the classes, and are left out."
	default:
		eigenvalues := v.eigenvalueFigure()
		if pairs.Width == figure.Narrow {
			eigenvalues.Height = pairs.Height
		}
		s.Figures = append(s.Figures, eigenvalues)
	}
	s.Figures = append(s.Figures, pairs)
	return s
}

// directionFigure draws the only row of Ω, turned towards a prototype of the Positive class.
func (v *modelView) directionFigure() figure.Figure {
	weights, towards := v.StandardOmega().Row(0), slices.Index(v.PrototypeClasses, v.Positive)
	if floats.Dot(weights, v.standardised(v.differences[towards])) < 0 {
		floats.Scale(-1, weights)
	}
	axis := figure.Axis{Title: "Weight", Zero: true}
	f := v.features.profiles("direction", axis, figure.Series{Style: figure.Nth(0), Y: weights})
	f.Title = "The model's direction"
	f.Caption = "The model looks along one direction, a weighted sum of the standardised features. " +
		"Where a weight is positive, a higher value moves a sample to the side of " + v.names[towards] +
		". The relevances are these weights squared." + v.afterSteps() + v.features.selection()
	return f
}

func (v *modelView) eigenvalueFigure() figure.Figure {
	const mostEigenvalues = 20
	all := v.Eigenvalues()
	shown := all[:min(len(all), mostEigenvalues)]
	places := max(len(shown), min(v.Columns.Count, 5))
	f := figure.Figure{
		Name: "eigenvalues", Title: "Eigenvalues of Λ", Width: figure.Narrow, Height: 220,
		Caption: "They sum to 1. A few large ones mean that the model weighs a few directions.",
		X:       figure.Axis{Title: "Eigenvalue number", Whole: true, Range: []float64{0.4, float64(places) + 0.6}},
		Y:       figure.Axis{Title: "Eigenvalue"},
		Series: []figure.Series{
			{Kind: figure.Bars, Style: figure.Nth(0), Size: 0.76, X: figure.Steps(1, len(shown)), Y: shown},
		},
	}
	if len(all) > 2 {
		f.Caption += " The first two hold " + percent(all[0]+all[1]) + "."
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
