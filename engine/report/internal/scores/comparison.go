package scores

import (
	"fmt"
	"math"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

// contender is a setting, nested selection or a baseline.
type contender struct {
	name string
	*study.Outcome
}

func (v *Study) baselines() (list []contender) {
	for i, b := range v.Baselines {
		list = append(list, contender{b.Title(), &v.Baselines[i].Outcome})
	}
	return list
}

// SettingsSection sets the scores of a study's settings and baselines side by side.
func (v *Study) SettingsSection() Section {
	s := Section{Title: "Comparison of the settings", Tables: []Table{v.scoreTable()}}
	if v.Baselines != nil {
		s.Title, s.Tables = "Comparison with the baselines", append(s.Tables, v.baselineTable())
	} else if len(v.Configs) == 1 {
		s.Title = "The setting"
		return s
	}
	s.Figures = []figure.Figure{v.comparison()}
	return s
}

func (v *Study) scoreTable() Table {
	const mostRows = 200
	t := Table{
		Title: "Scores", Caption: "Means over the splits" + v.withIntervals(),
		Header: []string{"Setting", "Training accuracy", "Test accuracy", "Balanced accuracy", "Test AUC", "Failed runs"},
	}
	if v.Splits.Pool {
		t.Caption = "Test figures are of all splits' predictions together" + v.withIntervals()
	}
	if len(v.Configs) > 1 {
		t.Header = append(t.Header, "Behind the best")
		t.Caption += " The last column is " + v.pairedWords()
	}
	if len(v.Configs) > mostRows {
		t.Caption += fmt.Sprintf(" These are the best %d of %d settings.", mostRows, len(v.Configs))
	}
	add := func(c contender, behind string) {
		test := v.testFigures(c.Outcome)
		t.Rows = append(t.Rows, []string{
			c.name, figure.Percent(c.TrainAccuracy.Mean), test.Accuracy.String(), test.Balanced.String(), test.AUC.String(),
			strconv.Itoa(c.Failed), behind,
		}[:len(t.Header)])
	}
	if v.Nested != nil {
		add(contender{v.headlineName(), v.Headline()}, "")
	}
	for _, cell := range v.ranked[:min(len(v.ranked), mostRows)] {
		add(contender{v.names[cell], &v.Configs[cell].Outcome}, v.behindBest(cell))
	}
	for _, b := range v.baselines() {
		add(b, "")
	}
	return t
}

// withIntervals ends a sentence. An older study with replicates may have none.
func (v *Study) withIntervals() string {
	if !v.Headline().TestAccuracy.Interval.Defined() {
		return "."
	}
	return ", with 95% intervals."
}

func (v *Study) pairedWords() string {
	return "the paired difference in " + v.criterion() + " in percentage points, with a 95% interval that allows for " +
		"the overlap of the splits: where that holds 0, the study can't tell the two apart."
}

func (v *Study) baselineTable() Table {
	t := Table{
		Title:   "Ahead of the baselines",
		Caption: "The lead of " + v.headlineName() + " is " + v.pairedWords(),
		Header:  []string{"Baseline", "Lead", "p", "Splits won, tied, lost", "Commonest choice"},
	}
	for _, b := range v.Baselines {
		d, choice := b.Difference, ""
		if b.Commonest != nil {
			choice = b.Commonest[0].What
		}
		t.Rows = append(t.Rows, []string{
			b.Title(), Points(d), pValue(float64(d.P)),
			fmt.Sprintf("%d, %d, %d", d.Wins, d.Ties, d.Losses), choice,
		})
	}
	return t
}

// Points gives a difference in percentage points, with its interval if it has one.
func Points(d metrics.Difference) string {
	if math.IsNaN(float64(d.Low)) {
		return figure.Decimals(100*d.Mean, 1)
	}
	return fmt.Sprintf("%s (%s\u00a0to\u00a0%s)",
		figure.Decimals(100*d.Mean, 1), figure.Decimals(100*d.Low, 1), figure.Decimals(100*d.High, 1))
}

// behindBest gives a cell's paired difference from the best, with its interval. It is empty for the best.
func (v *Study) behindBest(cell int) string {
	for _, p := range v.Pairs {
		if p.First == v.Best && p.Second == cell {
			return Points(p.Difference)
		}
	}
	return ""
}

// comparison draws the figure that ranks the settings.
func (v *Study) comparison() figure.Figure {
	const mostSettings = 30
	var rows []contender
	if v.Nested != nil {
		rows = []contender{{v.headlineName(), v.Headline()}}
	}
	for _, cell := range v.ranked[:min(len(v.ranked), mostSettings)] {
		rows = append(rows, contender{v.names[cell], &v.Configs[cell].Outcome})
	}
	rows = append(rows, v.baselines()...)
	test := figure.Series{
		Kind: figure.Points, Name: "test", InLegend: true, Style: figure.Nth(0), Size: 5, Y: figure.Steps(-0.15, len(rows)),
	}
	training := test
	training.Name, training.Style, training.Y = "training", figure.Nth(1), figure.Steps(0.15, len(rows))
	var names []string
	for _, row := range rows {
		e := v.testFigures(row.Outcome).Named(v.SelectBy)
		if !e.Defined() {
			e.Low, e.High = e.Value, e.Value
		}
		names, test.X = append(names, row.name), append(test.X, e.Value)
		test.Low, test.High = append(test.Low, e.Low), append(test.High, e.High)
		switch v.SelectBy {
		case "accuracy":
			training.X = append(training.X, row.TrainAccuracy.Mean)
		case "auc":
			training.X = append(training.X, row.TrainAUC.Mean)
		}
	}
	f := figure.Figure{
		Name: "settings", Title: "Settings", Width: figure.Wide, Height: figure.HeightOfRows(len(names), 15) + 10,
		Caption: "The settings from the best on, and then any baselines" + v.withIntervals() +
			" Two may lie close even where their paired difference is clear.",
		X: figure.Axis{Title: capital(v.criterion())}, Y: figure.Axis{Names: figure.Shorten(names, 64)},
		Series: []figure.Series{test},
	}
	if v.SelectBy == "accuracy" {
		f.Caption += " The majority class has " + figure.Percent(v.MajorityShare) + " of the samples."
	}
	if training.X != nil {
		f.Series = append(f.Series, training)
	}
	if len(v.Configs) > mostSettings {
		f.Caption += fmt.Sprintf(" These are the best %d of %d.", mostSettings, len(v.Configs))
	}
	return f
}

// pValue never rounds to 0.
func pValue(p float64) string {
	if p < 0.001 {
		return "< 0.001"
	}
	return figure.Decimals(p, 3)
}
