package report

import (
	"fmt"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

// settingsSection sets the scores of a study's settings side by side.
func (v *studyView) settingsSection() Section {
	const mostRows = 200
	t := Table{
		Title: "Scores", Caption: "Mean ± standard deviation over the splits.",
		Header: []string{"Setting", "Training accuracy", "Test accuracy", "Balanced accuracy", "Test AUC", "Failed runs"},
	}
	if v.Splits.Pool {
		t.Caption = "Test figures are of all splits' predictions together."
	}
	if len(v.Configs) == 1 {
		t.Rows = [][]string{v.scoreRow(v.names[0], &v.Configs[0].Outcome)}
		return Section{Title: "The setting", Tables: []Table{t}}
	}
	t.Header = append(t.Header, "Behind the best (95% interval)")
	t.Caption += " The last column is the paired difference in " + v.criterion() + " in percentage points, " +
		"corrected for the overlap of the splits: where its interval holds 0, the study can't tell the two settings apart."
	if len(v.Configs) > mostRows {
		t.Caption += fmt.Sprintf(" These are the best %d of %d settings.", mostRows, len(v.Configs))
	}
	if v.Nested != nil {
		t.Rows = append(t.Rows, append(v.scoreRow(v.headlineName(), &v.Nested.Outcome), ""))
	}
	for _, cell := range v.ranked[:min(len(v.ranked), mostRows)] {
		t.Rows = append(t.Rows, append(v.scoreRow(v.names[cell], &v.Configs[cell].Outcome), v.behindBest(cell)))
	}
	return Section{Title: "Comparison of the settings", Figures: []figure.Figure{v.comparison()}, Tables: []Table{t}}
}

func (v *studyView) scoreRow(name string, o *study.Outcome) []string {
	test := v.testFigures(o)
	return []string{name, percentSpread(o.TrainAccuracy), test.accuracy, test.balanced, test.auc, strconv.Itoa(o.Failed)}
}

// behindBest gives a cell's paired difference from the best, with its interval. It is empty for the best.
func (v *studyView) behindBest(cell int) string {
	for _, p := range v.Pairs {
		if p.First == v.Best && p.Second == cell {
			return fmt.Sprintf("%s (%s\u00a0to\u00a0%s)",
				decimals(100*p.Mean, 1), decimals(100*p.Low, 1), decimals(100*p.High, 1))
		}
	}
	return ""
}

// comparison draws the figure that ranks the settings.
func (v *studyView) comparison() figure.Figure {
	const mostSettings = 30
	var names []string
	var outcomes []*study.Outcome
	if v.Nested != nil {
		names, outcomes = []string{v.headlineName()}, []*study.Outcome{&v.Nested.Outcome}
	}
	for _, cell := range v.ranked[:min(len(v.ranked), mostSettings)] {
		names = append(names, v.names[cell])
		outcomes = append(outcomes, &v.Configs[cell].Outcome)
	}
	title, tests, trains := v.rankingFigures(outcomes)
	f := figure.Figure{
		Name: "settings", Title: "Settings", Width: figure.Wide, Height: heightOfRows(len(names), 15) + 10,
		Caption: "The mean over the splits, the best setting first. Whiskers reach one standard deviation.",
		X:       figure.Axis{Title: title}, Y: figure.Axis{Names: figure.Shorten(names, 64)},
		Series: []figure.Series{whiskers("test", figure.Nth(0), tests, -0.15)},
	}
	if v.SelectBy == "accuracy" {
		f.Caption += " The majority class has " + percent(v.MajorityShare) + " of the samples."
	}
	if trains != nil {
		f.Series = append(f.Series, whiskers("training", figure.Nth(1), trains, 0.15))
	}
	if len(v.Configs) > mostSettings {
		f.Caption += fmt.Sprintf(" These are the best %d of %d.", mostSettings, len(v.Configs))
	}
	return f
}

// rankingFigures gives the figure that ranks the settings: on the test rows, and if it is kept, on the training rows.
func (v *studyView) rankingFigures(outcomes []*study.Outcome) (title string, tests, trains []metrics.Spread) {
	for _, o := range outcomes {
		var test metrics.Spread
		var pooled metrics.Float
		switch v.SelectBy {
		case "balanced-accuracy":
			title = "Balanced accuracy"
			test, pooled = o.BalancedAccuracy, o.Pooled.BalancedAccuracy
		case "auc":
			title = "AUC"
			test, pooled = o.TestAUC, o.Pooled.AUC
			trains = append(trains, o.TrainAUC)
		default:
			title = "Accuracy"
			test, pooled = o.TestAccuracy, o.Pooled.Accuracy
			trains = append(trains, o.TrainAccuracy)
		}
		if v.Splits.Pool {
			test = metrics.Spread{Mean: float64(pooled)}
		}
		tests = append(tests, test)
	}
	return title, tests, trains
}

// whiskers draws a share in each row of a figure, so far off the row's middle.
func whiskers(name string, style figure.Style, spreads []metrics.Spread, offset float64) figure.Series {
	s := shares(name, style, spreads)
	s.Kind, s.Size = figure.Points, 5
	s.X, s.Y = s.Y, figure.Steps(offset, len(spreads))
	return s
}
