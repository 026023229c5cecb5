package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// What the two weights of a feature mean.
const (
	importanceMeans = "How strongly each feature varies with the directions that the model tells classes apart by; it sums to 1."
	relevanceMeans  = "The weight of each standardised feature in the distance (the diagonal of Λ); it sums to 1. " +
		"Among correlated features a weight may only cancel noise, so read the importance first."
)

func (v *modelView) weightSection() Section {
	s := Section{Title: "What the model looks at"}
	if v.relevances == nil {
		s.Text = "This model learns no weights for the features, so it has no relevances. The differences show where the classes part."
		return s
	}
	if v.Importance != nil {
		f := v.features.profiles("importance", figure.Axis{Title: "Importance", Zero: true}, figure.Series{Style: figure.Nth(0), Y: v.Importance})
		f.Title, f.Caption = "Importance", importanceMeans+v.features.selection()
		v.features.markPeaks(&f, v.Importance)
		s.Figures = append(s.Figures, f)
	}
	f := v.features.profiles("relevances", figure.Axis{Title: "Relevance", Zero: true}, figure.Series{Style: figure.Nth(2), Y: v.relevances})
	f.Title, f.Caption = "Relevances", relevanceMeans
	if v.Importance == nil {
		f.Caption = "The weight λ of each feature inside the divergence."
		v.features.markPeaks(&f, v.relevances)
	}
	if v.matrices() > 1 {
		f.Caption += " Λ is the mean of the local matrices."
	}
	f.Caption += v.features.selection()
	s.Figures = append(s.Figures, f)
	if v.matrices() > 1 {
		s.Figures = append(s.Figures, v.localRelevances())
	}
	s.Tables = []Table{v.peakTable()}
	return s
}

func (v *modelView) matrices() int { return v.Omega.Rows / max(v.Rank(), 1) }

func (v *modelView) localRelevances() figure.Figure {
	omega, rank := v.StandardOmega(), v.Rank()
	names, rows := make([]string, v.matrices()), make([]figure.Numbers, v.matrices())
	for k := range rows {
		prototype := slices.Index(v.MatrixOf, k)
		if names[k] = v.names[prototype]; len(rows) < len(v.names) {
			names[k] = v.Classes[v.PrototypeClasses[prototype]]
		}
		rows[k] = make(figure.Numbers, omega.Cols)
		for i := k * rank; i < (k+1)*rank; i++ {
			for j, w := range omega.Row(i) {
				rows[k][j] += w * w
			}
		}
		floats.Scale(1/floats.Sum(rows[k]), rows[k])
	}
	f := v.features.heatMap("local-relevances", names, rows, false, "Relevance")
	if len(rows) <= fewSeries {
		series := make([]figure.Series, len(rows))
		for k, name := range short(names...) {
			series[k] = figure.Series{Name: name, InLegend: true, Style: figure.Nth(k), Y: rows[k]}
		}
		f = v.features.profiles(f.Name, figure.Axis{Title: "Relevance", Zero: true}, series...)
	}
	f.Title, f.Caption = "Local relevances", "The diagonal of each local matrix, scaled to sum to 1."+v.features.selection()
	return f
}

func (v *modelView) peakTable() Table {
	weights, weight := v.weights(), "importance"
	if v.Importance == nil {
		weight = "relevance"
	}
	t := Table{
		Title: "Top features", Caption: "By their " + weight + ".",
		Header: []string{"Feature", "Share of all " + weight, "Highest in", "Lowest in"},
	}
	if v.features.alongLine() {
		t.Title, t.Caption = "Top peaks", "By the height of the "+weight+". A band is where it stays above two thirds of the peak."
		t.Header = slices.Concat([]string{"Peak", "Band", "Band's share of all " + weight}, t.Header[2:])
	}
	for _, p := range v.features.peaks(weights) {
		row, values := []string{v.features.name(p.top)}, make([]float64, len(v.names))
		if v.features.alongLine() {
			row = append(row, strings.Join(slices.Compact([]string{v.features.name(p.first), v.features.name(p.last)}), " to "))
		}
		for k := range values {
			values[k] = v.Prototypes.Row(k)[p.top]
		}
		class := func(prototype int) string { return v.Classes[v.PrototypeClasses[prototype]] }
		t.Rows = append(t.Rows, append(row, percent(floats.Sum(weights[p.first:p.last+1])), class(floats.MaxIdx(values)), class(floats.MinIdx(values))))
	}
	return t
}

