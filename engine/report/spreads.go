package report

import (
	"fmt"
	"math"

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

func (v studyView) learningFigures() []figure.Figure {
	if v.Chooses(v.Best) { // its runs have unlike costs, and some have no epochs
		return nil
	}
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
			Caption: "The mean over the splits, in a band of one standard deviation." + v.ForBestCell(),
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

func (v studyView) relevanceFigures() []figure.Figure {
	relevances, whose, mixed := v.Headline().Relevances, v.ForHeadline(), v.AnyChooses()
	if relevances == nil || v.Nested == nil {
		mixed = v.Chooses(v.Best)
	}
	if relevances == nil {
		relevances, whose = v.Configs[v.Best].Relevances, v.ForBestCell()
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
	if mixed {
		f.Caption += " Each run chose its own preprocessing and model, so this may mix weights of the values with " +
			"weights of their derivative or logarithm, and need not look like the saved model's."
	}
	return []figure.Figure{f}
}
