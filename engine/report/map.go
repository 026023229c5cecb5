package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
)

// mostPoints is how many samples a map shows.
const mostPoints = 5000

// otherClass is what the map calls samples of no class that the model knows.
const otherClass = "other or unlabelled"

// mapSection draws samples and prototypes in the model's projection.
func (v *modelView) mapSection(ctx context.Context, d *data.Dataset) (Section, error) {
	if d.X == nil {
		return Section{}, errors.New("the dataset has no samples to draw")
	}
	p, err := v.Project(ctx, d, 2)
	if err != nil {
		return Section{}, err
	}
	f := figure.Figure{Name: "map", Title: "Map", Caption: v.mapCaption(p), Width: figure.Wide, Height: 300}
	if p.Discriminative {
		f.Title = "Discriminative map"
	}
	f.X.Title = axisTitle(p, 0)
	samples := v.samplePoints(p, d)
	prototypes := v.prototypePoints(p, samples)
	f.Series = slices.DeleteFunc(slices.Concat(samples, prototypes), func(s figure.Series) bool { return s.X == nil })
	if len(p.Shares) > 1 {
		f.Y.Title = axisTitle(p, 1)
		f.Height += f.LegendHeight()
		if len(v.Classes) > figure.Colours {
			v.nameClasses(&f, prototypes)
		}
	} else {
		f.Y.Names = slices.Clone(v.classes)
		if samples[len(v.Classes)].X != nil {
			f.Y.Names = append(f.Y.Names, otherClass)
		}
		f.Height = heightOfRows(len(f.Y.Names), 24)
	}
	s := Section{Title: "The samples", Figures: []figure.Figure{f}}
	if d.Source != "" {
		s.Title += " of " + filepath.Base(d.Source)
	}
	return s, nil
}

func (v *modelView) mapCaption(p *engine.Projection) string {
	caption := "The samples on the metric's only axis, a row for each class. Large symbols are prototypes."
	if len(p.Shares) > 1 {
		caption = "The samples under the model's distance"
		switch {
		case p.Shares[1] == 0:
			caption += ". It looks along the first axis only; the second merely spreads the samples out by how they " +
				"otherwise vary."
		case len(v.PrototypeClasses) == 2:
			caption += ", on the axis through the two prototypes and that of the most remaining variance, " +
				"with each one's share of the variance."
		default:
			caption += ", on the axes along which the prototypes lie farthest apart, with each one's share of the variance."
		}
		caption += " The axes differ in scale. Large symbols are prototypes, and may hide samples."
	}
	if p.Samples.Rows > mostPoints {
		caption += fmt.Sprintf(" About %d of the %d samples are drawn, evenly from each class.", mostPoints, p.Samples.Rows)
	}
	caption += " Samples that the model was made from look better parted than new ones will."
	if p.Discriminative && v.Columns.Count > v.behind.TrainingRows() {
		caption += " With more features than samples, as here, they may all fall on their prototypes."
	}
	return caption
}

// place gives a projected point's place on the map. With a single axis, each class has a row.
func place(p *engine.Projection, point []float64, class int) (x, y float64) {
	if len(p.Shares) > 1 {
		return point[0], point[1]
	}
	return point[0], float64(class)
}

// samplePoints gives a series for each class, and then one for otherClass. Any of them may be empty.
func (v *modelView) samplePoints(p *engine.Projection, d *data.Dataset) []figure.Series {
	size := 5.0
	if p.Samples.Rows > 500 {
		size = 3.2
	}
	other := len(v.Classes)
	series := make([]figure.Series, other+1)
	for class, name := range append(slices.Clone(v.classes), otherClass) {
		series[class] = figure.Series{
			Kind: figure.Points, Name: name, InLegend: len(v.Classes) <= mostInLegend, Style: figure.Nth(class), Size: size,
		}
	}
	for class, name := range v.Classes {
		series[class].Class = name
	}
	series[other].Style = figure.Style{Colour: "#b5b5b5"}
	classOf := v.ClassOf(d.Labels)
	for _, i := range drawnSamples(p.Samples.Rows, classOf) {
		if math.IsNaN(p.Samples.At(i, 0)) { // it can't be processed
			continue
		}
		class := other
		if i < len(classOf) && classOf[i] >= 0 {
			class = classOf[i]
		}
		s := &series[class]
		x, y := place(p, p.Samples.Row(i), class)
		s.X = append(s.X, x)
		s.Y = append(s.Y, y)
		s.Labels = append(s.Labels, figure.Short(sampleName(d, i), 48))
	}
	return series
}

// prototypePoints gives a series for each prototype. It stands in the legend for a class without samples.
func (v *modelView) prototypePoints(p *engine.Projection, samples []figure.Series) (series []figure.Series) {
	for k, class := range v.PrototypeClasses {
		x, y := place(p, p.Prototypes.Row(k), class)
		s := samples[class]
		s.InLegend = s.InLegend && s.X == nil && slices.Index(v.PrototypeClasses, class) == k
		s.X, s.Y = figure.Numbers{x}, figure.Numbers{y}
		s.Labels = []string{"prototype of " + v.labels[k]}
		s.Size, s.Outlined = 8.5, true
		series = append(series, s)
	}
	return series
}

// nameClasses writes its class above each prototype, where there is room.
func (v *modelView) nameClasses(f *figure.Figure, prototypes []figure.Series) {
	longest, names := 0, figure.Shorten(v.owners, 20)
	for k, s := range prototypes {
		f.Notes = append(f.Notes, figure.Note{X: s.X[0], Y: s.Y[0], Text: names[k], Class: v.owners[k]})
		longest = max(longest, len(names[k]))
	}
	frame := f.Framed()
	width, height := frame.X.Range[1]-frame.X.Range[0], frame.Y.Range[1]-frame.Y.Range[0]
	f.Notes = unhidden(f.Notes, (0.015+0.007*float64(longest))*width, 0.055*height)
}

func axisTitle(p *engine.Projection, axis int) string {
	share := percent(p.Shares[axis])
	if p.Shares[axis] == 0 {
		share = "not used by the model"
	} else if p.Shares[axis] < 0.001 {
		share = "< 0.1%"
	}
	return fmt.Sprintf("Axis %d (%s)", axis+1, share)
}

// drawnSamples gives every so many samples of each class, so that a rare one is not lost.
func drawnSamples(samples int, classOf []int) (rows []int) {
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

// unhidden keeps the notes that have no other's point above them within the given distances.
func unhidden(notes []figure.Note, dx, dy float64) []figure.Note {
	return slices.DeleteFunc(slices.Clone(notes), func(note figure.Note) bool {
		return slices.ContainsFunc(notes, func(other figure.Note) bool {
			return other != note && math.Abs(other.X-note.X) < dx && other.Y >= note.Y && other.Y-note.Y < dy
		})
	})
}
