package report

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
	"github.com/lvqgpu/lvqgpu/graph"
)

const (
	// mostInLegend is how many classes a legend lists: as many as look different.
	mostInLegend = figure.Styles
	// fewSeries is how many bars can stand side by side.
	fewSeries = 4
	// mostLines keeps a page of many classes with many prototypes small.
	mostLines = 300
)

func (v *modelView) prototypeFigures() []figure.Figure {
	// Features of a table have units of their own, so only their standard deviations compare.
	differences, unit := v.differences, ""
	if !v.features.alongLine() && !math.IsNaN(v.deviation(0)) {
		differences, unit = nil, " (SD)"
		for _, difference := range v.differences {
			differences = append(differences, v.standardised(difference))
		}
	}
	fewBars := len(v.names) <= fewSeries
	if !v.features.alongLine() && (!fewBars || !v.alikeInScale()) {
		figures := []figure.Figure{v.prototypeTable(differences, unit, v.units())}
		if fewBars {
			figures = append(figures, v.differenceFigure(differences, unit))
		}
		return figures
	}
	return []figure.Figure{v.prototypeFigure(), v.differenceFigure(differences, unit)}
}

// oneClassSection has no differences to show.
func (v *modelView) oneClassSection() Section {
	return Section{
		Title: "Prototypes", Figures: []figure.Figure{v.prototypeFigure()},
		Text: "This model knows one class. Its answer is the verdict: how like that class a sample is.",
	}
}

func (v *modelView) prototypeRows() (rows []figure.Numbers) {
	for k := range v.names {
		rows = append(rows, v.prototype(k))
	}
	return rows
}

func (v *modelView) prototypeFigure() figure.Figure {
	rows := v.prototypeRows()
	f := v.features.profiles("prototypes", figure.Axis{Title: v.titled("Prototype value", "")}, v.byClass(rows)...)
	f.Title = "Prototypes"
	f.Caption = "What the model takes as typical of each class, "
	if prose.OfMeans(v.Config) {
		f.Caption = "The mean of each class, "
	}
	f.Caption += v.units() + "." + v.derivativeNote() + v.features.selection()
	if slices.ContainsFunc(v.Steps, func(s prep.Step) bool { return s.Name == prep.Asinh }) {
		f.Caption += " Since asinh scales each feature by its own size, compare classes at one feature, not two features."
	}
	if len(v.Classes) > mostInLegend {
		f.Caption += " There are too many classes for a legend; the differences give each a row of its own."
	}
	if len(rows) > mostLines {
		f.Caption += " Only some of the prototypes are drawn."
	}
	return f
}

// units says what the prototypes' values are. Standardising and whitening have been undone in them.
func (v *modelView) units() string {
	var steps []string
	for _, step := range v.Steps {
		if !step.Fills() {
			steps = append(steps, prose.Step(step))
		}
	}
	switch {
	case steps != nil:
		return "not as measured but after " + prose.List(steps, "and")
	case v.Normalised && graph.DistanceNamed(v.Distance).Domain == graph.Real:
		return "scaled to a length of 1"
	case v.Normalised:
		return "scaled to sum to 1"
	}
	return "in the data's own units"
}

// titled adds to an axis's title what the steps have made of the values, unless it has a unit.
func (v *modelView) titled(title, unit string) string {
	if quantity := prose.Quantity(v.Steps); quantity != "" && unit == "" {
		return strings.TrimSuffix(title, " value") + " (" + quantity + ")"
	}
	return title + unit
}

// afterSteps is the sentence that a figure needs if the features are no longer what was measured.
func (v *modelView) afterSteps() string {
	if quantity := prose.Quantity(v.Steps); quantity != "" {
		return " The features are not the measured values (" + quantity + ")." + v.derivativeNote()
	}
	return ""
}

// derivativeNote says where to look for a peak of the spectrum in its derivative.
func (v *modelView) derivativeNote() string {
	switch prose.Derivative(v.Steps...) {
	case 1:
		return " A peak of the spectrum shows on its two flanks, with opposite signs, and not at its top."
	case 2:
		return " A peak of the spectrum points downwards."
	}
	return ""
}

// alikeInScale says whether one axis can show all features of the prototypes.
func (v *modelView) alikeInScale() bool {
	sizes := make([]float64, len(v.features.shown))
	for i, j := range v.features.shown {
		for k := range v.names {
			sizes[i] = max(sizes[i], math.Abs(v.prototype(k)[j]))
		}
	}
	return slices.Max(sizes) <= 20*slices.Min(sizes)
}

// byClass gives a series for each prototype's row, in the style of its class.
func (v *modelView) byClass(rows []figure.Numbers) (series []figure.Series) {
	bins := figure.Bins(len(rows), mostLines)
	for _, k := range bins[:len(bins)-1] {
		class := v.PrototypeClasses[k]
		series = append(series, figure.Series{
			Name: v.classes[class], Class: v.Classes[class], Style: figure.Nth(class), Y: rows[k],
			InLegend: len(v.Classes) <= mostInLegend && slices.Index(v.PrototypeClasses, class) == k,
		})
	}
	return series
}

func (v *modelView) differenceFigure(differences []figure.Numbers, unit string) (f figure.Figure) {
	const name = "differences"
	value := figure.Axis{Title: v.titled("Difference", unit), Zero: true}
	caption := "Each prototype less the mean of the classes' prototypes"
	switch {
	case len(differences) == 2:
		positive := slices.Index(v.PrototypeClasses, v.Positive)
		between := floats.SubTo(make([]float64, v.Columns.Count), differences[positive], differences[1-positive])
		f = v.features.profiles(name, value, figure.Series{
			Name: v.labels[positive] + " − " + v.labels[1-positive], InLegend: true,
			Style: figure.Style{Colour: "#444444"}, Y: between,
		})
		caption = "The prototype of " + v.names[positive] + " less that of " + v.names[1-positive]
	case len(v.Classes) <= figure.Colours && len(differences) <= 2*figure.Colours:
		f = v.features.profiles(name, value, v.byClass(differences)...)
	default:
		f = v.features.heatMap(name, v.prototypeAxis(), differences, true, value.Title)
		if len(f.Grid.X) <= v.Columns.Count {
			caption += ", a cell showing the largest difference among its features"
		}
	}
	if unit != "" {
		caption += ", in standard deviations of each feature"
	}
	f.Title, f.Caption = "Differences", caption+"."+v.afterSteps()+v.features.selection()
	return f
}

func (v *modelView) prototypeAxis() figure.Axis {
	return figure.Axis{Names: v.labels, Classes: v.owners}
}

// prototypeTable shows features of unlike units: colours compare them, and numbers give their values.
func (v *modelView) prototypeTable(differences []figure.Numbers, unit, units string) figure.Figure {
	f := v.features.heatMap("prototypes", v.prototypeAxis(), differences, true, "Difference from the mean"+unit)
	f.Title = "Prototypes"
	f.Caption = "Colours give each prototype less the mean of the classes' prototypes."
	if len(v.names) <= 2 {
		f.Width = figure.Narrow
	}
	if len(v.names) <= 12 {
		f.Caption += " Numbers give its value, " + units + "."
		for i, j := range v.features.shown {
			for k := range v.names {
				f.Notes = append(f.Notes, f.Grid.Note(i, k, rounded(v.prototype(k)[j])))
			}
		}
	} else {
		f.Caption += v.afterSteps()
	}
	f.Caption += v.features.selection()
	return f
}
