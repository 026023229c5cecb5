package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/figure"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/prose"
	"github.com/lvqgpu/lvqgpu/engine/report/internal/survey"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// mostListed bounds the rows of a table of samples, and mostGroups the classes that are drawn.
const mostListed, mostGroups = 100, 100

// dataView holds what the sections of a dataset share.
type dataView struct {
	*data.Dataset
	// groups are the classes that are drawn, less their suspects, and names has a short name for each.
	groups []survey.Group
	names  []string
}

// OfData describes samples, which need no labels: as they were read, and after the steps of preprocess, which is as
// in a Config. "auto" and "" are the default's steps for raw mass spectra, and else none.
func OfData(ctx context.Context, d *data.Dataset, preprocess string) (_ *Report, err error) {
	defer parallel.Recover(&err)
	suspects, err := engine.Suspects(ctx, d)
	if err == nil && (preprocess == "" || strings.EqualFold(preprocess, "auto")) {
		preprocess, err = survey.DefaultSteps(ctx, d)
	}
	if err != nil {
		return nil, err
	}
	plan, err := prep.Parse(preprocess)
	if err != nil {
		return nil, err
	}
	raw, groups := source.Raw(d), survey.Groups(d)
	v := newDataView(d, groups, suspects)
	r := &Report{Title: filepath.Base(cmp.Or(d.Source, "Samples")), Summary: d.Summary, Facts: []Fact{
		{"Samples", strconv.Itoa(raw.Count)}, {"Features", strconv.Itoa(raw.Features)},
	}}
	if classes, _ := d.Classes(); classes != nil {
		r.Facts = append(r.Facts, Fact{"Classes", strconv.Itoa(len(classes))})
	}
	r.Facts = append(r.Facts, Fact{"Suspect samples", strconv.Itoa(len(suspects))})
	before, err := v.look(ctx, "raw", raw)
	if err != nil {
		return nil, err
	}
	read := before.section("As read")
	if len(groups) > mostGroups {
		read.Text = fmt.Sprintf("Only the %d largest classes are drawn.", mostGroups)
	}
	r.add(read)
	after, err := v.afterSteps(ctx, plan)
	if err != nil {
		return nil, source.Located(d, err)
	}
	r.add(after)
	r.add(before.suspectSection(suspects))
	r.add(v.classSection(groups))
	if title := d.Units.AxisTitle(); title != "" {
		r.NameAxis(title)
	}
	return r, nil
}

func newDataView(d *data.Dataset, groups []survey.Group, suspects []engine.Suspect) *dataView {
	v, suspect := &dataView{Dataset: d}, map[int]bool{}
	for _, s := range suspects {
		suspect[s.Sample-1] = true
	}
	sizes := make([]float64, len(groups))
	for k, g := range groups {
		sizes[k] = float64(len(g.Rows))
	}
	for _, k := range slices.Sorted(slices.Values(falling(sizes)[:min(len(groups), mostGroups)])) {
		g := groups[k]
		// Where a whole class is suspect, that is what there is to see of it.
		if sound := slices.DeleteFunc(slices.Clone(g.Rows), func(row int) bool { return suspect[row] }); len(sound) > 0 {
			g.Rows = sound
		}
		v.groups, v.names = append(v.groups, g), append(v.names, groupName(g))
	}
	v.names = short(v.names...)
	return v
}

func groupName(g survey.Group) string { return cmp.Or(g.Name, "unlabelled") }

// sampleName is a row's id, or else its place in the source.
func (v *dataView) sampleName(row int) string {
	if v.IDs != nil && v.IDs[row] != "" {
		return v.IDs[row]
	}
	return dataset.OriginOf(v.Dataset).Of(row)
}

func (v *dataView) afterSteps(ctx context.Context, plan prep.Plan) (Section, error) {
	if plan.Steps == nil {
		return Section{}, nil
	}
	var rows []int
	for _, g := range v.groups {
		rows = append(rows, g.Rows...)
	}
	samples, err := survey.Through(ctx, source.Raw(v.Dataset), plan.Steps, rows)
	if err != nil {
		return Section{}, err
	}
	after, err := v.look(ctx, "processed", samples)
	if err != nil {
		return Section{}, err
	}
	steps := prep.Plan{Steps: plan.Steps}.String()
	s := after.section("After the steps")
	s.Text, s.Command = "The same samples after "+prose.Preprocessing(steps)+". Those steps are written:", steps
	if _, fitted := prep.Cut(plan.Steps); fitted != nil {
		s.Text += fmt.Sprintf(" Here the steps learn from %d of them; a model's learn from its training samples.",
			min(len(rows), survey.MostFitted))
	}
	if plan.ZScore || plan.Whiten {
		s.Text += " Standardising and whitening are part of a model, and are not drawn."
	}
	if len(after.refusals) > 0 {
		s.Tables = append(s.Tables, v.sampleTable("Samples that the steps refuse", slices.Sorted(maps.Keys(after.refusals)),
			func(_, row int) string {
				return cmp.Or(errors.Unwrap(after.refusals[row]), after.refusals[row]).Error()
			}))
	}
	return s, nil
}

// sampleTable lists some rows, each with a reason.
func (v *dataView) sampleTable(title string, rows []int, reason func(i, row int) string) Table {
	t := Table{Title: title, Caption: phrase.Count(len(rows), "sample") + ".", Header: []string{"Place"}}
	if len(rows) > mostListed {
		t.Caption = fmt.Sprintf("The first %d of %d.", mostListed, len(rows))
	}
	columns := [][]string{}
	for k, column := range [][]string{v.IDs, v.Labels} {
		if column != nil {
			t.Header, columns = append(t.Header, []string{"Id", "Class"}[k]), append(columns, column)
		}
	}
	t.Header = append(t.Header, "Reason")
	for i, row := range rows[:min(len(rows), mostListed)] {
		cells := []string{dataset.OriginOf(v.Dataset).Of(row)}
		for _, column := range columns {
			cells = append(cells, column[row])
		}
		t.Rows = append(t.Rows, append(cells, reason(i, row)))
	}
	return t
}

func (v *dataView) classSection(groups []survey.Group) Section {
	if v.Labels == nil {
		return Section{}
	}
	t := Table{Title: "Samples by class", Header: []string{"Class", "Samples"}}
	if v.Groups != nil {
		t.Header, t.Caption = append(t.Header, "Groups"), "The samples of a group are replicates."
	}
	for _, g := range groups[:min(len(groups), mostGroups)] {
		cells := []string{groupName(g), strconv.Itoa(len(g.Rows))}
		if v.Groups != nil {
			distinct := slices.Compact(slices.Sorted(slices.Values(figure.Pick(v.Groups, g.Rows))))
			cells = append(cells, strconv.Itoa(len(distinct)))
		}
		t.Rows = append(t.Rows, cells)
	}
	if len(groups) > mostGroups {
		t.Caption += fmt.Sprintf(" These are the first %d of %d classes.", mostGroups, len(groups))
	}
	return Section{Title: "Classes", Tables: []Table{t}}
}
