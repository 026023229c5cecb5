// Package reproduce repeats published experiments through package study, and sets the published and
// the measured figures side by side. Every setting is stated, so that no change of a default moves them.
package reproduce

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Spec names an experiment.
type Spec struct {
	// Name is one of Names.
	Name string
	// Data replaces the built-in data: one set, or for segmentation the training and the test set.
	Data []*data.Dataset
	// Splits replaces the experiment's number of random splits.
	Splits int
}

// Comparison is a repeated experiment.
type Comparison struct {
	Name string `json:"name"`
	// Paper is where the experiment is from, Data what it ran on here, and Protocol how.
	Paper    string `json:"paper"`
	Data     string `json:"data"`
	Protocol string `json:"protocol"`
	Rows     []Row  `json:"rows"`
	// Majority is of the data that is tested.
	metrics.Majority
	// Notes say where this differs from the paper, or what else the figures need to be read.
	Notes []string `json:"notes"`
}

// Row is one model's figures.
type Row struct {
	Name    string         `json:"name"`
	Params  map[string]any `json:"params"`
	Runs    int            `json:"runs"`
	Failed  int            `json:"failed"`
	Figures []Figure       `json:"figures"`
}

// Figure is a measurement. Published is NaN where the paper gives no number.
type Figure struct {
	Name      string         `json:"name"`
	Published metrics.Float  `json:"published"`
	Measured  metrics.Spread `json:"measured"`
}

var unpublished = metrics.Float(math.NaN())

// The numbers of random splits where Spec.Splits is 0.
const (
	// DefaultSplits is that of Mwebaze et al.
	DefaultSplits = 100
	// DefaultSegmentationSplits is for Image Segmentation without its original split.
	DefaultSegmentationSplits = 10
)

// experiments holds each experiment by its name.
var experiments = []struct {
	name   string
	repeat func(*experiment, context.Context) (*Comparison, error)
}{
	{"wbc", (*experiment).wbc},
	{"segmentation", (*experiment).segmentation},
	{"pima", (*experiment).pima},
	{"spectra", (*experiment).spectra},
}

// Names lists the experiments.
func Names() (names []string) {
	for _, e := range experiments {
		names = append(names, e.name)
	}
	return names
}

// Check finds mistakes in a spec that is to have that many datasets.
func (s Spec) Check(datasets int) error {
	if err := usage.OneOf("name", s.Name, Names()...); err != nil {
		return err
	}
	switch {
	case s.Name != "segmentation" && datasets > 1:
		return usage.Mistakef("%s takes one file of data, got %d", s.Name, datasets)
	case s.Name == "segmentation" && datasets != 0 && datasets != 2:
		return usage.Mistakef("segmentation takes two files, the training and the test samples, or none")
	case datasets == 2 && s.Splits != 0:
		return usage.Mistakef("{splits} would have no effect: the two files are the split")
	}
	return study.Spec{Splits: s.Splits}.Check()
}

// Run repeats an experiment.
func Run(ctx context.Context, s Spec, o engine.Options) (*Comparison, error) {
	if err := s.Check(len(s.Data)); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(s.Data, func(d *data.Dataset) bool { return d == nil || d.X == nil }) {
		return nil, errors.New("expected datasets with samples, got nil")
	}
	if o.Notice != nil {
		// An experiment may be several studies, which have the same things to say.
		o.Notice = withoutRepeats(o.Notice)
	}
	e := &experiment{Spec: s, options: o, usersData: len(s.Data) > 0}
	if !e.usersData {
		d, err := data.Read("example:"+s.Name, data.Options{Group: data.NoGroups, Spell: o.Spell})
		if err != nil {
			return nil, err
		}
		e.Data = []*data.Dataset{d}
	}
	c, err := experiments[slices.Index(Names(), s.Name)].repeat(e, ctx)
	if err != nil {
		return nil, err
	}
	c.Name = s.Name
	classes, classOf := e.Data[len(e.Data)-1].Classes()
	c.Majority = metrics.NewTotals(classOf, classOf, len(classes)).Majority(classes)
	c.Data = cmp.Or(c.Data, e.Data[0].Source+": "+e.Data[0].Summary)
	return c, nil
}

func withoutRepeats(notice func(string)) func(string) {
	told := map[string]bool{}
	return func(text string) {
		if !told[text] {
			told[text] = true
			notice(text)
		}
	}
}

// experiment is a Spec with its data read.
type experiment struct {
	Spec
	options engine.Options
	// usersData is set where the built-in data was replaced.
	usersData bool
}

// holdOut gives the table of some settings on random splits of 90 to 10.
func (e *experiment) holdOut(ctx context.Context, settings []engine.Config, splits int) (*study.Result, error) {
	spec := study.Spec{Settings: settings, Splits: splits, TestFraction: 0.1, NoNested: true}
	d := *e.Data[0]
	d.Independent = dataset.NamedGroups(&d) == nil // the papers split row by row
	return study.Run(ctx, &d, spec, e.options)
}

func (e *experiment) splits() int { return cmp.Or(e.Splits, DefaultSplits) }

func rowOf(name string, cell study.Cell, figures ...Figure) Row {
	return Row{Name: name, Params: cell.Params, Runs: cell.Runs, Failed: cell.Failed, Figures: figures}
}
