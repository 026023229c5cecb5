package report

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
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

// studyView adds the figures that need a model's features.
type studyView struct{ *scores.Study }

// OfStudy describes a study and, unless m is nil, the model that it saved. The samples of d, which may
// be nil, are drawn on that model's map.
func OfStudy(ctx context.Context, r *study.Result, m *engine.Model, d *data.Dataset) (*Report, error) {
	switch {
	case r != nil && r.Shard != nil:
		return nil, errors.New("a part of a study has no report: merge its shards first")
	case r == nil || len(r.Configs) == 0 || len(r.Data.Classes) == 0:
		return nil, errNoStudy
	}
	v := studyView{scores.NewStudy(r)}
	page := &Report{Title: "Study", Headline: v.Quote(), Summary: v.Summary(), Facts: factsOf(v.Facts())}
	if r.Data.Source != "" {
		page.Title += " of " + filepath.Base(r.Data.Source)
	}
	page.add(v.SettingsSection())
	page.add(v.ResultsSection(v.learningFigures()))
	page.add(Section{Title: "Relevances over the splits", Figures: v.relevanceFigures()})
	if m != nil {
		if err := page.addSavedModel(ctx, m, d); err != nil {
			return nil, err
		}
	}
	page.add(v.MethodsSection(m))
	page.add(v.RecordSection())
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

func factsOf(list []scores.Fact) (facts []Fact) {
	for _, fact := range list {
		facts = append(facts, Fact(fact))
	}
	return facts
}
