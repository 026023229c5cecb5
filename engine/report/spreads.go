package report

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// spreadLine gives a line of means with a band of one standard deviation, cut at the given bounds. It lacks X.
func spreadLine(spreads []metrics.Spread, least, most float64) figure.Series {
	s := figure.Series{Kind: figure.Line, Style: figure.Nth(0), Size: 1.2}
	for _, spread := range spreads {
		s.Y = append(s.Y, spread.Mean)
		s.Low = append(s.Low, max(spread.Mean-spread.SD, least))
		s.High = append(s.High, min(spread.Mean+spread.SD, most))
	}
	return s
}

// shares is a spreadLine of fractions. If it has a name, it has a place in the legend.
func shares(name string, style figure.Style, spreads []metrics.Spread) figure.Series {
	s := spreadLine(spreads, 0, 1)
	s.Name, s.InLegend = name, name != ""
	s.Style = style
	return s
}

func (v *studyView) learningFigures() []figure.Figure {
	var epochs figure.Numbers
	var costs, trainErrors, testErrors []metrics.Spread
	for _, p := range v.Configs[v.Best].Curve {
		epochs = append(epochs, float64(p.Epoch))
		costs = append(costs, p.Cost)
		trainErrors = append(trainErrors, p.TrainError)
		testErrors = append(testErrors, p.TestError)
	}
	if len(epochs) < 2 {
		return nil
	}
	panel := func(name, title, value string, series ...figure.Series) figure.Figure {
		for i := range series {
			series[i].X = epochs
		}
		return figure.Figure{
			Name: name, Title: title, Width: figure.Narrow, Height: 190,
			Caption: "The mean over the splits, in a band of one standard deviation." + v.forBestCell(),
			X:       figure.Axis{Title: "Epoch", Whole: true}, Y: figure.Axis{Title: value}, Series: series,
		}
	}
	test, training := shares("test", figure.Nth(0), testErrors), shares("training", figure.Nth(1), trainErrors)
	figures := []figure.Figure{panel("learning-error", "Learning curves", "Error rate", test, training)}
	if !math.IsNaN(costs[0].Mean) {
		cost := spreadLine(costs, math.Inf(-1), math.Inf(1))
		cost.Style = figure.Nth(1)
		figures = append(figures, panel("learning-cost", "Training cost", "Cost", cost))
	}
	return figures
}

func (v *studyView) permutationFigures() []figure.Figure {
	const bins = 40
	if v.Permutation == nil {
		return nil
	}
	counts, centres := make(figure.Numbers, bins), figure.Steps(0.5, bins)
	floats.Scale(1.0/bins, centres)
	for _, score := range v.Permutation.Null {
		if score >= 0 {
			counts[min(int(score*bins), bins-1)]++
		}
	}
	observed := float64(v.Permutation.Observed)
	return []figure.Figure{{
		Name: "permutations", Title: "Permutation test", Width: figure.Narrow, Height: 190,
		Caption: fmt.Sprintf("The whole study, repeated %d times on shuffled labels: p = %s.",
			len(v.Permutation.Null), rounded(float64(v.Permutation.P))),
		X: figure.Axis{Title: "Test " + v.SelectBy, Range: []float64{0, 1.02}},
		Y: figure.Axis{Title: "Permutations", Whole: true},
		Series: []figure.Series{{
			Kind: figure.Bars, Name: "shuffled labels", InLegend: true, Style: figure.Style{Colour: figure.Grey},
			Size: 0.9 / bins, X: centres, Y: counts,
		}, {
			Kind: figure.Line, Name: "true labels", InLegend: true, Style: figure.Nth(1),
			Size: 1.5, X: figure.Numbers{observed, observed}, Y: figure.Numbers{0, floats.Max(counts)},
		}},
	}}
}

func (v *studyView) relevanceFigures() []figure.Figure {
	relevances, whose := v.Headline().Relevances, v.forHeadline()
	if relevances == nil {
		relevances, whose = v.Configs[v.Best].Relevances, v.forBestCell()
	}
	if relevances == nil {
		return nil
	}
	spreads := make([]metrics.Spread, len(relevances.Mean))
	for j, mean := range relevances.Mean {
		spreads[j].Mean = mean
	}
	for j, sd := range relevances.SD {
		spreads[j].SD = sd
	}
	features := newFeatures(prep.Columns(v.Columns[relevances.Columns]), relevances.Mean)
	f := features.profiles("relevance-spread", relevanceAxis, shares("", figure.Nth(2), spreads))
	f.Title = "Relevances"
	if features.alongLine() {
		// A thin dark line sets the mean off from its band.
		line := f.Series[0]
		line.Colour, line.Size = "#00402e", line.Size/1.5
		line.Low, line.High = nil, nil
		f.Series = append(f.Series, line)
	}
	f.Caption = fmt.Sprintf("The mean over %d runs, with one standard deviation. ", relevances.Runs) +
		"A weight that is large in every run can be relied on; " +
		"among correlated features, though, it may only cancel noise." + whose + features.selection()
	return []figure.Figure{f}
}
