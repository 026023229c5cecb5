package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

// spreadLine gives a line of means with a band of one standard deviation, cut at the given bounds. It lacks X.
func spreadLine(spreads []metrics.Spread, least, most float64) figure.Series {
	s := figure.Series{Kind: figure.Line, Style: figure.Nth(0), Size: 1.2}
	for _, spread := range spreads {
		s.Y, s.Low, s.High = append(s.Y, spread.Mean), append(s.Low, max(spread.Mean-spread.SD, least)), append(s.High, min(spread.Mean+spread.SD, most))
	}
	return s
}

// shares is a spreadLine of fractions, with a place in the legend.
func shares(name string, style figure.Style, spreads []metrics.Spread) figure.Series {
	s := spreadLine(spreads, 0, 1)
	s.Name, s.InLegend, s.Style = name, true, style
	return s
}

func (v *studyView) rocFigures() []figure.Figure {
	curves := v.Headline().ROC
	if len(curves) == 0 {
		return nil
	}
	const averaged = "Both rates are averaged over the splits at each bias θ, and a symbol marks θ = 0, the classifier as trained."
	positive := v.Data.Classes[curves[0].Class]
	f := rocFigure("roc", "ROC")
	f.Caption = fmt.Sprintf("Test samples of %s against the rest. %s", positive, averaged)
	if len(curves) == 1 {
		addROC(&f, "", figure.Nth(0), curves[0], !v.Splits.Pool)
		if !v.Splits.Pool {
			f.Caption += " The band is one standard deviation of the true positive rate."
		}
		if len(v.Data.Classes) > 2 {
			f.Y.Title += " of " + short(positive)[0]
			f.Caption += " Of so many classes only the positive one has a curve; the confusion matrix shows them all."
		}
	} else {
		f.Caption = "Test samples of each class against the rest. " + averaged
		for _, curve := range slices.SortedFunc(slices.Values(curves), func(a, b study.ClassROC) int { return a.Class - b.Class }) {
			addROC(&f, short(v.Data.Classes[curve.Class])[0], figure.Nth(curve.Class), curve, false)
		}
		fitROCs(&f)
	}
	f.Caption += v.whose()
	if len(v.compared) < 2 {
		return []figure.Figure{f}
	}
	bySetting := rocFigure("roc-settings", "ROC of the leading settings")
	bySetting.Caption = fmt.Sprintf("Test samples of %s against the rest, averaged likewise.", positive)
	for n, i := range v.compared {
		addROC(&bySetting, figure.Short(v.names[i], 48), figure.Nth(n), v.Configs[i].ROC[0], false)
	}
	fitROCs(&bySetting)
	return []figure.Figure{f, bySetting}
}

func rocFigure(name, title string) figure.Figure {
	return figure.Figure{
		Name: name, Title: title, Width: figure.Narrow, Height: 245,
		X: figure.Axis{Title: "False positive rate", Range: []float64{-0.02, 1.02}}, Y: figure.Axis{Title: "True positive rate", Range: []float64{-0.02, 1.02}},
		Series: []figure.Series{{Kind: figure.Line, Style: figure.Style{Colour: figure.Grey, Dashed: true}, Size: 0.5, X: figure.Numbers{0, 1}, Y: figure.Numbers{0, 1}}},
	}
}

// fitROCs makes room for the legend of several curves, and enlarges the corner if all were trained into it.
func fitROCs(f *figure.Figure) {
	const corner = 0.3
	letters, crowded := 0, true
	for _, s := range f.Series {
		if s.InLegend {
			letters += len(s.Name) + 7
		}
		if s.Kind == figure.Points && s.X != nil {
			crowded = crowded && s.X[0] < 0.7*corner && s.Y[0] > 1-0.7*corner
		}
	}
	f.Height += float64(10 * (letters / 45))
	if crowded {
		f.X.Range, f.Y.Range = []float64{-0.02 * corner, corner}, []float64{1 - corner, 1 + 0.02*corner}
		f.Caption += " Only the upper left corner is shown."
	}
}

func addROC(f *figure.Figure, name string, style figure.Style, curve study.ClassROC, banded bool) {
	var rates []metrics.Spread
	var x figure.Numbers
	var biases []string
	trained := figure.Series{Kind: figure.Points, Name: name, Style: style, Size: 4.5, Outlined: true}
	for _, p := range curve.Points {
		rates, x, biases = append(rates, p.TPR), append(x, p.FPR.Mean), append(biases, "θ = "+rounded(float64(p.Theta)))
		if p.Theta == 0 {
			trained.X, trained.Y, trained.Labels = figure.Numbers{p.FPR.Mean}, figure.Numbers{p.TPR.Mean}, []string{"θ = 0"}
		}
	}
	s := shares(name, style, rates)
	if s.X, s.Labels, s.InLegend = x, biases, name != ""; !banded {
		s.Low, s.High = nil, nil
	}
	// Every symbol lies above every line.
	f.Series = append(slices.Insert(f.Series, (len(f.Series)+1)/2, s), trained)
}