func (v *modelView) matrixFigures() []figure.Figure {
	const mostEigenvalues = 20
	all := v.Eigenvalues()
	shown := all[:min(len(all), mostEigenvalues)]
	eigenvalues := figure.Figure{
		Name: "eigenvalues", Title: "Eigenvalues of Λ", Width: figure.Narrow, Height: 220,
		Caption: fmt.Sprintf("They sum to 1, and the first two hold %s of that. A few large ones mean that the classes part in a few directions.",
			percent(floats.Sum(all[:min(len(all), 2)]))),
		X: figure.Axis{Title: "Eigenvalue number", Whole: true, Range: []float64{0.4, float64(max(len(shown), min(v.Columns.Count, 5))) + 0.6}}, Y: figure.Axis{Title: "Eigenvalue"},
		Series: []figure.Series{{Kind: figure.Bars, Style: figure.Nth(0), Size: 0.76, X: figure.Steps(1, len(shown)), Y: shown}},
	}
	if len(shown) < len(all) {
		eigenvalues.Caption += fmt.Sprintf(" These are the first %d of %d.", len(shown), len(all))
	}
	if v.Columns.Count < 2 {
		return []figure.Figure{eigenvalues}
	}
	pairs := v.offDiagonal()
	if pairs.Width == figure.Narrow {
		eigenvalues.Height = pairs.Height
	}
	return []figure.Figure{eigenvalues, pairs}
}

// offDiagonal draws Λ between groups of columns, without forming it: a block's sum is the product
// of Ω's sums over the two groups.
func (v *modelView) offDiagonal() figure.Figure {
	const mostBins = 100
	f := figure.Figure{
		Name: "off-diagonal", Title: "Off-diagonal of Λ", Width: figure.Narrow, Height: 190, X: v.features.axis(), Y: v.features.axis(),
		Caption: "How pairs of standardised features act together: red ones add up, and blue ones count by their difference." + v.features.selection(),
	}
	var groups [][2]int
	var edges figure.Numbers
	if v.features.alongLine() {
		bins := figure.Bins(v.Columns.Count, mostBins)
		for b, end := range bins[1:] {
			groups = append(groups, [2]int{bins[b], end})
		}
		edges = v.features.edges(bins)
		if v.Columns.Count > mostBins {
			f.Caption += fmt.Sprintf(" A cell is the mean over two of %d bins of features.", mostBins)
		}
	} else {
		for _, j := range v.features.shown {
			groups = append(groups, [2]int{j, j + 1})
		}
		edges, f.Height = figure.Steps(-0.5, len(groups)+1), 220
		if len(groups) > 12 {
			f.Height = 235
		}
		if len(groups) > 20 {
			f.Width, f.Height = figure.Wide, 450
		}
	}
	omega := v.StandardOmega()
	sums, diagonal := make([][]float64, len(groups)), make([]float64, len(groups))
	for g, group := range groups {
		for i := range omega.Rows {
			part := omega.Row(i)[group[0]:group[1]]
			sums[g], diagonal[g] = append(sums[g], floats.Sum(part)), diagonal[g]+floats.Dot(part, part)
		}
	}
	cells := make([]figure.Numbers, len(groups))
	for g, group := range groups {
		for h, other := range groups {
			sum, pairs := floats.Dot(sums[g], sums[h]), (group[1]-group[0])*(other[1]-other[0])
			if g == h {
				sum, pairs = sum-diagonal[g], pairs-(group[1]-group[0])
			}
			if pairs == 0 {
				sum = math.NaN()
			}
			cells[g] = append(cells[g], sum/float64(pairs))
		}
	}
	f.Grid = figure.NewGrid(edges, edges, cells, true, "Entry of Λ")
	return f
}
