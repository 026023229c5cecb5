package report

import (
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

func (v *studyView) rocFigures() []figure.Figure {
	curves := v.Headline().ROC
	if len(curves) == 0 {
		return nil
	}
	const averaged = "Both rates are averaged over the splits at each bias θ, " +
		"and a symbol marks θ = 0, the classifier as it is used."
	f := rocFigure("roc", "ROC")
	if len(curves) == 1 {
		positive := v.Data.Classes[curves[0].Class]
		f.Caption = fmt.Sprintf("Test samples of %s against the rest. %s", positive, averaged)
		f.Y.Title += " of " + v.classes[curves[0].Class]
		addROC(&f, figure.Series{Style: figure.Nth(0)}, curves[0].Points, !v.Splits.Pool)
		if !v.Splits.Pool {
			f.Caption += " The band is one standard deviation of the true positive rate."
		}
		if len(v.Data.Classes) > 2 {
			f.Caption += " Of so many classes only the positive one has a curve."
		}
	} else {
		f.Caption = "Test samples of each class against the rest. " + averaged
		byClass := func(a, b study.ClassROC) int { return a.Class - b.Class }
		for _, curve := range slices.SortedFunc(slices.Values(curves), byClass) {
			c := curve.Class
			addROC(&f, figure.Series{Name: v.classes[c], Class: v.Data.Classes[c], Style: figure.Nth(c)}, curve.Points, false)
		}
		fitROCs(&f)
	}
	f.Caption += v.forHeadline()
	if len(v.compared) < 2 {
		return []figure.Figure{f}
	}
	return []figure.Figure{f, v.rocOfSettings()}
}

// rocOfSettings gives each leading setting a curve: that of the positive class, or the mean of the classes.
func (v *studyView) rocOfSettings() figure.Figure {
	f := rocFigure("roc-settings", "ROC of the leading settings")
	if v.Data.Positive == study.NoClass {
		f.Caption = "Test samples of each class against the rest, averaged likewise, and then over the classes."
		f.Y.Title += ", mean of the classes"
	} else {
		f.Caption = fmt.Sprintf("Test samples of %s against the rest, averaged likewise.", v.Data.PositiveName())
		f.Y.Title += " of " + v.classes[v.Data.Positive]
	}
	names := figure.Shorten(figure.Pick(v.names, v.compared), 48)
	for n, i := range v.compared {
		points := v.Configs[i].ROC[0].Points
		if v.Data.Positive == study.NoClass {
			points = meanROC(v.Configs[i].ROC)
		}
		addROC(&f, figure.Series{Name: names[n], Style: figure.Nth(n)}, points, false)
	}
	fitROCs(&f)
	return f
}

func meanROC(classes []study.ClassROC) []metrics.AveragePoint {
	curves := make([]metrics.Curve, len(classes))
	for i, class := range classes {
		for _, p := range class.Points {
			curves[i] = append(curves[i],
				metrics.Point{Theta: p.Theta, FPR: metrics.Float(p.FPR.Mean), TPR: metrics.Float(p.TPR.Mean)})
		}
	}
	return metrics.AverageROC(curves, len(classes[0].Points))
}

// rocFigure gives the axes of a ROC, and the line of chance.
func rocFigure(name, title string) figure.Figure {
	return figure.Figure{
		Name: name, Title: title, Width: figure.Narrow, Height: 245,
		X: figure.Axis{Title: "False positive rate", Range: []float64{-0.02, 1.02}},
		Y: figure.Axis{Title: "True positive rate", Range: []float64{-0.02, 1.02}},
		Series: []figure.Series{{
			Kind: figure.Line, Style: figure.Style{Colour: figure.Grey, Dashes: []float64{3, 2}}, Size: 0.5,
			X: figure.Numbers{0, 1}, Y: figure.Numbers{0, 1},
		}},
	}
}

// fitROCs makes room for the legend of several curves, and enlarges the corner if all stand in it.
func fitROCs(f *figure.Figure) {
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

// addROC draws a curve with the Name, Class and Style of a series, and a symbol where its bias is 0.
func addROC(f *figure.Figure, like figure.Series, points []metrics.AveragePoint, banded bool) {
	var rates []metrics.Spread
	for _, p := range points {
		rates = append(rates, p.TPR)
	}
	line := shares(like.Name, like.Style, rates)
	line.Class = like.Class
	if !banded {
		line.Low, line.High = nil, nil
	}
	unbiased := like
	unbiased.Kind, unbiased.Size, unbiased.Outlined = figure.Points, 4.5, true
	for _, p := range points {
		line.X = append(line.X, p.FPR.Mean)
		line.Labels = append(line.Labels, "θ = "+rounded(float64(p.Theta)))
		if p.Theta == 0 {
			unbiased.X, unbiased.Y = figure.Numbers{p.FPR.Mean}, figure.Numbers{p.TPR.Mean}
			unbiased.Labels = []string{"θ = 0"}
		}
	}
	// Every symbol lies above every line.
	f.Series = append(slices.Insert(f.Series, (len(f.Series)+1)/2, line), unbiased)
}
