package scores

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// Evaluation is an external test of a model.
type Evaluation struct {
	*engine.Evaluation
	tests   Tests
	model   *engine.Model
	options engine.PredictOptions
	// unit is "sample" or "specimen".
	unit string
}

// Top gives the words on the figure to quote, and the facts.
func (v *Evaluation) Top() (quote string, facts []Fact) {
	if v.Acceptance != nil {
		return v.acceptanceWords(), nil
	}
	return v.tests.Quote("accuracy"), factsOf(v.tests, "Accuracy")
}

// ResultsSection has all figures and tables.
func (v *Evaluation) ResultsSection() Section {
	if v.Acceptance != nil {
		return Section{Title: "Results", Tables: []Table{v.acceptanceTable()}}
	}
	t := v.tests
	return Section{
		Title:   "Results",
		Figures: slices.Concat(t.ROCFigures(v.ROC, "", false), t.CalibrationFigures(), t.ConfusionFigures()),
		Tables:  slices.Concat(t.ClassTables(), t.ConfusedTables(), v.verdictTables(), v.wrongTables()),
	}
}

// NewEvaluation takes what a model's Evaluate gave under some options.
func NewEvaluation(m *engine.Model, e *engine.Evaluation, o engine.PredictOptions) *Evaluation {
	v := &Evaluation{Evaluation: e, model: m, options: o, unit: "sample"}
	if e.PerGroup {
		v.unit = "specimen"
	}
	in := e.Intervals
	v.tests = Tests{
		Names: e.Classes, Short: figure.ShortNames(e.Classes),
		Positive: slices.Index(e.Classes, e.Positive), Majority: e.Majority,
		Figures: Figures{
			Accuracy: Share(e.Accuracy, in.Accuracy), Balanced: Share(e.BalancedAccuracy, in.BalancedAccuracy),
			AUC: Area(e.AUC, in.AUC),
		},
		ByClass: [4][]metrics.Float{e.Sensitivity, e.Specificity, e.PPV, e.NPV}, Intervals: in.ClassIntervals,
		Confusion: e.Confusion, UnknownAs: e.UnknownAs, Calibration: e.Calibration, Samples: "test " + v.unit + "s",
	}
	if t := &v.tests; t.Positive >= 0 {
		figures := t.OfClass(t.Positive)
		t.Figures.Sensitivity, t.Figures.Specificity = figures[0], figures[1]
	}
	return v
}

func capital(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

// tested says what the model was tested on.
func (v *Evaluation) tested() string {
	text := phrase.Count(v.Samples, v.unit)
	switch {
	case v.PerGroup:
		text += ", each judged from all its replicates together"
	case v.Groups < v.Samples:
		text += " in " + phrase.Count(v.Groups, "group") + " of replicates"
	}
	return text
}

// sayExceptions names all that was not simply scored by its likeliest class.
func (v *Evaluation) sayExceptions(p *paragraph) {
	if v.Unusable > 0 {
		p.say("The figures leave out %s more that could not be processed.", phrase.Count(v.Unusable, v.unit))
	}
	if len(v.Unknown) > 0 {
		count := 0
		for _, samples := range v.Unknown {
			count += samples
		}
		p.say("Classes that the model doesn't know (%s) had %s, counted as wrong.",
			phrase.List(slices.Sorted(maps.Keys(v.Unknown))), phrase.Count(count, v.unit))
	}
	if v.options.Bias != 0 {
		p.say("A bias of %g was taken off the distance of the class %s.", v.options.Bias, v.Classes[v.model.Positive])
	}
	if v.options.Reject > 0 {
		p.say("A margin under %g left %s without a class, and out of all figures but the ROC and the calibration.",
			v.options.Reject, phrase.Count(v.Rejected, v.unit))
	}
}

// Summary says what was tested.
func (v *Evaluation) Summary() string {
	var p paragraph
	p.say("One fixed model was tested on %s.", v.tested())
	v.sayExceptions(&p)
	if v.TrainingRows < 0 {
		p.say("The model is from an older lvqgpu, and can't tell whether it was trained on any of them.")
	}
	p.say("Brackets hold 95%% intervals.")
	return strings.Join(p, " ")
}

func (v *Evaluation) verdictTables() []Table {
	return VerdictTables(v.Verdicts, v.Unusable, capital(v.unit)+"s", "How familiar the "+v.unit+"s are to the model.")
}

// acceptanceWords is about a model of one class.
func (v *Evaluation) acceptanceWords() string {
	var shares []string
	accepted, others := 0, 0
	for _, a := range v.Acceptance {
		if a.Label == v.Classes[0] {
			shares = append(shares,
				fmt.Sprintf("%s of the %ss of its class, %s", Share(a.Share, a.Interval).Words(), v.unit, a.Label))
		} else {
			accepted, others = accepted+a.Accepted, others+a.Samples
		}
	}
	if others > 0 {
		shares = append(shares, fmt.Sprintf("%d of %s with other labels", accepted, phrase.Count(others, v.unit)))
	}
	return "The model accepted " + strings.Join(shares, ", and ") + "."
}

func (v *Evaluation) acceptanceTable() Table {
	t := Table{
		Title: "Accepted", Header: []string{"Label", capital(v.unit) + "s", "Accepted", "Share"},
		Caption: "The model has one class, and accepts what gets the verdict ok. That should be about 95% of its own " +
			"class, and none of any other. By chance, all labels would have the same share.",
	}
	for _, a := range v.Acceptance {
		t.Rows = append(t.Rows, []string{
			a.Label, strconv.Itoa(a.Samples), strconv.Itoa(a.Accepted), Share(a.Share, a.Interval).String(),
		})
	}
	return t
}

func (v *Evaluation) wrongTables() []Table {
	if v.Mistakes == nil {
		return nil
	}
	t := Table{
		Title: capital(v.unit) + "s that were wrong", Header: []string{capital(v.unit), "Class", "Taken for"},
		Caption: fmt.Sprintf("The model misclassified %d of the %d.", len(v.Mistakes), v.Samples),
	}
	if len(v.Mistakes) > mostSamples {
		t.Caption += fmt.Sprintf(" These are the first %d in the file; lvqgpu predict gives all.", mostSamples)
	}
	for _, m := range v.Mistakes[:min(len(v.Mistakes), mostSamples)] {
		t.Rows = append(t.Rows, []string{m.Sample, m.Class, m.Prediction})
	}
	return []Table{t}
}

// MethodsSection gives a paragraph for a paper, with its sources.
func (v *Evaluation) MethodsSection(trainingRows int) Section {
	var p paragraph
	p.say("%s %s", lvqWords, prose.Model("The model", v.model))
	p.say("It had been fitted to %s, and was applied unchanged to %s, using lvqgpu %s.",
		phrase.Count(trainingRows, "sample"), v.tested(), engine.Version())
	if overlap := v.Overlap(); overlap != "" {
		p.say("%s.", capital(overlap))
	}
	v.sayExceptions(&p)
	p.say("%s, which was estimated from the variance between %s.", intervalMethod, unitsOf(v.Groups < v.Samples))
	if v.Acceptance == nil {
		p.sayScores(v.tests, "")
	} else {
		p.say("%s", v.acceptanceWords())
	}
	text := strings.Join(p, " ")
	return Section{Title: "Methods", Text: text, References: prose.References(text)}
}
