package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/learn"
	"github.com/lvqgpu/lvqgpu/engine/internal/schedule"
	"github.com/lvqgpu/lvqgpu/engine/internal/screen"
	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// NewTrainerFor is NewTrainer for the samples that all of some settings can process. It leaves a few others out,
// and names them in a notice; more than a tenth are an error. Runs count the rows of the Trainer's Data.
func NewTrainerFor(ctx context.Context, d *data.Dataset, configs []Config, o Options) (_ *Trainer, err error) {
	defer parallel.Recover(&err)
	if err := o.Check(); err != nil {
		return nil, err
	}
	list := make([]settings.Config, len(configs))
	for i, c := range configs {
		list[i] = settings.Config(c)
	}
	meter := &learn.Meter{Report: o.Progress}
	s, usable, err := schedule.NewFor(ctx, d, list, o.forScheduler(meter))
	if err != nil {
		return nil, err
	}
	if left := len(usable.Refusals); left > 0 {
		o.notice("%v", usage.LeftOut(usable.Refusals))
		usable.Data.Summary += fmt.Sprintf("; left out %s that can't be processed (first: %s)",
			phrase.Count(left, "sample"), usage.Spell(o.Spell, usable.Refusals[0]))
	}
	return newTrainer(s, meter, usable, o), nil
}

// noticeFilling says what becomes of missing values.
func noticeFilling(d *data.Dataset, o Options) {
	raw := source.Raw(d)
	if screen.Filling(raw.Samples, source.Every(raw.Count))[0].Name == prep.Interpolate {
		o.notice("missing values are interpolated along each spectrum, unless {preprocess} starts with impute")
		return
	}
	o.notice("missing values are filled with the training rows' means")
}

// groups gives the rows that inner folds must keep together.
func (t *Trainer) groups() []string {
	ties, err := split.TiesOf(t.Data)
	if err != nil {
		t.options.notice("the inner folds may part replicates, and so make the model too sure: %v", err)
		return t.Data.Groups
	}
	return ties.Groups
}

// noticeWildRows names the samples that a model of all of them leaves out.
func (t *Trainer) noticeWildRows() {
	var places []string
	for _, row := range t.learner.Summary.Wild(source.Every(len(t.ClassOf)), t.ClassOf) {
		places = append(places, t.Data.Place(row))
	}
	const mostNamed = 5
	if count := len(places); count > 0 {
		t.options.notice("left out of the fit, as far off from all others: %s: %s",
			phrase.Count(count, "sample"), strings.Join(places[:min(count, mostNamed)], "; "))
	}
}

// noticeDecisiveColumns names the features that may be the label in disguise.
func (t *Trainer) noticeDecisiveColumns(o Options) {
	if o.Notice == nil {
		return
	}
	for _, found := range screen.DecisiveColumns(o.threads(), t.Data.X, t.ClassOf, len(t.Classes)) {
		name := nameFeature(t.Data, found.Column)
		o.notice("%s alone decides the class of %d of %d samples; if the label was made from it, or it from the label, "+
			"leave it out with {ignore}", name, found.Right, len(t.ClassOf))
	}
}

func nameFeature(d *data.Dataset, j int) string {
	switch {
	case d.Features != nil:
		return phrase.Quote(d.Features[j])
	case d.Axis != nil:
		return fmt.Sprint("the feature at ", d.Axis[j])
	}
	return fmt.Sprint("feature ", j+1)
}

// Suspect is a sample that deserves a look before it is used.
type Suspect struct {
	// Sample counts the dataset's rows from 1, and Place is that one's line, row or file in the source.
	Sample int    `json:"sample"`
	Place  string `json:"place"`
	ID     string `json:"id,omitempty"`
	Reason string `json:"reason"`
}

// Suspects finds the samples that are empty, damaged or unlike the others, the gravest first. It needs no labels.
func Suspects(ctx context.Context, d *data.Dataset) (_ []Suspect, err error) {
	defer parallel.Recover(&err)
	if err := d.Check(); err != nil {
		return nil, err
	}
	_, classOf := d.Classes()
	found, err := screen.Suspects(ctx, source.Raw(d).Samples, classOf, 0)
	suspects := make([]Suspect, len(found))
	for k, f := range found {
		s := Suspect{Sample: f.Row + 1, Place: dataset.OriginOf(d).Of(f.Row), Reason: f.Fault.String()}
		if f.Column >= 0 && d.Axis != nil {
			s.Reason += fmt.Sprint(" at ", d.Axis[f.Column])
		} else if f.Column >= 0 {
			s.Reason += " at " + nameFeature(d, f.Column)
		}
		if d.IDs != nil {
			s.ID = d.IDs[f.Row]
		}
		suspects[k] = s
	}
	return suspects, err
}
