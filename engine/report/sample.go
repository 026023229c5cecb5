package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/predict"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// sampleView is one sample beside the two prototypes that it was decided between.
type sampleView struct {
	*modelView
	*predict.Decision
	// parts are the stretches that the Decision's Parts are of, and partNames what they are called.
	parts     []dataset.Span
	partNames []string
	// alwaysShown counts the first of them, which are shown however little they add.
	alwaysShown int
}

// OfSample explains the prediction for one sample of d. That is named by its id, or as #N by its number from 1.
func OfSample(ctx context.Context, m *engine.Model, d *data.Dataset, name string) (*Report, error) {
	model, err := newModelView(m)
	if err != nil {
		return nil, err
	}
	if len(m.Classes) < 2 {
		return nil, errors.New("a model of one class decides between no classes: predict gives its verdict, and the reason")
	}
	samples, err := model.behind.Samples(d)
	if err != nil {
		return nil, err
	}
	row, err := findSample(d, samples.Count, name)
	if err != nil {
		return nil, err
	}
	v := &sampleView{modelView: model}
	v.chooseParts()
	if v.Decision, err = predict.Decide(ctx, v.behind, samples.Samples, row, v.parts); err != nil {
		return nil, source.Located(d, err)
	}
	p, err := m.Predict(ctx, dataset.Subset(d, []int{row}), engine.PredictOptions{})
	if err != nil {
		return nil, err
	}
	r := &Report{Title: "Sample " + name, Summary: v.summary(d, row, p), Facts: v.facts(p)}
	r.add(Section{Title: "Beside its two nearest prototypes", Figures: v.comparisonFigures()})
	r.add(v.evidenceSection())
	r.nameAxisOf(m)
	return r, nil
}

func findSample(d *data.Dataset, count int, name string) (row int, _ error) {
	var numbers []string
	for i, id := range d.IDs {
		if id == name {
			row, numbers = i, append(numbers, fmt.Sprint("#", i+1))
		}
	}
	digits, marked := strings.CutPrefix(name, "#")
	number, err := strconv.Atoi(digits)
	switch {
	case len(numbers) == 1:
		return row, nil
	case len(numbers) > 1:
		return 0, fmt.Errorf("%d samples have the id %s: name one by its number, %s",
			len(numbers), phrase.Quote(name), phrase.List(numbers))
	case (marked || d.IDs == nil) && err == nil && number >= 1 && number <= count:
		return number - 1, nil
	case d.IDs == nil:
		return 0, fmt.Errorf("the samples have no ids, so expected a number from 1 to %d, got %s", count, phrase.Quote(name))
	}
	return 0, fmt.Errorf("no sample has the id %s: expected one such as %s, or a number from #1 to #%d",
		phrase.Quote(name), phrase.Quote(d.IDs[0]), count)
}

// chooseParts takes each feature of a table. Along a line it takes the supported bands, and then the stretches
// between them, since two classes may differ where the others don't.
func (v *sampleView) chooseParts() {
	add := func(name string, first, end int) {
		v.parts, v.partNames = append(v.parts, dataset.Span{first, end}), append(v.partNames, name)
	}
	if !v.features.alongLine() {
		for _, j := range v.features.shown {
			add(v.FeatureName(j), j, j+1)
		}
		v.alwaysShown = len(v.parts)
		return
	}
	const stretches = 20
	l, inBand := newBandList(v.Model), make([]bool, v.Columns.Count)
	for i, b := range l.supported {
		add(fmt.Sprintf("%d: %s", i+1, l.name(b)), b.First, b.Last+1)
		for j := b.First; j <= b.Last; j++ {
			inBand[j] = true
		}
	}
	v.alwaysShown = len(v.parts)
	longest := max(len(inBand)/stretches, 1)
	for first := 0; first < len(inBand); first++ {
		if inBand[first] {
			continue
		}
		last := first
		for last+1 < min(first+longest, len(inBand)) && !inBand[last+1] {
			last++
		}
		b := engine.Band{First: first, Last: last, From: v.Columns.Position(first), To: v.Columns.Position(last)}
		add(l.name(b), first, last+1)
		first = last
	}
}

func (v *sampleView) summary(d *data.Dataset, row int, p *engine.Predictions) string {
	winner, rival := v.owners[v.Winner], v.owners[v.Rival]
	text := fmt.Sprintf("The model takes this sample for %s, and next for %s.", winner, rival)
	switch p.Verdicts[0] {
	case engine.Unknown:
		text = fmt.Sprintf("The model gives this sample no class: %v. It is nearest to %s, and next to %s, "+
			"but that means little.", p.Reasons[0], winner, rival)
	case engine.Atypical:
		text += fmt.Sprintf(" It is atypical: %v.", p.Reasons[0])
	}
	if d.Labels != nil && d.Labels[row] != "" {
		text += " Its label is " + d.Labels[row] + "."
	}
	return text
}

func (v *sampleView) facts(p *engine.Predictions) []Fact {
	facts := []Fact{{"Prediction", "none"}}
	if class := p.Classes[0]; class != engine.Rejected {
		facts[0].Value = v.classes[class]
	}
	for _, k := range []int{v.Winner, v.Rival} {
		if class := v.PrototypeClasses[k]; p.Probabilities.Rows > 0 && p.Classes[0] != engine.Rejected {
			facts = append(facts, Fact{"Probability of " + v.classes[class], percent(p.Probabilities.Row(0)[class])})
		}
	}
	if v.HasVerdicts() {
		facts = append(facts, Fact{"Verdict", string(p.Verdicts[0])}, Fact{"Typicality", decimals(p.Typicality[0], 2)})
	}
	return facts
}

