// Package reproduce repeats published experiments through package study, and sets the published and
// the measured figures side by side. Every setting is stated, so that no change of a default moves them.
package reproduce

import (
	"cmp"
	"context"
	"math"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study"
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

// Names lists the experiments.
func Names() []string { return []string{"wbc", "segmentation", "pima", "spectra"} }

// Check finds mistakes in a spec that is to have that many datasets.
func (s Spec) Check(datasets int) error {
	switch err := engine.OneOf("NAME", s.Name, Names()...); {
	case err != nil:
		return engine.Usagef("%s", err.Error()[len("--"):])
	case s.Name != "segmentation" && datasets > 1:
		return engine.Usagef("%s takes one file of data, got %d", s.Name, datasets)
	case s.Name == "segmentation" && datasets != 0 && datasets != 2:
		return engine.Usagef("segmentation takes two files, the training and the test samples, or none")
	case datasets == 2 && s.Splits != 0:
		return engine.Usagef("--splits would have no effect: the two files are the split")
	}
	return study.Spec{Splits: s.Splits}.Check()
}

// Run repeats an experiment.
func Run(ctx context.Context, s Spec, o engine.Options) (*Comparison, error) {
	if err := s.Check(len(s.Data)); err != nil {
		return nil, err
	}
	e := &experiment{Spec: s, options: o, own: len(s.Data) > 0}
	if told := map[string]bool{}; o.Notice != nil {
		// An experiment may be several studies, which have the same things to say.
		e.options.Notice = func(text string) {
			if !told[text] {
				told[text] = true
				o.Notice(text)
			}
		}
	}
	if !e.own {
		d, err := data.Read("example:"+s.Name, data.Options{})
		if err != nil {
			return nil, err
		}
		e.Data = []*data.Dataset{d}
	}
	repeat := map[string]func(context.Context) (*Comparison, error){"wbc": e.wbc, "segmentation": e.segmentation, "pima": e.pima, "spectra": e.spectra}
	c, err := repeat[s.Name](ctx)
	if err != nil {
		return nil, err
	}
	c.Name, c.Data = s.Name, cmp.Or(c.Data, e.Data[0].Source+": "+e.Data[0].Summary)
	return c, nil
}

type experiment struct {
	Spec
	options engine.Options
	// own is set if the data is the user's.
	own bool
}

// holdOut gives the table of some settings on random splits of 90 to 10.
func (e *experiment) holdOut(ctx context.Context, settings []engine.Config, splits int) (*study.Result, error) {
	return study.Run(ctx, e.Data[0], study.Spec{Settings: settings, Splits: splits, TestFraction: 0.1, NoNested: true}, e.options)
}

// splits is by default the 100 of Mwebaze et al.
func (e *experiment) splits() int { return cmp.Or(e.Splits, 100) }

func rowOf(name string, cell study.Cell, figures ...Figure) Row {
	return Row{Name: name, Params: cell.Params, Runs: cell.Runs, Failed: cell.Failed, Figures: figures}
}
