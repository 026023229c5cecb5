package report

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/scores"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

// Study writes the page of a study, without its model.
func Study(w io.Writer, r *study.Result) error {
	page, err := OfStudy(context.Background(), r, nil, nil)
	if err != nil {
		return err
	}
	return page.WriteHTML(w)
}

var errNoStudy = errors.New("there is no study to report on: run or load one")

// SavedModel loads the model that a study saved in its folder. It gives nil if the study saved none.
func SavedModel(dir string, r *study.Result) (*engine.Model, error) {
	if r == nil {
		return nil, errNoStudy
	}
	if r.Model == nil || r.Model.File == "" {
		return nil, nil
	}
	path := filepath.Join(dir, study.ModelFile)
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if fmt.Sprintf("%x", sha256.Sum256(contents)) != r.Model.SHA256 {
		return nil, fmt.Errorf("%s is not the model that the study saved", path)
	}
	return engine.Decode(contents)
}

// studyView holds what several figures of a study share.
type studyView struct {
	*study.Result
	// ranked lists the cells from the best on, and compared those few, and the baselines, whose ROC curves are drawn.
	ranked   []int
	compared []contender
	// names has one for each cell, and classes a short one for each class.
	names, classes []string
}

// OfStudy describes a study and, unless m is nil, the model that it saved. The samples of d, which may
// be nil, are drawn on that model's map.
func OfStudy(ctx context.Context, r *study.Result, m *engine.Model, d *data.Dataset) (*Report, error) {
	switch {
	case r != nil && r.Shard != nil:
		return nil, errors.New("a part of a study has no report: merge its shards first")
	case r == nil || len(r.Configs) == 0 || len(r.Data.Classes) == 0:
		return nil, errNoStudy
	}
	v := newStudyView(r)
	page := &Report{Title: "Study", Headline: v.headline(), Summary: v.summary(), Facts: v.facts()}
	if r.Data.Source != "" {
		page.Title += " of " + filepath.Base(r.Data.Source)
	}
	page.add(v.settingsSection())
	tests := v.tests()
	page.add(Section{
		Title: "Test results", Text: v.lacksProbabilities(),
		Figures: slices.Concat(v.rocFigures(), tests.ConfusionFigures(), tests.CalibrationFigures(),
			v.learningFigures(), v.permutationFigures()),
		Tables: slices.Concat(tests.ClassTables(), tests.ConfusedTables(), v.verdictTables(), v.wrongTables()),
	})
	page.add(Section{Title: "Relevances over the splits", Figures: v.relevanceFigures()})
	if m != nil {
		if err := page.addSavedModel(ctx, m, d); err != nil {
			return nil, err
		}
	}
	page.add(v.methodsSection(m))
	page.add(v.recordSection())
	page.nameAxisOf(m)
	return page, nil
}

func (r *Report) addSavedModel(ctx context.Context, m *engine.Model, d *data.Dataset) error {
	v, err := newModelView(m)
	if err != nil {
		return err
	}
	sections, err := v.sections(ctx, d)
	if err != nil {
		return err
	}
	r.add(Section{
		Title: "The saved model",
		Text:  "The rest of the figures are of one model, made from all samples. " + prose.Model("It", m),
	})
	r.Sections = append(r.Sections, sections...)
	return nil
}

func newStudyView(r *study.Result) *studyView {
	const mostCompared = 6
	v := &studyView{Result: r, ranked: r.Ranking(), names: briefNames(r.Configs), classes: short(r.Data.Classes...)}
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

// chooses reports whether a cell is the model auto, whose splits may each have had another kind of model.
func (v *studyView) chooses(cell int) bool {
	return cell < len(v.Settings) && v.Settings[cell].Model == prose.Auto
}

func (v *studyView) anyChooses() bool {
	return slices.ContainsFunc(v.Settings, func(c engine.Config) bool { return c.Model == prose.Auto })
}

// headlineName says whose figures Result.Headline gives.
func (v *studyView) headlineName() string {
	if v.Nested != nil {
		return "nested selection"
	}
	return v.names[v.Best]
}

// forHeadline ends a caption about the headline, where there are several settings.
func (v *studyView) forHeadline() string {
	if len(v.Configs) == 1 {
		return ""
	}
	return " This is for " + v.headlineName() + "."
}

// forBestCell ends the caption of a figure that nested selection lacks, where there are several settings.
func (v *studyView) forBestCell() string {
	if len(v.Configs) == 1 {
		return ""
	}
	return " This is for the best setting, " + v.names[v.Best] + "."
}

func (v *studyView) summary() string {
	text := fmt.Sprintf("%d samples, %d features and %d classes, in %s.",
		v.Data.Samples, v.Data.Features, len(v.Data.Classes), v.Splits.Description)
	switch {
	case v.Nested != nil:
		text += fmt.Sprintf(" The figures below are of nested selection among %d settings, which never sees a test sample.",
			len(v.Configs))
	case len(v.Configs) > 1:
		text += fmt.Sprintf(" The figures below are of the best of %d settings, %s.", len(v.Configs), v.headlineName())
	case v.chooses(0):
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

func (v *studyView) testFigures(o *study.Outcome) scores.Figures {
	f := v.Quoted(o)
	return scores.Figures{
		Accuracy: scores.Share(f.TestAccuracy.Mean, f.TestAccuracy.Interval), AUC: scores.Area(f.TestAUC.Mean, f.TestAUC.Interval),
		Balanced:    scores.Share(f.BalancedAccuracy.Mean, f.BalancedAccuracy.Interval),
		Sensitivity: scores.Share(f.Sensitivity.Mean, f.Sensitivity.Interval),
		Specificity: scores.Share(f.Specificity.Mean, f.Specificity.Interval),
	}
}

func (v *studyView) tests() scores.Tests {
	h := v.Headline()
	return scores.Tests{
		Names: v.Data.Classes, Short: v.classes, Positive: int(v.Data.Positive), Majority: v.Majority,
		Figures: v.testFigures(h), Confusion: h.Confusion, Intervals: h.ClassIntervals, Calibration: h.Calibration,
		ByClass: [4][]metrics.Float{h.Sensitivities, h.Specificities, h.PPVs, h.NPVs},
		Samples: "test samples of all splits together", Whose: v.forHeadline(), InFolder: true,
	}
}

func (v *studyView) headline() string {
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

func (v *studyView) facts() []Fact {
	facts := factsOf(v.tests(), "Test accuracy")
	if v.Permutation != nil {
		facts = append(facts, v.permutationFact())
	}
	return facts
}

func (v *studyView) lacksProbabilities() string {
	if h := v.Headline(); h.Calibration != nil || h.Tested == nil {
		return ""
	}
	return "There is no calibration plot, since the study kept no probabilities. " +
		"It does so for the default model, and for a named one whose calibration is switched on."
}

func (v *studyView) verdictTables() []Table {
	return scores.VerdictTables(v.Headline().Verdicts, 0, "Times", "On the test samples of all splits."+v.forHeadline())
}

// factsOf takes what to call the accuracy.
func factsOf(t scores.Tests, accuracy string) []Fact {
	majority := "Majority class"
	if class := slices.Index(t.Names, t.Majority.MajorityClass); class >= 0 {
		majority += " (" + t.Short[class] + ")"
	}
	facts := []Fact{
		{accuracy, t.Figures.Accuracy.String()}, {majority, percent(t.Majority.MajorityShare)},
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
