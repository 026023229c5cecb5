package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// bandList is the bands that are worth showing: those that are supported, and a few beyond.
type bandList struct {
	*engine.Model
	supported, shown []engine.Band
	// noun is what they are called.
	noun string
}

func newBandList(m *engine.Model) bandList {
	const fewest = 3
	count := slices.IndexFunc(m.Bands, func(b engine.Band) bool { return !b.Supported })
	if count < 0 {
		count = len(m.Bands)
	}
	l := bandList{m, m.Bands[:count], m.Bands[:min(max(count, fewest), len(m.Bands))], "feature"}
	if m.Columns.Axis != nil || slices.ContainsFunc(m.Bands, func(b engine.Band) bool { return b.Last > b.First }) {
		l.noun = "band"
	}
	return l
}

// Bands says in a sentence what the evidence for a model's bands is, and lists them. The table has no rows if
// the model has none.
func Bands(m *engine.Model) (string, Table) {
	l := newBandList(m)
	return l.summary(), l.table()
}

func (l bandList) summary() string {
	chance := percent(1 / float64(len(l.Classes)))
	switch {
	case len(l.Bands) == 0:
		return "This model has no bands: they need two classes, and rows that are held out in training."
	case len(l.supported) == 0:
		return fmt.Sprintf("No %s tells the classes apart beyond chance. These came closest, as some always do: "+
			"don't report them as findings. Guessing gives %s.", l.noun, chance)
	}
	return fmt.Sprintf("Supported beyond chance, after all that were tried: %s. Guessing gives %s.",
		phrase.Count(len(l.supported), l.noun), chance)
}

// place writes a place on the axis with the digits that tell neighbouring points apart.
func (l bandList) place(at float64) string {
	axis := l.Columns.Axis
	if len(axis) < 2 {
		return decimals(at, 0)
	}
	step := (axis[len(axis)-1] - axis[0]) / float64(len(axis)-1)
	scale := math.Pow(10, max(math.Ceil(-math.Log10(step/2)), 0))
	return strconv.FormatFloat(math.Round(at*scale)/scale, 'f', -1, 64)
}

func (l bandList) name(b engine.Band) string {
	if b.First == b.Last {
		return l.FeatureName(b.First)
	}
	return l.place(b.From) + " to " + l.place(b.To)
}

func (l bandList) table() Table {
	t := Table{
		Title: "Features", Header: []string{"No.", "Feature", "Alone", "Found again", "Supported", "Largest difference"},
		Caption: "Alone is the balanced accuracy on held-out samples from that " + l.noun + " only. As the best of " +
			"many it is optimistic. Found again is the share of the folds that picked it too. It is supported if " +
			"hardly any shuffle of the labels made any " + l.noun + " stand out as much. The difference is between " +
			"the classes' means, in standard deviations within the classes.",
	}
	if l.noun == "band" {
		t.Title, t.Header[1] = "Bands", "Band"
		if title := l.Units.AxisTitle(); title != "" {
			t.Header[1] += ", " + title
		}
		t.Caption += " A good band with a small difference tells by its shape, and not by its height."
	}
	for i, b := range l.shown {
		supported := fmt.Sprintf("no (p = %.2g)", b.P)
		if b.Supported {
			supported = "yes"
		}
		classes := short(b.Higher, b.Lower)
		difference := fmt.Sprintf("%s above %s by %s SD", classes[0], classes[1], decimals(b.Effect, 1))
		if b.Last > b.First {
			difference += " at " + l.place(b.Peak)
		}
		t.Rows = append(t.Rows, []string{
			strconv.Itoa(i + 1), l.name(b), percent(b.Alone), decimals(100*b.Recurrence, 0) + "%", supported, difference,
		})
	}
	return t
}

func (v *modelView) bandSection() Section {
	l := newBandList(v.Model)
	s := Section{Title: "What tells the classes apart", Text: l.summary()}
	if len(l.shown) == 0 {
		return s
	}
	table := l.table()
	table.Caption += v.afterSteps()
	if prose.Derivative(v.Steps...) > 0 {
		table.Caption += " Above and below are those of the derivative."
	}
	s.Tables = []Table{table}
	switch {
	case len(l.supported) == 0:
	case l.noun == "band":
		s.Figures = []figure.Figure{v.bandFigure(l)}
	default:
		s.Figures = []figure.Figure{l.featureFigure()}
	}
	return s
}

func (v *modelView) bandFigure(l bandList) figure.Figure {
	f := v.features.lines("bands", figure.Axis{Title: v.titled("Prototype value", "")}, v.byClass(v.prototypeRows()))
	f.Title, f.Shades = "Bands", v.shades(l.supported)
	f.Caption = "The supported bands over the prototypes, numbered from the best. The first classifies " +
		percent(l.supported[0].Alone) + " alone."
	return f
}

// shades marks some bands, and numbers those that have room for it.
func (v *modelView) shades(bands []engine.Band) (shades []figure.Shade) {
	room := (v.Columns.Position(v.Columns.Count-1) - v.Columns.Position(0)) / 70
	for i, b := range bands {
		shade := figure.Shade{From: b.From, To: b.To, Text: strconv.Itoa(i + 1)}
		if slices.ContainsFunc(shades, func(s figure.Shade) bool { return math.Abs(s.Middle()-shade.Middle()) < room }) {
			shade.Text = ""
		}
		shades = append(shades, shade)
	}
	return shades
}

func (l bandList) featureFigure() figure.Figure {
	var names []string
	var accuracies figure.Numbers
	for _, b := range l.supported {
		names, accuracies = append(names, l.name(b)), append(accuracies, 100*b.Alone)
	}
	places, chance := figure.Steps(0, len(names)), 100/float64(len(l.Classes))
	return figure.Figure{
		Name: "bands", Title: "Features alone", Width: figure.Narrow, Height: max(heightOfRows(len(names), 11), 110),
		Caption: "The balanced accuracy of each supported feature on held-out samples. The line is that of guessing.",
		X:       figure.Axis{Title: "Accuracy alone (%)", Range: []float64{0, 100}}, Y: figure.Axis{Names: short(names...)},
		Series: []figure.Series{
			{Kind: figure.Bars, Style: figure.Nth(0), Size: 0.76, X: accuracies, Y: places},
			{
				Kind: figure.Line, Style: figure.Style{Colour: "#222222"}, Size: 0.8,
				X: figure.Numbers{chance, chance}, Y: figure.Numbers{-0.5, float64(len(names)) - 0.5},
			},
		},
	}
}