// styles gives the winner's and the rival's: those of their classes, unless they could be taken for the sample's.
func (v *sampleView) styles() [2]figure.Style {
	const colourful = 6
	winner, rival := v.PrototypeClasses[v.Winner], v.PrototypeClasses[v.Rival]
	if max(winner, rival) >= colourful {
		winner, rival = 0, 1
	}
	return [2]figure.Style{figure.Nth(winner), figure.Nth(rival)}
}

func (v *sampleView) comparisonFigures() []figure.Figure {
	winner, rival := v.prototype(v.Winner), v.prototype(v.Rival)
	three := func(as func([]float64) figure.Numbers) []figure.Series {
		return []figure.Series{
			{Name: v.labels[v.Winner], InLegend: true, Style: v.styles()[0], Y: as(winner)},
			{Name: v.labels[v.Rival], InLegend: true, Style: v.styles()[1], Y: as(rival)},
			{Name: "this sample", InLegend: true, Style: figure.Style{Colour: "#222222"}, Y: as(v.Values)},
		}
	}
	inDeviations, unit := !v.features.alongLine() && !math.IsNaN(v.deviation(0)), ""
	if inDeviations {
		unit = " (SD)"
	}
	fromMiddle := func(values []float64) figure.Numbers {
		differences := floats.AddScaledTo(make([]float64, len(values)), values, -0.5, winner)
		floats.AddScaled(differences, -0.5, rival)
		if inDeviations {
			return v.standardised(differences)
		}
		return differences
	}
	apart := v.features.profiles("sample-differences",
		figure.Axis{Title: v.titled("Difference", unit), Zero: true}, three(fromMiddle)...)
	apart.Title = "Differences"
	apart.Caption = "Each less the mean of the two prototypes." + v.afterSteps() + v.features.selection()
	if !v.features.alongLine() {
		return []figure.Figure{apart}
	}
	whole := v.features.profiles("sample", figure.Axis{Title: v.titled("Value", "")},
		three(func(values []float64) figure.Numbers { return values })...)
	whole.Title, whole.Caption = "The sample", "The sample and the prototypes, "+v.units()+"."
	if whole.Shades = v.shades(newBandList(v.Model).supported); whole.Shades != nil {
		whole.Caption += " The model's bands are shaded."
	}
	apart.Shades = whole.Shades
	return []figure.Figure{whole, apart}
}

// evidence gives what each part adds to the score, then what the rest and the priors add, and their unit.
func (v *sampleView) evidence() (names []string, values figure.Numbers, unit string) {
	const negligible, mostOthers = 1e-9, 6
	var sizes []float64
	for _, part := range v.Parts[v.alwaysShown:] {
		sizes = append(sizes, math.Abs(part))
	}
	shown := source.Every(v.alwaysShown)
	for _, other := range falling(sizes)[:min(len(sizes), mostOthers)] {
		shown = append(shown, v.alwaysShown+other)
	}
	names, values = figure.Pick(v.partNames, shown), figure.Pick(v.Parts, shown)
	add := func(name string, value float64) {
		if math.Abs(value) > negligible*math.Abs(v.Score) {
			names, values = append(names, name), append(values, value)
		}
	}
	add("all the rest", v.Lead-floats.Sum(values))
	add("the classes' priors", v.Score-v.Lead)
	if temperature := v.behind.Number(graph.Temperature); temperature > 0 {
		floats.Scale(1/temperature, values)
		return names, values, "log odds"
	}
	return names, values, "distance"
}

func (v *sampleView) evidenceSection() Section {
	names, values, unit := v.evidence()
	winner, rival := v.classes[v.PrototypeClasses[v.Winner]], v.classes[v.PrototypeClasses[v.Rival]]
	f := figure.Figure{
		Name: "evidence", Title: "What decided", Width: figure.Wide, Height: max(heightOfRows(len(names), 12), 120),
		X: figure.Axis{Title: "Evidence (" + unit + ")", Zero: true}, Y: figure.Axis{Names: short(names...)},
		Caption: "What would be lost if that part of the sample lay half way between the two prototypes. A part " +
			"can also count because it corrects for noise elsewhere.",
	}
	if unit == "log odds" {
		f.Caption += " Each 2.3 multiplies the odds by ten, though the probabilities always keep some doubt."
	}
	if floats.Norm(values, 1) > 5*math.Abs(floats.Sum(values)) {
		f.Caption += " Here the parts largely cancel. Either the call is close, or the sample differs from both " +
			"prototypes in a way that the model ignores, which moves its parts against each other."
	}
	for side, class := range []string{winner, rival} {
		s := figure.Series{Kind: figure.Bars, Name: "for " + class, InLegend: true, Style: v.styles()[side], Size: 0.76}
		for i, value := range values {
			if (value < 0) == (side == 1) {
				s.X, s.Y = append(s.X, value), append(s.Y, float64(i))
			}
		}
		if s.X != nil {
			f.Series = append(f.Series, s)
		}
	}
	t := Table{
		Title: "The evidence", Caption: "For " + winner + " against " + rival + ".",
		Header: []string{"Part", "Evidence (" + unit + ")"},
	}
	for i, name := range names {
		t.Rows = append(t.Rows, []string{name, rounded(values[i])})
	}
	t.Rows = append(t.Rows, []string{"in all", rounded(floats.Sum(values))})
	return Section{Title: "What each part adds to the decision", Figures: []figure.Figure{f}, Tables: []Table{t}}
}
