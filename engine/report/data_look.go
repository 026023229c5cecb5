package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/survey"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

// look is a dataset's samples at one stage: raw, or after the steps.
type look struct {
	*dataView
	// stage starts the names of its figures.
	stage    string
	samples  source.Prepared
	features features
	// moments has an entry for each group, and all is of those together.
	moments  []survey.Moments
	all      survey.Moments
	refusals survey.Refusals
}

func (v *dataView) look(ctx context.Context, stage string, samples source.Prepared) (*look, error) {
	l := &look{dataView: v, stage: stage, samples: samples, refusals: survey.Refusals{}}
	for _, g := range v.groups {
		m, err := survey.MomentsOf(ctx, samples.Samples, g.Rows, l.refusals)
		if err != nil {
			return nil, err
		}
		l.moments = append(l.moments, m)
	}
	l.all = survey.Pooled(l.moments)
	apart := make([]float64, samples.Features)
	for _, differences := range l.differences(true) {
		for j, difference := range differences {
			apart[j] += difference * difference
		}
	}
	l.features = newFeatures(samples.Columns, apart)
	return l, nil
}

// differences gives each group's mean less that of all, in standard deviations of all if standardised is set.
func (l *look) differences(standardised bool) (rows []figure.Numbers) {
	for _, m := range l.moments {
		row := floats.SubTo(make([]float64, len(m.Mean)), m.Mean, l.all.Mean)
		if standardised {
			floats.Div(row, l.all.SD)
		}
		rows = append(rows, row)
	}
	return rows
}

func (l *look) section(title string) Section {
	s := Section{Title: title}
	if l.features.alongLine() {
		s.Figures = []figure.Figure{l.sampleFigure(), l.meanFigure()}
	} else {
		s.Tables = []Table{l.featureTable()}
	}
	if len(l.groups) > 1 {
		s.Figures = append(s.Figures, l.differenceFigure())
	}
	return s
}

func (l *look) valueAxis() figure.Axis {
	title := cmp.Or(l.Units.Quantity, "value")
	if l.samples.Steps != nil {
		title = "processed " + title
	}
	if quantity := prose.Quantity(l.samples.Steps); quantity != "" {
		title += " (" + quantity + ")"
	}
	return figure.Axis{Title: strings.ToUpper(title[:1]) + title[1:]}
}

// read gives a row's values, or nil if the steps refuse it.
func (l *look) read(row int) figure.Numbers {
	values := make(figure.Numbers, l.samples.Features)
	if l.samples.Read(values, row) != nil {
		return nil
	}
	for j, v := range values {
		if math.IsInf(v, 0) {
			values[j] = math.NaN()
		}
	}
	return values
}

func (l *look) ofGroup(k int, values figure.Numbers, first bool) figure.Series {
	return figure.Series{
		Name: l.names[k], Class: l.groups[k].Name, Style: figure.Nth(k), Y: values,
		InLegend: first && l.Labels != nil && len(l.groups) <= mostInLegend,
	}
}

// light draws lines with so few points in all that a page stays small, however long its spectra are.
func (l *look) light(name string, series []figure.Series) (f figure.Figure, note string) {
	const mostPoints = 50_000
	f, thinned := l.features.profiles(name, l.valueAxis(), series...).Thinned(mostPoints / max(len(series), 1))
	if thinned {
		note = " A line has only the lowest and the highest point of each short stretch."
	}
	return f, note
}

func (l *look) sampleFigure() figure.Figure {
	const usualLines, mostLines, fewOfClass = 24, 60, 3
	each := max(usualLines/len(l.groups), min(mostLines/len(l.groups), fewOfClass), 1)
	var series []figure.Series
	named := make([]bool, len(l.groups))
	for turn := range each { // so that no class covers the others
		for k, g := range l.groups {
			if turn >= len(g.Rows) {
				continue
			}
			if values := l.read(dataset.Evenly(g.Rows, each)[turn]); values != nil {
				series, named[k] = append(series, l.ofGroup(k, values, !named[k])), true
			}
		}
	}
	f, note := l.light(l.stage+"-samples", series)
	f.Title, f.Caption = "Samples", "All of them."+note
	if len(series) < l.samples.Count {
		f.Caption = fmt.Sprintf("%d of %d, taken evenly from those not suspect.", len(series), l.samples.Count) + note
	}
	return f
}

