package scores

import (
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// ROCFigures takes some words on how the curves came about, and whether a single one has a band.
func (t Tests) ROCFigures(curves []metrics.ClassROC, how string, banded bool) []figure.Figure {
	if len(curves) == 0 {
		return nil
	}
	how += " A symbol marks the classifier without a bias."
	f := ROCFigure("roc", "ROC")
	if len(curves) == 1 {
		f.Caption = "The class " + t.Names[curves[0].Class] + " against the rest." + how
		f.Y.Title += " of " + t.Short[curves[0].Class]
		AddROC(&f, figure.Series{Style: figure.Nth(0)}, curves[0].Points, banded)
		if banded {
			f.Caption += " The band is one standard deviation of the true positive rate."
		}
		if len(t.Names) > 2 {
			f.Caption += " Of so many classes only the positive one has a curve."
		}
	} else {
		f.Caption = "Each class against the rest." + how
		byClass := func(a, b metrics.ClassROC) int { return a.Class - b.Class }
		for _, curve := range slices.SortedFunc(slices.Values(curves), byClass) {
			c := curve.Class
			AddROC(&f, figure.Series{Name: t.Short[c], Class: t.Names[c], Style: figure.Nth(c)}, curve.Points, false)
		}
		FitROCs(&f)
	}
	f.Caption += t.Whose
	return []figure.Figure{f}
}

// ROCFigure gives the axes of a ROC, and the line of chance.
func ROCFigure(name, title string) figure.Figure {
	return unitSquare(name, title, "False positive rate", "True positive rate")
}

// unitSquare gives axes of two shares, and their diagonal.
func unitSquare(name, title, x, y string) figure.Figure {
	return figure.Figure{
		Name: name, Title: title, Width: figure.Narrow, Height: 245,
		X: figure.Axis{Title: x, Range: []float64{-0.02, 1.02}},
		Y: figure.Axis{Title: y, Range: []float64{-0.02, 1.02}},
		Series: []figure.Series{{
			Kind: figure.Line, Style: figure.Style{Colour: figure.Grey, Dashes: []float64{3, 2}}, Size: 0.5,
			X: figure.Numbers{0, 1}, Y: figure.Numbers{0, 1},
		}},
	}
}

// FitROCs makes room for the legend of several curves, and enlarges the corner if all stand in it.
func FitROCs(f *figure.Figure) {
	const corner = 0.3
	crowded := true
	for _, s := range f.Series {
		if s.Kind == figure.Points && s.X != nil {
			crowded = crowded && s.X[0] < 0.7*corner && s.Y[0] > 1-0.7*corner
		}
	}
	f.Height += f.LegendHeight() - 10
	if crowded {
		f.X.Range, f.Y.Range = []float64{-0.02 * corner, corner}, []float64{1 - corner, 1 + 0.02*corner}
		f.Caption += " Only the upper left corner is shown."
	}
}

// AddROC draws a curve with the Name, Class and Style of a series, and a symbol where its bias is 0.
func AddROC(f *figure.Figure, like figure.Series, points []metrics.AveragePoint, banded bool) {
	line := like
	line.Kind, line.Size, line.InLegend = figure.Line, 1.2, like.Name != ""
	unbiased := like
	unbiased.Kind, unbiased.Size, unbiased.Outlined = figure.Points, 4.5, true
	for _, p := range points {
		line.X, line.Y = append(line.X, p.FPR.Mean), append(line.Y, p.TPR.Mean)
		if banded {
			line.Low = append(line.Low, max(p.TPR.Mean-p.TPR.SD, 0))
			line.High = append(line.High, min(p.TPR.Mean+p.TPR.SD, 1))
		}
		line.Labels = append(line.Labels, "θ = "+figure.Rounded(float64(p.Theta)))
		if p.Theta == 0 {
			unbiased.X, unbiased.Y = figure.Numbers{p.FPR.Mean}, figure.Numbers{p.TPR.Mean}
			unbiased.Labels = []string{"θ = 0"}
		}
	}
	// Every symbol lies above every line.
	f.Series = append(slices.Insert(f.Series, (len(f.Series)+1)/2, line), unbiased)
}