func (v *studyView) confusionFigures() []figure.Figure {
	const mostCounted = 24
	confusion, n := v.Headline().Confusion, len(v.Data.Classes)
	if confusion == nil {
		return nil
	}
	rows := make([]figure.Numbers, n)
	for i, counts := range confusion {
		for _, count := range counts {
			rows[i] = append(rows[i], float64(count))
		}
		floats.Scale(1/floats.Sum(rows[i]), rows[i])
	}
	names := short(v.Data.Classes...)
	f := figure.Figure{
		Name: "confusion", Title: "Confusion matrix", Width: figure.Narrow, Height: 200,
		Caption: "The test samples of all splits together. Colours give the share of each true class",
		X:       figure.Axis{Title: "Predicted class", Names: names}, Y: figure.Axis{Title: "True class", Names: names},
		Grid: figure.NewGrid(figure.Steps(-0.5, n+1), figure.Steps(-0.5, n+1), rows, false, "Share of the true class"),
	}
	f.Grid.High = 1
	if n > 4 {
		f.Height = 220
	}
	if n > 7 {
		f.Width, f.Height = figure.Wide, min(200+11*float64(n), 520)
	}
	if n <= mostCounted {
		f.Caption += ", and numbers count the predictions"
		for i, counts := range confusion {
			for j, count := range counts {
				if count > 0 || n <= 4 {
					f.Notes = append(f.Notes, f.Grid.Note(i, j, strconv.Itoa(count)))
				}
			}
		}
	}
	f.Caption += "." + v.whose()
	return []figure.Figure{f}
}

func (v *studyView) learningFigures() []figure.Figure {
	var epochs figure.Numbers
	var costs, trainErrors, testErrors []metrics.Spread
	for _, p := range v.Configs[v.Best].Curve {
		epochs, costs = append(epochs, float64(p.Epoch)), append(costs, p.Cost)
		trainErrors, testErrors = append(trainErrors, p.TrainError), append(testErrors, p.TestError)
	}
	if len(epochs) < 2 {
		return nil
	}
	panel := func(name, title, value string, series ...figure.Series) figure.Figure {
		for i := range series {
			series[i].X = epochs
		}
		return figure.Figure{
			Name: name, Title: title, Caption: "The mean over the splits, in a band of one standard deviation." + v.whoseCell(),
			Width: figure.Narrow, Height: 190, X: figure.Axis{Title: "Epoch", Whole: true}, Y: figure.Axis{Title: value}, Series: series,
		}
	}
	figures := []figure.Figure{panel("learning-error", "Learning curves", "Error rate", shares("test", figure.Nth(0), testErrors), shares("training", figure.Nth(1), trainErrors))}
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
		Caption: fmt.Sprintf("The whole study, repeated %d times on shuffled labels: p = %s.", len(v.Permutation.Null), rounded(float64(v.Permutation.P))),
		X:       figure.Axis{Title: "Test " + v.SelectBy, Range: []float64{0, 1.02}}, Y: figure.Axis{Title: "Permutations", Whole: true},
		Series: []figure.Series{
			{Kind: figure.Bars, Name: "shuffled labels", InLegend: true, Style: figure.Style{Colour: figure.Grey}, Size: 0.9 / bins, X: centres, Y: counts},
			{Kind: figure.Line, Name: "true labels", InLegend: true, Style: figure.Nth(1), Size: 1.5, X: figure.Numbers{observed, observed}, Y: figure.Numbers{0, floats.Max(counts)}},
		},
	}}
}

func (v *studyView) relevanceFigures() []figure.Figure {
	relevances, whose := v.Headline().Relevances, v.whose()
	if relevances == nil {
		relevances, whose = v.Configs[v.Best].Relevances, v.whoseCell()
	}
	if relevances == nil {
		return nil
	}
	spreads := make([]metrics.Spread, len(relevances.Mean))
	for j, mean := range relevances.Mean {
		if spreads[j].Mean = mean; relevances.SD != nil {
			spreads[j].SD = relevances.SD[j]
		}
	}
	s := shares("", figure.Nth(2), spreads)
	s.InLegend = false
	features := newFeatures(prep.Columns(v.Columns[relevances.Columns]), relevances.Mean)
	f := features.profiles("relevance-spread", figure.Axis{Title: "Relevance", Zero: true}, s)
	f.Title = "Relevances"
	if features.alongLine() {
		// A thin dark line leaves the band to be seen.
		line := f.Series[0]
		line.Colour, line.Size, line.Low, line.High = "#00402e", line.Size/1.5, nil, nil
		f.Series[0].Size, f.Series = 0, append(f.Series, line)
	}
	f.Caption = fmt.Sprintf("The mean over %d runs, with one standard deviation. A weight that is large in every run can be relied on; "+
		"among correlated features, though, it may only cancel noise.", relevances.Runs) + whose + features.selection()
	return []figure.Figure{f}
}

func (v *studyView) wrongTables() []Table {
	const mostSamples = 20
	h := v.Headline()
	var wrong []int
	for i, count := range h.Wrong {
		if count > 0 {
			wrong = append(wrong, i)
		}
	}
	if wrong == nil {
		return nil
	}
	share := func(i int) float64 { return float64(h.Wrong[i]) / float64(h.Tested[i]) }
	slices.SortStableFunc(wrong, func(a, b int) int { return cmp.Or(cmp.Compare(share(b), share(a)), h.Wrong[b]-h.Wrong[a]) })
	t := Table{
		Title: "Samples most often wrong", Header: []string{"Sample", "Class", "Times tested", "Times wrong", "Share wrong"},
		Caption: fmt.Sprintf("%d of the %d samples were wrong at least once. ", len(wrong), v.Data.Samples),
	}
	if slices.Max(h.Tested) > 1 {
		t.Caption += "One that is always wrong may have a wrong label or a bad measurement." + v.whose()
	} else {
		t.Caption += "None was tested twice, so they stand in the file's order; repeated splits would rank them." + v.whose()
	}
	for _, i := range wrong[:min(len(wrong), mostSamples)] {
		t.Rows = append(t.Rows, []string{v.Data.SampleName(i), v.Data.Classes[v.Data.ClassOf[i]], strconv.Itoa(h.Tested[i]), strconv.Itoa(h.Wrong[i]), percent(share(i))})
	}
	return []Table{t}
}
