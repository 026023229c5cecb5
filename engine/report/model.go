package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
)

// modelView holds what several figures of a model share.
type modelView struct {
	*engine.Model
	behind   *model.Model
	features features
	// classes has a short name for each class.
	classes []string
	// names, labels, owners and differences have an entry for each prototype: what it is called, that in short, the
	// whole name of its class, and how far it lies from the mean of the classes.
	names, labels, owners []string
	differences           []figure.Numbers
	relevances            []float64
}

// OfModel describes a model. The samples of d, which may be nil and needs no labels, are drawn on its map.
func OfModel(ctx context.Context, m *engine.Model, d *data.Dataset) (*Report, error) {
	v, err := newModelView(m)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Title: strings.ToUpper(m.Config.Model) + " model", Summary: prose.Model("This", m),
		Facts: []Fact{
			{"Training samples", strconv.Itoa(v.behind.TrainingRows())},
			{"Features", strconv.Itoa(m.Columns.Count)},
			{"Classes", strconv.Itoa(len(m.Classes))},
		},
	}
	if prose.Untrained(m.Config) {
		r.Title += ", untrained"
	}
	if v.behind.Prediction().Calibrated {
		r.Summary += " Its probabilities were calibrated on held-out folds of its training samples."
	}
	if r.Sections, err = v.sections(ctx, d); err != nil {
		return nil, err
	}
	r.add(Section{
		Title: "Settings", Text: "The model was made with these flags, the defaults written out.",
		Command: fmt.Sprintf("%s --seed %d", m.Config, m.Seed), References: prose.References(r.Summary),
	})
	r.nameAxisOf(m)
	return r, nil
}

func (v *modelView) sections(ctx context.Context, d *data.Dataset) ([]Section, error) {
	if len(v.Classes) == 1 {
		return []Section{v.oneClassSection()}, nil
	}
	sections := []Section{v.bandSection(), {Title: "Prototypes", Figures: v.prototypeFigures()}, v.weightSection()}
	if v.Omega.Rows > 0 && v.Columns.Count > 1 {
		sections = append(sections, v.matrixSection())
	}
	if d == nil {
		return sections, nil
	}
	samples, err := v.mapSection(ctx, d)
	return append(sections, samples), err
}

func newModelView(m *engine.Model) (*modelView, error) {
	behind, err := model.Behind(m)
	if err != nil {
		return nil, errors.New("there is no model to report on: train or load one")
	}
	v := &modelView{Model: m, behind: behind, classes: short(m.Classes...), relevances: m.Relevances()}
	inClass, seen := make([]int, len(m.Classes)), make([]int, len(m.Classes))
	for _, class := range m.PrototypeClasses {
		inClass[class]++
	}
	centre := make([]float64, m.Columns.Count)
	for k, class := range m.PrototypeClasses {
		floats.AddScaled(centre, 1/float64(len(m.Classes)*inClass[class]), v.prototype(k))
		number := ""
		seen[class]++
		if inClass[class] > 1 {
			number = fmt.Sprintf(" #%d", seen[class])
		}
		v.names = append(v.names, m.Classes[class]+number)
		v.labels = append(v.labels, v.classes[class]+number)
		v.owners = append(v.owners, m.Classes[class])
	}
	for k := range m.PrototypeClasses {
		v.differences = append(v.differences, floats.SubTo(make([]float64, len(centre)), v.prototype(k), centre))
	}
	v.features = newFeatures(m.Columns, v.ranking())
	return v, nil
}

// prototype gives a prototype's value in each column.
func (v *modelView) prototype(k int) []float64 { return v.Prototypes.Row(k) }

// squaredDifferences says how far the prototypes lie apart in each column.
func (v *modelView) squaredDifferences() []float64 {
	squares := make([]float64, v.Columns.Count)
	for _, differences := range v.differences {
		for j, difference := range v.standardised(differences) {
			squares[j] += difference * difference
		}
	}
	return squares
}

// ranking says which features to show of too many: the supported ones, and then those that the prototypes differ in.
func (v *modelView) ranking() []float64 {
	ranking, supported := v.squaredDifferences(), newBandList(v.Model).supported
	greatest := floats.Max(ranking)
	for i, b := range supported {
		ranking[b.First] = greatest * float64(1+len(supported)-i)
	}
	return ranking
}

// deviation gives a column's standard deviation, or NaN if the model doesn't hold it.
func (v *modelView) deviation(j int) float64 {
	switch {
	case v.Deviations != nil:
		return v.Deviations[j]
	case v.Scale == nil:
		return math.NaN()
	case v.Scale[j] > 0:
		return 1 / v.Scale[j]
	}
	return 0
}

// standardised gives differences in standard deviations, where the model holds those.
func (v *modelView) standardised(differences figure.Numbers) figure.Numbers {
	scaled := slices.Clone(differences)
	for j := range scaled {
		if deviation := v.deviation(j); deviation > 0 {
			scaled[j] /= deviation
		} else if deviation == 0 {
			scaled[j] = 0
		}
	}
	return scaled
}