func (l *look) meanFigure() figure.Figure {
	const mostBands = 3
	var series []figure.Series
	for k, m := range l.moments {
		s := l.ofGroup(k, m.Mean, true)
		if len(l.groups) <= mostBands && len(l.groups[k].Rows) > 1 {
			s.Low = floats.SubTo(make([]float64, len(m.Mean)), m.Mean, m.SD)
			s.High = floats.AddTo(make([]float64, len(m.Mean)), m.Mean, m.SD)
		}
		series = append(series, s)
	}
	f, note := l.light(l.stage+"-means", series)
	f.Title, f.Caption = "Means", "The mean of each class, without its suspect samples."
	if l.Labels == nil {
		f.Title, f.Caption = "Mean", "That of all samples but the suspect ones."
	}
	if len(l.groups) <= mostBands {
		f.Caption += " A band is one standard deviation to either side."
	}
	f.Caption += note
	return f
}

func (l *look) differenceFigure() (f figure.Figure) {
	name, value := l.stage+"-differences", figure.Axis{Title: "Difference", Zero: true}
	caption, note := "Each class's mean less that of all samples", l.features.selection()
	// Features without an axis may have units of their own.
	inDeviations := l.features.Axis == nil
	if inDeviations {
		value.Title, caption = "Difference (SD)", caption+", in standard deviations of each feature"
	}
	classes := figure.Axis{Names: l.names}
	var series []figure.Series
	differences := l.differences(inDeviations)
	for k, g := range l.groups {
		classes.Classes, series = append(classes.Classes, g.Name), append(series, l.ofGroup(k, differences[k], true))
	}
	if l.features.alongLine() && len(l.groups) <= figure.Colours {
		f, note = l.light(name, series)
		f.Y = value
	} else {
		f = l.features.heatMap(name, classes, differences, true, value.Title)
	}
	f.Title, f.Caption = "Differences", caption+"."+note
	return f
}

func (l *look) featureTable() Table {
	t := Table{
		Title: "Features", Caption: "Without the suspect samples.",
		Header: []string{"Feature", "Values", "Least", "Mean", "SD", "Greatest"},
	}
	if shown := len(l.features.shown); shown < l.features.Count {
		t.Caption += fmt.Sprintf(" These are %d of %d.", shown, l.features.Count)
	}
	for _, j := range l.features.shown {
		cells := []string{l.features.name(j), strconv.Itoa(int(l.all.Count[j]))}
		for _, column := range [][]float64{l.all.Least, l.all.Mean, l.all.SD, l.all.Most} {
			if math.IsNaN(column[j]) {
				cells = append(cells, undefined)
			} else {
				cells = append(cells, rounded(column[j]))
			}
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

func (l *look) suspectSection(suspects []engine.Suspect) Section {
	const mostDrawn = 6
	s := Section{Title: "Suspect samples", Text: "None is empty, damaged or far from the others."}
	if len(suspects) == 0 {
		return s
	}
	s.Text = "These deserve a look. Training leaves out only those that are wild, or that it can't process."
	rows := make([]int, len(suspects))
	for i, suspect := range suspects {
		rows[i] = suspect.Sample - 1
	}
	s.Tables = []Table{l.sampleTable("The gravest first", rows, func(i, _ int) string { return suspects[i].Reason })}
	if !l.features.alongLine() {
		return s
	}
	var names []string
	for _, row := range rows[:min(len(rows), mostDrawn)] {
		names = append(names, l.sampleName(row))
	}
	grey := figure.Style{Colour: figure.Grey}
	series := []figure.Series{{Name: "mean of the rest", InLegend: true, Style: grey, Y: l.all.Mean}}
	for i, name := range short(names...) {
		series = append(series, figure.Series{
			Name: name + ": " + suspects[i].Reason, InLegend: true, Style: figure.Nth(i), Y: l.read(rows[i]),
		})
	}
	f, note := l.light("suspects", series)
	f.Title, f.Caption = "Suspects", fmt.Sprintf("%d of %d, as read.", len(names), len(rows))+note
	s.Figures = []figure.Figure{f}
	return s
}
