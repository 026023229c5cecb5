package scores

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

// Study holds what several figures of a study share.
type Study struct {
	*study.Result
	// ranked lists the cells from the best on, and compared those few, and the baselines, whose ROC curves are drawn.
	ranked   []int
	compared []contender
	// names has one for each cell, and classes a short one for each class.
	names, classes []string
}

// NewStudy takes a finished study.
func NewStudy(r *study.Result) *Study {
	const mostCompared = 6
	v := &Study{Result: r, ranked: r.Ranking(), names: briefNames(r.Configs), classes: figure.ShortNames(r.Data.Classes)}
	for _, i := range v.ranked {
		if len(r.Configs[i].ROC) > 0 && len(v.compared) < mostCompared {
			v.compared = append(v.compared, contender{v.names[i], &r.Configs[i].Outcome})
		}
	}
	for _, b := range v.baselines() {
		if len(b.ROC) > 0 {
			v.compared = append(v.compared, b)
		}
	}
	return v
}

// briefNames gives the cells' names without the settings that merely follow from earlier ones, as a
// model's default preprocessing does.
func briefNames(cells []study.Cell) (names []string) {
	for _, cell := range cells {
		names = append(names, cell.Name)
	}
	for _, setting := range slices.Backward(engine.Settings()) {
		givesSetting := func(word string) bool { return strings.HasPrefix(word, setting.Name+"=") }
		shorter := make([]string, len(names))
		for i, name := range names {
			shorter[i] = strings.Join(slices.DeleteFunc(strings.Fields(name), givesSetting), " ")
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(shorter)))
		if len(distinct) == len(names) && distinct[0] != "" {
			names = shorter
		}
	}
	return names
}

// Chooses reports whether a cell is the model auto, whose splits may each have had another kind of model.
func (v *Study) Chooses(cell int) bool {
	return cell < len(v.Settings) && v.Settings[cell].Model == prose.Auto
}

// AnyChooses reports whether any cell Chooses.
func (v *Study) AnyChooses() bool {
	return slices.ContainsFunc(v.Settings, func(c engine.Config) bool { return c.Model == prose.Auto })
}

// headlineName says whose figures Result.Headline gives.
func (v *Study) headlineName() string {
	if v.Nested != nil {
		return "nested selection"
	}
	return v.names[v.Best]
}

// ForHeadline ends a caption about the headline, where there are several settings.
func (v *Study) ForHeadline() string {
	if len(v.Configs) == 1 {
		return ""
	}
	return " This is for " + v.headlineName() + "."
}

// ForBestCell ends the caption of a figure that nested selection lacks, where there are several settings.
func (v *Study) ForBestCell() string {
	if len(v.Configs) == 1 {
		return ""
	}
	return " This is for the best setting, " + v.names[v.Best] + "."
}

// Summary says what was studied, and how.
func (v *Study) Summary() string {
	text := fmt.Sprintf("%d samples, %d features and %d classes, in %s.",
		v.Data.Samples, v.Data.Features, len(v.Data.Classes), v.Splits.Description)
	switch {
	case v.Nested != nil:
		text += fmt.Sprintf(" The figures below are of nested selection among %d settings, which never sees a test sample.",
			len(v.Configs))
	case len(v.Configs) > 1:
		text += fmt.Sprintf(" The figures below are of the best of %d settings, %s.", len(v.Configs), v.headlineName())
	case v.Chooses(0):
		text += " Each split chose a model from its training samples alone, so the figures below include that choice."
	}
	if v.Headline().TestAccuracy.Interval.Defined() {
		text += " Brackets hold 95% intervals."
	}
	if v.tooFewShuffles() {
		text += " " + v.permutationWords()
	}
	if h := v.Headline(); h.Failed > 0 {
		text += fmt.Sprintf(" %d of the %d runs failed and are left out (%s).", h.Failed, h.Runs, h.Failure)
	}
	return text
}

