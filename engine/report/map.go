package report

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// mostPoints is how many samples a map shows.
const mostPoints = 5000

func (v *modelView) mapSection(ctx context.Context, d *data.Dataset) (Section, error) {
	p, err := v.Project(ctx, d, 2)
	if err != nil {
		return Section{}, err
	}
	f := figure.Figure{Name: "map", Width: figure.Wide, Height: 300}
	f.Title, f.Caption = "Discriminative map", "The samples under the learnt metric, on the axes along which the prototypes lie farthest apart"
	if !p.Discriminative {
		f.Title, f.Caption = "Map", "The samples under the model's distance, on the axes along which the prototypes lie farthest apart"
	}
	f.Caption += ", with each axis's share of the variance; the axes differ in scale. Large symbols are prototypes, and may hide samples."
	if len(v.PrototypeClasses) == 2 {
		f.Caption += " Two prototypes give one axis, and the second is that of the most remaining variance."
	}
	f.X.Title = axisTitle(p, 0)
	place := func(x engine.Matrix, row, _ int) (float64, float64) { return x.Row(row)[0], x.Row(row)[1] }
	classes := append(slices.Clone(v.Classes), "other or unlabelled")
	if len(p.Shares) > 1 {
		f.Y.Title = axisTitle(p, 1)
	} else {
		f.Caption = "The samples on the metric's only axis, a row for each class. Large symbols are prototypes."
		place = func(x engine.Matrix, row, class int) (float64, float64) { return x.Row(row)[0], float64(class) }
	}

	size := 5.0
	if p.Samples.Rows > 500 {
		size = 3.2
	}
	series := make([]figure.Series, len(classes))
	for class, name := range short(classes...) {
		series[class] = figure.Series{Kind: figure.Points, Name: name, InLegend: len(v.Classes) <= mostInLegend, Style: figure.Nth(class), Size: size}
	}
	series[len(v.Classes)].Style = figure.Style{Colour: "#b5b5b5"}
	classOf := v.ClassOf(d.Labels)
	for _, i := range mapped(p.Samples.Rows, classOf) {
		class := len(v.Classes)
		if i < len(classOf) && classOf[i] >= 0 {
			class = classOf[i]
		}
		s := &series[class]
		x, y := place(p.Samples, i, class)
		s.X, s.Y, s.Labels = append(s.X, x), append(s.Y, y), append(s.Labels, figure.Short(sampleName(d, i), 48))
	}
	if len(p.Shares) == 1 {
		if series[len(v.Classes)].X == nil {
			classes = v.Classes
		}
		f.Y.Names, f.Height = short(classes...), heightOfRows(len(classes), 24)
	}
	for k, class := range v.PrototypeClasses {
		x, y := place(p.Prototypes, k, class)
		s := series[class]
		s.InLegend = s.InLegend && s.X == nil && slices.Index(v.PrototypeClasses, class) == k
		s.X, s.Y, s.Labels, s.Size, s.Outlined = figure.Numbers{x}, figure.Numbers{y}, []string{"prototype of " + short(v.names[k])[0]}, 8.5, true
		series = append(series, s)
		f.Notes = append(f.Notes, figure.Note{X: x, Y: y, Text: figure.Short(v.Classes[class], 20)})
	}
	f.Series = slices.DeleteFunc(series, func(s figure.Series) bool { return s.X == nil })
	if frame := f.Framed(); len(v.Classes) > figure.Colours && f.Y.Names == nil {
		longest := slices.MaxFunc(f.Notes, func(a, b figure.Note) int { return len(a.Text) - len(b.Text) })
		f.Notes = unhidden(f.Notes, (0.015+0.007*float64(len(longest.Text)))*(frame.X.Range[1]-frame.X.Range[0]), 0.055*(frame.Y.Range[1]-frame.Y.Range[0]))
	} else {
		f.Notes = nil
	}
	if p.Samples.Rows > mostPoints {
		f.Caption += fmt.Sprintf(" About %d of the %d samples are drawn, evenly from each class.", mostPoints, p.Samples.Rows)
	}
	f.Caption += " Samples that the model was trained on look better parted than new ones will."
	if p.Discriminative && v.Columns.Count > v.trainingSamples() {
		f.Caption += " With more features than samples, as here, they may all fall on their prototypes."
	}
	s := Section{Title: "The samples", Figures: []figure.Figure{f}}
	if d.Source != "" {
		s.Title += " of " + filepath.Base(d.Source)
	}
	return s, nil
}

func axisTitle(p *engine.Projection, axis int) string {
	share := percent(p.Shares[axis])
	if p.Shares[axis] < 0.001 {
		share = "< 0.1%"
	}
	return fmt.Sprintf("Axis %d (%s)", axis+1, share)
}

// mapped gives the samples to draw: every so many of each class, so that a rare one is not lost.
func mapped(samples int, classOf []int) (rows []int) {
	seen := map[int]int{}
	for i := range samples {
		class := -1
		if i < len(classOf) {
			class = classOf[i]
		}
		if seen[class]*mostPoints%samples < mostPoints {
			rows = append(rows, i)
		}
		seen[class]++
	}
	return rows
}

func sampleName(d *data.Dataset, i int) string {
	if d.IDs != nil {
		return d.IDs[i]
	}
	return "sample " + strconv.Itoa(i+1)
}
