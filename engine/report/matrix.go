package report

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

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

// bin is the columns from one up to, and without, another.
type bin struct{ from, to int }

func (b bin) size() int { return b.to - b.from }

// offDiagonal draws Λ between columns, or between bins of them.
func (v *modelView) offDiagonal() figure.Figure {
	const mostBins = 100
	f := figure.Figure{
		Name: "off-diagonal", Title: "Off-diagonal of Λ", Width: figure.Narrow, Height: 190,
		Caption: "How pairs of standardised features act together: " +
			"red ones add up, and blue ones count by their difference." + v.features.selection(),
		X: v.features.axis(), Y: v.features.axis(),
	}
	var bins []bin
	var edges figure.Numbers
	if v.features.alongLine() {
		bounds := figure.Bins(v.Columns.Count, mostBins)
		for b, end := range bounds[1:] {
			bins = append(bins, bin{bounds[b], end})
		}
		edges = v.features.edges(bounds)
		if v.Columns.Count > mostBins {
			f.Caption += fmt.Sprintf(" A cell is the mean over two of %d bins of features.", mostBins)
		}
	} else {
		for _, j := range v.features.shown {
			bins = append(bins, bin{j, j + 1})
		}
		edges = figure.Steps(-0.5, len(bins)+1)
		switch {
		case len(bins) > 20:
			f.Width, f.Height = figure.Wide, 450
		case len(bins) > 12:
			f.Height = 235
		default:
			f.Height = 220
		}
	}
	f.Grid = figure.NewGrid(edges, edges, v.blockMeans(bins), true, "Entry of Λ")
	return f
}

// blockMeans gives the mean of Λ between each two bins, without its diagonal. Λ is never formed: a
// block's sum is the product of Ω's sums over the two bins.
func (v *modelView) blockMeans(bins []bin) []figure.Numbers {
	omega := v.StandardOmega()
	sums, diagonal := make([][]float64, len(bins)), make([]float64, len(bins))
	for g, b := range bins {
		for i := range omega.Rows {
			part := omega.Row(i)[b.from:b.to]
			sums[g] = append(sums[g], floats.Sum(part))
			diagonal[g] += floats.Dot(part, part)
		}
	}
	means := make([]figure.Numbers, len(bins))
	for g, b := range bins {
		for h, other := range bins {
			sum, pairs := floats.Dot(sums[g], sums[h]), b.size()*other.size()
			if g == h {
				sum -= diagonal[g]
				pairs -= b.size()
			}
			if pairs == 0 {
				sum = math.NaN()
			}
			means[g] = append(means[g], sum/float64(pairs))
		}
	}
	return means
}