func (v *Study) testFigures(o *study.Outcome) Figures {
	f := v.Quoted(o)
	return Figures{
		Accuracy: Share(f.TestAccuracy.Mean, f.TestAccuracy.Interval), AUC: Area(f.TestAUC.Mean, f.TestAUC.Interval),
		Balanced:    Share(f.BalancedAccuracy.Mean, f.BalancedAccuracy.Interval),
		Sensitivity: Share(f.Sensitivity.Mean, f.Sensitivity.Interval),
		Specificity: Share(f.Specificity.Mean, f.Specificity.Interval),
	}
}

func (v *Study) tests() Tests {
	h := v.Headline()
	return Tests{
		Names: v.Data.Classes, Short: v.classes, Positive: int(v.Data.Positive), Majority: v.Majority,
		Figures: v.testFigures(h), Confusion: h.Confusion, Intervals: h.ClassIntervals, Calibration: h.Calibration,
		ByClass: [4][]metrics.Float{h.Sensitivities, h.Specificities, h.PPVs, h.NPVs},
		Samples: "test samples of all splits together", Whose: v.ForHeadline(), InFolder: true,
	}
}

// Quote says which figure to quote.
func (v *Study) Quote() string {
	text := v.tests().Quote(v.SelectBy)
	if text == "" {
		return ""
	}
	if !v.Headline().TestAccuracy.Interval.Defined() {
		text += " This study is from an older lvqgpu, and has too little for an interval: run it again for one."
	}
	if v.Nested == nil && len(v.Configs) > 1 {
		text += " It is optimistic, since its setting was chosen on the same test samples."
	}
	return text
}

// Facts are the numbers at the top.
func (v *Study) Facts() []Fact {
	facts := factsOf(v.tests(), "Test accuracy")
	if v.Permutation != nil {
		facts = append(facts, v.permutationFact())
	}
	return facts
}

func (v *Study) lacksProbabilities() string {
	if h := v.Headline(); h.Calibration != nil || h.Tested == nil {
		return ""
	}
	return "There is no calibration plot, since the study kept no probabilities. " +
		"It does so for the default model, and for a named one whose calibration is switched on."
}

func (v *Study) verdictTables() []Table {
	return VerdictTables(v.Headline().Verdicts, 0, "Times", "On the test samples of all splits."+v.ForHeadline())
}

// factsOf takes what to call the accuracy.
func factsOf(t Tests, accuracy string) []Fact {
	majority := "Majority class"
	if class := slices.Index(t.Names, t.Majority.MajorityClass); class >= 0 {
		majority += " (" + t.Short[class] + ")"
	}
	facts := []Fact{
		{accuracy, t.Figures.Accuracy.String()}, {majority, figure.Percent(t.Majority.MajorityShare)},
		{"Balanced accuracy", t.Figures.Balanced.String()},
	}
	switch {
	case t.Positive >= 0:
		facts = append(facts,
			Fact{"Sensitivity for " + t.Short[t.Positive], t.Figures.Sensitivity.String()},
			Fact{"Specificity for " + t.Short[t.Positive], t.Figures.Specificity.String()})
	case len(t.Names) == 2:
		for class := range t.ByClass[0] {
			facts = append(facts, Fact{"Sensitivity for " + t.Short[class], t.OfClass(class)[0].String()})
		}
	}
	return append(facts, Fact{"AUC", t.Figures.AUC.String()})
}

// ResultsSection takes the learning curves, which it puts among its own figures.
func (v *Study) ResultsSection(learning []figure.Figure) Section {
	t := v.tests()
	return Section{
		Title: "Test results", Text: v.lacksProbabilities(),
		Figures: slices.Concat(v.rocFigures(), t.ConfusionFigures(), t.CalibrationFigures(),
			learning, v.permutationFigures()),
		Tables: slices.Concat(t.ClassTables(), t.ConfusedTables(), v.verdictTables(), v.wrongTables()),
	}
}
