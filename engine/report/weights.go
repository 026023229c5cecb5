package report

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// What the two weights of a feature mean.
const (
	importanceMeans = "How strongly each feature varies with the directions that the model tells classes apart by; " +
		"it sums to 1. A feature can be high here and tell nothing by itself, so this is no evidence for a marker."
	relevanceMeans = "The weight of each standardised feature in the distance (the diagonal of Λ); it sums to 1. " +
		"Among correlated features a weight may only cancel noise, so look for markers among the bands."
)

var relevanceAxis = figure.Axis{Title: "Relevance", Zero: true}

// weightSection draws how much each feature counts.
func (v *modelView) weightSection() Section {
	s := Section{Title: "How the model weighs the features"}
	if v.relevances == nil {
		s.Text = "This model learns no weights for the features, so it has no relevances. " +
			"The differences show where the classes part."
		return s
	}
	s.Figures = append(s.Figures, v.relevanceFigure())
	if v.matrices() > 1 {
		s.Figures = append(s.Figures, v.localRelevances())
	}
	if v.Importance != nil {
		s.Figures = append(s.Figures, v.importanceFigure())
	}
	return s
}

func (v *modelView) importanceFigure() figure.Figure {
	axis := figure.Axis{Title: "Importance", Zero: true}
	f := v.features.profiles("importance", axis, figure.Series{Style: figure.Nth(0), Y: v.Importance})
	f.Title, f.Caption = "Importance", importanceMeans+v.afterSteps()+v.features.selection()
	return f
}

func (v *modelView) relevanceFigure() figure.Figure {
	f := v.features.profiles("relevances", relevanceAxis, figure.Series{Style: figure.Nth(2), Y: v.relevances})
	f.Title, f.Caption = "Relevances", relevanceMeans
	if v.Importance == nil {
		f.Caption = "The weight λ of each feature inside the divergence."
	}
	if v.matrices() > 1 {
		f.Caption += " Λ is the mean of the local matrices."
	}
	f.Caption += v.afterSteps() + v.features.selection()
	return f
}

func (v *modelView) matrices() int { return v.Omega.Rows / max(v.Rank(), 1) }

func (v *modelView) localRelevances() figure.Figure {
	omega, rank := v.StandardOmega(), v.Rank()
	names, owners := make([]string, v.matrices()), make([]string, v.matrices())
	rows := make([]figure.Numbers, v.matrices())
	for k := range rows {
		prototype := slices.Index(v.MatrixOf, k)
		names[k], owners[k] = v.labels[prototype], v.owners[prototype]
		if len(rows) < len(v.names) { // a class's prototypes share their matrix
			names[k] = v.classes[v.PrototypeClasses[prototype]]
		}
		rows[k] = make(figure.Numbers, omega.Cols)
		for i := k * rank; i < (k+1)*rank; i++ {
			for j, w := range omega.Row(i) {
				rows[k][j] += w * w
			}
		}
		floats.Scale(1/floats.Sum(rows[k]), rows[k])
	}
	f := v.features.heatMap("local-relevances", figure.Axis{Names: names, Classes: owners}, rows, false, "Relevance")
	if len(rows) <= fewSeries {
		series := make([]figure.Series, len(rows))
		for k, name := range names {
			series[k] = figure.Series{Name: name, Class: owners[k], InLegend: true, Style: figure.Nth(k), Y: rows[k]}
		}
		f = v.features.profiles(f.Name, relevanceAxis, series...)
	}
	f.Title = "Local relevances"
	f.Caption = "The diagonal of each local matrix, scaled to sum to 1." + v.features.selection()
	return f
}
