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
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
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

// SavedModel loads the model that a study saved in its folder. It gives nil if the study saved none.
func SavedModel(dir string, r *study.Result) (*engine.Model, error) {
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
	// ranked lists the cells from the best on, and compared those few whose ROC curves are drawn.
	ranked, compared []int
	// names has one for each cell.
	names []string
}

// OfStudy describes a study and, unless m is nil, the model that it saved. The samples of d, which may
// be nil, are drawn on that model's map.
func OfStudy(ctx context.Context, r *study.Result, m *engine.Model, d *data.Dataset) (*Report, error) {
	if r.Shard != nil || len(r.Configs) == 0 {
		return nil, errors.New("a part of a study has no report: merge its shards first")
	}
	v := newStudyView(r)
	page := &Report{Title: "Study", Summary: v.summary(), Facts: v.facts()}
	if r.Data.Source != "" {
		page.Title += " of " + filepath.Base(r.Data.Source)
	}
	page.add(v.settingsSection())
	page.add(Section{
		Title:   "Test results",
		Figures: slices.Concat(v.rocFigures(), v.confusionFigures(), v.learningFigures(), v.permutationFigures()), Tables: v.wrongTables(),
	})
	page.add(Section{Title: "Relevances over the splits", Figures: v.relevanceFigures()})
	if m != nil {
		sections, err := newModelView(m).sections(ctx, d)
		if err != nil {
			return nil, err
		}
		page.add(Section{Title: "The saved model", Text: "The rest of the figures are of one model, trained on all samples: " + m.Describe() + "."})
		page.Sections = append(page.Sections, sections...)
	}
	page.add(Section{Title: "Methods", Text: v.methods(), Command: r.Command})
	return page, nil
}

func newStudyView(r *study.Result) *studyView {
	scores := make([]float64, len(r.Configs))
	for i, cell := range r.Configs {
		scores[i] = float64(cell.Score)
	}
	v := &studyView{Result: r, ranked: slices.Insert(slices.DeleteFunc(falling(scores), func(i int) bool { return i == r.Best }), 0, r.Best)}
	v.names = briefNames(r.Configs)
	for _, i := range v.ranked {
		if len(r.Configs[i].ROC) > 0 && len(v.compared) < 6 {
			v.compared = append(v.compared, i)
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
		shorter := make([]string, len(names))
		for i, name := range names {
			shorter[i] = strings.Join(slices.DeleteFunc(strings.Fields(name), func(word string) bool { return strings.HasPrefix(word, setting.Name+"=") }), " ")
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(shorter))); len(distinct) == len(names) && distinct[0] != "" {
			names = shorter
		}
	}
	return names
}

// headline says whose figures Result.Headline gives.
func (v *studyView) headline() string {
	if v.Nested != nil {
		return "nested selection"
	}
	return v.names[v.Best]
}

// whose is the end of a caption about the headline, where there is a choice.
func (v *studyView) whose() string {
	if len(v.Configs) == 1 {
		return ""
	}
	return " This is for " + v.headline() + "."
}

// whoseCell is whose for a figure that only a cell has.
func (v *studyView) whoseCell() string {
	if len(v.Configs) == 1 {
		return ""
	}
	return " This is for the best setting, " + v.names[v.Best] + "."
}

func (v *studyView) summary() string {
	text := fmt.Sprintf("%d samples, %d features and %d classes, in %s.", v.Data.Samples, v.Data.Features, len(v.Data.Classes), v.Splits.Description)
	switch {
	case v.Nested != nil:
		text += fmt.Sprintf(" The figures below are of nested selection among %d settings, which never sees a test sample.", len(v.Configs))
	case len(v.Configs) > 1:
		text += fmt.Sprintf(" The figures below are of the best of %d settings, %s. It was chosen on these same test samples, so they are optimistic.", len(v.Configs), v.headline())
	}
	if h := v.Headline(); h.Failed > 0 {
		text += fmt.Sprintf(" %d of the %d runs failed and are left out (%s).", h.Failed, h.Runs, h.Failure)
	}
	return text
}

// testFigures gives an outcome's accuracy, balanced accuracy, sensitivity, specificity and AUC.
func (v *studyView) testFigures(o *study.Outcome) []string {
	if v.Splits.Pool {
		p := o.Pooled
		return []string{percent(p.Accuracy), percent(p.BalancedAccuracy), percent(p.Sensitivity), percent(p.Specificity), decimals(p.AUC, 3)}
	}
	return []string{
		percentSpread(o.TestAccuracy), percentSpread(o.BalancedAccuracy), percentSpread(o.Sensitivity), percentSpread(o.Specificity),
		withSD(decimals(o.TestAUC.Mean, 3), decimals(o.TestAUC.SD, 3)),
	}
}

func withSD(mean, sd string) string {
	if sd == undefined {
		return mean
	}
	return mean + "\u00a0±\u00a0" + sd
}

func percentSpread(s metrics.Spread) string {
	if sd := percent(s.SD); sd != undefined {
		return withSD(decimals(100*s.Mean, 1), sd)
	}
	return percent(s.Mean)
}

