package report

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/scores"
)

// OfEvaluation describes what a model's Evaluate gave under some options. The source names the data, or is empty.
func OfEvaluation(m *engine.Model, e *engine.Evaluation, source string, o engine.PredictOptions) (*Report, error) {
	behind, err := model.Behind(m)
	if err != nil || e == nil || !slices.Equal(e.Classes, m.Classes) {
		return nil, errors.New("there is no test to report on: give a model, and what its Evaluate returned")
	}
	v := scores.NewEvaluation(m, e, o)
	quote, facts := v.Top()
	r := &Report{
		Title: "External test", Headline: quote, Summary: v.Summary(), Facts: factsOf(facts),
		Sections: []Section{v.ResultsSection(), v.MethodsSection(behind.TrainingRows())},
	}
	if overlap := e.Overlap(); overlap != "" {
		r.Title, r.Headline = "Test with training data", ""
		r.Warning = "This is no external test: " + overlap + ". Quote none of them."
	}
	if source != "" {
		r.Title += ": " + filepath.Base(source)
	}
	return r, nil
}
