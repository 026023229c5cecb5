package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine/internal/explain"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

const (
	mostBars = explain.MostNamed
	// mostCells is how many bins of features a heat map has, where it has few rows.
	mostCells = 500
	// spectralAxis is the title of an axis whose unit a model does not hold.
	spectralAxis = "Spectral axis"
)

// features lays a model's columns out in figures: along a line where their order means something,
// and otherwise as named bars.
type features struct {
	prep.Columns
	// positions are the columns' places along the line, or nil for bars.
	positions figure.Numbers
	// shown are the columns that get a bar.
	shown []int
}

// newFeatures takes weights that choose the bars if there are too many columns.
func newFeatures(columns prep.Columns, weights []float64) features {
	f := features{Columns: columns, positions: columns.Axis}
	switch {
	case f.positions != nil:
	case explain.AlongLine(columns):
		f.positions = figure.Steps(1, f.Count)
	case f.Count > mostBars:
		f.shown = falling(weights)[:mostBars]
	default:
		for j := range f.Count {
			f.shown = append(f.shown, j)
		}
	}
	return f
}

// falling gives the places of values from the greatest on, and NaN last.
func falling(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order
}

func (f features) alongLine() bool { return f.positions != nil }

func (f features) name(j int) string {
	switch {
	case f.Axis != nil:
		return strconv.FormatFloat(f.Axis[j], 'g', 7, 64)
	case f.Names != nil:
		return f.Names[j]
	}
	return strconv.Itoa(j + 1)
}

func (f features) axis() figure.Axis {
	switch {
	case f.Axis != nil:
		return figure.Axis{Title: spectralAxis}
	case f.alongLine():
		return figure.Axis{Title: "Feature number", Whole: true}
	}
	names := make([]string, len(f.shown))
	for i, j := range f.shown {
		names[i] = f.name(j)
	}
	return figure.Axis{Names: short(names...)}
}

// selection is the sentence that a figure needs if it leaves features out.
func (f features) selection() string {
	if f.alongLine() || len(f.shown) == f.Count {
		return ""
	}
	return fmt.Sprintf(" These are the %d of %d features that set the classes apart most.", len(f.shown), f.Count)
}

// profiles draws series whose Y, and Low and High if any, have a number for each column.
func (f features) profiles(name string, value figure.Axis, series ...figure.Series) figure.Figure {
	if f.alongLine() {
		return f.lines(name, value, series)
	}
	return f.bars(name, value, series)
}

func (f features) lines(name string, value figure.Axis, series []figure.Series) figure.Figure {
	fig := figure.Figure{Name: name, Width: figure.Wide, X: f.axis(), Y: value}
	thickness := 0.9
	if f.Count*len(series) > 2000 && f.Count > 1000 || len(series) > figure.Colours {
		thickness = 0.55
	}
	for _, s := range series {
		s.Kind, s.Size = figure.Line, thickness
		for i, stretch := range f.stretches() {
			part := func(values figure.Numbers) figure.Numbers {
				if values == nil {
					return nil
				}
				return values[stretch[0]:stretch[1]]
			}
			piece := s
			piece.X, piece.Y, piece.Low, piece.High = part(f.positions), part(s.Y), part(s.Low), part(s.High)
			piece.InLegend = s.InLegend && i == 0
			fig.Series = append(fig.Series, piece)
		}
	}
	fig.Height = 170 + fig.LegendHeight()
	return fig
}

// stretches parts the line at a few gaps in the axis, where it would look like data.
func (f features) stretches() []dataset.Span {
	const few = 8
	if stretches := dataset.Unbroken(f.Axis); dataset.IsProfile(f.Axis) && len(stretches) <= few {
		return stretches
	}
	return []dataset.Span{{0, f.Count}}
}

// bars lays the bars on their sides, in a group for each feature, so that the names can be read.
func (f features) bars(name string, value figure.Axis, series []figure.Series) figure.Figure {
	const group = 0.76 // of the room that a feature has
	fig := figure.Figure{Name: name, Width: figure.Narrow, X: value, Y: f.axis()}
	width := group / float64(len(series))
	for i, s := range series {
		s.Kind, s.Size = figure.Bars, width
		s.X = figure.Pick(s.Y, f.shown)
		s.Y = figure.Steps((float64(i)+0.5)*width-group/2, len(f.shown))
		s.Low, s.High = figure.Pick(s.Low, f.shown), figure.Pick(s.High, f.shown)
		fig.Series = append(fig.Series, s)
	}
	fig.Height = max(heightOfRows(len(f.shown), max(11, 4.5*float64(len(series)))), 160) + fig.LegendHeight()
	return fig
}

// heatMap draws named rows of a number for each column. Where columns share a cell, it shows the
// value that is farthest from 0.
func (f features) heatMap(name string, y figure.Axis, rows []figure.Numbers, signed bool, title string) figure.Figure {
	fig := figure.Figure{Name: name, Width: figure.Wide, X: f.axis(), Y: y}
	if !f.alongLine() {
		// Features go down the page, where their names can be read.
		cells := make([]figure.Numbers, len(f.shown))
		for i, j := range f.shown {
			for _, row := range rows {
				cells[i] = append(cells[i], row[j])
			}
		}
		fig.X, fig.Y = fig.Y, fig.X
		fig.Height = heightOfRows(len(cells), 11) + 20
		fig.Grid = figure.NewGrid(figure.Steps(-0.5, len(rows)+1), figure.Steps(-0.5, len(cells)+1), cells, signed, title)
		return fig
	}
	bins := figure.Bins(f.Count, max(min(mostCells, 20_000/len(rows)), 20))
	bySize := func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) }
	cells := make([]figure.Numbers, len(rows))
	for i, row := range rows {
		for b, end := range bins[1:] {
			cells[i] = append(cells[i], slices.MaxFunc(row[bins[b]:end], bySize))
		}
	}
	fig.Height = max(heightOfRows(len(rows), 8.5), 130)
	fig.Grid = figure.NewGrid(f.edges(bins), figure.Steps(-0.5, len(rows)+1), cells, signed, title)
	return fig
}

// edges gives the places on the line where bins of columns meet.
func (f features) edges(bins []int) figure.Numbers {
	edges := make(figure.Numbers, len(bins))
	for i, j := range bins {
		edges[i] = (f.positions[max(j-1, 0)] + f.positions[min(j, f.Count-1)]) / 2
	}
	return edges
}