func (v *studyView) facts() []Fact {
	figures := v.testFigures(v.Headline())
	facts := []Fact{{"Test accuracy", figures[0]}, {"Balanced accuracy", figures[1]}}
	if len(v.Data.Classes) == 2 {
		facts = append(facts, Fact{"Sensitivity for " + short(v.Data.Classes[v.Data.Positive])[0], figures[2]}, Fact{"Specificity", figures[3]})
	}
	facts = append(facts, Fact{"AUC", figures[4]})
	if v.Permutation != nil {
		facts = append(facts, Fact{"Permutation p", rounded(float64(v.Permutation.P))})
	}
	return facts
}

func (v *studyView) settingsSection() Section {
	const mostRows = 200
	t := Table{
		Title: "Scores", Caption: "Mean ± standard deviation over the splits.",
		Header: []string{"Setting", "Training accuracy", "Test accuracy", "Balanced accuracy", "Test AUC", "Failed runs"},
	}
	if v.Splits.Pool {
		t.Caption = "Test figures are of all splits' predictions together."
	}
	row := func(name string, o *study.Outcome) []string {
		figures := v.testFigures(o)
		return []string{name, percentSpread(o.TrainAccuracy), figures[0], figures[1], figures[4], strconv.Itoa(o.Failed)}
	}
	for _, i := range v.ranked[:min(len(v.ranked), mostRows)] {
		t.Rows = append(t.Rows, row(v.names[i], &v.Configs[i].Outcome))
	}
	if len(v.Configs) == 1 {
		return Section{Title: "The setting", Tables: []Table{t}}
	}
	t.Header = append(t.Header, "Behind the best (95% interval)")
	t.Caption += " The last column is the paired difference in " + v.SelectBy + " in percentage points, corrected for the overlap of the splits: " +
		"where its interval holds 0, the study can't tell the two settings apart."
	for place := range t.Rows {
		behind := ""
		if i := slices.IndexFunc(v.Pairs, func(p study.Pair) bool { return p.First == v.Best && p.Second == v.ranked[place] }); i >= 0 {
			p := v.Pairs[i]
			behind = fmt.Sprintf("%s (%s\u00a0to\u00a0%s)", decimals(100*p.Mean, 1), decimals(100*p.Low, 1), decimals(100*p.High, 1))
		}
		t.Rows[place] = append(t.Rows[place], behind)
	}
	if len(v.Configs) > mostRows {
		t.Caption += fmt.Sprintf(" These are the best %d of %d settings.", mostRows, len(v.Configs))
	}
	if v.Nested != nil {
		t.Rows = slices.Insert(t.Rows, 0, append(row(v.headline(), &v.Nested.Outcome), ""))
	}
	return Section{Title: "Comparison of the settings", Figures: []figure.Figure{v.comparison()}, Tables: []Table{t}}
}

// comparison draws the figure that ranks the settings.
func (v *studyView) comparison() figure.Figure {
	const mostSettings = 30
	var names []string
	var outcomes []*study.Outcome
	if v.Nested != nil {
		names, outcomes = []string{v.headline()}, []*study.Outcome{&v.Nested.Outcome}
	}
	for _, i := range v.ranked[:min(len(v.ranked), mostSettings)] {
		names, outcomes = append(names, figure.Short(v.names[i], 64)), append(outcomes, &v.Configs[i].Outcome)
	}
	f := figure.Figure{
		Name: "settings", Title: "Settings", Width: figure.Wide, Height: heightOfRows(len(names), 15) + 10, Y: figure.Axis{Names: names},
		Caption: "The mean over the splits, the best setting first. Whiskers reach one standard deviation.",
	}
	var tests, trains []metrics.Spread
	for _, o := range outcomes {
		test, pooled, train := o.TestAccuracy, o.Pooled.Accuracy, []metrics.Spread{o.TrainAccuracy}
		f.X.Title = "Accuracy"
		switch v.SelectBy {
		case "balanced-accuracy":
			f.X.Title, test, pooled, train = "Balanced accuracy", o.BalancedAccuracy, o.Pooled.BalancedAccuracy, nil
		case "auc":
			f.X.Title, test, pooled, train = "AUC", o.TestAUC, o.Pooled.AUC, []metrics.Spread{o.TrainAUC}
		}
		if v.Splits.Pool {
			test = metrics.Spread{Mean: float64(pooled)}
		}
		tests, trains = append(tests, test), append(trains, train...)
	}
	for i, spreads := range [][]metrics.Spread{tests, trains} {
		if s := shares([]string{"test", "training"}[i], figure.Nth(i), spreads); spreads != nil {
			s.Kind, s.Size, s.X, s.Y = figure.Points, 5, s.Y, figure.Steps(0.3*float64(i)-0.15, len(spreads))
			f.Series = append(f.Series, s)
		}
	}
	if len(v.Configs) > mostSettings {
		f.Caption += fmt.Sprintf(" These are the best %d of %d.", mostSettings, len(v.Configs))
	}
	return f
}
